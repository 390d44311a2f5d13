"""The error behind a cited line: its type, whole message and traceback, and the errors with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.evidence.rows import Event, Frame, LaunchRows, Row

_RAISED = re.compile(r"((?:[a-z_]\w*\.)*(?:[A-Z]\w*|(?<=\.)\w+))(?:\(\w+\))?(?:: ?(.*)|$)")
_NAMED = re.compile(r"\b((?:[a-z_]\w*\.)*\w*(?:Error|Exception)): ?(.*)")
_CARRIES = re.compile(
    r"ray::\w|RayTaskError|Caught \w+ in |Engine core initialization failed|the data reader raises"
)
_BRACKETED = r"""[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]]|"[^"]*"|'[^']*'"""
_ASSERT = re.compile(rf"""assert\b((?:{_BRACKETED}|[^,#\\()\[\]"'])+)(?:[,#]|$)""")
_TELLING = ("nccl_warning", "provider", "barrier_count")  # facts that can settle a cause
_OF_A_TRACEBACK = re.compile(r'File ".*", line \d|\^\^\^')
_MESSAGE_LINES = 4
_MOST_RELATED = 6
_LINES_OF_A_CHAIN = 400
_NEAR_BEFORE, _NEAR_AFTER = 300, 60
_NEAR_ROWS = 300


@dataclass(frozen=True, eq=False)
class Error:
    quote: Quote
    wording: str  # its whole line, and those that followed it
    row: Row | None = None  # None for a node's or a scheduler's record
    frames: tuple[Frame, ...] = ()

    @property
    def event(self) -> Event | None:
        return self.row if isinstance(self.row, Event) else None

    @property
    def role(self) -> str | None:
        return self.event.signature.role if self.event else None

    @cached_property
    def _parts(self) -> tuple[str | None, str]:
        head = self.wording.partition("\n")[0]
        is_raised = self.event is not None and self.event.raised
        found = (_RAISED.match(head) if is_raised else None) or _NAMED.search(head)
        return (found[1], found[2] or "") if found else (None, head)

    @property
    def type(self) -> str | None:
        return self._parts[0]

    @cached_property
    def message(self) -> str:
        """With the lines that plainly go on with it: indented ones, or the one after a colon."""
        head, rest = self._parts[1].strip(), self.wording.split("\n")[1:]
        is_tangled = any(_OF_A_TRACEBACK.search(line) for line in rest)  # another process's
        more: list[str] = []
        for before, line in pairwise([self.wording.partition("\n")[0], *rest]):
            is_indented = line[0] in " \t" and self.type is not None
            if is_tangled or not (is_indented or before.endswith((":", "])"))):
                break
            more.append(line)
        return "\n".join(filter(None, [head, *map(str.strip, more[: _MESSAGE_LINES - 1])]))

    @property
    def assertion(self) -> str | None:
        """The condition of the assert that failed, if its line holds all of it."""
        code = self.frames[-1].code if self.frames and self.type == "AssertionError" else ""
        found = _ASSERT.match(code)
        return found[1].strip() if found and found[1].strip() not in ("False", "0") else None

    @property
    def own_frame(self) -> Frame | None:
        """The innermost one in the user's code."""
        return next((frame for frame in reversed(self.frames) if frame.is_users), None)

    @cached_property
    def traceback(self) -> str:
        """As Python prints it, for patterns to search."""
        return "\n".join(
            f'  File "{f.file}", line {f.line}, in {f.function}' + f"\n    {f.code}" * bool(f.code)
            for f in self.frames
        )


def error_at(timeline: Timeline, quote: Quote) -> Error:
    row = _row_of(timeline.rows, quote)
    if not isinstance(row, Event):
        return Error(quote, quote.whole or quote.text, row)
    # NCCL's warning, a kernel's assertion and a launcher's copy come without the frames.
    raised = (e for e in timeline.rows.events if e.frames and _is_one_failure(row, e))
    is_cause = row.signature.role == "cause"
    frames = row.frames or next((event.frames for event in raised if is_cause), ())
    return Error(quote, row.wording or row.text, row, frames)


