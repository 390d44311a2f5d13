"""What is kept of the bulk of a log: counts, samples, and each writer's last lines."""

import re
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np

from gpu_forensics.parsers.evidence.rows import CallCount, Origin, Output, Remark, Rows
from gpu_forensics.parsers.joblog.kept import Kept, LastOfEach, keep
from gpu_forensics.parsers.joblog.progress import find_progress, parse_progress
from gpu_forensics.parsers.joblog.writers import (
    FIRST_COLL,
    OTHER,
    PROGRESS,
    Grouping,
    Labels,
    Shape,
    group_keys,
    hash_rows,
)
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.quoting import quote

LAST_LINES = 50
_LAST_LINES_IN_ALL = 50_000  # with very many writers each keeps fewer
_RARE_LINES = 200
_RARE_REPEATS = 3
_PROGRESS_SAMPLES = 200
_ALARM = re.compile(rb"NCCL WARN|\b(?:[Ee]rror|ERROR|[Ff]ailed|FATAL|[Ff]atal)\b")
_MAY_ALARM = re.compile(rb"WARN|rror|RROR|ailed|ATAL|atal")  # four times quicker
_COLL = re.compile(
    r"NCCL INFO (\w+): opCount .*? count (\d{1,19}) datatype (\d{1,3}) .*? comm (\S+) "
    r"\[nranks=(\d{1,7})\]"
)


class _Extents:
    """The last line and the number of lines for each key, summed a few blocks at a time."""

    def __init__(self) -> None:
        self._parts: list[Ints] = []

    def add(self, keys: list[int], ends: Ints, sizes: Ints) -> None:
        self._parts.append(np.array([keys, ends, sizes], np.int64))
        if len(self._parts) > 64:
            self._sum()

    def result(self) -> list[list[int]]:
        if len(self._parts) > 1:
            self._sum()
        return [row for part in self._parts for row in part.T.tolist()]

    def _sum(self) -> None:
        keys, ends, sizes = np.hstack(self._parts)
        _, last, groups, _ = group_keys(keys)
        self._parts = [np.array([keys[last], ends[last], np.bincount(groups, sizes)], np.int64)]


