"""What the ranks' own records leave open."""

import numpy as np

from gpu_forensics.features.pace.profiles import Profiles
from gpu_forensics.features.pace.queued import lacks_device_times
from gpu_forensics.parsers.evidence.traces import TraceRows

_LONG_WAIT = 0.2  # of a step


def has_only_host_times(rows: TraceRows) -> bool:
    """Whether dumps or probe files cannot compare the GPUs, and no other record does."""
    is_compared = rows.tables or (rows.profiles and not _flaw_of_profiles(rows))
    return not is_compared and any(map(lacks_device_times, rows.traces))


def why_not_compared(rows: TraceRows) -> str | None:
    """Why profiler traces cannot clear the job, where no other record of the ranks can."""
    if not rows.profiles or rows.traces or rows.tables or rows.measurements:
        return None
    return _flaw_of_profiles(rows)


def _flaw_of_profiles(rows: TraceRows) -> str | None:
    profiles = Profiles(rows.profiles)
    if len(profiles.ranks) < 2:
        return _why_not_two(rows)
    if not profiles.shows_waits:
        return (
            "its profiler traces time no collective, so waiting looks like work; for NCCL, "
            "profile with ProfilerActivity.CUDA"
        )
    waited = float(np.median(profiles.waiting.min(axis=0)))
    seconds = float(np.median(profiles.seconds))
    if len(profiles.ranks) < profiles.world_size and waited > _LONG_WAIT * seconds:
        return (
            f"the {len(profiles.ranks)} of its {profiles.world_size} ranks that could be compared "
            f"all wait for {waited / seconds:.0%} of a step, maybe for one of the others"
        )
    return None


def _why_not_two(rows: TraceRows) -> str:
    ranks = {each.rank for each in rows.profiles}
    if ranks == {None} and len(rows.profiles) > 1:
        return "its profiler traces name no ranks to compare; put rank_N in each file's name"
    if len(ranks) == 1:
        return "one rank's profiler trace cannot compare ranks; give the other ranks' too"
    return "no two ranks have whole profiler traces of the same steps, so they cannot be compared"
