"""Hangs: each explanation that fits, and what the logs say where the wait graph cannot."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest
from gpu_forensics.features.logs.survival import WAITING
from gpu_forensics.parsers.text.hosts import expand_numbers
from gpu_forensics.rules import waits
from gpu_forensics.rules.hypothesis import UNCLEAR, Hypothesis, Locus, Proof, absence, at_host
from gpu_forensics.rules.phrases import count, describe_operation, list_ranks

_QUIET_LEAD_SECONDS = 2.0  # above the probe's sampling interval


def hang(launch: Launch) -> Iterator[Hypothesis]:
    explanations = (
        waits.mismatch,
        waits.behind,
        waits.in_kernel,
        waits.stuck,
        waits.deadlock,
        waits.undumped_root,
        waits.ahead,
        _reported,
        _silent,
        _timed_out,
        _killed_by_watchdog,
        _stalled,
    )
    for explain in explanations if launch.hung else ():
        yield from (replace(each, anomaly=each.fault) for each in explain(launch))


def _first_wait(launch: Launch) -> Proof | None:
    timeline = launch.timeline
    echoes = timeline.echoes_about("watchdog") or timeline.echoes_about(*WAITING)
    first = earliest(echoes or timeline.echoes_about("dump_signal", "stuck", "absent"))
    return (
        Proof(first.quote, "the first timeout; a rank that times out is a victim")
        if first
        else None
    )


def _reported(launch: Launch) -> Iterator[Hypothesis]:
    """PyTorch's and JAX's reports name the absent, by their rank within the group."""
    reports = launch.timeline.echoes_about("absent")
    if launch.timeline.echoes_about("vanished") and not launch.timeline.echoes_about(*WAITING):
        return  # JAX lists the tasks that died in the same way
    named = Counter(r for e in reports for r in expand_numbers(e.fields["peer_ranks"]))
    if ranks := [rank for rank, _ in named.most_common() if rank not in launch.graph.waiting_in]:
        locus, cues = waits.accuse(launch, ranks)
        unclear = f"hung; {list_ranks(ranks)} never arrived"
        yield Hypothesis(
            "hang",
            "hang_not_entered",
            locus,
            {"wait.reported": 1, **cues},
            reports[0].signature.says if locus.accuses else unclear,
            (Proof(reports[0].quote, "the report names the absent rank"),),
        )


def _silent(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the ranks that logged no wait, if their output was being captured."""
    timeline, first = launch.timeline, _first_wait(launch)
    quiet = [rank for rank in launch.rows.ranks if rank not in launch.waiters]
    if not quiet or not launch.waiters or not first:
        return
    if any(echo.process.shared for echo in timeline.echoes_about(*WAITING)) and len(quiet) > 1:
        return  # some of the quiet ranks wrote those unlabelled timeouts
    hints = {
        e.process.rank: e
        for e in (*timeline.echoes_about("stuck"), *timeline.facts("ignored_sigterm"))
    }
    marked = [rank for rank in quiet if rank in hints]
    ranks = marked if len(marked) == 1 else sorted(quiet, key=lambda r: launch.rows.ranks[r].heard)
    locus, cues = waits.accuse(launch, ranks)
    example = next((wait.example for wait in launch.graph.waits), None)
    operation = describe_operation(example) if example else "the collective that its peers wait in"
    waited = f"{count(len(launch.waiters), 'rank')} logged a wait for peers"
    suspect = locus.suspects[0]
    proofs = [absence(f"{waited}; {list_ranks(ranks)} did not", first.quote, suspect), first]
    says = f"never entered {operation}"
    if not locus.accuses or not set(ranks) <= launch.captured:
        locus, cues = Locus("unclear", locus.suspects), {"suspects.too_many": 1}
        operation = operation.replace("its peers", "some ranks")
        says = f"hung in {operation}; nothing is heard from {list_ranks(quiet)}"
        proofs.reverse()  # the silence then proves nothing
    proofs += [Proof(hints[rank].quote, "it was stuck, not idle", suspect) for rank in marked[:1]]
    yield Hypothesis(
        "hang",
        "hang_not_entered",
        locus,
        {"wait.silent": 1, "wait.others_silent": len(quiet) > len(ranks), **cues},
        says,
        tuple(proofs),
        time=example.time if example else None,
    )


