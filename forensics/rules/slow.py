"""Slow runs: when it began, what it costs, and whose fault it is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.cost import is_missed
from gpu_forensics.features.logs.slowdown import MIN_EFFECT
from gpu_forensics.features.pace.analysis import Slowness
from gpu_forensics.features.pace.pace import Pace
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.rules.hypothesis import JOB, UNCLEAR, Hypothesis, Locus, Proof, Symptom, at_host
from gpu_forensics.rules.slow_profiles import from_profiles

_NETWORK_BELOW, _COMPUTE_ABOVE = 0.25, 0.75  # of the added time that is lateness
_SLOW_GROUP = 1.5


def slow(launch: Launch, symptom: Symptom) -> Iterator[Hypothesis]:
    """Proposes that a run which finished, fell silent or ran out of time was slow."""
    fault, pace, found = symptom.seen.fault, launch.pace, launch.slowness
    if launch.has_failed or (family_of(fault) == "stop" and fault != "time_limit"):
        return
    if pace and found:
        if pace.profiles and found.sign:
            own = from_profiles(launch, pace, pace.profiles, found)
        else:
            explain = _longer_steps if pace.is_host_timed else _EXPLAINERS[found.kind]
            own = replace(explain(launch, pace, found), detail=_cost(pace, found))
        rates = () if own.fault == "slow_compute" else _bandwidths(pace, found)
        own = replace(own, anomaly=own.fault, notes=(*own.notes, *rates))
        yield symptom.caused_by(own)
    elif not pace or pace.is_host_timed:
        yield from map(symptom.caused_by, _slower_than_baseline(launch))
        yield from map(symptom.caused_by, _slowed_for_good(launch))


def _step(pace: Pace, column: int) -> str:
    return (
        f"step {pace.steps[column]}"
        if pace.are_steps_counted
        else f"cycle {pace.steps[column]} of the {len(pace.steps)} recorded"
    )


def _cost(pace: Pace, found: Slowness) -> str:
    first, count = int(found.columns[0]), len(found.columns)
    lost = count * (found.slow_seconds - found.usual_seconds) / float(np.nansum(pace.seconds))
    when = (
        f"From {_step(pace, first)}"
        if found.healthy is not None and found.healthy[0] < first
        else "From the start"
    )
    how_often = (
        "steps"
        if count > 0.8 * (len(pace.steps) - first)
        else f"{count} of {len(pace.steps) - first} steps"
    )
    return (
        f"{when}, {how_often} take {found.slow_seconds:.3g} s instead of "
        f"{found.usual_seconds:.3g} s, which cost {lost:.0%} of all the time recorded."
    )


def _straggler(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    column = int(found.columns[len(found.columns) // 2])
    suspects = [launch.rows.ranks[pace.ranks[row]] for row in found.rows[:16]]
    proofs = [
        Proof(
            pace.cite(row, column),
            f"in {_step(pace, column)} it took {pace.excess[row, column]:.3g} s longer than "
            "its peers",
            suspect,
        )
        for row, suspect in zip(found.rows[:4], suspects, strict=False)
    ]
    if found.late_share < _NETWORK_BELOW:
        return _transfer(launch, pace, found)
    fault, says = "slow_compute", f"holds its peers up by {found.late_seconds:.3g} s a step"
    if found.late_share < _COMPUTE_ABOVE:
        fault = "slow_mixed"
        says += f", and transfers take {found.transfer_seconds:.3g} s longer as well"
    host, locus = suspects[0].host, Locus("rank", tuple(suspects))
    if len(suspects) > 1 and host and {p.rank for p in suspects} == set(launch.ranks_by_host[host]):
        locus = at_host(launch, host, *suspects)
    cues = {"slow.straggler": 1, "suspects.several": locus.blame == "rank" and len(suspects) > 1}
    return Hypothesis("slow", fault, locus, cues, says, tuple(proofs))


def _transfer(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    column, hosts = int(found.columns[0]), _common_to_slow_groups(launch, pace, found)
    note = (
        f"in {_step(pace, column)} transfers took {found.transfer_seconds:.3g} s longer, with no "
        "rank to wait for"
    )
    is_one = len(hosts) == 1
    return Hypothesis(
        "slow",
        "slow_network",
        Locus("host" if is_one else "unclear", tuple(map(launch.host, sorted(hosts)[:4]))),
        {"slow.transfers": 1, "slow.only_inferred": not pace.is_transfer_measured},
        "is the one host in every group whose transfers slowed"
        if is_one
        else "is slowed by its transfers",
        (Proof((pace.cite_transfer or pace.cite)(0, column), note),),
        could_be=("slow_compute",),
        notes=tuple(_neighbours(launch, hosts)),
    )


def _common_to_slow_groups(launch: Launch, pace: Pace, found: Slowness) -> set[str]:
    if found.healthy is None:
        return set()
    common: set[str] | None = None
    cleared: set[str] = set()
    for ranks, seconds in pace.group_transfer.items():
        hosts = {host for rank in ranks if (host := launch.rows.ranks[rank].host)}
        slow, usual = (np.median(np.nan_to_num(seconds[c])) for c in (found.columns, found.healthy))
        if slow > _SLOW_GROUP * usual and slow - usual > 0.1 * found.transfer_seconds:
            common = hosts if common is None else common & hosts
        elif len(hosts) > 1 and usual > 0.05 * np.median(
            np.nan_to_num(pace.transfer[found.healthy])
        ):
            cleared |= hosts
    return set() if len(launch.ranks_by_host) < 2 else (common or set()) - cleared


def _neighbours(launch: Launch, hosts: set[str]) -> list[str]:
    """A collective crosses the network only between ring and tree neighbours."""
    ranks = launch.rows.ranks
    links = set()
    for event in (
        e for topic in ("transport", "ring", "tree") for e in launch.timeline.facts(topic)
    ):
        own = event.process
        if own.host in hosts and own.rank in {
            event.number(name) for name in ("source", "target", "comm_rank")
        }:
            others = (
                ranks.get(event.number(n) or 0)
                for n in ("source", "target", "previous", "next", "parent_rank")
                if n in event.fields
            )
            links |= {
                " and ".join(sorted((own.host or "", p.host)))
                for p in others
                if p and p.host and p.host != own.host
            }
    return (
        [
            f"Its rings and trees cross the network between: {'; '.join(sorted(links)[:6])}. "
            "Test those links first."
        ]
        if links
        else []
    )


def _all_ranks(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    proof = Proof(pace.cite(0, int(found.columns[0])), "no rank is later than its peers")
    return Hypothesis(
        "slow",
        "slow_compute",
        JOB,
        {"slow.all_ranks": 1},
        "slowed down on all ranks alike",
        (proof,),
        could_be=("slow_network",),
        cause="slow.all_ranks",
    )


def _longer_steps(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    column = int(found.columns[0])
    return Hypothesis(
        "slow",
        "slow_compute",
        UNCLEAR,
        {"slow.longer_steps": 1},
        "slowed down, and its records cannot say whether a GPU, a link or the work changed",
        (Proof(pace.cite(0, column), f"{_step(pace, column)} is the first slow one"),),
        could_be=("slow_network",),
    )


def _stages(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    row = found.rows[0]
    stage = (pace.stages or [0])[row]
    proof = Proof(
        pace.cite(row, int(found.columns[0])),
        f"all {len(found.rows)} ranks of stage {stage} are alike in this",
    )
    says = (
        f"has unbalanced stages: stage {stage} computes {found.late_seconds:.3g} s a step longer "
        "than the others"
    )
    return Hypothesis(
        "slow",
        "slow_compute",
        JOB,
        {"slow.uneven_work": 1},
        says,
        (proof,),
        cause="slow.unbalanced_stages",
    )


def _uneven(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    proof = Proof(
        pace.cite(found.rows[0], int(found.columns[0])),
        "the slowest rank of this step; the next step has another",
    )
    says = "has uneven batches: a different rank is slowest in each step"
    return Hypothesis(
        "slow",
        "slow_compute",
        JOB,
        {"slow.uneven_work": 1},
        says,
        (proof,),
        cause="slow.uneven_batches",
    )


_EXPLAINERS = {
    "straggler": _straggler,
    "transfer": _transfer,
    "all_ranks": _all_ranks,
    "stages": _stages,
    "uneven": _uneven,
}


def _bandwidths(pace: Pace, found: Slowness) -> list[str]:
    notes = []
    for op, rates in pace.bandwidth.items():
        slow = np.median(np.nan_to_num(rates[found.columns]))
        before = (
            ""
            if found.healthy is None
            else f", against {np.median(np.nan_to_num(rates[found.healthy])):.3g} in the others"
        )
        notes += (
            [f"Bus bandwidth of {op}: {slow:.3g} GB/s in the slow steps{before}."] if slow else []
        )
    return notes


def _slowed_for_good(launch: Launch) -> Iterator[Hypothesis]:
    slow = launch.slowdown
    if slow and slow.is_lasting:
        yield Hypothesis(
            "slow_steps",
            "slow_compute",
            UNCLEAR,
            {"slow.in_the_log": 1},
            f"slowed from {slow.before:.3g} s to {slow.after:.3g} s a step, which lasted",
            (Proof(slow.onset.quote, "the first slow step"),),
            time=slow.onset.time,
            anomaly="slow_compute",
            detail="Its log cannot say whether a GPU, a link or the work itself changed.",
            could_be=("slow_network",),
        )


def _slower_than_baseline(launch: Launch) -> Iterator[Hypothesis]:
    course = launch.timeline.course
    usual = launch.baseline.timeline.course.step_seconds if launch.baseline else None
    if not (usual and course.last and (seconds := course.step_seconds or 0) > MIN_EFFECT * usual):
        return
    steps = max(len(course.rows), (course.last.step or 0) - (course.rows[0].step or 0))
    if is_missed(seconds - usual, steps, steps, steps * seconds):
        says = (
            f"takes {seconds:.3g} s a step against the baseline's {usual:.3g} s; its logs cannot "
            "say why"
        )
        yield Hypothesis(
            "slow",
            "slow_compute",
            UNCLEAR,
            {"slow.against_baseline": 1},
            says,
            (Proof(course.last.quote, "a slow step"),),
            anomaly="slow_compute",
            could_be=("slow_network",),
        )
