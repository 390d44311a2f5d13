"""One vector for each candidate, and one for the job.

A vector maps names to numbers. An absent name is 0; NaN is "never collected". Nothing grows with
the job's size, and no rank number or host name is a feature. A feature whose meaning changes
must get a new name, because stored models pick features by name.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest
from gpu_forensics.features.logs.sign_off import find_sign_off
from gpu_forensics.features.waits.complaints import common_end, find_complaints
from gpu_forensics.parsers.evidence.rows import Process

Vector = dict[str, float]
Vectors = defaultdict[Process, Vector]

_PASSED_TO_HOST = ("cause.", "echo.", "death.", "quiet", "node.", "read.")


def candidates_of(launch: Launch) -> list[Process]:
    """The ranks; then the GPUs and hosts on which no rank is known."""
    bare_hosts = [launch.host(host) for host, ranks in launch.ranks_by_host.items() if not ranks]
    alarmed = [
        s.process
        for s in launch.node.signs
        if s.process and s.process.shared and not launch.ranks_by_host.get(s.process.host or "")
    ]
    return list(
        dict.fromkeys(
            [*launch.rows.ranks.values(), *launch.node.gpu_candidates, *bare_hosts, *alarmed]
        )
    )


def build_vectors(
    launch: Launch, read: Mapping[Process | None, Vector]
) -> tuple[Vector, dict[Process, Vector]]:
    """`read` has the reader's features for each writer, and under None those for the job."""
    own: Vectors = defaultdict(dict, {p: dict(vector) for p, vector in read.items() if p})
    for add in (
        _add_lines,
        _add_endings,
        _add_waits,
        _add_silence,
        _add_progress,
        _add_node,
        _add_traces,
    ):
        add(launch, own)
    kinds = _Kinds(own)
    shares = kinds.shares(kinds.of[process] for process in launch.rows.ranks.values())
    of_host, unknown = _host_vectors(launch, own, kinds), {"host.unknown": 1}
    compared = [vector | _among_peers(vector, shares) for vector in kinds.vectors]
    candidates = {
        process: compared[kinds.of[process]] | of_host.get(process.host or "", unknown)
        for process in candidates_of(launch)
    }
    return _job_vector(launch, kinds, shares) | read.get(None, {}), candidates


class _Kinds:
    """Numbers the distinct vectors. A job of any size has only a few."""

    def __init__(self, own: Vectors) -> None:
        numbers: dict[tuple[tuple[str, float], ...], int] = {}
        self.of = {
            process: numbers.setdefault(tuple(vector.items()), len(numbers))
            for process, vector in own.items()
        }
        self.vectors = [dict(items) for items in numbers]

    def shares(self, members: Iterable[int]) -> Vector:
        """For each feature, the share of these members that have it."""
        sizes, counts = Counter(members), Counter[str]()
        for kind, size in sizes.items():
            counts.update({name: size for name, value in self.vectors[kind].items() if value > 0})
        total = sizes.total()
        return {name: count / total for name, count in counts.items()}


def _among_peers(vector: Vector, shares: Vector) -> Vector:
    causes = (name for name in vector if name.startswith("cause."))
    return {
        "peers_with_same_cause": min((shares.get(name, 1) for name in causes), default=0),
        "peers_as_quiet": shares.get("quiet", 0) if vector.get("quiet") else 0,
    }


def _raise_to(vector: Vector, name: str, value: float) -> None:
    vector[name] = max(vector.get(name, 0), value)


def _add_lines(launch: Launch, own: Vectors) -> None:
    timeline = launch.timeline
    for trouble in timeline.troubles:
        vector = own[trouble.process]
        _raise_to(vector, f"cause.{trouble.fault}", trouble.strength)
        _raise_to(vector, "cause_strength", trouble.strength)
        _raise_to(vector, f"signature.{trouble.event.signature.id}", min(trouble.event.count, 3))
        _raise_to(vector, "raised", trouble.event.raised + trouble.event.from_top)
    for echo in timeline.echoes:
        _raise_to(own[echo.process], f"echo.{echo.signature.topic}", 1)
    for event in timeline.outlived:
        _raise_to(own[event.process], "outlived_alarm", 1)
    if first := earliest(trouble.event for trouble in timeline.troubles):
        own[first.process]["first_cause"] = 1
    if first := earliest(timeline.echoes):
        own[first.process]["first_echo"] = 1


