"""The writer of every line of a block, without a Python step for each line.

Lines that differ only in their digits share a shape. Prefixes are peeled once for each shape,
which tells where its identifying characters lie; a hash of those then names the writer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.parsers.evidence.rows import Origin
from gpu_forensics.parsers.joblog.prefixes import Prefixes, find_prefixes
from gpu_forensics.parsers.joblog.progress import starts_as_progress
from gpu_forensics.parsers.text.blocks import PADDING, Block, Ints, Sender
from gpu_forensics.parsers.text.shapes import TO_SHAPE

OTHER, PROGRESS, NCCL_INFO, FIRST_COLL = range(4)  # kinds of line; each COLL operation has its own
_WIDTHS = (64, 128, PADDING)
_MESSAGE_BYTES = 32  # a shape covers at least this much of the message
_MAX_SHAPES = 20_000
_SLOT_BITS = 15
_FEW_KEYS = 64  # up to here, Python is done before NumPy has begun
_COLL = re.compile(r"NCCL INFO (\w+): opCount ")
_MULTIPLIERS = (
    np.random.default_rng(0).integers(1 << 62, size=PADDING // 8, dtype=np.uint64) * 2 + 1
)
_KEEP_FIRST = {width: np.tri(width + 1, width, -1, np.uint8) * np.uint8(255) for width in _WIDTHS}


Grouping = tuple[list[int], Ints, Ints, Ints]


def hash_rows(rows: NDArray[np.uint8]) -> NDArray[np.uint64]:
    words = rows.view(np.uint64)
    # Folding the high half down keeps a change in a word's last byte from being multiplied away.
    mixed = words >> np.uint64(29)
    mixed ^= words
    return np.asarray(mixed @ _MULTIPLIERS[: words.shape[1]], np.uint64)


def group_keys(keys: NDArray[np.uint64] | Ints) -> Grouping:
    """The distinct keys, the last row of each, each row's group, and the groups' sizes."""
    if len(keys) <= _FEW_KEYS:
        return _group_few(keys.tolist())
    rows = np.arange(len(keys))
    last_of_row = np.empty(len(keys), np.int64)
    table = np.empty(1 << _SLOT_BITS, np.int32)
    pending, words, salt = rows, keys.view(np.uint64), 0
    while len(pending):  # a hash table, five times quicker than np.unique; collisions go again
        slots = (words * _MULTIPLIERS[salt % len(_MULTIPLIERS)] >> (64 - _SLOT_BITS)).view(np.int64)
        table[slots] = pending
        last_of_row[pending] = winners = table[slots]
        lost = keys.view(np.uint64)[winners] != words
        pending, words, salt = pending[lost], words[lost], salt + 1
    last = np.flatnonzero(last_of_row == rows)
    rows[last] = np.arange(len(last))
    groups = rows[last_of_row]
    return keys[last].tolist(), last, groups, np.bincount(groups, minlength=len(last))


def _group_few(keys: list[int]) -> Grouping:
    last = sorted({key: row for row, key in enumerate(keys)}.values())
    group_of = {keys[row]: group for group, row in enumerate(last)}
    groups = np.array([group_of[key] for key in keys], np.int64)
    return list(group_of), np.array(last, np.int64), groups, np.bincount(groups)


class _Layout(NamedTuple):
    mask: bytes  # of the characters that tell one writer from another
    prefixes: Prefixes
    kind: int
    operation: str | None  # of a COLL line
    too_narrow: bool


@dataclass(slots=True)
class Shape:
    layout: _Layout
    kind: int
    since: int = 0
    lines: int = 0


class Labels(NamedTuple):
    writer: Ints
    prefix: Ints
    kind: Ints
    since: Ints  # the first line of the file with the same shape
    novel: list[tuple[int, Shape]]  # a line of each shape that was not seen before


def messages_of(block: Block, labels: Labels, lines: Ints) -> Iterator[tuple[int, bytes]]:
    """Each line's index, and its text without prefixes. A caller often stops after a few."""
    for first in range(0, len(lines), _FEW_KEYS):
        own = lines[first : first + _FEW_KEYS]
        starts, ends = block.starts[own] + labels.prefix[own], block.offsets[own + 1]
        for line, start, end in zip(own.tolist(), starts.tolist(), ends.tolist(), strict=True):
            yield line, block.data[start:end].rstrip(b"\r\n")


