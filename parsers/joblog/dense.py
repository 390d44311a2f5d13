"""What is kept of the bulk of a log: counts, samples, and each writer's last lines."""

import re
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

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
_COLL = re.compile(
    r"NCCL INFO (\w+): opCount .*? count (\d{1,19}) datatype (\d{1,3}) .*? comm (\S+) "
    r"\[nranks=(\d{1,7})\]"
)


class _Extents:
    """The last line and the number of lines for each key, summed a few blocks at a time."""

    def __init__(self) -> None:
        self._parts: list[Ints] = [np.zeros((3, 0), np.int64)]

    def add(self, keys: list[int], ends: Ints, sizes: Ints) -> None:
        self._parts.append(np.array([keys, ends, sizes], np.int64))
        if len(self._parts) > 64:
            self._sum()

    def result(self) -> list[list[int]]:
        self._sum()
        rows: list[list[int]] = self._parts[0].T.tolist()
        return rows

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
        plain = np.flatnonzero(labels.kind == OTHER)
        is_progress = find_progress(block, plain)
        labels.kind[plain[is_progress]] = PROGRESS
        progress = np.flatnonzero(labels.kind == PROGRESS)
        if len(progress):
            grouping = by_writer if len(progress) == len(block) else group_keys(stretch[progress])
            self._add_progress(block, labels, progress, grouping)
        others = plain[~is_progress]
        self._add_others(block, labels, others[block.lengths[others] > labels.prefix[others] + 2])

    def _add_calls(self, block: Block, labels: Labels, stretch: Ints) -> None:
        lines = np.flatnonzero((labels.kind >= FIRST_COLL) & (block.lengths > 64))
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
            self._leader = int(writers[np.argmax(sizes[groups])])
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
        ordered = lines[np.argsort(labels.writer[lines], kind="stable")]
        writers = labels.writer[ordered]
        from_end = np.searchsorted(writers, writers, side="right") - np.arange(len(ordered))
        for kept in keep(block, labels, ordered[from_end <= room]):
            if kept.writer not in self._last:
                self._last[kept.writer] = deque(maxlen=room)
            self._last[kept.writer].append(kept)
        is_other = np.zeros(len(block), bool)
        is_other[lines] = True
        self._keep_repeated_alarms(block, labels, is_other)
        novel = [(n, s) for n, s in labels.novel if is_other[n] and s.lines <= _RARE_REPEATS]
        novel = sorted(novel, key=lambda pair: pair[0])[-_RARE_LINES:]
        fresh = keep(block, labels, np.array([line for line, _ in novel], np.int64))
        self._novel += zip((shape for _, shape in novel), fresh, strict=True)
        self._novel = [pair for pair in self._novel if pair[0].lines <= _RARE_REPEATS]
        del self._novel[:-_RARE_LINES]

    def _keep_repeated_alarms(
        self, block: Block, labels: Labels, is_other: NDArray[np.bool_]
    ) -> None:
        """An error that every rank prints is neither rare nor, after their tracebacks, last."""
        lines = sorted(n for n, s in labels.novel if is_other[n] and s.lines > _RARE_REPEATS)
        alarms = [n for n in lines[-_RARE_LINES:] if _ALARM.search(block.line(n), 0, 300)]
        self._alarms += keep(block, labels, np.array(alarms, np.int64))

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


def _in_order(lines: list[Kept]) -> list[Kept]:
    return sorted({kept.line: kept for kept in lines}.values(), key=lambda kept: kept.line)