def _row_of(launch_rows: LaunchRows, quote: Quote) -> Row | None:
    rows = (*launch_rows.events, *launch_rows.last_lines, *launch_rows.rare_lines)
    text = quote.whole or quote.text
    same = [r for r in rows if r.text == text and r.file == quote.file]
    same = [row for row in same if row.line == quote.line] or same
    alarms = (row for row in same if isinstance(row, Event) and row.signature.role != "fact")
    return next(alarms, next(iter(same), None))


def _is_one_failure(event: Event, other: Event) -> bool:
    if other.process is not event.process or other.signature.role not in ("cause", "echo"):
        return False
    is_alike = other.signature.fault == event.signature.fault and other.text == event.text
    is_detail = not event.raised and "exception" not in other.fields and event.line <= other.line
    return is_alike or (is_detail and _is_near(event, other))


def _is_near(event: Event, other: Event) -> bool:
    return event.file == other.file and abs(event.line - other.line) < _LINES_OF_A_CHAIN


def related_errors(timeline: Timeline, error: Error) -> list[Error]:
    """Those of its chain of exceptions, and other lines of the same fault, the nearest first."""
    event = error.event
    if error.row and error.role in (None, "echo") and _CARRIES.search(error.wording):
        return _carried_by(timeline, error.row)
    if event is None or event.signature.role not in ("cause", "echo"):
        return []
    links = [e for e in timeline.facts("chained") if e.process is event.process]
    is_plain = "exception" in event.fields

    def belongs(other: Event) -> bool:
        if other is event or other.signature.role != "cause" or other.text == event.text:
            return False
        if other.signature.fault == event.signature.fault and "exception" not in other.fields:
            return other.process is event.process or other.process.shared
        is_own = other.process is event.process and other.raised
        first, last = sorted((event.line, other.line))
        is_linked = any(link.line < last and first < link.last_line for link in links)
        may_differ = is_plain or not event.process.shared  # or it may be another process's
        is_alike = may_differ or other.signature.fault == event.signature.fault
        return is_own and is_linked and is_alike and _is_near(event, other)

    outlived = set(timeline.outlived)
    others = [e for e in timeline.rows.events if belongs(e) and e not in outlived]
    others.sort(key=lambda e: (e.file != event.file, abs(e.line - event.line)))
    return list(map(_as_error, others[:_MOST_RELATED]))


def _as_error(event: Event) -> Error:
    return Error(event.quote, event.wording or event.text, event, event.frames)


def _carried_by(timeline: Timeline, carrier: Row) -> list[Error]:
    """A helper's own error, which its parent's follows or repeats."""
    near = [
        event
        for event in timeline.facts("exception")
        if event.file == carrier.file
        and event.line - _LINES_OF_A_CHAIN < carrier.line < event.last_line + _LINES_OF_A_CHAIN
        and event.signature.role == "cause"
        and event not in timeline.outlived
    ]
    return list(map(_as_error, near[:1]))


def rows_near(rows: LaunchRows, error: Error) -> list[Row]:
    """Known lines of the launch, those around the error, and the last of its other files."""
    distinct = {row.text: row for row in _rows_near(rows, error)}
    return list(distinct.values())[: 2 * _NEAR_ROWS]


def _rows_near(rows: LaunchRows, error: Error) -> Iterator[Row]:
    file, line = error.quote.file, error.row.line if error.row else 0
    remarks = (*rows.rare_lines, *rows.last_lines)
    own = [r for r in remarks if r.file == file and -_NEAR_BEFORE <= r.line - line <= _NEAR_AFTER]
    yield from sorted(own, key=lambda row: abs(row.line - line))[:_NEAR_ROWS]
    yield from [row for row in rows.last_lines[-_NEAR_ROWS:] if row.file != file][-_NEAR_AFTER:]
    said = [e for e in rows.events if e.signature.role != "fact" or e.signature.topic in _TELLING]
    yield from said[:_NEAR_ROWS] + said[-_NEAR_ROWS:]
