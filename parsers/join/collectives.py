"""The collectives table, from watchdog reports and COLL lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from gpu_forensics.parsers.evidence.rows import CallCount, Event, LaunchRows
from gpu_forensics.parsers.evidence.traces import Collective
from gpu_forensics.parsers.join.communicators import Communicators

DEFAULT_GROUP = "0"
UNNAMED_GROUP = "unnamed"
POINT_TO_POINT = ("send", "recv")
_UNKNOWN_SIZE = str(2**64 - 1)
_SAME_OPERATION = {
    "allreduce": "all_reduce",
    "allgather": "all_gather",
    "reducescatter": "reduce_scatter",
    "alltoall": "all_to_all",
}


@lru_cache(maxsize=1024)
def operation_name(text: str) -> str:
    """One spelling for `_ALLGATHER_BASE`, `AllGather` and `nccl:all_gather_into_tensor`."""
    name = text.rpartition(":")[2].partition(" ")[0].lower().replace("_", "")
    if "barrier" in name:
        return "barrier"
    return next((plain for key, plain in _SAME_OPERATION.items() if name.startswith(key)), name)


def add_collectives(launch: LaunchRows, communicators: Communicators) -> None:
    reports: defaultdict[int, list[Event]] = defaultdict(list)
    for event in launch.events:
        is_report = event.signature.topic in ("watchdog", "work_status", "dump_signal")
        if is_report and event.process.rank is not None:
            reports[event.process.rank].append(event)
    for rank, events in reports.items():
        launch.collectives += _from_reports(rank, events)
    named = {row.group for row in launch.collectives if row.done is False}
    is_flat = all(e.number("group_rank") in (None, r) for r, own in reports.items() for e in own)
    if is_flat and named <= {DEFAULT_GROUP, UNNAMED_GROUP}:
        for row in launch.collectives:
            row.group = DEFAULT_GROUP if row.group == UNNAMED_GROUP else row.group
    launch.groups[DEFAULT_GROUP] = set(launch.ranks)
    _add_call_counts(launch, communicators)


def _from_reports(rank: int, events: list[Event]) -> Iterator[Collective]:
    group_of_seq = {e.fields.get("seq"): e.fields["group"] for e in events if "group" in e.fields}
    reported = set()
    for event in sorted(events, key=lambda event: event.signature.topic != "watchdog"):
        group = group_of_seq.get(event.fields.get("seq"), UNNAMED_GROUP)
        if event.signature.topic == "dump_signal":
            group = DEFAULT_GROUP  # whichever group hung
        elif (group, seq := event.number("seq") or 0) not in reported:
            reported.add((group, seq))
            yield _waiting(rank, group, seq, event)
        enqueued, completed = event.number("enqueued"), event.number("completed")
        if enqueued is not None and completed is not None and completed <= enqueued < 2**40:
            yield Collective(rank, group, max(completed, 0), True, event.quote)
            if enqueued > max(completed, 0) and event.signature.topic == "dump_signal":
                yield Collective(rank, group, max(completed, 0) + 1, False, event.quote)
            if enqueued > completed + 1:
                yield Collective(rank, group, enqueued, None, event.quote)


def _waiting(rank: int, group: str, seq: int, event: Event) -> Collective:
    op, size = event.fields.get("op"), event.fields.get("size")
    waited = (event.number("wait_ms") or 0) / 1000
    return Collective(
        *(rank, group, seq, False, event.quote),
        op=operation_name(op) if op else None,
        size=None if size == _UNKNOWN_SIZE else size,
        time=event.time - waited if event.time else None,
    )


def _add_call_counts(launch: LaunchRows, communicators: Communicators) -> None:
    """NCCL's opCount is unreliable, so the number of lines is the sequence number."""
    totals: Counter[tuple[int, str]] = Counter()
    last: dict[tuple[int, str], CallCount] = {}
    for call in launch.calls:
        name = communicators.name_of(call.origin, call.comm)
        if name is None and call.size == launch.world_size:
            name = "world"
        rank = call.process.rank
        if name and rank is not None and call.op.lower() not in POINT_TO_POINT:
            totals[rank, name] += call.calls
            if (rank, name) not in last or call.line > last[rank, name].line:
                last[rank, name] = call
    for (rank, name), call in last.items():
        row = Collective(rank, f"nccl {name}", totals[rank, name], None, call.quote)
        row.op, row.size, row.dtype = (
            operation_name(call.op),
            str(call.elements),
            str(call.datatype),
        )
        launch.collectives.append(row)
        launch.groups.setdefault(row.group, set()).add(rank)
