"""Records made by a host that runs ahead of its GPU, as under NCCL.

A call returns once it is queued, so its time says nothing of when the GPU arrived. The rank that
looks late may be only the one that stopped to read its loss. The steps' length is still true,
since a host cannot run ahead for ever.
"""

import numpy as np

from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.parsers.evidence.traces import Trace

_LONGEST_CYCLE, _FEWEST_CYCLES = 100, 4
_ALIKE = 0.4  # steps a cycle apart differ by less than this share of what neighbours do


def lacks_device_times(trace: Trace) -> bool:
    timings = trace.timings
    is_untimed = timings.is_start_queued and bool(np.isnan(timings.duration).all())
    return trace.is_host_timed or is_untimed


def even_out(seconds: Floats) -> Floats:
    """Each step as the mean over its cycle, where steps are long and short in a regular rhythm.

    A host that waits for its GPU only every few steps pays for them all in that one.
    """
    levels = np.log(np.maximum(seconds, 1e-9))

    def change(lag: int) -> float:
        return float(np.mean(np.abs(levels[lag:] - levels[:-lag])))

    periods = range(2, min(_LONGEST_CYCLE, len(seconds) // _FEWEST_CYCLES) + 1)
    period = next((lag for lag in periods if change(lag) < _ALIKE * change(1)), None)
    if period is None:
        return seconds
    means = np.convolve(seconds, np.ones(period) / period, "valid")
    return np.concatenate((np.full(period - 1, np.nan), means))
