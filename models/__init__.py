"""Fit, calibrate, predict and explain, on tables and never on logs."""
