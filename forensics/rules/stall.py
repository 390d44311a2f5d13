"""A job that is alive and makes no progress, before any timeout has said so."""

from collections import Counter
from collections.abc import Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.rows import Progress
from gpu_forensics.rules.hypothesis import UNCLEAR, Hypothesis, Proof
from gpu_forensics.rules.phrases import count, duration
from gpu_forensics.rules.waits import accuse


def stall(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a hang with no culprit, and the ranks whose steps end before all the others'."""
    if not launch.liveness.hangs:
        return
    idle, last = launch.liveness.idle, launch.timeline.course.last
    for_long = f" for {duration(idle)}" if idle else ""
    yield Hypothesis(
        "timeout",
        "hang_not_entered",
        UNCLEAR,
        {"hang.silence": 1},
        f"has made no progress{for_long}, and has not ended",
        (Proof(last.quote, "the last progress"),) if last else (),
        anomaly="hang_not_entered",
        could_be=("hang_in_transfer",),
    )
    if not launch.traces:  # they know better, and are not buffered
        yield from _behind_in_steps(launch, for_long)


def _behind_in_steps(launch: Launch, for_long: str) -> Iterator[Hypothesis]:
    """Buffered logs end at scattered steps, so all the other ranks must agree on theirs."""
    lasts: dict[int, Progress] = {
        row.process.rank: row
        for row in launch.timeline.course.rows
        if row.process.rank is not None and row.step is not None and row.phase == "training"
    }
    steps = Counter(row.step for row in lasts.values())
    if len(steps) != 2 or len(lasts) < max(3, launch.timeline.size):
        return
    usual = steps.most_common(1)[0][0] or 0
    ranks = sorted(rank for rank, row in lasts.items() if (row.step or 0) < usual)
    locus, cues = accuse(launch, ranks, proven=True) if ranks else (UNCLEAR, {})
    if locus.accuses:
        own, ahead = lasts[ranks[0]], next(row for row in lasts.values() if row.step == usual)
        others = count(steps[usual], "other rank")
        yield Hypothesis(
            "hang",
            "hang_not_entered",
            locus,
            {"hang.silence": 1, "wait.fewer_steps": 1, **cues},
            f"stopped at step {own.step:,}, and the job has made no progress{for_long}",
            (
                Proof(own.quote, "its last step", own.process),
                Proof(ahead.quote, f"{others} got to step {usual:,}"),
            ),
            anomaly="hang_not_entered",
        )
