"""What each launch of a job held, and from when to when."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise

from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.evidence.rows import LaunchRows, Rows
from gpu_forensics.parsers.text.clock import as_datetime, in_year_of, is_yearless
from gpu_forensics.store.tables import Row

_HALF_A_YEAR = 180 * 86400


@dataclass
class Allocation:
    hosts: list[str] = field(default_factory=list)
    gpus: int | None = None
    start: float | None = None
    end: float | None = None
    seconds: float | None = None
    account: str | None = None
    state: str | None = None
    source: str = "logs"

    @property
    def gpu_hours(self) -> float | None:
        return (
            None if self.seconds is None or self.gpus is None else self.gpus * self.seconds / 3600
        )

    def columns(self) -> Row:
        return {
            "account": self.account,
            "start": _moment(self.start),
            "end": _moment(self.end),
            "gpus": self.gpus,
            "hours": None if self.seconds is None else self.seconds / 3600,
            "gpu_hours": self.gpu_hours,
            "hours_from": None if self.gpu_hours is None else self.source,
            "state": self.state,
            "hosts": self.hosts,
        }


def _moment(time: float | None) -> datetime | None:
    if time is None or is_yearless(time):
        return None
    return as_datetime(time).replace(tzinfo=None, microsecond=0)


def recorded(records: list[JobRecord]) -> Allocation:
    """One run: one of a batch scheduler's records, or those of its pods."""
    start = min((r.start for r in records if r.start), default=None)
    end = max((r.end for r in records if r.end), default=None)
    counts = [r.gpus for r in records if r.gpus is not None]
    seconds = end - start if start and end and end >= start else records[0].elapsed
    return Allocation(
        sorted({host for record in records for host in record.hosts}),
        sum(counts) if counts else None,
        start,
        end,
        seconds,
        records[0].account,
        records[0].state,
        "scheduler",
    )


def logged_span(rows: Rows) -> tuple[float, float] | None:
    times = [row.time for row in (*rows.events, *rows.progress) if row.time]
    return (min(times), max(times)) if times else None


def covered_spans(files: Iterable[Rows], gap: float) -> list[tuple[float, float]]:
    """The stretches of time that these files were written in, joined across shorter gaps."""
    spans: list[tuple[float, float]] = []
    for start, end in sorted(filter(None, map(logged_span, files))):
        if spans and (
            start - spans[-1][1] <= gap or is_yearless(start) != is_yearless(spans[-1][0])
        ):
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _unwritten_seconds(rows: LaunchRows) -> float:
    files: defaultdict[str, Rows] = defaultdict(Rows)
    for event in rows.events:
        files[event.file].events.append(event)
    for row in rows.progress:
        files[row.file].progress.append(row)
    return sum(
        later[0] - earlier[1] for earlier, later in pairwise(covered_spans(files.values(), 3600))
    )


def allocate(launches: list[LaunchRows], written_at: float) -> list[Allocation]:
    """`written_at` dates logs that give no year."""
    first = next((n for n, rows in enumerate(launches) if rows.records), None)
    own = [
        _completed(recorded(a.records) if a.records else Allocation(), a, written_at)
        for a in launches
    ]
    if first:
        own[: first + 1] = _share(own[first], launches[: first + 1], own[: first + 1])
    return own


def _completed(known: Allocation, rows: LaunchRows, written_at: float) -> Allocation:
    """The logs stand in for what the scheduler did not record. They give a lower bound."""
    known.hosts = known.hosts or sorted(rows.hosts)
    if known.gpus is None:
        known.gpus, known.source = rows.world_size, "logs"
    if known.seconds is None and (span := logged_span(rows)):
        known.end = in_year_of(span[1], written_at - _HALF_A_YEAR) if written_at > 1e9 else span[1]
        known.start = known.start or known.end - (span[1] - span[0])
        known.seconds, known.source = (
            max(0, known.end - known.start - _unwritten_seconds(rows)) or None,
            "logs",
        )
    return known


def _share(
    whole: Allocation, launches: list[LaunchRows], logged: list[Allocation]
) -> list[Allocation]:
    """Launches within one allocation divide it where each of them last wrote."""
    if whole.start is None or whole.end is None:
        return [*(replace(whole, seconds=0, state=None) for _ in launches[1:]), whole]
    cuts = [whole.start]
    for rows in launches[:-1]:
        span = logged_span(rows)
        cuts.append(min(max(span[1] if span else 0, cuts[-1]), whole.end))
    shares = [
        replace(whole, start=start, end=end, seconds=end - start, state=None)
        for start, end in pairwise([*cuts, whole.end])
    ]
    shares[-1].state = whole.state
    # A launch from before the allocation belongs to a run that the scheduler's export left out.
    return [
        replace(own, account=whole.account) if own.end and own.end < whole.start - 3600 else share
        for own, share in zip(logged, shares, strict=True)
    ]
