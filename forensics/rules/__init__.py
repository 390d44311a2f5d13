"""Reasoning across ranks. Each rule reads a launch and yields findings."""
