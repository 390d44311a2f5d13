"""Runs inside a training job and records its collectives. Python 3.9+, standard library only.

`step` and `phase` do nothing while the probe is off, so they can stay in a training script.
"""

from probe_lite.api import phase, start, step

__all__ = ["phase", "start", "step"]
