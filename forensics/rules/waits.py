"""What the wait graph proves about a hang."""

from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.waits.graph import Wait
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.evidence.traces import Collective
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT
from gpu_forensics.rules.hypothesis import (
    JOB,
    UNCLEAR,
    Cues,
    Hypothesis,
    Locus,
    Proof,
    absence,
    at_host,
)
from gpu_forensics.rules.phrases import (
    describe_omission,
    describe_operation,
    describe_wait,
    duration,
    list_ranks,
)

_SHOWN = 8
_HEARTBEAT_SECONDS = 20  # more than the clocks of two hosts differ by


def accuse(launch: Launch, ranks: list[int], proven: bool = False) -> tuple[Locus, Cues]:
    """Whom a set of suspect ranks amounts to."""
    suspects = tuple(launch.rows.ranks.get(rank) or Process(rank) for rank in ranks)
    size, host = launch.timeline.size, suspects[0].host
    if len(ranks) == 1:
        return Locus("rank", suspects), {}
    if host and set(ranks) == set(launch.ranks_by_host.get(host, [])) and len(ranks) < size:
        return at_host(launch, host, *suspects), {"suspects.one_host": 1}
    if (2 if proven else 4) * len(ranks) <= size and len(ranks) <= 2 * _SHOWN:
        return Locus("rank", suspects), {"suspects.several": 1}
    return Locus("unclear", suspects[:_SHOWN]), {"suspects.too_many": 1}


def _from_wait(
    launch: Launch, wait: Wait, ranks: list[int], fault: str, cue: str, says: str, note: str
) -> Hypothesis:
    locus, cues = accuse(launch, ranks, proven=True)
    proofs = [
        Proof(
            row.quote,
            f"{note}: {describe_operation(row, sized=True)} of group {row.group}"
            + (f", at {row.where}" if row.where else ""),
            launch.rows.ranks.get(rank),
        )
        for rank in ranks[:_SHOWN]
        if (row := wait.proof.get(rank))
    ]
    example = wait.example
    at = f", at {example.where}" if example.where else ""
    waiting = f"{describe_operation(example, sized=True)} of group {example.group}{at}"
    proofs.append(Proof(example.quote, f"rank {example.rank} waits in {waiting}"))
    if not locus.accuses:
        says = f"hung in {describe_operation(example)}; the files do not single out a rank"
    elif (trace := launch.traces.get(ranks[0])) and trace.where:
        says += f", and stood at {trace.where}"
    elif (last := launch.graph.last_of.get(ranks[0])) and last.where:
        says += f", and issued its last collective at {last.where}"
    starts = [wait, *launch.graph.held_up_by(ranks[0])[:_SHOWN]]
    links = (describe_wait(link) for start in starts for link in launch.graph.chain_from(start))
    return Hypothesis(
        "hang",
        fault,
        locus,
        {cue: 1, **cues},
        says,
        tuple(proofs),
        time=example.time,
        chain=tuple(dict.fromkeys(links))[:_SHOWN],
        detail=_stopped_heartbeat(launch, ranks[0]) if locus.accuses else "",
    )


def _stopped_heartbeat(launch: Launch, rank: int) -> str:
    own = launch.traces.get(rank)
    if not (own and own.ending == "none" and own.last_time):
        return ""
    behind = max(trace.last_time or 0 for trace in launch.traces.values()) - own.last_time
    return (
        f"Its probe fell silent {duration(behind)} before the others', so the whole process is "
        "stopped, dead or in native code."
        if behind > _HEARTBEAT_SECONDS
        else ""
    )


