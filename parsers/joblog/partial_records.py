"""Putting together the lines that a container runtime stored as several records.

2025-03-01T12:00:00.1Z stderr P RuntimeError: CUDA er
2025-03-01T12:00:00.2Z stderr F ror: unspecified launch failure
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gpu_forensics.parsers.joblog.blocks import Block

_RECORD = re.compile(rb"20\d\d-\S{1,40} (?P<stream>std(?:out|err)) (?P<tag>[FP])(?: |$)")
_BEFORE, _AFTER = 20, 100  # the bytes around a match that are most worth quoting


class _Record(NamedTuple):
    position: int
    lead: bytes
    text: bytes


class _Rejoined(Block):
    """A line of several records stands where its last one did, and has that one's time."""

    def __init__(self, block: Block, lines: list[list[_Record]]) -> None:
        texts = (line[-1].lead + b"".join(each.text for each in line) + b"\n" for line in lines)
        super().__init__(list(texts), block.first_line)
        self.raw = block.raw
        self.numbers = block.first_line + np.array([line[-1].position for line in lines])
        self._lines = lines

    def source(self, index: int, at: int) -> tuple[int, str | None]:
        records = self._lines[index]
        start = int(self.starts[index]) + len(records[-1].lead)
        ends = start + np.cumsum([0, *(len(each.text) for each in records)])
        shares = np.diff(ends.clip(at - _BEFORE, at + _AFTER))
        chosen = records[int(shares.argmax())].position
        return self.first_line + chosen, self._raw_line(chosen)


def rejoin(block: Block) -> Block:
    if not _RECORD.match(block.data) or b" P " not in block.data:
        return block
    lines: list[list[_Record]] = []
    unfinished: defaultdict[bytes, list[_Record]] = defaultdict(list)
    for index in range(len(block)):
        # A carriage return at the end of a partial record still parts two redraws of a bar.
        line = block.data[block.offsets[index] : block.offsets[index + 1]].removesuffix(b"\n")
        if found := _RECORD.match(line):
            lead = found[0].rstrip() + b" "
            unfinished[found["stream"]].append(_Record(index, lead, line[found.end() :]))
            if found["tag"] == b"F":
                lines.append(unfinished.pop(found["stream"]))
        else:
            lines.append([_Record(index, b"", line)])
    return _Rejoined(
        block, sorted([*lines, *unfinished.values()], key=lambda line: line[-1].position)
    )
