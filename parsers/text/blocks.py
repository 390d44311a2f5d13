"""A text stream as blocks of whole lines."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.text.quoting import without_escapes
from gpu_forensics.parsers.text.stored import Piece, Stored

Ints = NDArray[np.int64]
Buffer = bytes | memoryview

BLOCK_BYTES = 512 << 10  # larger blocks fall out of the cache and cost page faults
PADDING = 256  # lets a fixed window be read at any line's start
_PAD = b" " * PADDING
_ESC = 0x1B


class Sender(NamedTuple):
    """Who an envelope says that a line came from."""

    host: str | None = None
    pod: str | None = None
    stream: str | None = None  # a log store's name for one source of lines
    channel: str = ""  # stdout or stderr
    program: str = ""
    rank: int | None = None


class Block:
    """Lines cleaned of colours and NULs. Their numbering is that of `raw`."""

    senders: list[Sender] | None = None  # for each line, where an envelope tells

    def __init__(self, pieces: Sequence[Buffer], first_line: int) -> None:
        self.raw = raw = b"".join((*pieces, _PAD))
        self.first_line = first_line
        self.is_complete = raw.endswith(b"\n" + _PAD)
        self.data = _clean(raw)
        self.array = np.frombuffer(self.data, np.uint8)
        self.offsets = _line_offsets(self.array[:-PADDING], self.is_complete)
        self.starts = self.offsets[:-1]
        self.lengths = self.offsets[1:] - self.starts
        self.numbers = np.arange(first_line, first_line + len(self.starts))

    def __len__(self) -> int:
        return len(self.starts)

    def line(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]].rstrip(b"\r\n")

    def windows(self, width: int) -> NDArray[np.uint8]:
        """For each offset, a row of the bytes from there on. Nothing is copied."""
        return np.ndarray((len(self.data) - width + 1, width), np.uint8, self.data, 0, (1, 1))

    def text_lines(self) -> list[str]:
        return self.data[:-PADDING].decode(errors="replace").split("\n")[: len(self)]

    def stored(self, index: int) -> Stored | None:
        """The line as the file has it, or None if cleaning changed nothing."""
        if self.data is self.raw:
            return None
        raw = self.raw_lines[index]
        is_changed = _ESC in raw or 0 in raw
        return Stored((Piece(0, raw.decode(errors="replace")),)) if is_changed else None

    def holding(self, numbers: range) -> Iterator[tuple[int, int]]:
        """Those of the file's lines that are here, each with the index of its text."""
        first = self.first_line
        return ((number, number - first) for number in numbers if 0 <= number - first < len(self))

    @cached_property
    def raw_lines(self) -> list[bytes]:
        return self.raw[:-PADDING].split(b"\n")


def _line_offsets(array: NDArray[np.uint8], complete: bool) -> Ints:
    ends = (array == ord("\n")).nonzero()[0] + 1
    return np.concatenate(([0], ends) if complete else ([0], ends, [len(array)]))


def read_blocks(read: Callable[[int], bytes], problems: list[str]) -> Iterator[Block]:
    line, carried = 1, b""
    while True:
        fresh = read(BLOCK_BYTES)
        pieces: list[Buffer]
        if cut := fresh.rfind(b"\n") + 1:
            pieces, carried = [carried, memoryview(fresh)[:cut]], fresh[cut:]
        else:
            data = carried + fresh
            cut = _cut_long_line(data, problems) if fresh else len(data)
            pieces, carried = [data[:cut]], data[cut:]
        if cut:
            block = Block(pieces, line)
            line += len(block) - (not block.is_complete)
            yield block
        if not fresh:
            return


def _cut_long_line(data: bytes, problems: list[str]) -> int:
    if len(data) >= BLOCK_BYTES and (cut := data.rfind(b"\r") + 1):  # an endless progress bar
        return cut
    if len(data) < limits.LINE_BYTES:
        return 0
    problem = f"a line longer than {limits.LINE_BYTES >> 20} MiB was read in pieces"
    if problem not in problems:
        problems.append(problem)
    return len(data)


def _clean(data: bytes) -> bytes:
    if b"\x1b" in data:  # a cut escape at the end is not to take the padding with it
        data = without_escapes(data[:-PADDING]) + _PAD
    if b"\x00" in data:
        data = data.replace(b"\x00", b"")
    return data[3:] if data.startswith(b"\xef\xbb\xbf") else data
