"""Runs inside a training job. Python 3.9+, standard library only."""