class Writers:
    def __init__(self) -> None:
        self.origins: list[Origin] = []
        self._numbers: dict[Origin, int] = {}
        self._by_hash: dict[int, int] = {}
        self._shapes: dict[int, dict[int, Shape]] = {width: {} for width in _WIDTHS}
        self._coll_kinds: dict[str, int] = {}

    def label(self, block: Block) -> Labels:
        writer, prefix, kind, since = np.zeros((4, len(block)), np.int64)
        labels = Labels(writer, prefix, kind, since, [])
        lines = np.arange(len(block))
        for width in _WIDTHS:
            if len(lines):
                lines = self._label(block, lines, width, labels)
        if block.senders:
            pairs = list(zip(writer.tolist(), block.senders, strict=True))
            numbers = {pair: self._sent_by(*pair) for pair in dict.fromkeys(pairs)}
            writer[:] = [numbers[pair] for pair in pairs]
        return labels

    def _sent_by(self, writer: int, sender: Sender) -> int:
        origin = self.origins[writer]
        rank = sender.rank if origin.rank is None else origin.rank
        pod = origin.pod or sender.pod
        return self._number(
            origin._replace(rank=rank, pod=pod, node=sender.host, stream=sender.stream)
        )

    def _label(self, block: Block, lines: Ints, width: int, labels: Labels) -> Ints:
        """Labels what fits the width, and returns the lines that need more."""
        heads = block.windows(width)[block.starts[lines]]
        lengths = block.lengths[lines]
        if lengths.min() < width:
            heads &= _KEEP_FIRST[width][np.minimum(lengths, width)]
        digitless = heads - np.uint8(ord("0"))
        np.maximum(digitless, 9, out=digitless)
        keys, examples, shape_of, sizes = group_keys(hash_rows(digitless))
        shapes = self._find_shapes(block, keys, lines[examples], sizes, width, labels)
        layouts = [shape.layout for shape in shapes]
        masks = np.frombuffer(b"".join([layout.mask for layout in layouts]), np.uint8)
        heads &= masks.reshape(-1, width).take(shape_of, axis=0)
        if not all(since := [shape.since for shape in shapes]):
            firsts = np.empty(len(shapes), np.int64)
            firsts[shape_of[::-1]] = block.numbers[lines[::-1]]
            for position, (shape, first) in enumerate(zip(shapes, firsts.tolist(), strict=True)):
                shape.since = since[position] = shape.since or first
        labels.since[lines] = np.array(since)[shape_of]
        labels.prefix[lines] = np.array([layout.prefixes.end for layout in layouts])[shape_of]
        labels.kind[lines] = np.array([shape.kind for shape in shapes])[shape_of]
        rest = lines[:0]
        if any(too_narrow := [layout.too_narrow for layout in layouts]):
            wider = np.array(too_narrow)[shape_of]
            rest, fits = lines[wider], ~wider
            heads, lines, shape_of = heads[fits], lines[fits], shape_of[fits]
        keys, examples, writer_of, _ = group_keys(hash_rows(heads))
        numbers = list(map(self._by_hash.get, keys))
        if None in numbers:
            starts, own = block.starts[lines[examples]].tolist(), shape_of[examples].tolist()
            for position, (start, shape) in enumerate(zip(starts, own, strict=True)):
                if numbers[position] is None:
                    prefixes = layouts[shape].prefixes
                    text = block.data[start : start + prefixes.end].decode("latin-1")
                    number = self._number(prefixes.origin_of(text))
                    numbers[position] = self._by_hash[keys[position]] = number
        labels.writer[lines] = np.array(numbers, np.int64)[writer_of]
        return rest

    def _find_shapes(
        self, block: Block, keys: list[int], lines: Ints, sizes: Ints, width: int, labels: Labels
    ) -> list[Shape]:
        known = self._shapes[width]
        if len(known) > _MAX_SHAPES:
            known.clear()
        shapes = []
        starts = block.starts[lines]
        ends = np.minimum(block.offsets[lines + 1], starts + (PADDING + _MESSAGE_BYTES))
        for key, line, size, start, end in zip(
            keys, lines.tolist(), sizes.tolist(), starts.tolist(), ends.tolist(), strict=True
        ):
            shape = known.get(key)
            if shape is None:
                layout = _layout_of(block.data[start:end].translate(TO_SHAPE), width)
                kind = self._coll_kind(layout.operation) if layout.operation else layout.kind
                shape = known[key] = Shape(layout, kind)
                if not layout.too_narrow:
                    labels.novel.append((line, shape))
            shape.lines += size
            shapes.append(shape)
        return shapes

    def _coll_kind(self, operation: str) -> int:
        return self._coll_kinds.setdefault(operation, FIRST_COLL + len(self._coll_kinds))

    def _number(self, origin: Origin) -> int:
        number = self._numbers.setdefault(origin, len(self.origins))
        if number == len(self.origins):
            self.origins.append(origin)
        return number


@lru_cache(_MAX_SHAPES)  # a job's files, and the jobs of a scan, share most of their shapes
def _layout_of(shape: bytes, width: int) -> _Layout:
    text = shape.rstrip(b"\r\n").decode("latin-1")  # so that positions are those of the bytes
    prefixes = find_prefixes(text)
    end, mask = prefixes.end, bytearray(width)
    if end > width:
        prefixes = Prefixes(end, tuple(each for each in prefixes.fields if each[2] <= width))
    for _, start, stop in prefixes.fields:
        # The characters on both sides tell a rank from a task that stands in the same place.
        start, stop = max(0, start - 1), min(stop + 1, width)
        mask[start:stop] = b"\xff" * (stop - start)
    too_narrow = end + _MESSAGE_BYTES > width and len(text) >= width and width < PADDING
    if text.startswith("NCCL INFO", end):
        coll = _COLL.match(text, end)
        return _Layout(bytes(mask), prefixes, NCCL_INFO, coll[1] if coll else None, too_narrow)
    kind = PROGRESS if starts_as_progress(text[:width]) else OTHER
    return _Layout(bytes(mask), prefixes, kind, None, too_narrow)