def _timed_out(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a hang with no culprit."""
    timeline, first = launch.timeline, _first_wait(launch)
    example = next((wait.example for wait in launch.graph.waits), None)
    if first is None and example and not timeline.echoes_about("peer_lost"):
        waiting = f"{describe_operation(example)} of group {example.group}"
        first = Proof(example.quote, f"rank {example.rank} waits in {waiting}")
    is_start_up = (  # such a wait is not a collective's
        not timeline.echoes_about("watchdog", "work_status", "dump_signal", "stuck")
        and any(echo.signature.fault for echo in timeline.echoes_about("timeout"))
        and not timeline.course.last
    )
    if first is None or is_start_up:
        return
    blind = Hypothesis(
        "timeout",
        "hang_not_entered",
        UNCLEAR,
        {"hang.timeout": 1},
        "hung in a collective; the files do not show who was missing",
        (first,),
        could_be=("hang_in_transfer",),
    )
    timed_out = {echo.process.rank for echo in timeline.echoes_about(*WAITING)} - {None}
    timed_out -= {rank for rank, trace in launch.traces.items() if trace.unreached}
    if not len(timed_out | launch.graph.waiting_in.keys()) >= timeline.size > 1:
        yield blind
        return
    operation = describe_operation(example) if example else "a collective"
    if any(trace.is_host_timed for trace in launch.traces.values()):
        yield replace(
            blind,
            says=f"hung in {operation}; the probe has only the hosts' times, so it cannot tell "
            "whether every GPU reached it",
        )
        return
    says = f"hung in {operation}, which every rank had entered"
    if len({(row.op, row.seq) for row in launch.graph.waiting_in.values()}) > 1:
        says = "hung with every rank inside a collective, though not all in the same one"
    in_transfer = replace(
        blind,
        fault="hang_in_transfer",
        cues={"hang.timeout": 1, "hang.all_entered": bool(launch.rows.world_size)},
        says=says,
        could_be=("hang_not_entered", "net_link"),
    )
    yield in_transfer
    yield from _first_to_go_quiet(launch, in_transfer)


def _first_to_go_quiet(launch: Launch, in_transfer: Hypothesis) -> Iterator[Hypothesis]:
    """With three hosts or more, proposes the one whose traffic stopped well before the others'."""
    ends = {
        t.host: (t.traffic_ended, t.quote)
        for t in launch.traces.values()
        if t.host and t.traffic_ended
    }
    hosts = sorted(ends, key=lambda host: ends[host][0])
    if len(hosts) > 2 and (lead := ends[hosts[1]][0] - ends[hosts[0]][0]) > _QUIET_LEAD_SECONDS:
        proof = Proof(
            ends[hosts[0]][1], f"its traffic stopped {lead:.1f} s before any other host's"
        )
        yield replace(
            in_transfer.with_cues({"hang.traffic_stopped_first": 1}),
            locus=at_host(launch, hosts[0]),
            says="stopped receiving first, in a collective that every rank had entered",
            proofs=(proof, *in_transfer.proofs),
        )


def _killed_by_watchdog(launch: Launch) -> Iterator[Hypothesis]:
    """Every rank of a hung job misses its heartbeat, so the one that is killed is only a lead."""
    if kill := earliest(launch.timeline.echoes_about("watchdog_kill")):
        yield Hypothesis(
            "timeout",
            "hang_not_entered",
            Locus("unclear", () if kill.process.shared else (kill.process,)),
            {"hang.watchdog_kill": 1},
            kill.signature.says,
            (Proof(kill.quote, "the watchdog's report"),),
            could_be=("hang_in_transfer",),
        )


def _stalled(launch: Launch) -> Iterator[Hypothesis]:
    course, stop = launch.timeline.course, next(iter(launch.timeline.stops), None)
    if stop and course.last and course.stalled_before(stop) and not _first_wait(launch):
        minutes = (course.idle_seconds_before(stop) or 0) / 60
        last = Proof(course.last.quote, "the last progress")
        yield Hypothesis(
            "timeout",
            "hang_not_entered",
            UNCLEAR,
            {"hang.stalled": 1},
            f"made no progress for {minutes:.0f} minutes before it was stopped",
            (last, Proof(stop.quote, f"{minutes:.0f} minutes later")),
            time=course.last.time,
            could_be=("hang_in_transfer",),
        )
