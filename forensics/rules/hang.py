"""Timeouts: following the wait to the rank that waits for no one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.order import earliest
from gpu_forensics.features.timeline import WAITING
from gpu_forensics.features.wait_graph import Wait
from gpu_forensics.parsers.evidence import Process
from gpu_forensics.parsers.hosts import expand_numbers
from gpu_forensics.parsers.trace_evidence import Collective
from gpu_forensics.phrases import describe_operation, describe_wait, list_ranks
from gpu_forensics.rules.finding import Blame, Finding, Proof, absence

_SHOWN = 8
_QUIET_LEAD_SECONDS = 2.0  # above the probe's sampling interval


def hang(launch: Launch) -> Iterator[Finding]:
    if not launch.hung:
        return
    explanations = (_mismatch, _reported, _behind, _stuck, _deadlock, _silent, _undumped, _ahead)
    finding = next(filter(None, (explain(launch) for explain in explanations)), None)
    finding = finding or _unexplained(launch)
    if finding:
        finding.anomaly = finding.fault
        if finding.fault == "hang_in_transfer":
            _blame_first_to_go_quiet(launch, finding)
        yield finding


def _accuse(
    launch: Launch, ranks: list[int], proven: bool = False
) -> tuple[Blame, list[Process], float]:
    """Whom a set of suspect ranks amounts to, and how surely."""
    suspects = [launch.attempt.ranks.get(rank) or Process(rank) for rank in ranks]
    size, host = launch.timeline.size, suspects[0].host
    if len(ranks) == 1:
        return "rank", suspects, 1.0
    on_host = launch.ranks_by_host.get(host or "", [])
    if host and set(ranks) == set(on_host) and len(ranks) < size:
        return "host", [launch.host(host), *suspects], 0.9
    if (2 if proven else 4) * len(ranks) <= size and len(ranks) <= 2 * _SHOWN:
        return "rank", suspects, 0.8
    return "unclear", suspects[:_SHOWN], 0.7


def _first_wait(launch: Launch) -> Proof | None:
    timeline = launch.timeline
    echoes = timeline.echoes_about("watchdog") or timeline.echoes_about(*WAITING)
    first = earliest(echoes or timeline.echoes_about("dump_signal", "stuck", "absent"))
    return (
        Proof(first.quote, "the first timeout; a rank that times out is a victim")
        if first
        else None
    )


def _from_wait(
    launch: Launch, wait: Wait, ranks: list[int], fault: str, strength: float, says: str, note: str
) -> Finding:
    blame, suspects, certainty = _accuse(launch, ranks, proven=True)
    if blame == "unclear":
        says = f"hung in {describe_operation(wait.example)}; the files do not single out a rank"
    proofs = [
        Proof(
            row.quote,
            f"{note}: {describe_operation(row, sized=True)} of group {row.group}"
            + (f", at {row.where}" if row.where else ""),
            launch.attempt.ranks.get(rank),
        )
        for rank in ranks[:_SHOWN]
        if (row := wait.proof.get(rank))
    ]
    example = wait.example
    at = f", at {example.where}" if example.where else ""
    proofs.append(
        Proof(
            example.quote,
            f"rank {example.rank} waits in {describe_operation(example, sized=True)} of group "
            f"{example.group}{at}",
        )
    )
    trace = launch.traces.get(ranks[0])
    if trace and trace.where and blame != "unclear":
        says += f", and stood at {trace.where}"
    elif (last := launch.graph.last_of.get(ranks[0])) and last.where and blame != "unclear":
        says += f", and issued its last collective at {last.where}"
    chain = [describe_wait(link) for link in launch.graph.chain_from(wait)]
    return Finding(
        "hang",
        fault,
        blame,
        strength * certainty,
        says,
        proofs,
        suspects,
        time=wait.example.time,
        chain=chain,
    )


def _mismatch(launch: Launch) -> Finding | None:
    waits = [wait for wait in launch.graph.waits if wait.kind == "mismatch"]
    if not waits:
        return None
    wait = min(waits, key=lambda wait: len(wait.on) / len(wait.waiters))
    odd = next(iter(wait.proof.values()))
    says = (
        f"issued {describe_operation(odd, sized=True)} while its peers issued "
        f"{describe_operation(wait.example, sized=True)}"
    )
    finding = _from_wait(
        launch, wait, sorted(wait.on), "hang_inconsistent", 0.9, says, "what it issued"
    )
    if (
        len({(r.op, r.size, r.dtype) for r in wait.proof.values()}) > 1
        or 2 * len(wait.on) >= launch.timeline.size
    ):
        finding.blame, finding.strength = "job", 0.75
        finding.says = "hung because its ranks issued different collectives, with no clear majority"
        finding.proofs = [
            Proof(row.quote, f"what rank {row.rank} issued") for row in _distinct(wait)
        ]
    return finding


def _distinct(wait: Wait) -> list[Collective]:
    return list({(row.op, row.size, row.dtype): row for row in wait.proof.values()}.values())[
        :_SHOWN
    ]


def _reported(launch: Launch) -> Finding | None:
    """PyTorch's debug reports name the absent, by their rank within the group."""
    reports = launch.timeline.echoes_about("absent")
    named = Counter(r for e in reports for r in expand_numbers(e.fields["peer_ranks"]))
    ranks = [rank for rank, _ in named.most_common() if rank not in launch.graph.waiting_in]
    if not ranks:
        return None
    blame, suspects, certainty = _accuse(launch, ranks)
    proof = Proof(reports[0].quote, "PyTorch names the absent rank")
    says = (
        reports[0].signature.says
        if blame != "unclear"
        else f"hung; {list_ranks(ranks)} never arrived"
    )
    return Finding("hang", "hang_not_entered", blame, 0.9 * certainty, says, [proof], suspects)