def _add_endings(launch: Launch, own: Vectors) -> None:
    timeline = launch.timeline
    for death in timeline.deaths:
        own[death.process]["death.cleanup" if death.is_cleanup else f"death.{death.manner}"] = 1
    if first := earliest(death.event for death in timeline.failures):
        own[first.process]["first_death"] = 1
    for topic in ("closed", "ignored_sigterm"):
        for event in timeline.facts(topic):
            own[event.process][topic] = 1


def _add_waits(launch: Launch, own: Vectors) -> None:
    graph, ranks = launch.graph, launch.rows.ranks
    for rank in graph.waiting_in.keys() & ranks.keys():
        own[ranks[rank]]["wait.waiting"] = 1
    for wait in graph.waits:
        for rank in wait.on & ranks.keys():
            own[ranks[rank]][f"wait.{wait.kind}"] = 1 if rank in wait.proof else 0.5
    for rank in graph.roots().keys() & ranks.keys():
        own[ranks[rank]]["wait.holds_up"] = min(1, graph.blocked_by(rank) / len(ranks))


def _add_silence(launch: Launch, own: Vectors) -> None:
    ranks = launch.rows.ranks
    for rank in launch.quiet_ranks if launch.timeline.echoes else ():
        own[ranks[rank]]["quiet"] = 1
        own[ranks[rank]]["went_silent"] = 1 if rank in launch.captured else math.nan
    for process in ranks.values():
        if not process.heard:
            own[process]["never_heard"] = 1


def _add_progress(launch: Launch, own: Vectors) -> None:
    steps = {row.process: row.step for row in launch.timeline.course.rows if row.step is not None}
    front = max(steps.values(), default=0)
    for process in launch.rows.ranks.values():
        known = process in steps and len(steps) > 1
        own[process]["steps_behind"] = min(front - steps[process], 3) if known else math.nan


def _add_node(launch: Launch, own: Vectors) -> None:
    for sign in launch.node.signs:
        if sign.process and sign.alarm.fault:
            vector = own[sign.process]
            when = "node" if sign.could_be_cause else "stale_node"
            _raise_to(vector, f"{when}.{sign.alarm.fault}", sign.alarm.strength)
            _raise_to(vector, f"{when}.strength", sign.alarm.strength)
            _raise_to(vector, "node.sure_join", sign.timing == "at_failure" and not sign.doubt)
    for process in candidates_of(launch):
        vector, standing = own[process], launch.node.standings.get(process)
        vector["gpu.clock_deficit"] = round(1 - standing.clock_ratio, 2) if standing else math.nan
        vector["gpu.extra_heat"] = round(standing.extra_heat, 0) if standing else math.nan


def _add_traces(launch: Launch, own: Vectors) -> None:
    ranks, rows, pace, found = (
        launch.rows.ranks,
        launch.rows.traces,
        launch.pace,
        launch.slowness,
    )
    for rank, process in ranks.items():
        own[process]["pace.excess"] = math.nan
        if launch.traces and rank not in launch.traces:
            own[process]["no_dump"] = 1
    if pace:
        late = np.nan_to_num(pace.excess / np.maximum(pace.seconds, 1e-6), posinf=0, neginf=0)
        for rank, high in zip(pace.ranks, np.quantile(late, 0.8, axis=1).tolist(), strict=True):
            own[ranks[rank]]["pace.excess"] = round(high, 2)
        for row in found.rows if found else ():
            own[ranks[pace.ranks[row]]][f"pace.{found.kind if found else ''}"] = 1
    for outlier in rows.outliers:
        if outlier.rank is not None and outlier.rank in ranks:
            own[ranks[outlier.rank]][f"ras.{outlier.state}"] = 1
    for stack in rows.stacks:
        if stack.rank is not None and stack.rank in ranks:
            own[ranks[stack.rank]]["stack.waiting" if stack.waits_in else "stack.elsewhere"] = 1


