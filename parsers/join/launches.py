"""Splitting logs into launches. Ranks, pids and counters mean something only within one."""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from gpu_forensics.parsers.evidence.rows import (
    Event,
    LaunchRows,
    Origin,
    ParsedFile,
    Rows,
)
from gpu_forensics.parsers.evidence.topics import OF_EITHER_STREAM
from gpu_forensics.parsers.join.cuts import CLOCK_SLACK, agent_restarts, find_cuts
from gpu_forensics.parsers.join.jobs import find_jobs
from gpu_forensics.parsers.text.clock import may_be_zone_gap
from gpu_forensics.parsers.text.stored import Piece, Stored

_ATTEMPT_FOLDER = re.compile(r"(.*)(?:^|/)attempt_(\d+)/")
_STEPS_OF_A_RESTART = 5
_BANNER_LINES = 40
_FLUSH_SECONDS = 2
_BEYOND_ANY_ZONE = 15 * 3600


@dataclass(eq=False)
class _Part:
    """The stretch of one file that belongs to one launch."""

    file: str
    restarted: bool = False
    rows: Rows = field(default_factory=Rows)

    def span(self) -> tuple[float, float] | None:
        rows = [*self.rows.events, *self.rows.progress, *self.rows.last_lines]
        times = [row.time for row in rows if row.time]
        return (min(times), max(times)) if times else None


def split_launches(files: list[ParsedFile]) -> tuple[list[LaunchRows], LaunchRows]:
    """All launches, oldest first, and the one that dumps and the nodes' files are likely about.

    A job's files are lined up by their ends, since rotation cuts beginnings.
    """
    logs = {file.name: file for file in files if any(file.rows.tables())}
    parts = {name: _split_file(file, None) for name, file in logs.items()}
    jobs = find_jobs({name: [part.rows for part in own] for name, own in parts.items()})
    launches, main = [], None
    for number, job in enumerate(jobs):
        own = {name: parts[name] for name in sorted(job.files)}
        if restarted_at := _unseen_restart([logs[name] for name in own]):
            own = {name: _split_file(logs[name], restarted_at) for name in own}
        by_age: dict[int, LaunchRows] = {}
        for age, part in _ages(own):
            if age not in by_age:
                by_age[age] = LaunchRows(job=number, job_id=job.id or job.number)
            launch = by_age[age]
            launch.extend(part.rows)
            launch.restarted |= part.restarted
        launches += [by_age[age] for age in sorted(by_age, reverse=True)]
        if job.may_be_several:
            launches[-1].notes.append(
                f"{len(job.files):,} logs from several folders were read as one job's. If they are "
                "many jobs', name one job's files, or use `gpu-forensics scan`."
            )
        main = main if job.is_finished else launches[-1]
    launches = launches or [LaunchRows()]
    return launches, main or launches[-1]


def _unseen_restart(files: list[ParsedFile]) -> float | None:
    """When torchrun restarted its workers, if only another file shows that they trained again."""
    if any(_ATTEMPT_FOLDER.match(file.name) for file in files):
        return None
    failures = []
    for file in files:
        failed = max((row.time or 0 for row in agent_restarts(file.rows.events)), default=0)
        if failed and not any((row.time or 0) > failed for row in file.rows.progress):
            failures.append(failed)
    if not failures:
        return None
    time_of_step: dict[int | None, float] = {}
    for row in (row for file in files for row in file.rows.progress):
        time_of_step[row.step] = max(row.time or 0, time_of_step.get(row.step, -math.inf))
    latest = sorted(time_of_step.values())[-_STEPS_OF_A_RESTART:]
    if len(latest) < _STEPS_OF_A_RESTART:
        return None
    return next((failed for failed in failures if latest[0] > failed + 1), None)


def _split_file(file: ParsedFile, restarted_at: float | None) -> list[_Part]:
    found = find_cuts(file.rows)
    if restarted_at:
        later = (row.line for row in file.rows.progress if (row.time or 0) > restarted_at + 1)
        found[min(later, default=file.lines + 1)] = True
    cuts = sorted(found.items())
    if not cuts:
        return [_Part(file.name, rows=file.rows)]
    parts = [_Part(file.name), *(_Part(file.name, restarted) for _, restarted in cuts)]
    lines, tables = [line for line, _ in cuts], [part.rows.tables() for part in parts]
    for number, table in enumerate(file.rows.tables()):
        for row in table:
            tables[bisect_right(lines, row.line)][number].append(row)
    parts = parts if any(parts[0].rows.tables()) else parts[1:]  # its first line began a launch
    merged = parts[:1]
    for part in parts[1:]:
        if _is_its_output(merged[-1], part):
            _put_first(part, merged[-1])
            merged[-1].rows.extend(part.rows)
        elif _ran_together(merged[-1], part) or (
            part is parts[-1] and _is_late_banner(merged[-1], part)
        ):
            merged[-1].rows.extend(part.rows)
        else:
            merged.append(part)
    return merged


