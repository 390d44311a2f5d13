"""Complaints about peers, when no process failed of itself."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import CLOCK_SLACK, seconds_between
from gpu_forensics.features.waits.complaints import (
    Complaint,
    common_end,
    failed_links,
    find_complaints,
)
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.evidence.rows import Event, Process
from gpu_forensics.parsers.text.hosts import expand_numbers
from gpu_forensics.rules.hypothesis import JOB, Hypothesis, Locus, Proof, absence, at_host


def broken_link(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a link, the host that the failed links have in common, and a wrong set-up.

    Three hosts that log "Got completion from peer 10.0.0.3 with error 12" point at 10.0.0.3.
    """
    complaints = find_complaints(launch.timeline, "link")
    if not complaints:
        return
    first, host = complaints[0].event, common_end(complaints)
    ends = Counter(host for link in failed_links(complaints) for host in link)
    is_a_death = bool(host and _lost_a_process_first(launch, host, first))
    link = Hypothesis(
        "broken_link",
        "net_link",
        Locus("unclear", tuple(launch.host(host) for host, _ in ends.most_common(4))),
        {"link.failed": 1, "link.after_a_death": is_a_death},
        f"lost traffic between hosts: one {first.signature.says}",
        _proofs(complaints),
        time=first.time,
        could_be=("node_down",),
    )
    yield link.with_cues({"no_one.but_a_host": bool(host)})
    if host:
        is_silent = _fell_silent(launch, host)
        yield replace(
            link.with_cues({"link.common_end": 1, "link.end_fell_silent": is_silent}),
            locus=at_host(launch, host),
            says=f"is the common end of {ends[host]} failed network links",
            detail="It logged nothing itself, so it may also have gone down." if is_silent else "",
        )
    elif launch.phase == "first_collective" and _is_everywhere(launch, complaints):
        yield replace(
            link.with_cues({"link.everywhere_at_start": 1}),
            fault="net_setup",
            locus=JOB,
            says="could not send between its hosts in its first collective",
            could_be=(),
            cause="network.every_link_at_start",
        )


def _lost_a_process_first(launch: Launch, host: str, complaint: Event) -> bool:
    linked = {echo.process for echo in launch.timeline.echoes_about("link")}
    return any(
        death.process.host == host
        and death.process not in linked
        and (seconds_between(death.event, complaint) or 0) > CLOCK_SLACK
        for death in launch.timeline.failures
    )


def _is_everywhere(launch: Launch, complaints: list[Complaint]) -> bool:
    reporters = {complaint.reporter for complaint in complaints} - {None}
    return len(reporters) >= max(2, 0.75 * len(launch.rows.hosts))


def unreachable(launch: Launch) -> Iterator[Hypothesis]:
    complaints = find_complaints(launch.timeline, "connect")
    if not complaints or (launch.timeline.course.last and _are_refusals(complaints)):
        return
    first, peers = complaints[0].event, {complaint.peer for complaint in complaints}
    host = common_end(complaints) or (peers.pop() if len(peers) == 1 else None)
    if host not in launch.rows.hosts or all(c.reporter == host for c in complaints):
        host = None
    common = Hypothesis(
        "unreachable",
        "net_setup",
        JOB,
        {"connect.failed": 1, "connect.refused": _are_refusals(complaints)},
        "has hosts that cannot connect to each other",
        _proofs(complaints),
        advice=first.signature.advice,
        time=first.time,
    )
    yield common.with_cues({"no_one.but_a_host": bool(host)})
    if host:
        yield replace(common, locus=at_host(launch, host), says="cannot be reached by its peers")


def vanished(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a rank or a host that dropped its connections without a word."""
    listed = launch.timeline.echoes_about("absent")
    for report in launch.timeline.echoes_about("vanished")[:1]:
        # The list of tasks may stand on the lines below.
        event = report if "peer_ranks" in report.fields else next(iter(listed), report)
        for rank in expand_numbers(event.fields.get("peer_ranks", ""))[:1]:
            yield Hypothesis(
                "vanished",
                "process_crash",
                Locus("rank", (launch.rows.ranks.get(rank) or Process(rank),)),
                {"vanished.named": 1},
                report.signature.says,
                (
                    *[Proof(report.quote, "the coordinator's report")] * (event is not report),
                    Proof(event.quote, "the coordinator names it"),
                ),
                could_be=("node_down", "host_oom"),
            )
    if complaints := find_complaints(launch.timeline, "peer_lost", "connect"):
        yield from _vanished_rank(launch, complaints) or _vanished_host(launch, complaints)


def _vanished_rank(launch: Launch, complaints: list[Complaint]) -> list[Hypothesis]:
    quiet = [p for p in launch.rows.ranks.values() if p not in launch.timeline.echoes_of]
    if len(quiet) != 1 or quiet[0].rank not in launch.captured or launch.hung:
        return []
    silence = absence(
        "every other rank complained; it did not", complaints[0].event.quote, quiet[0]
    )
    return [
        Hypothesis(
            "vanished",
            "process_crash",
            Locus("rank", (quiet[0],)),
            {"vanished.rank": 1},
            "dropped its connections without a word",
            (_proofs(complaints)[0], silence),
            could_be=("host_oom",),
        )
    ]


def _vanished_host(launch: Launch, complaints: list[Complaint]) -> Iterator[Hypothesis]:
    peers = {complaint.peer for complaint in complaints if complaint.peer}
    named = [peer for peer in peers if _fell_silent(launch, peer)]
    if len(named) == 1:
        host = named[0]
        complaints = [complaint for complaint in complaints if complaint.peer == host]
        silence = absence("it logged no error and no exit", complaints[0].event.quote)
    elif not named and len(peers - launch.rows.hosts) == len(launch.rows.empty_logs) == 1:
        ((host, file),) = launch.rows.empty_logs.items()
        silence = Proof(Quote(file, None, ""), "its log is empty: not even its launcher wrote")
    else:
        return
    yield Hypothesis(
        "vanished",
        "node_down",
        at_host(launch, host),
        {"vanished.host": 1},
        f"dropped its connections and logged nothing{' more' if named else ''}",
        (*_proofs(complaints), silence),
        could_be=("host_oom", "process_crash"),
    )


def _are_refusals(complaints: list[Complaint]) -> bool:
    """A refusal comes from a live host whose process is gone."""
    return all("refused" in complaint.event.fields.get("reason", "") for complaint in complaints)


def _fell_silent(launch: Launch, host: str) -> bool:
    """Heard at first, and then neither an error nor an exit."""
    timeline = launch.timeline
    was_heard = any(row.process.host == host for row in launch.rows.outputs)
    spoke = (
        *timeline.echoes,
        *(t.event for t in timeline.troubles),
        *(d.event for d in timeline.deaths),
        *timeline.stops,
    )
    return was_heard and not any(event.process.host == host for event in spoke)


def _proofs(complaints: list[Complaint]) -> tuple[Proof, ...]:
    distinct = {(c.reporter, c.peer): c for c in reversed(complaints)}
    return tuple(
        Proof(
            c.event.quote,
            f"{c.reporter or 'a rank'} {c.event.signature.says}"
            + (f"; the peer is {c.peer}" if c.peer else ""),
        )
        for c in list(reversed(distinct.values()))[:4]
    )
