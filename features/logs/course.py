"""The course of training: how far it got, whether it went on after a line, and how it ended."""

import itertools
import math
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from operator import attrgetter
from statistics import median

from gpu_forensics.features.logs.order import CLOCK_SLACK, precedes, seconds_between
from gpu_forensics.features.logs.slowdown import Slowdown, find_slowdown
from gpu_forensics.parsers.evidence.faults import Phase
from gpu_forensics.parsers.evidence.rows import Event, LaunchRows, Origin, Process, Progress, Row
from gpu_forensics.parsers.text.clock import may_be_zone_gap
from gpu_forensics.parsers.text.shapes import by_shape

SURE_FINISH = 0.7  # a signature's strength

_LINE = attrgetter("line")
_STALL_FACTOR = 5  # times the longest pause that the run had shown before
_LONG_STALL_SECONDS, _SHORT_STALL_SECONDS = 900, 60
_BUFFERED_LINES = 200  # a killed process loses about this many, so its log seems to stop early
_STEPS_OF_A_STAGE, _STAGES_OF_A_SCRIPT = 5, 9
_HOURS_TO_GO = re.compile(r"(?i)\beta:? +(?:\d+ days?|0?[1-9]\d*:\d\d:\d\d)")
_ANNOUNCED_WITHIN = 12  # lines
_ANNOUNCED_PHASES: dict[str, Phase] = {"checkpoint": "checkpoint", "evaluation": "evaluation"}
_ANNOUNCEMENT = re.compile(
    r"(?i)(?P<over>\bsaved\b|finished saving|(?:evaluation|validation) (?:done|finished))"
    r"|(?P<checkpoint>\b(?:saving|writing)\b.{0,30}\b(?:checkpoint|ckpt|model|state))"
    r"|(?P<evaluation>\b(?:evaluating|validating|(?:running|starting) (?:eval|valid)))"
)