def mismatch(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the minority that issued another operation, size or type."""
    waits = [wait for wait in launch.graph.waits if wait.kind == "mismatch"]
    if not waits:
        return
    wait = min(waits, key=lambda wait: len(wait.on) / len(wait.waiters))
    kinds = list({(row.op, row.size, row.dtype): row for row in wait.proof.values()}.values())
    says = (
        f"issued {describe_operation(next(iter(wait.proof.values())), sized=True)} while its "
        f"peers issued {describe_operation(wait.example, sized=True)}"
    )
    minority = _from_wait(
        launch, wait, sorted(wait.on), "hang_inconsistent", "wait.mismatch", says, "what it issued"
    )
    if len(kinds) == 1 and 2 * len(wait.on) < launch.timeline.size:
        yield minority
    else:
        yield replace(
            minority,
            locus=JOB,
            cues={"wait.mismatch": 1, "suspects.no_majority": 1},
            says="hung because its ranks issued different collectives, with no clear majority",
            proofs=tuple(Proof(r.quote, f"what rank {r.rank} issued") for r in kinds[:_SHOWN]),
        )


def behind(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the ranks whose own record ends before the operation that others wait in."""
    roots = {
        rank: wait
        for rank, wait in launch.graph.roots().items()
        if rank in wait.proof and rank not in launch.waiters and not _unreached(launch, rank)
    }
    if roots:
        ranks = sorted(roots, key=lambda r: (roots[r].proof[r].seq - roots[r].seq, r))
        wait = roots[ranks[0]]
        says, note = describe_omission(wait.example), "the last that it issued"
        yield _from_wait(launch, wait, ranks, "hang_not_entered", "wait.behind", says, note)


def _unreached(launch: Launch, rank: int) -> Collective | None:
    return trace.unreached if (trace := launch.traces.get(rank)) else None


def in_kernel(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the awaited ranks whose host queued a collective that their GPU never reached.

    Such a rank logs a timeout like its victims, since NCCL's watchdog counts from the call.
    """
    roots = launch.graph.roots()
    queued = {rank: row for rank in sorted(roots) if (row := _unreached(launch, rank))}
    if not queued:
        return
    ranks = list(queued)
    wait = replace(roots[ranks[0]], proof=queued)
    operation = describe_operation(queued[ranks[0]])
    says = f"is stuck in a kernel before {operation}, which it queued and its GPU never reached"
    found = _from_wait(
        launch, wait, ranks, "hang_not_entered", "wait.unreached", says, "queued, and never reached"
    )
    # The host has run on, so the line at which it stands says nothing of the kernel.
    yield replace(
        found,
        says=says if found.locus.accuses else found.says,
        could_be=("gpu_lost",),
        cause="hang.stuck_kernel",
    )


def stuck(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the ranks that are still in an operation which their peers finished."""
    # A broadcast ends for each rank once it has passed the data on, so others' finish says little.
    waits = [w for w in launch.graph.waits if w.kind == "stuck" and w.example.op != "broadcast"]
    if not waits:
        return
    wait = replace(waits[0], proof={r: row for each in waits for r, row in each.proof.items()})
    ranks, note = sorted(wait.proof), "where it is stuck"
    says = f"is stuck in {describe_operation(wait.proof[ranks[0]])}, which its peers finished"
    yield replace(
        _from_wait(launch, wait, ranks, "hang_not_entered", "wait.stuck", says, note),
        could_be=("hang_in_transfer", "gpu_lost"),
        cause="hang.stalled_device",
    )


def undumped_root(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the rank that every other rank's record waits for."""
    roots = launch.graph.roots()
    ranks = sorted(
        rank for rank in roots if rank not in launch.waiters and not _unreached(launch, rank)
    )
    if not ranks or len(launch.traces) + len(ranks) < launch.timeline.size:
        return
    wait = roots[ranks[0]]
    operation, says = describe_operation(wait.example), describe_omission(wait.example)
    if undumped := [rank for rank in ranks if rank not in launch.traces]:
        says = f"left no dump, and all who did wait for it in {operation}"
    found = _from_wait(launch, wait, ranks, "hang_not_entered", "wait.awaited", says, "")
    gap = absence(f"no dump of {list_ranks(ranks)} shows that collective", wait.example.quote)
    found = replace(found, proofs=(*found.proofs, gap), could_be=("process_crash",))
    if undumped and not found.locus.accuses:  # most likely they were not collected
        found = replace(
            found,
            locus=UNCLEAR,
            says=f"hung in {operation}; with no dump of {list_ranks(undumped)}, who was missing "
            "is not known",
            chain=(),
            cause="hang.dumps_missing",
            could_be=("hang_in_transfer",),
        )
    yield found


def deadlock(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a cycle of waits, and its smaller side as the one that is out of order."""
    cycle = launch.graph.cycle()
    if not cycle or launch.graph.roots():
        return
    wait = min(cycle, key=lambda wait: len(wait.waiters))
    members = [rank for link in cycle for rank in link.waiters]
    locus, cues = JOB, dict[str, float]({"suspects.no_majority": 1})
    says = "deadlocked: its ranks issued collectives in different orders"
    if all(link.example.op in POINT_TO_POINT for link in cycle):
        says = f"deadlocked: {list_ranks(members)} each wait for another's send or recv"
    elif 2 * len(wait.waiters) < len(members):
        locus, own = accuse(launch, sorted(wait.waiters))
        cues = dict(own)
        says = "issued collectives in a different order from its peers, and deadlocked"
    yield Hypothesis(
        "hang",
        "hang_inconsistent",
        locus,
        {"wait.cycle": 1, **cues},
        says,
        tuple(dict.fromkeys(Proof(w.example.quote, describe_wait(w)) for w in (wait, *cycle))),
        chain=tuple(map(describe_wait, cycle)),
    )


def ahead(launch: Launch) -> Iterator[Hypothesis]:
    for wait in [wait for wait in launch.graph.waits if wait.kind == "ahead"][:1]:
        says = f"ran ahead of its peers, who wait in {describe_operation(wait.example)}"
        ranks, note = sorted(wait.on), "where it stands"
        found = _from_wait(launch, wait, ranks, "hang_inconsistent", "wait.ahead", says, note)
        yield replace(found, could_be=("hang_in_transfer",))
