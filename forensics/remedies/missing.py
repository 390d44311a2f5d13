"""What to turn on next time, and what it would have settled."""

from collections.abc import Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.pace.coverage import why_not_compared
from gpu_forensics.parsers.evidence.faults import ACCUSING_BLAMES, family_of
from gpu_forensics.parsers.text.clock import as_datetime, is_yearless
from gpu_forensics.parsers.text.hosts import is_plain_name
from gpu_forensics.remedies.commands import record_command, scheduler_of
from gpu_forensics.remedies.matching import Remedy
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.rules.phrases import list_ranks

_MAYBE_HARDWARE = ("unknown", "cuda_error", "process_crash", "hang_in_transfer", "hang_not_entered")
_METRICS = (
    "SM_CLOCK|GPU_TEMP.*|GPU_UTIL.*|POWER_USAGE|BOARD_POWER_WATTS|.*_REASONS?.*|.*_VIOLATION"
    "|.*ERROR.*|ECC_.*|.*REMAP.*|.*RETIRED.*|.*REPLAY.*|PCIE_.*LINK_WIDTH"
)
_KERNEL_LOGS = (
    "The hosts' kernel logs would show a GPU error or an out-of-memory kill; "
    "`gpu-forensics collect` saves them."
)
_MARGIN = 600
_QUERIED_SECONDS = 24 * 3600  # Prometheus refuses more than 11,000 points of a series
_MAX_HOSTS = 64


def what_is_missing(situation: Situation, remedy: Remedy) -> list[str]:
    return [*_for_this_launch(situation, remedy), *_overwritten_log(situation)]


def _overwritten_log(situation: Situation) -> Iterator[str]:
    """Slurm lists a run that has no output, and the job went on to another."""
    launch, earlier = situation.launch, situation.previous
    if earlier and launch.rows.restarted and launch.rows.outputs:
        lost = earlier.launch
    elif situation.finished_later:
        lost = launch
    else:
        return
    if lost.rows.records and not lost.rows.outputs and scheduler_of(lost) == "slurm":
        yield "#SBATCH --open-mode=append would keep the log that a requeue overwrites."


def _for_this_launch(situation: Situation, remedy: Remedy) -> list[str]:
    launch, best = situation.launch, situation.best
    if best.fault == "none" and launch.pace and not (launch.baseline and launch.baseline.pace):
        return ["A run that was slow from its first step looks healthy; --baseline would show it."]
    is_running = best.fault == "unknown" and launch.liveness.state == "running"
    if best.fault == "none" or family_of(best.fault) == "stop" or is_running:
        return []
    if best.fault == "unknown" and not launch.has_failed and why_not_compared(launch.rows.traces):
        return ["Whole profiler traces of every rank, for the same steps, would show a slow one."]
    if not launch.rows.outputs and not launch.traces:
        return ["The job's log would tie this to a rank, and show what it did to the run."]
    if best.fault == "unknown" and not launch.has_failed:
        return list(_for_a_log_that_stops(launch))
    is_settled = remedy.kind in ("fix_code", "fix_config")
    if best.fault in _MAYBE_HARDWARE:  # there a broad entry's advice is only a guess
        is_settled &= remedy.cause is not None and remedy.cause.priority >= 0
    if is_settled and family_of(best.fault) != "hang":
        return list(_whose_lines(launch)) if best.blame == "unclear" else []
    return [*_in_logs(launch, best), *_from_nodes(situation, is_settled)]


def _for_a_log_that_stops(launch: Launch) -> Iterator[str]:
    if not launch.rows.records:
        yield _scheduler_record(launch)
    if launch.timeline.course.has_steps_left and "kernel" not in launch.sources:
        yield _KERNEL_LOGS


def _scheduler_record(launch: Launch) -> str:
    return (
        f"The scheduler's record ({record_command(launch)}) would say whether the job ended, "
        "and how."
    )


