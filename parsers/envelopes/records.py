"""What comes out of an envelope: records, and blocks of their lines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.text.blocks import BLOCK_BYTES, Block, Sender, read_blocks
from gpu_forensics.parsers.text.stored import Piece, Stored


class Record(NamedTuple):
    text: str  # one line or several
    stored: Stored
    sender: Sender = Sender()
    is_partial: bool = False  # the sender's next record goes on with its last line


@dataclass(frozen=True)
class Envelope:
    name: str
    fits: Callable[[bytes], bool]  # by the file's first bytes
    read: Callable[[Stream], Iterable[Record]]


def stored_lines(stream: Stream) -> Iterator[tuple[str, Piece]]:
    """Each line of the file without its colours, and as it stands."""
    for block in read_blocks(stream.read, stream.problems):
        texts = block.text_lines()
        is_clean = block.data is block.raw
        raws = texts if is_clean else [raw.decode(errors="replace") for raw in block.raw_lines]
        for number, text, raw in zip(block.numbers.tolist(), texts, raws, strict=False):
            yield text, Piece(number, raw)


class RecordBlock(Block):
    """Lines numbered in the order in which they were written, which need not be the file's."""

    def __init__(self, lines: list[Record], first_line: int) -> None:
        text = "".join(f"{line.text}\n" for line in lines)
        super().__init__([text.encode(errors="replace")], first_line)
        self.records = lines
        self.senders = [line.sender for line in lines]

    def stored(self, index: int) -> Stored:
        return self.records[index].stored

    def holding(self, numbers: range) -> Iterator[tuple[int, int]]:
        for index, record in enumerate(self.records):
            yield from ((line, index) for line, _ in record.stored.pieces if line in numbers)

    def keeping(self, is_wanted: Callable[[Record], bool]) -> "RecordBlock":
        """The same block with the other lines emptied."""
        if all(map(is_wanted, self.records)):
            return self
        lines = [line if is_wanted(line) else line._replace(text="") for line in self.records]
        return RecordBlock(lines, self.first_line)


def in_blocks(records: Iterable[Record]) -> Iterator[RecordBlock]:
    lines: list[Record] = []
    first_line, size = 1, 0
    for record in records:
        if "\n" in record.text:
            texts = record.text.removesuffix("\n").split("\n")
            lines += (Record(text, record.stored, record.sender) for text in texts)
        else:
            lines.append(record)
        size += len(record.text) + 40
        if size >= BLOCK_BYTES:
            yield RecordBlock(lines, first_line)
            lines, first_line, size = [], first_line + len(lines), 0
    if lines:
        yield RecordBlock(lines, first_line)