def _behind(launch: Launch) -> Finding | None:
    roots = {
        rank: wait
        for rank, wait in launch.graph.roots().items()
        if rank in wait.proof and rank not in launch.waiters
    }
    if not roots:
        return None
    ranks = sorted(roots, key=lambda rank: (roots[rank].proof[rank].seq - roots[rank].seq, rank))
    wait = roots[ranks[0]]
    says = f"never entered {describe_operation(wait.example)}"
    return _from_wait(
        launch, wait, ranks, "hang_not_entered", 0.92, says, "the last that it issued"
    )


def _stuck(launch: Launch) -> Finding | None:
    waits = [wait for wait in launch.graph.waits if wait.kind == "stuck"]
    if not waits:
        return None
    wait = replace(waits[0], proof={r: row for each in waits for r, row in each.proof.items()})
    row = wait.proof[min(wait.proof)]
    says = f"is stuck in {describe_operation(row)}, which its peers finished"
    finding = _from_wait(
        launch, wait, sorted(wait.proof), "hang_not_entered", 0.8, says, "where it is stuck"
    )
    finding.could_be = ("hang_in_transfer", "gpu_lost")
    finding.advice = "Its GPU has stalled: look for an Xid on that host, and test the GPU."
    return finding


def _undumped(launch: Launch) -> Finding | None:
    """Every other rank left a record, and waits for this one."""
    roots = launch.graph.roots()
    ranks = sorted(rank for rank in roots if rank not in launch.waiters)
    if not ranks or len(launch.traces) + len(ranks) < launch.timeline.size:
        return None
    wait = roots[ranks[0]]
    says = f"never entered {describe_operation(wait.example)}"
    finding = _from_wait(launch, wait, ranks, "hang_not_entered", 0.72, says, "")
    finding.proofs.append(
        absence(f"no dump of {list_ranks(ranks)} shows that collective", wait.example.quote)
    )
    finding.could_be = ("process_crash",)
    return finding


def _deadlock(launch: Launch) -> Finding | None:
    cycle = launch.graph.cycle()
    if not cycle or launch.graph.roots():
        return None
    wait = min(cycle, key=lambda wait: len(wait.waiters))
    ranks = sorted(wait.waiters)
    is_minority = 2 * len(ranks) < sum(len(other.waiters) for other in cycle)
    blame, suspects, certainty = _accuse(launch, ranks) if is_minority else ("job", [], 0.9)
    proofs = [Proof(w.example.quote, f"rank {w.example.rank} waits here") for w in (wait, *cycle)]
    says = (
        "issued collectives in a different order from its peers, and deadlocked"
        if is_minority
        else "deadlocked: its ranks issued collectives in different orders"
    )
    return Finding(
        "hang",
        "hang_inconsistent",
        blame,
        0.8 * certainty,
        says,
        list(dict.fromkeys(proofs)),
        suspects,
        chain=list(map(describe_wait, cycle)),
    )


