"""What to say where the ranks' records under NCCL hold the hosts' times and not the GPUs'."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.pace.coverage import has_only_host_times


def host_time_notes(launch: Launch) -> tuple[str, ...]:
    """What the records cannot tell of the pace, and what would."""
    if launch.has_failed or not has_only_host_times(launch.rows.traces):
        return ()
    remedy = "Profiler traces of every rank with ProfilerActivity.CUDA would show one"
    if "probe" in launch.sources:
        remedy += ", and so would probe files with the device's times, which this release writes"
    else:
        remedy += (
            ", and so would probe_lite or, without pipeline stages, dumps made with "
            "TORCH_NCCL_ENABLE_TIMING=1"
        )
    return (
        "The ranks' pace could not be compared: under NCCL their records show when each "
        f"collective was queued, and not when a slow GPU reached it. {remedy}.",
    )
