"""What profiler traces say of a slow run: in compute, in the data loader or on a link."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.pace.breakdown import Breakdown, Gap, break_down
from gpu_forensics.features.pace.pace import Pace
from gpu_forensics.features.pace.profiles import Profiles
from gpu_forensics.features.pace.slowness import Slowness
from gpu_forensics.rules.hypothesis import JOB, UNCLEAR, Hypothesis, Locus, Proof, at_host
from gpu_forensics.rules.phrases import count, list_ranks


def from_profiles(launch: Launch, pace: Pace, profiles: Profiles, found: Slowness) -> Hypothesis:
    if found.sign == "late":
        own = _late(launch, pace, profiles, found)
    elif found.sign == "groups":
        own = _slow_groups(launch, pace, found)
    elif found.sign == "lone_stage":
        own = _lone_stage(launch, pace, found)
    else:
        own = _starved(pace, found) if found.sign == "starved" else _exposed(pace, found)
    slow, steps = len(found.columns), count(len(pace.steps), "profiled step")
    added = found.slow_seconds - found.usual_seconds
    cost = f"That costs {_time(added)} of a {_time(found.slow_seconds)} step, in {slow} of {steps}."
    return replace(own, detail=f"{own.detail} {cost}".lstrip())


def _time(seconds: float) -> str:
    seconds = max(0, round(seconds, 5))
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def _against(gap: Gap) -> str:
    return f"{_time(gap.own)} a step against {_time(gap.usual)} on its peers"


def _late(launch: Launch, pace: Pace, profiles: Profiles, found: Slowness) -> Hypothesis:
    where = break_down(profiles, found.rows, found.columns)
    cause, says, measured = _wording(where)
    suspects = [launch.rows.ranks[pace.ranks[row]] for row in found.rows[:16]]
    column = int(found.columns[len(found.columns) // 2])
    inner = [*where.parts, *filter(None, [where.operator])]
    notes = [f"{measured} {_against(where.whole)}"]
    notes += (f"{gap.name}: {_time(gap.own)} against {_time(gap.usual)}" for gap in inner)
    proofs = [Proof(pace.cite(found.rows[0], column), "; ".join(notes), suspects[0])]
    peer = next((row for row in profiles.peers(found.rows[0]) if row not in found.rows), None)
    if peer is not None and where.waiting.added < 0:
        note = (
            f"its peers wait {_time(where.waiting.usual)} a step in collectives, and it "
            f"{_time(where.waiting.own)}"
        )
        proofs.append(Proof(pace.cite(peer, column), note))
    host, locus = suspects[0].host, Locus("rank", tuple(suspects))
    if len(suspects) > 1 and host and {p.rank for p in suspects} == set(launch.ranks_by_host[host]):
        locus = at_host(launch, host, *suspects)
    return Hypothesis(
        "slow",
        "slow_compute",
        locus,
        {"slow.straggler": 1, "suspects.several": locus.blame == "rank" and len(suspects) > 1},
        says,
        tuple(proofs),
        cause=cause,
        detail=f"{notes[0][0].upper()}{notes[0][1:]}.",
        facts={"part": _path(inner)} if inner else {},
    )


def _wording(where: Breakdown) -> tuple[str, str, str]:
    """The cause, the headline, and what was measured."""
    if where.place == "loader":
        return "slow.data_loader", "is slow in its data loader", "it waits for data"
    path = _path([*where.parts, *filter(None, [where.operator])])
    inside = f", in {path}" if path else ""
    if where.place == "host":
        return "slow.host_side", f"is slow to give its GPU work{inside}", "its GPU stands idle"
    if where.is_even:
        return "slow.every_kernel", "is slow in compute, in all its main kernels", "they take"
    return "slow.one_part", f"is slow in compute{inside}", "it computes for"


def _path(gaps: list[Gap]) -> str:
    return " > ".join(dict.fromkeys(gap.name for gap in gaps))


def _slow_groups(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    proofs = [
        Proof(
            pace.cite(pace.ranks.index(min(ranks)), 0),
            f"once all of {list_ranks(sorted(ranks))} have arrived, their collectives take "
            f"{_time(taken)} a step, where {_time(usual)} is usual",
        )
        for ranks, (taken, usual) in list(found.slow_groups.items())[:4]
    ]
    locus = _common_end(launch, found)
    return Hypothesis(
        "slow",
        "slow_network",
        locus,
        {"slow.transfers": 1},
        "is slow on its link: it is in every group whose transfers are slow"
        if locus.accuses
        else f"is slow on a link among {list_ranks(sorted(next(iter(found.slow_groups))))}",
        tuple(proofs),
        cause="slow.link",
    )


def _common_end(launch: Launch, found: Slowness) -> Locus:
    """The rank or host that is in all the slow groups, and in no sound one that crosses as far."""
    processes = launch.rows.ranks

    def hosts_of(ranks: Collection[int]) -> set[str]:
        return {host for rank in ranks if (host := processes[rank].host)}

    slow = list(found.slow_groups)
    crosses = all(len(hosts_of(ranks)) > 1 for ranks in slow)
    sound = [ranks for ranks in found.sound_groups if not crosses or len(hosts_of(ranks)) > 1]
    ranks = sorted(frozenset.intersection(*slow).difference(*sound))
    if len(ranks) == 1:
        return Locus("rank", (processes[ranks[0]],))
    hosts = set.intersection(*map(hosts_of, slow))
    if not ranks:  # each rank may have a NIC of its own, so a neighbour's sound group clears none
        hosts = hosts.difference(*map(hosts_of, sound))
    if len(hosts) == 1 and len(launch.ranks_by_host) > 1:
        return at_host(launch, min(hosts))
    return Locus("unclear", tuple(processes[rank] for rank in ranks[:4]))


def _exposed(pace: Pace, found: Slowness) -> Hypothesis:
    share = found.transfer_seconds / found.slow_seconds
    note = f"even the last rank to arrive spends {_time(found.transfer_seconds)} in collectives"
    return Hypothesis(
        "slow",
        "slow_network",
        UNCLEAR,
        {"slow.transfers": 1, "slow.only_inferred": 1},
        f"spends {share:.0%} of a step on its links, with no rank to wait for",
        (Proof(pace.cite(0, 0), note),),
        cause="slow.exposed_transfers",
    )


def _starved(pace: Pace, found: Slowness) -> Hypothesis:
    note = f"a usual rank waits {_time(found.late_seconds)} a step for data"
    return Hypothesis(
        "slow",
        "slow_compute",
        JOB,
        {"slow.uneven_work": 1},
        "is slow in its data loaders, on most ranks alike",
        (Proof(pace.cite(0, int(found.columns[0])), note),),
        cause="slow.all_data_loaders",
    )


def _lone_stage(launch: Launch, pace: Pace, found: Slowness) -> Hypothesis:
    row = found.rows[0]
    process = launch.rows.ranks[pace.ranks[row]]
    worked = float(np.median(pace.compute[row])) if pace.compute is not None else 0
    note = f"it works for {_time(worked)} a step, {_time(found.late_seconds)} more than the others"
    return Hypothesis(
        "slow",
        "slow_compute",
        Locus("unclear", (process,)),
        {"slow.uneven_work": 1},
        f"waits for the pipeline stage of rank {process.rank}, which has no peer to compare with",
        (Proof(pace.cite(row, 0), note, process),),
        cause="slow.lone_stage",
    )