class DenseLines:
    def __init__(self, file: str, origins: list[Origin]) -> None:
        self._file = file
        self._origins = origins
        self._outputs = _Extents()
        self._calls: Counter[int] = Counter()
        self._last_call = LastOfEach()
        self._last_progress = LastOfEach()
        self._samples: list[Kept] = []
        self._sample_gap = 1
        self._leader: int | None = None
        self._last: dict[int, deque[Kept]] = {}
        self._novel: list[tuple[Shape, Kept]] = []
        self._alarms: deque[Kept] = deque(maxlen=LAST_LINES)

    def add(self, block: Block, labels: Labels, section: Ints) -> None:
        """`section` numbers each line's stretch between launch and exit markers."""
        stretch = section << 32 | labels.writer
        by_writer = keys, last, _, sizes = group_keys(stretch)
        self._outputs.add(keys, block.numbers[last], sizes)
        self._add_calls(block, labels, stretch)
        plain = (labels.kind == OTHER).nonzero()[0]
        is_progress = find_progress(block, plain)
        labels.kind[plain[is_progress]] = PROGRESS
        progress = (labels.kind == PROGRESS).nonzero()[0]
        if len(progress):
            grouping = by_writer if len(progress) == len(block) else group_keys(stretch[progress])
            self._add_progress(block, labels, progress, grouping)
        others = plain[~is_progress]
        self._add_others(block, labels, others[block.lengths[others] > labels.prefix[others] + 2])

    def _add_calls(self, block: Block, labels: Labels, stretch: Ints) -> None:
        lines = ((labels.kind >= FIRST_COLL) & (block.lengths > 64)).nonzero()[0]
        if not len(lines):
            return
        # A COLL line ends with its communicator and stream, and with nothing that counts up.
        tails = block.windows(64)[block.offsets[lines + 1] - 64]
        owner = (stretch[lines] * 64 + labels.kind[lines]).view(np.uint64)
        keys, last, _, sizes = group_keys(hash_rows(tails) + owner * np.uint64(0x9E3779B97F4A7C15))
        self._calls.update(dict(zip(keys, sizes.tolist(), strict=True)))
        self._last_call.add(block, labels, keys, lines[last])

    def _add_progress(self, block: Block, labels: Labels, lines: Ints, by_writer: Grouping) -> None:
        keys, last, groups, sizes = by_writer
        self._last_progress.add(block, labels, keys, lines[last])
        writers = labels.writer[lines]
        if self._leader is None or self._leader not in writers:
            self._leader = int(writers[sizes[groups].argmax()])
        led = lines if len(lines) <= _PROGRESS_SAMPLES else lines[writers == self._leader]
        gap = max(self._sample_gap, len(led) // _PROGRESS_SAMPLES)
        chosen = np.union1d(led[::gap], led[-4:]) if gap > self._sample_gap else led[::gap]
        self._samples += keep(block, labels, chosen)
        if len(self._samples) > 4 * _PROGRESS_SAMPLES:
            self._samples = self._samples[::2]
            self._sample_gap *= 2

    def _add_others(self, block: Block, labels: Labels, lines: Ints) -> None:
        if not len(lines):
            return
        room = max(3, min(LAST_LINES, _LAST_LINES_IN_ALL // len(self._origins)))
        latest = lines
        if len(lines) > room:
            ordered = lines[labels.writer[lines].argsort(kind="stable")]
            writers = labels.writer[ordered]
            latest = ordered[writers.searchsorted(writers, "right") - np.arange(len(lines)) <= room]
        kept_of = dict(zip(latest.tolist(), keep(block, labels, latest), strict=True))
        for kept in kept_of.values():
            if kept.writer not in self._last:
                self._last[kept.writer] = deque(maxlen=room)
            self._last[kept.writer].append(kept)
        if labels.novel:
            self._add_novel(block, labels, set(lines.tolist()), kept_of)
        self._novel = [pair for pair in self._novel if pair[0].lines <= _RARE_REPEATS]
        del self._novel[:-_RARE_LINES]

    def _add_novel(
        self, block: Block, labels: Labels, others: set[int], kept_of: dict[int, Kept]
    ) -> None:
        """Of the lines with a new shape, keeps the rare ones and the alarming ones.

        An error that every rank prints is neither rare nor, after their tracebacks, last.
        """
        shapes = {line: shape for line, shape in labels.novel if line in others}
        lines = sorted(shapes)
        rare = [line for line in lines if shapes[line].lines <= _RARE_REPEATS][-_RARE_LINES:]
        common = [line for line in lines if shapes[line].lines > _RARE_REPEATS][-_RARE_LINES:]
        alarms = [line for line in common if _is_alarming(block.line(line)[:300])]
        if further := [line for line in (*rare, *alarms) if line not in kept_of]:
            kept_of.update(zip(further, keep(block, labels, np.array(further)), strict=True))
        self._novel += ((shapes[line], kept_of[line]) for line in rare)
        self._alarms += (kept_of[line] for line in alarms)

    def fill(self, rows: Rows) -> None:
        for key, end, size in self._outputs.result():
            origin = self._origins[key & 0xFFFFFFFF]
            rows.outputs.append(Output(self._file, end, origin, "", None, size))
        rows.calls += self._call_counts()
        last = [kept for lines in self._last.values() for kept in lines]
        for kept in _in_order([*self._samples, *self._last_progress.result().values()]):
            if progress := parse_progress(*self._decode(kept)):
                rows.progress.append(progress)
            else:
                last.append(kept)
        last = _in_order(last)
        rows.last_lines += (self._decode(kept)[0] for kept in last)
        seen = {kept.line for kept in last}
        rare = _in_order([*self._alarms, *(kept for _, kept in self._novel)])
        rows.rare_lines += (self._decode(kept)[0] for kept in rare if kept.line not in seen)

    def _call_counts(self) -> Iterator[CallCount]:
        for key, kept in self._last_call.result().items():
            row, message = self._decode(kept)
            if coll := _COLL.search(message):
                call = CallCount(
                    *(row.file, row.line, row.origin, row.text, row.time),
                    op=coll[1],
                    elements=int(coll[2]),
                    datatype=int(coll[3]),
                    comm=coll[4],
                    size=int(coll[5]),
                    calls=self._calls[key],
                )
                call.stored = row.stored
                yield call

    def _decode(self, kept: Kept) -> tuple[Remark, str]:
        text = kept.data.rstrip(b"\r\n ").decode(errors="replace")
        redrawn = text.rfind("\r") + 1
        message = text[max(redrawn, kept.prefix) :]
        time = find_time(text[redrawn : redrawn + kept.prefix + 80])
        origin = self._origins[kept.writer]
        row = Remark(self._file, kept.line, origin, quote(message), time, kept.since)
        row.stored = kept.stored
        return row, message


def _is_alarming(line: bytes) -> bool:
    return bool(_MAY_ALARM.search(line) and _ALARM.search(line))


def _in_order(lines: list[Kept]) -> list[Kept]:
    return sorted({kept.line: kept for kept in lines}.values(), key=lambda kept: kept.line)
