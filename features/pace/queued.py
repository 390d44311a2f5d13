"""Records made by a host that runs ahead of its GPU, as under NCCL.

A call returns once it is queued, so its time says nothing of when the GPU arrived. The rank that
looks late may be only the one that stopped to read its loss. The steps' length is still true,
since a host cannot run ahead for ever.
"""

import numpy as np

from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.parsers.evidence.traces import Trace

_LONG_WAIT = 2  # times the usual step
_FEWEST_WAITS = 4
_REGULAR = 0.8


def lacks_device_times(trace: Trace) -> bool:
    timings = trace.timings
    return trace.is_host_timed or (timings.is_start_queued and np.isnan(timings.duration).all())


def even_out(seconds: Floats) -> Floats:
    """A host that waits for its GPU only every few steps pays for them all in that one."""
    waits = np.flatnonzero(seconds > _LONG_WAIT * np.median(seconds))
    if len(waits) < _FEWEST_WAITS:
        return seconds
    gaps = np.diff(waits)
    period = int(np.median(gaps))
    if period < 2 or np.mean(gaps == period) < _REGULAR:
        return seconds
    first = int(waits[np.argmax(gaps == period)] + 1) % period
    whole = slice(first, first + (len(seconds) - first) // period * period)
    even = np.full(len(seconds), np.nan)
    even[whole] = np.repeat(seconds[whole].reshape(-1, period).mean(axis=1), period)
    return even
