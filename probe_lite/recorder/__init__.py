"""Hooks in torch that turn collectives, steps and phases into records."""