def _in_logs(launch: Launch, best: Hypothesis) -> Iterator[str]:
    timeline, family = launch.timeline, family_of(best.fault)
    unsettled = best.blame == "unclear"
    unplaced = best.blame == "gpu" or (
        best.blame in ACCUSING_BLAMES and not best.locus.placed(launch)[0].host
    )
    if unsettled and family != "slow":
        yield from _whose_lines(launch)
    if (unsettled or unplaced or family == "network") and not timeline.facts("comm_init"):
        yield "NCCL_DEBUG=INFO would tie ranks to hosts, GPUs and addresses."
    if family in ("hang", "slow") and "probe" not in launch.sources:
        yield (
            "Running under probe_lite would record when each rank entered and left each collective."
        )
    undumped = [rank for rank in launch.rows.ranks if rank not in launch.traces]
    if family == "hang" and launch.traces and undumped:
        yield f"A dump of {list_ranks(undumped)}: each is written on the rank's own host."
    if family == "hang" and not launch.traces:
        yield (
            "TORCH_FR_BUFFER_SIZE=2000 (TORCH_NCCL_TRACE_BUFFER_SIZE before PyTorch 2.8) with "
            "TORCH_NCCL_DUMP_ON_TIMEOUT=1 would record the "
            "collective and the line of code where each rank stood. Set TORCH_FR_DUMP_TEMP_FILE "
            "and, for older releases, TORCH_NCCL_DEBUG_INFO_TEMP_FILE to a prefix in the job's own "
            "folder, or the next job overwrites the dumps."
        )


def _whose_lines(launch: Launch) -> Iterator[str]:
    timeline = launch.timeline
    alarms = [*timeline.echoes, *(trouble.event for trouble in timeline.troubles)]
    if launch.rows.outputs and not all(rank.heard for rank in launch.rows.ranks.values()):
        yield (
            "The output of every rank and node: a silent rank means something only if it could "
            "have been heard."
        )
    if any(event.process.shared for event in alarms):
        yield (
            "Lines labelled by rank (srun --label, torchrun --tee 3, mpirun --tag-output) would "
            "say whose error this is."
        )
    if timeline.facts("lines_dropped"):
        yield "RAY_DEDUP_LOGS=0 would keep the lines that Ray folded into one."


def _from_nodes(situation: Situation, is_settled: bool) -> Iterator[str]:
    launch, best = situation.launch, situation.best
    family = family_of(best.fault)
    is_proven = family == "gpu" and best.is_decisive and best.locus.accuses
    maybe_hardware = best.fault in _MAYBE_HARDWARE or family in ("gpu", "slow")
    if maybe_hardware and not (is_settled or is_proven) and "kernel" not in launch.sources:
        yield _KERNEL_LOGS
    # A killed or crashed process leaves its reason in the kernel's log, and none in telemetry.
    maybe_a_gpu = maybe_hardware and best.fault not in ("unknown", "process_crash", "gpu_driver")
    if maybe_a_gpu and not (is_settled or is_proven or launch.node.standings):
        is_amd = "amd" in situation.variants
        source = (
            "On each host: amd-smi metric --json"
            if is_amd
            else f"From Prometheus: {_query(launch)}"
        )
        yield f"GPU telemetry would show a GPU that threw errors or slowed down. {source}"
    if best.fault == "unknown" and not launch.rows.records:
        yield _scheduler_record(launch)


def _query(launch: Launch) -> str:
    hosts = sorted(launch.rows.all_hosts)
    name = f'__name__=~"DCGM_FI_DEV_({_METRICS})"'
    query = f"{{{name}}}"
    if 0 < len(hosts) <= _MAX_HOSTS and all(map(is_plain_name, hosts)):
        are_pods = scheduler_of(launch) == "kubernetes" and not launch.rows.node_of_pod
        # The exporter's version and the scrape's settings decide which of the two it is.
        labels = ("pod", "exported_pod") if are_pods else ("Hostname", "hostname")
        names = f'"({"|".join(hosts)})([.].*)?"'
        query = " or ".join(f"{{{name},{label}=~{names}}}" for label in labels)
    window = launch.node.window
    start, end, caveat = "START", "END", ""
    if window.start and window.end and not is_yearless(window.end):
        offset = window.utc_offset or 0
        start, end = (
            _rfc3339(max(window.start, window.end - _QUERIED_SECONDS) - offset - _MARGIN),
            _rfc3339(window.end - offset + _MARGIN),
        )
        caveat = (
            "  # takes the log's times for UTC; see --timezone" if window.utc_offset is None else ""
        )
    return (
        f"curl -G \"$PROMETHEUS/api/v1/query_range\" --data-urlencode 'query={query}' "
        f"-d start={start} -d end={end} -d step=30 -o telemetry.json{caveat}"
    )


def _rfc3339(time: float) -> str:
    return as_datetime(time).strftime("%Y-%m-%dT%H:%M:%SZ")
