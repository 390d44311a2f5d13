"""Saves what only a node knows, for a later diagnosis: `python -m probe_lite.collect -o DIR`."""

from probe_lite.collect.command import main
from probe_lite.collect.snapshot import collect

__all__ = ["collect", "main"]