class Course:
    def __init__(self, launch_rows: LaunchRows) -> None:
        alarms = {
            (e.file, e.line)
            for e in launch_rows.events
            if e.signature.role in ("cause", "echo", "stop") and e.signature.topic != "nan_loss"
        }
        rows = [
            row for row in launch_rows.progress if (row.file, row.line) not in alarms or row.is_bar
        ]
        self.preparation = [row for row in rows if row.phase == "data_preparation"]
        rows = [row for row in rows if row.phase != "data_preparation"]
        self.rows = sorted(rows, key=attrgetter("file", "line"))
        self._by_file: defaultdict[str, list[Progress]] = defaultdict(list)
        self._by_writer: defaultdict[tuple[str, Process], list[Progress]] = defaultdict(list)
        for row in self.rows:
            self._by_file[row.file].append(row)
            self._by_writer[row.file, row.process].append(row)
        self._latest = max((row for row in rows if row.time), key=_time, default=None)
        self.last = max(_steps_among(self.rows), key=lambda r: (r.time or 0, r.line), default=None)
        self.announced_phase = _announced_phase(launch_rows, self.last)
        self.finish = self._find_finish(launch_rows.events) or _clean_exits(launch_rows)

    @property
    def has_its_result(self) -> bool:
        """More than a finish of training, after which a model may still have to be saved."""
        return isinstance(self.finish, Event) and self.finish.signature.topic == "target_reached"

    @cached_property
    def slowdown(self) -> Slowdown | None:
        return find_slowdown(self.rows)

    @cached_property
    def step_seconds(self) -> float | None:
        seconds = [row.seconds for row in self.rows if row.seconds and row.phase == "training"]
        return median(seconds) if seconds else None

    @cached_property
    def last_counted(self) -> Progress | None:
        """The last step that has a number. Many programs log a loss on a line of its own."""
        rows = [row for row in self.rows if row.step is not None and row.phase == "training"]
        if self.last is None or self.last.step is not None:
            return self.last
        return max(_steps_among(rows), key=lambda r: (r.time or 0, r.line), default=None)

    @cached_property
    def main_bar(self) -> Progress | None:
        """The last state of the bar that ran longest. Those within it start again and again."""
        bars = [row for row in self.rows if row.elapsed is not None and row.total]
        longest = max(bars, key=lambda row: row.elapsed or 0, default=None)
        alike = (
            r for r in bars[::-1] if longest and (r.file, r.total) == (longest.file, longest.total)
        )
        return next(alike, None)

    @cached_property
    def has_steps_left(self) -> bool:
        """Whether a count of steps or of epochs had not reached its total."""
        counted = [self.last, self.main_bar]
        counted += [row for row in self.rows if row.epochs and row.phase == "training"][-1:]
        if self.last and _HOURS_TO_GO.search(self.last.text):
            return True
        return any(
            (row.epochs and (row.epoch or 0) < row.epochs - 1)
            or (row.total and (row.step or 0) < 0.95 * row.total - 1 and not row.epochs)
            for row in filter(None, counted)
        )

    def rows_in(self, file: str) -> list[Progress]:
        return self._by_file.get(file, [])

    def row_before(self, file: str, line: int) -> Progress | None:
        """The last row at or before a line."""
        rows, later = self.rows_in(file), self.count_after(file, line)
        return rows[-later - 1] if later < len(rows) else None

    def rows_after(self, file: str, line: int) -> list[Progress]:
        rows = self._by_file[file]
        return rows[bisect_right(rows, line, key=_LINE) :]

    def last_after(
        self, file: str, line: int, most: int, process: Process | None = None
    ) -> list[Progress]:
        """The last few rows after a line, of the file or of one process in it."""
        rows = self._by_writer.get((file, process), []) if process else self._by_file[file]
        return [row for row in rows[-most:] if row.line > line]

    def count_after(self, file: str, line: int) -> int:
        rows = self._by_file[file]
        return len(rows) - bisect_right(rows, line, key=_LINE)

    def _find_finish(self, events: list[Event]) -> Row | None:
        said = [
            event
            for event in events
            if event.signature.role == "finish" and event.signature.strength >= SURE_FINISH
        ]
        last = max(said, key=lambda event: (event.time or 0, event.last_line), default=None)
        if last and not self._trained_after(last):
            return last
        row = self.last
        if not (row and row.total and row.total > 1 and row.step == row.total):
            return None
        if row.phase != "training" or self.has_steps_left:
            return None
        if row.total <= _STAGES_OF_A_SCRIPT and row.loss is None and not row.epochs:
            return None  # "Step 3/3: train" announces the last stage, and does not end it
        is_last_epoch = bool(row.epochs) and row.epoch == row.epochs
        is_whole_run = row.loss is not None and "poch" not in row.text
        return row if not row.is_bar or is_whole_run or is_last_epoch else None

    def _trained_after(self, finish: Event) -> bool:
        """Then it ended a warm-up, or one stage of several."""
        later = self.rows_after(finish.file, finish.last_line)
        steps = [r for r in later if r.phase == "training" and r.step != r.total]
        is_first = len(later) == len(self._by_file[finish.file])
        if steps and steps[-1] is later[-1] and steps[-1].total and (is_first or steps[-1].loss):
            return not precedes(steps[-1], finish)
        return sum(not row.is_bar for row in steps) >= _STEPS_OF_A_STAGE

    def clock_shows_progress_after(self, row: Row) -> bool:
        gap = seconds_between(row, self._latest) if self._latest else None
        patience = max(10 * CLOCK_SLACK, 3 * (self.step_seconds or 0)) if gap and gap > 0 else 0
        return gap is not None and gap > patience > 0 and not may_be_zone_gap(gap)

    def lines_show_progress_after(self, event: Event) -> bool:
        """Less sure than the clock: a dying process flushes buffered lines after its traceback."""
        rows = self._by_writer.get((event.file, event.process)) or self._by_file[event.file]
        if not rows or rows[-1].line <= event.last_line or precedes(rows[-1], event):
            return False
        earlier = bisect_right(rows, event.last_line, key=_LINE)
        before = rows[earlier - 1] if earlier else None
        later = {row.step or row.text for row in rows[-50:] if row.line > event.last_line}
        if before and before.step is not None and rows[-1].step is not None:
            return abs(rows[-1].step - before.step) > 1
        return len(later) > 1 or not (rows[-1].is_bar or rows[-1].step == 0)

    def recovered_after(self, nan: Event) -> bool:
        """Whether the loss was finite again. Steps restart each epoch, so they may not show it."""
        line, loss = self._last_losses.get(nan.file, (0, math.nan))
        return (line > nan.last_line and math.isfinite(loss)) or self.lines_show_progress_after(nan)

    @cached_property
    def _last_losses(self) -> dict[str, tuple[int, float]]:
        return {row.file: (row.line, row.loss) for row in self.rows if row.loss}

    def idle_seconds_before(self, stop: Event) -> float | None:
        """How long before the stop the last progress was, where the clocks can say."""
        gap = seconds_between(self._latest, stop) if self._latest else None
        return None if gap is None or gap < -CLOCK_SLACK or may_be_zone_gap(gap, 300) else gap

    def stalled_before(self, stop: Event) -> bool:
        """By the run's own pace."""
        idle = self.idle_seconds_before(stop)
        if idle is None or self._latest is None or self.finish:
            return False
        rows = self._by_file[self._latest.file]
        times = sorted({row.time for row in rows if row.time})
        pauses = [later - earlier for earlier, later in itertools.pairwise(times)]
        if not pauses or rows[-1].time is None or idle < _STALL_FACTOR * max(pauses):
            return False
        dated = [row for row in rows if row.time]
        line_seconds = (times[-1] - times[0]) / max(1, dated[-1].line - dated[0].line)
        usual = max(_SHORT_STALL_SECONDS, _BUFFERED_LINES * line_seconds)
        # A run's first checkpoint or evaluation may take minutes, whatever its steps take.
        return idle > (
            _LONG_STALL_SECONDS if self.announced_phase else min(usual, _LONG_STALL_SECONDS)
        )


def _announced_phase(rows: LaunchRows, last: Progress | None) -> Phase | None:
    """A checkpoint or an evaluation that the log begins after its last step, and does not end."""
    if last is None:
        return None
    later = [r for r in rows.last_lines if r.file == last.file and r.line > last.line]
    for row in reversed(later[:_ANNOUNCED_WITHIN]):
        if announced := _announcement_in(row.text):
            return _ANNOUNCED_PHASES.get(announced)
    return None


@by_shape
def _announcement_in(text: str) -> str | None:
    return found.lastgroup if (found := _ANNOUNCEMENT.search(text)) else None


def _steps_among(rows: list[Progress]) -> list[Progress]:
    training = [row for row in rows if row.phase == "training"]
    return [row for row in training if row.loss is not None or not row.is_bar] or training or rows


def _time(row: Row) -> float:
    return row.time or 0


def _clean_exits(rows: LaunchRows) -> Row | None:
    traces = rows.traces.traces
    if (
        traces
        and len(traces) >= len(rows.ranks)
        and all(t.ending == "clean" and not t.is_stalled for t in traces)
    ):
        return Row(traces[0].quote.file, 0, Origin(), "", None)
    return None