def _is_its_output(first: _Part, second: _Part) -> bool:
    """Whether standard error stands before standard output, as `cat job.*` leaves them."""
    if any(not row.is_bar for row in first.rows.progress):
        return False
    if any(e.signature.marks not in (None, "start") or e.raised for e in second.rows.events):
        return False
    spans = first.span(), second.span()
    if spans[0] and spans[1]:
        # A log store dates buffered output when it is flushed, which is at the exit.
        if spans[1][0] < spans[0][1] or spans[1][1] < spans[0][1] + _FLUSH_SECONDS:
            return True
        if len(second.rows.progress) >= _STEPS_OF_A_RESTART:
            return may_be_zone_gap(spans[1][1] - spans[0][1]) and not second.restarted
    is_finished = _says_finished(second) or any(
        row.total and row.step == row.total for row in second.rows.progress[-1:]
    )
    return not (second.restarted or is_finished or _facts(first) & _facts(second))


def _facts(part: _Part) -> set[str]:
    """What it said of itself before it ended. A second launch would say the same again."""
    events = sorted(part.rows.events, key=lambda event: event.line)
    before_end = takewhile(lambda event: event.signature.marks != "end", events)
    facts = (event.signature for event in before_end if event.signature.role == "fact")
    return {fact.id for fact in facts if fact.topic not in OF_EITHER_STREAM}


def _says_finished(part: _Part) -> bool:
    return any(event.signature.role == "finish" for event in part.rows.events)


def _put_first(output: _Part, errors: _Part) -> None:
    """Renumbers the errors to follow the output. They are still cited where they stand."""
    shift = max(row.line for table in output.rows.tables() for row in table)
    for row in (row for table in errors.rows.tables() for row in table):
        stored = row.stored or Stored((Piece(0, row.text),))
        pieces = tuple(Piece(line or row.line, raw) for line, raw in stored.pieces)
        row.stored, row.line = stored._replace(pieces=pieces), row.line + shift
        if isinstance(row, Event):
            row.last_line += shift


def _is_late_banner(previous: _Part, part: _Part) -> bool:
    """Old launchers print their banner to standard output, which is flushed when they exit."""
    rows = part.rows
    is_short = sum(output.lines for output in rows.outputs) < _BANNER_LINES
    is_bare = all(event.signature.marks in ("launch", "opening") for event in rows.events)
    before, own = previous.span(), part.span()
    is_at_exit = not own or bool(before and own[1] < before[1] + _FLUSH_SECONDS)
    return is_short and is_bare and is_at_exit and not (rows.progress or part.restarted)


def _ran_together(first: _Part, second: _Part) -> bool:
    """Whether these are two nodes' logs of one launch, written one after the other."""
    spans = first.span(), second.span()
    if spans[0] and spans[1] and spans[1][0] < spans[0][1] - CLOCK_SLACK:
        return True
    if second.restarted:
        return False
    roles = {event.signature.role for event in second.rows.events}
    has_only_echoes = "echo" in roles and "cause" not in roles and not second.rows.progress
    if has_only_echoes and not spans[1] and not _says_finished(first):
        return True
    places = [
        {row.origin.outer for row in part.rows.outputs if row.lines > 3} - {Origin().outer}
        for part in (first, second)
    ]
    if all(places) and not places[0] & places[1]:
        return True
    near = not (spans[0] and spans[1]) or spans[1][0] <= spans[0][1]
    hosts = [
        {
            e.fields["host"]
            for e in p.rows.events
            if e.signature.topic == "summary_entry" and "host" in e.fields
        }
        for p in (first, second)
    ]
    return near and all(hosts) and not hosts[0] & hosts[1]


def _ages(parts: dict[str, list[_Part]]) -> list[tuple[int, _Part]]:
    """How many launches before the last each part ran."""
    folders = {name: found for name in parts if (found := _ATTEMPT_FOLDER.match(name))}
    newest: Counter[str] = Counter()
    for found in folders.values():
        newest[found[1]] = max(newest[found[1]], int(found[2]))
    aged = []
    for name, own in parts.items():
        if folder := folders.get(name):
            own[-1].restarted = int(folder[2]) > 0
            aged += [(newest[folder[1]] - int(folder[2]), part) for part in own]
        else:
            aged += enumerate(reversed(own))
    lasts = [own[-1] for own in parts.values() if len(own) > 1]
    lasts += (part for age, part in aged if age == 0 and _is_launch(part))
    starts = [span[0] for part in lasts if (span := part.span())]
    latest = max(starts, default=0.0)
    behind = {part.file for age, part in aged if age == 0 and _was_over_before(part, latest)}
    return [(age + (part.file in behind), part) for age, part in aged]


def _is_launch(part: _Part) -> bool:
    return any(event.signature.marks == "launch" for event in part.rows.events)


def _was_over_before(part: _Part, start: float) -> bool:
    span = part.span()
    if not span or span[1] >= start - CLOCK_SLACK:
        return False
    is_over = any(e.signature.marks in ("end", "restart") for e in part.rows.events)
    is_over |= any(event.from_top for event in part.rows.events)
    return is_over or span[1] < start - _BEYOND_ANY_ZONE
