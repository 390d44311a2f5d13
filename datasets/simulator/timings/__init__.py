"""Slow runs, and the tables of durations that people keep."""
