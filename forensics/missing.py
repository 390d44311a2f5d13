"""What to turn on next time, and what it would have settled."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.faults import ACCUSING_BLAMES, family_of
from gpu_forensics.rules.finding import Finding


def what_is_missing(launch: Launch, finding: Finding) -> list[str]:
    if finding.fault == "none" or family_of(finding.fault) == "stop":
        return []
    attempt, timeline = launch.attempt, launch.timeline
    unsettled = finding.blame == "unclear"
    unplaced = finding.blame in ACCUSING_BLAMES and not finding.suspects[0].host
    unheard = [rank for rank, process in attempt.ranks.items() if not process.heard]
    is_network = family_of(finding.fault) == "network"
    wanted = {
        (
            "The output of every rank and node: a silent rank means something only if it could "
            "have been heard."
        ): unsettled and bool(unheard),
        (
            "Lines labelled by rank (srun --label, torchrun --tee 3, mpirun --tag-output) would "
            "say whose error this is."
        ): unsettled
        and any(
            e.process.shared for e in (*timeline.echoes, *(t.event for t in timeline.troubles))
        ),
        "NCCL_DEBUG=INFO would tie ranks to hosts, GPUs and addresses.": (
            unsettled or unplaced or is_network
        )
        and not timeline.facts("comm_init"),
        (
            "TORCH_FR_BUFFER_SIZE=2000 with TORCH_NCCL_DUMP_ON_TIMEOUT=1 would record the "
            "collective and the line of code where each rank stood."
        ): family_of(finding.fault) == "hang",
        "RAY_DEDUP_LOGS=0 would keep the lines that Ray folded into one.": unsettled
        and bool(timeline.facts("lines_dropped")),
        (
            "The hosts' kernel logs (dmesg -T) would show an Xid or an out-of-memory kill behind "
            "this."
        ): finding.fault
        in ("unknown", "cuda_error", "process_crash", "host_oom", "hang_in_transfer")
        or family_of(finding.fault) == "gpu",
        "The scheduler's record (sacct) would say whether the job ended, and how.": finding.fault
        == "unknown",
    }
    return [text for text, applies in wanted.items() if applies]
