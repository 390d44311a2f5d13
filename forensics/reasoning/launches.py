"""Which job, and which of its launches, the verdict is about."""

from dataclasses import replace
from itertools import groupby
from math import inf

from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.verdict import Outcome

_GRAVITY: tuple[Outcome, ...] = ("healthy", "unknown", "stopped", "degraded", "failed")


def decide(launches: list[Judged]) -> tuple[Judged, Outcome]:
    """Of several jobs the failed one leads, and of several failed ones the last."""
    jobs = by_job(launches)
    wanted = [own for own in jobs if any(each.launch.rows.is_wanted for each in own)]
    lead = max((wanted or jobs)[::-1], key=lambda own: _GRAVITY.index(decide_within_job(own)[1]))
    # A GPU that broke under one job is still broken for the next.
    up_to_lead = launches[: launches.index(lead[-1]) + 1]
    if not wanted and (earlier := _tripped_over(up_to_lead)):
        return earlier, "failed"
    return decide_within_job(lead)


def launch_before(judged: Judged, launches: list[Judged]) -> Judged | None:
    """An earlier try at the same work. A job that ran beside this one is none."""
    number = [each.launch for each in launches].index(judged.launch)
    if number == 0:
        return None
    earlier, own = launches[number - 1], judged.launch
    last = earlier.launch.timeline.course.last
    end, start = last.time if last else earlier.launch.node.window.start, own.node.window.start
    is_beside = earlier.launch.rows.job != own.rows.job and (end or 0) > (start or inf)
    return None if is_beside else earlier


def by_job(launches: list[Judged]) -> list[list[Judged]]:
    return [list(own) for _, own in groupby(launches, lambda each: each.launch.rows.job)]


def decide_within_job(launches: list[Judged]) -> tuple[Judged, Outcome]:
    last = launches[-1]
    if last.outcome == "healthy" and len(launches) > 1 and last.launch.rows.restarted:
        survived = launches[-2]
        if survived.outcome in ("failed", "stopped"):
            return _with_detail(
                survived, "The job restarted by itself and then finished."
            ), "degraded"
    if earlier := _tripped_over(launches) or _ended_loop(launches):
        return earlier, "failed"
    return last, last.outcome


def _ended_loop(launches: list[Judged]) -> Judged | None:
    """Someone stopped a job that kept failing, before its last launch had got any further."""
    *earlier, last = launches[-3:]
    if len(earlier) < 2 or last.outcome != "stopped" or not last.launch.rows.restarted:
        return None
    steps = [each.launch.timeline.course.last_counted for each in (*earlier, last)]
    first, *later = ((row.step or 0) if row else 0 for row in steps)
    is_loop = earlier[0].best.fault == earlier[1].best.fault and max(later) <= first
    if not (is_loop and earlier[1].outcome == "failed"):
        return None
    return _with_detail(earlier[1], "It kept restarting and failing until it was stopped.")


def _proved_wrong(launches: list[Judged]) -> Judged | None:
    """Megatron repeats a bad step in a new launch on another GPU, and there judges the first."""
    if len(launches) < 2:
        return None
    earlier, last = launches[-2:]
    is_a_verdict = (last.best.fault, last.best.topic) == ("numerics", "unnamed_culprit")
    if not (is_a_verdict and earlier.best.fault == "numerics" and earlier.best.locus.accuses):
        return None
    proofs = (*earlier.best.proofs, last.best.proofs[0]._replace(note="the rerun on another GPU"))
    return _changed(earlier, replace(earlier.best, proofs=proofs, cause="gpu.wrong_result"))


def _tripped_over(launches: list[Judged]) -> Judged | None:
    last = launches[-1]
    if proved := _proved_wrong(launches):
        return proved
    for earlier in reversed(launches[:-1]) if _got_nowhere(last) else ():
        if _left_damage(earlier, last):
            return _with_detail(
                earlier, "A later launch only tripped over what this one left behind."
            )
        if not _got_nowhere(earlier):
            break
    return None


def _got_nowhere(judged: Judged) -> bool:
    best = judged.best
    tripped = best.topic == "leftover" or best.rule in ("only_echoes", "cannot_tell", "unreachable")
    return (tripped or best.fault == "gpu_lost") and not judged.launch.timeline.course.last


def _left_damage(earlier: Judged, last: Judged) -> bool:
    if earlier.outcome != "failed" or earlier.best.fault == "unknown" or _got_nowhere(earlier):
        return False
    broke_a_node = family_of(earlier.best.fault) == "gpu" or earlier.best.fault == "node_down"
    if broke_a_node or last.launch.rows.restarted:
        return True
    hosts = [j.best.suspects[0].host if j.best.locus.accuses else None for j in (earlier, last)]
    return earlier.best.topic == "maybe_hardware" and hosts[0] == hosts[1]


def _with_detail(judged: Judged, detail: str) -> Judged:
    return _changed(judged, replace(judged.best, detail=f"{judged.best.detail} {detail}".strip()))


def _changed(judged: Judged, best: Hypothesis) -> Judged:
    return replace(judged, ranked=[judged.ranked[0]._replace(hypothesis=best), *judged.ranked[1:]])
