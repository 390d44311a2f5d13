"""The lines that no signature knows, one for each template, and where they stand in their logs."""

import re
from collections import defaultdict
from dataclasses import dataclass

from gpu_forensics.features.logs.templates import template_name
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.rows import Progress, Remark, Row
from gpu_forensics.parsers.text.quoting import MAX_QUOTE

_MOST_TEMPLATES = 600  # the latest
_MOST_WRITERS = 4096
_NOTHING_BUT_A_LEVEL = re.compile(r"NCCL WARN\W*$")  # the file was cut there
TAIL_LINES = 15


@dataclass(slots=True)
class OpenLine:
    rows: list[Row]  # the last that each writer wrote, the latest of all first
    lines_after: int
    is_outlived: bool  # steps followed it

    @property
    def row(self) -> Row:
        return self.rows[0]


@dataclass(slots=True)
class Tail:
    """The end of one file."""

    rows: list[Row]  # the last line first
    new: list[Row]  # those whose like the file had not held before its end

    @property
    def is_in_its_loop(self) -> bool:
        return self.rows[0] not in self.new

    @property
    def is_cut_off(self) -> bool:
        """It stops in the middle of a list that was being printed."""
        text = self.rows[0].text
        return isinstance(self.rows[0], Remark) and text.endswith(",") and len(text) < MAX_QUOTE


def find_open_lines(timeline: Timeline, ends: dict[str, int]) -> list[OpenLine]:
    """Nearest to the end of its file first. `ends` has each file's last line."""
    launch_rows = timeline.rows
    known = [event for event in launch_rows.events if event.signature.role != "fact"]
    places = {(event.file, line) for event in known for line in (event.line, event.last_line)}
    templates = {template_name(event.text) for event in known} | {None}
    writers: defaultdict[str | None, dict[object, Row]] = defaultdict(dict)
    rows = [*launch_rows.rare_lines, *launch_rows.last_lines, *timeline.facts("nccl_warning")]
    for row in sorted(rows, key=lambda row: ends.get(row.file, 0) - row.line):
        name = template_name(row.text)
        has_room = name in writers or len(writers) < _MOST_TEMPLATES
        is_open = name not in templates and (row.file, row.line) not in places
        if has_room and is_open and not _NOTHING_BUT_A_LEVEL.search(row.text):
            writers[name].setdefault(row.process, row)
    lines = []
    for own in writers.values():
        latest = next(iter(own.values()))
        later = timeline.course.count_after(latest.file, latest.line)
        distance = max(0, ends.get(latest.file, 0) - latest.line)
        lines.append(OpenLine(list(own.values())[:_MOST_WRITERS], distance, later > 1))
    return lines


def find_tails(timeline: Timeline, ends: dict[str, int]) -> list[Tail]:
    launch_rows = timeline.rows
    by_file: defaultdict[str, dict[int, Row]] = defaultdict(dict)
    for row in (*launch_rows.last_lines, *launch_rows.progress):
        if row.file in ends and any(map(str.isalpha, row.text)):
            by_file[row.file][row.line] = row
    tails = []
    for own in by_file.values():
        rows = [own[line] for line in sorted(own, reverse=True)[:TAIL_LINES]]
        steps = sum(isinstance(row, Progress) for row in own.values())
        tails.append(Tail(rows, [row for row in rows if _is_new(row, rows, steps)]))
    return tails


def _is_new(row: Row, tail: list[Row], steps: int) -> bool:
    if isinstance(row, Remark):
        return row.since >= tail[-1].line
    return steps < 2
