"""Lines held back from a block, undecoded, until it is known that no later one replaces them."""

from dataclasses import dataclass

from gpu_forensics.parsers.joblog.writers import Labels
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.stored import Stored

_KEPT_BYTES = 1000


@dataclass(slots=True)
class Kept:
    line: int
    writer: int
    prefix: int
    since: int
    data: bytes
    stored: Stored | None


class LastOfEach:
    """The last line for each key. The next block usually has the same keys, so copying waits."""

    def __init__(self) -> None:
        self._kept: dict[int, Kept] = {}
        self._pending: tuple[Block, Labels, list[int], Ints] | None = None

    def add(self, block: Block, labels: Labels, keys: list[int], lines: Ints) -> None:
        self._settle(set(keys))
        self._pending = block, labels, keys, lines

    def result(self) -> dict[int, Kept]:
        self._settle(set())
        return self._kept

    def _settle(self, replaced: set[int]) -> None:
        if self._pending and not replaced.issuperset(self._pending[2]):
            block, labels, keys, lines = self._pending
            self._kept.update(zip(keys, keep(block, labels, lines), strict=True))
        self._pending = None


def keep(block: Block, labels: Labels, lines: Ints) -> list[Kept]:
    if not len(lines):
        return []
    data = block.data
    columns = lines, labels.writer[lines], labels.prefix[lines], labels.since[lines]
    bounds = block.starts[lines], block.offsets[lines + 1]
    kept = []
    for line, writer, prefix, since, start, end in zip(
        *[column.tolist() for column in (*columns, *bounds)], strict=True
    ):
        if end - start > _KEPT_BYTES:
            if redrawn := data.rfind(b"\r", start, end - 3) + 1:
                start, prefix = redrawn, 0
            end = min(end, start + _KEPT_BYTES)
        number = block.first_line + line
        kept.append(Kept(number, writer, prefix, since, data[start:end], block.stored(line)))
    return kept