def _host_vectors(launch: Launch, own: Vectors, kinds: _Kinds) -> dict[str, Vector]:
    @cache
    def from_ranks(members: tuple[int, ...]) -> Vector:
        shares = kinds.shares(members)
        return {f"host.{n}": v for n, v in shares.items() if n.startswith(_PASSED_TO_HOST)}

    ranks = launch.rows.ranks
    hosts = {
        host: dict(from_ranks(tuple(kinds.of[ranks[rank]] for rank in members)))
        for host, members in launch.ranks_by_host.items()
    }
    for process, vector in own.items():
        if process.rank is None and process.host in hosts:
            for name, value in vector.items():
                if name.startswith(_PASSED_TO_HOST):
                    _raise_to(hosts[process.host or ""], f"host.unlabelled.{name}", value)
    for topic in ("link", "connect", "peer_lost"):
        complaints = find_complaints(launch.timeline, topic)
        for peer, count in Counter(complaint.peer for complaint in complaints).items():
            if peer in hosts:
                hosts[peer or ""][f"host.named_in.{topic}"] = count / len(complaints)
        if (end := common_end(complaints)) in hosts:
            hosts[end or ""][f"host.common_end.{topic}"] = 1
    return hosts


def _job_vector(launch: Launch, kinds: _Kinds, shares: Vector) -> Vector:
    timeline = launch.timeline
    job = {f"share.{name}": value for name, value in shares.items()}
    for kind, is_unlabelled in dict.fromkeys((k, p.rank is None) for p, k in kinds.of.items()):
        for name, value in kinds.vectors[kind].items():
            if value > 0:
                _raise_to(job, f"any.{name}", value)
                if is_unlabelled:
                    _raise_to(job, f"unlabelled.{name}", value)
    for stop in timeline.stops:
        _raise_to(job, f"stop.{stop.signature.fault}", stop.signature.strength)
    for record in launch.rows.records:
        job[f"scheduler.{record.state}"] = 1
    if found := launch.slowness:
        job |= {f"slow.{found.kind}": 1, "slow.late_share": found.late_share}
    rows = launch.rows.traces
    job |= {f"ras.{outlier.state}": 1 for outlier in rows.outliers}
    job |= {"stack.waiting" if stack.waits_in else "stack.elsewhere": 1 for stack in rows.stacks}
    alarms = [*(trouble.event for trouble in timeline.troubles), *timeline.echoes, *timeline.stops]
    troubled = {trouble.process.host for trouble in timeline.troubles} - {None}
    raised = sum(t.event.count for t in timeline.troubles if t.process.shared and t.event.raised)
    return job | {
        "finished": bool(timeline.course.finish),
        "trained": bool(timeline.course.last),
        "signed_off": bool(find_sign_off(timeline, launch.not_understood)),
        "lines_after_alarms": round(math.log10(1 + min(map(launch.lines_after, alarms))), 1)
        if alarms
        else math.nan,
        "hung": launch.hung,
        "slowed": bool(launch.slowdown),
        "has_logs": bool(launch.rows.outputs),
        "size_known": bool(launch.rows.world_size),
        "several_hosts": len(launch.ranks_by_host) > 1,
        "troubled_hosts": min(len(troubled), 3),
        "troubled_ranks": min(len({t.process.rank for t in timeline.troubles} - {None}), 4),
        "quiet_ranks": min(len(launch.quiet_ranks), 4),
        "unlabelled_tracebacks": min(1, raised / max(1, timeline.size)),
    }