def _silent(launch: Launch) -> Finding | None:
    timeline, first = launch.timeline, _first_wait(launch)
    quiet = [rank for rank in launch.attempt.ranks if rank not in launch.waiters]
    if not quiet or not launch.waiters or not first:
        return None
    if any(echo.process.shared for echo in timeline.echoes_about(*WAITING)) and len(quiet) > 1:
        return None  # some of the quiet ranks wrote those unlabelled timeouts
    hints = {
        e.process.rank: e
        for e in (*timeline.echoes_about("stuck"), *timeline.facts("ignored_sigterm"))
    }
    marked = [rank for rank in quiet if rank in hints]
    ranks = (
        marked if len(marked) == 1 else sorted(quiet, key=lambda r: launch.attempt.ranks[r].heard)
    )
    blame, suspects, certainty = _accuse(launch, ranks)
    example = next((wait.example for wait in launch.graph.waits), None)
    operation = describe_operation(example) if example else "the collective that its peers wait in"
    says = f"never entered {operation}"
    if blame == "unclear" or not set(ranks) <= launch.captured:
        blame, certainty = "unclear", 0.7
        says = (
            f"hung in {operation.replace('its peers', 'some ranks')}; nothing is heard from "
            f"{list_ranks(quiet)}"
        )
    note = f"{len(launch.waiters)} ranks logged that they were waiting; {list_ranks(ranks)} did not"
    proofs = [first, absence(note, first.quote, suspects[0])]
    proofs += [
        Proof(hints[rank].quote, "it was stuck, not idle", suspects[0]) for rank in marked[:1]
    ]
    strength = 0.87 * certainty * (0.85 if ranks is marked and len(quiet) > 1 else 1)
    return Finding(
        "hang",
        "hang_not_entered",
        blame,
        strength,
        says,
        proofs,
        suspects,
        time=example.time if example else None,
    )


def _ahead(launch: Launch) -> Finding | None:
    wait = next((wait for wait in launch.graph.waits if wait.kind == "ahead"), None)
    if wait is None:
        return None
    says = f"ran ahead of its peers, who wait in {describe_operation(wait.example)}"
    finding = _from_wait(
        launch, wait, sorted(wait.on), "hang_inconsistent", 0.55, says, "where it stands"
    )
    finding.could_be = ("hang_in_transfer",)
    return finding


def _unexplained(launch: Launch) -> Finding | None:
    timeline, first = launch.timeline, _first_wait(launch)
    if first is None and launch.graph.waits and not timeline.echoes_about("peer_lost"):
        row = launch.graph.waits[0].example
        first = Proof(
            row.quote, f"rank {row.rank} waits in {describe_operation(row)} of group {row.group}"
        )
    if first is None:
        return _stalled(launch)
    if (
        not timeline.echoes_about("watchdog", "work_status", "dump_signal", "stuck")
        and any(echo.signature.fault for echo in timeline.echoes_about("timeout"))
        and not timeline.course.last
    ):
        return None  # a wait at start-up, which is not a collective's
    example = next((wait.example for wait in launch.graph.waits), None)
    timed_out = {echo.process.rank for echo in timeline.echoes_about(*WAITING)} - {None}
    if len(timed_out | launch.graph.waiting_in.keys()) >= timeline.size > 1:
        says = (
            f"hung in {describe_operation(example) if example else 'a collective'}, which every "
            "rank had entered"
        )
        return Finding(
            "hang",
            "hang_in_transfer",
            "unclear",
            0.66 if launch.attempt.world_size else 0.55,
            says,
            [first],
            could_be=("hang_not_entered", "net_link"),
        )
    says = "hung in a collective; the files do not show who was missing"
    return Finding(
        "hang", "hang_not_entered", "unclear", 0.55, says, [first], could_be=("hang_in_transfer",)
    )


def _stalled(launch: Launch) -> Finding | None:
    course, stop = launch.timeline.course, next(iter(launch.timeline.stops), None)
    if stop is None or course.last is None:
        return None
    minutes = (course.idle_seconds_before(stop) or 0) / 60
    proofs = [
        Proof(course.last.quote, "the last progress"),
        Proof(stop.quote, f"{minutes:.0f} minutes later"),
    ]
    says = f"made no progress for {minutes:.0f} minutes before it was stopped"
    return Finding(
        "hang",
        "hang_not_entered",
        "unclear",
        0.62,
        says,
        proofs,
        time=course.last.time,
        could_be=("hang_in_transfer", stop.signature.fault or "cancelled"),
    )


def _blame_first_to_go_quiet(launch: Launch, finding: Finding) -> None:
    """With three hosts or more, the one whose traffic stopped well before the others'."""
    ends = {
        t.host: (t.traffic_ended, t.quote)
        for t in launch.traces.values()
        if t.host and t.traffic_ended
    }
    hosts = sorted(ends, key=lambda host: ends[host][0])
    if len(hosts) > 2 and (lead := ends[hosts[1]][0] - ends[hosts[0]][0]) > _QUIET_LEAD_SECONDS:
        finding.blame, finding.suspects = "host", [launch.host(hosts[0])]
        finding.says = "stopped receiving first, in a collective that every rank had entered"
        finding.proofs.insert(
            0, Proof(ends[hosts[0]][1], f"its traffic stopped {lead:.1f} s before any other host's")
        )
