"""Slow runs, the tables of durations that people keep, and probe files."""
