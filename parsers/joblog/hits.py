"""The first tier: which lines of a block hold a signature's literal."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from gpu_forensics.parsers.joblog.catalogue import (
    KERNEL_LITERALS,
    LAST_ERROR_LITERAL,
    TRACEBACK_LITERAL,
    Catalogue,
)
from gpu_forensics.parsers.joblog.writers import Labels, group_keys
from gpu_forensics.parsers.text.blocks import Block, Ints

MESSAGE_CHARS = 4000
_LEAD_IN = 500  # of a longer line, what is read before the literal
_CR = ord("\r")
_FLOOD_REPEATS = 200
_REDRAWS = 40  # of one line, the pieces between carriage returns that are looked at


class Floods:
    """How often in a row each writer's lines with each literal have told nothing new."""

    def __init__(self) -> None:
        self._fruitless: dict[int, int] = {}

    def note(self, writer: int, literals: Iterable[int], is_new: bool) -> None:
        for literal in literals:
            key = writer << 16 | literal
            self._fruitless[key] = 0 if is_new else self._fruitless.get(key, 0) + 1

    def weights(self, writers: Ints, literals: Ints) -> Ints:
        """How many hits each stands for. Of a known flood, the last stands for all."""
        keys, last, groups, sizes = group_keys(writers << 16 | literals)
        # Each writer of a flood repeats itself less often when there are many of them.
        enough = max(8, _FLOOD_REPEATS // len(keys))
        flooding = np.array([self._fruitless.get(key, 0) > enough for key in keys])
        weights: Ints = (~flooding[groups]).astype(np.int64)
        weights[last[flooding]] = sizes[flooding]
        return weights


@dataclass(slots=True)
class Hits:
    """Everything is by the index of a line in its block."""

    catalogue: Catalogue
    literals: dict[int, list[int]] = field(default_factory=dict)
    ends: dict[int, list[int]] = field(default_factory=dict)  # of those literals, in the line
    weights: dict[int, int] = field(default_factory=dict)  # where it stands for a flood
    tracebacks: dict[int, int] = field(default_factory=dict)  # the heading's end, in the block
    last_errors: set[int] = field(default_factory=set)  # NCCL's message, under torch's heading
    has_kernel_lines: bool = False

    def pieces(self, index: int, line: bytes) -> dict[int, tuple[int, ...]]:
        """The signatures to try, by the start of the line's piece that holds their literal."""
        literals = self.literals.get(index)
        if not literals:
            return {}
        if len(line) < MESSAGE_CHARS - _LEAD_IN and len(literals) <= _REDRAWS and _CR not in line:
            return {0: self.catalogue.candidates(*literals)}
        hits = list(zip(literals, self.ends[index], strict=True))
        pieces: dict[int, set[int]] = {}
        for literal, at in hits if len(hits) <= _REDRAWS else hits[:_REDRAWS] + hits[-_REDRAWS:]:
            begin = line.rfind(b"\r", 0, at) + 1
            if at - begin > MESSAGE_CHARS - _LEAD_IN:
                begin = at - _LEAD_IN
            pieces.setdefault(begin, set()).add(literal)
        return {begin: self.catalogue.candidates(*pieces[begin]) for begin in sorted(pieces)}


def find_hits(block: Block, labels: Labels, catalogue: Catalogue, floods: Floods) -> Hits:
    hits = Hits(catalogue)
    literals, ends = np.array(catalogue.find_literals(block.data), np.int64)
    # A literal's last space may be the padding's, and then it counts for the last line.
    lines = block.starts.searchsorted(ends - 1, side="right") - 1
    within = ends - block.starts[lines]
    wanted = (within > labels.prefix[lines]) | catalogue.may_be_in_prefix[literals]
    table = np.array((lines, literals, within, ends, wanted))[:, wanted]
    if table.shape[1] > 10 * _FLOOD_REPEATS:
        table[4] = floods.weights(labels.writer[table[0]], table[1])
        table = table[:, table[4] > 0]
    for line, literal, at, end, weight in zip(*table.tolist(), strict=True):
        if literal == TRACEBACK_LITERAL:
            hits.tracebacks[line] = end
            continue
        if line in hits.literals:
            hits.literals[line].append(literal)
            hits.ends[line].append(at)
        else:
            hits.literals[line], hits.ends[line] = [literal], [at]
        if weight > 1:
            hits.weights[line] = max(weight, hits.weights.get(line, 1))
        if literal < KERNEL_LITERALS.stop:
            hits.has_kernel_lines |= literal in KERNEL_LITERALS
            if literal == LAST_ERROR_LITERAL and line + 1 < len(block):
                hits.last_errors.add(line + 1)
    return hits
