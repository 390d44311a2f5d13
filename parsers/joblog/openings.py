"""Seeing a log begin again: after an ending, one of the lines that it opened with comes back.

`nohup python train.py &` appends each run to one file, and most programs print no banner.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gpu_forensics.parsers.evidence.rows import Origin
from gpu_forensics.parsers.joblog.writers import OTHER, Labels
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.shapes import TO_SHAPE

_OPENING_LINES, _SEARCHED_LINES = 8, 30
_SOON, _AT_ONCE = 100, 4  # lines after an ending
_LONG_ENOUGH = 40  # lines, for a launch to have a first half
_MOST_IN_A_BLOCK = 2000
_NUMBER = re.compile(rb"00+")  # in a shape
_LETTER = re.compile(rb"[A-Za-z\x80-\xff]")
_WORDS = re.compile(rb"[^\d\r]{10,40}")
_ALARM = re.compile(rb"(?i)traceback|error|fail|kill|abort|cancel|signal|NCCL |^srun|\[E")
# Standard error often holds nothing but the ending, whose lines every rank repeats.
_ENDING = re.compile(
    rb'Traceback|  File "|Last error|terminate called|CANCELLED AT|srun: Job step aborted'
    rb"|CUDA kernel errors might be"
)


@dataclass
class _Sighting:
    times: int = 0
    last_line: int = 0
    is_an_ending: bool = False  # the ending looks like this too, so it shows no new start


class Openings:
    def __init__(self, is_start_of_file: bool) -> None:
        self._openers: list[bytes] | None = None if is_start_of_file else []
        self._seen: dict[object, _Sighting] = {}
        self._began = 0
        self._ended: int | None = None

    def find(self, block: Block, labels: Labels, has_hits: bool) -> dict[int, bytes]:
        """The lines that are like an opening one. Only blocks that can matter are searched."""
        if self._openers is None:
            self._openers = _first_lines(block, labels)
        elif not has_hits and block.first_line - (self._ended or -_SOON) > _SOON:
            return {}
        if not self._openers:
            return {}
        words = {max(_WORDS.findall(opener), key=len) for opener in self._openers}
        starts = [at for each in words for at in _places_of(each, block.data)]
        lines = np.array(sorted(set(block.starts.searchsorted(starts, side="right").tolist()))) - 1
        templates = _templates(block, labels, lines) if starts else ()
        return {line: template for line, template in templates if template in self._openers}

    def note_ending(self, line: int) -> None:
        self._ended = line

    def begins_again(self, opener: bytes, line: int, origin: Origin) -> bool:
        """True if the same writer printed this as it started, and has just ended."""
        key = opener, origin.outer, origin.rank, origin.local_rank
        seen = self._seen.setdefault(key, _Sighting())
        seen.is_an_ending |= seen.last_line == self._ended
        if self._ended and seen.times and line - self._ended <= _SOON and not seen.is_an_ending:
            length = self._ended - self._began
            was_early = length >= _LONG_ENOUGH and seen.last_line - self._began < length / 2
            is_first_line = line - self._ended <= _AT_ONCE and opener in (self._openers or [])[:1]
            if seen.times == 1 or was_early or is_first_line:
                self._seen, self._began, self._ended = {key: _Sighting(1, line)}, line, None
                return True
        seen.times, seen.last_line = seen.times + 1, line
        return False


def _places_of(words: bytes, data: bytes) -> list[int]:
    places: list[int] = []
    at = data.find(words)
    while at >= 0 and len(places) < _MOST_IN_A_BLOCK:
        places.append(at)
        at = data.find(words, at + len(words))
    return places


def _first_lines(block: Block, labels: Labels) -> list[bytes]:
    openers: list[bytes] = []
    lines = (block.lengths > 1).nonzero()[0][:_SEARCHED_LINES]
    for line, template in _templates(block, labels, lines):
        if labels.kind[line] != OTHER or len(openers) == _OPENING_LINES:
            break
        shape = block.line(line)[:400].translate(TO_SHAPE)
        is_an_ending, may_open = _sort_first_line(shape, template)
        if is_an_ending:
            break
        if may_open and template not in openers:
            openers.append(template)
    return openers


@lru_cache(maxsize=4096)  # a site's jobs begin alike
def _sort_first_line(shape: bytes, template: bytes) -> tuple[bool, bool]:
    """Whether it belongs to an ending, and whether it can stand for a start."""
    is_wordy = len(_LETTER.findall(template)) >= 8 and _WORDS.search(template)
    is_plain = not template[:1].isspace() and b"%|" not in template
    return bool(_ENDING.search(shape)), bool(is_wordy and is_plain and not _ALARM.search(shape))


def _templates(block: Block, labels: Labels, lines: Ints) -> Iterator[tuple[int, bytes]]:
    prefixes = labels.prefix[lines]
    starts = block.starts[lines] + prefixes
    ends = np.minimum(starts + 200, block.offsets[lines + 1])
    for line, prefix, start, end in zip(
        lines.tolist(), prefixes.tolist(), starts.tolist(), ends.tolist(), strict=True
    ):
        yield line, _template(block.data[start:end].translate(TO_SHAPE), prefix > 0)


@lru_cache(maxsize=4096)
def _template(shape: bytes, has_prefix: bool) -> bytes:
    # A logger's name and level can be long, and a run's name can come soon after them.
    length = 100 if has_prefix or shape.startswith((b"[", b"/")) else 40
    return _NUMBER.sub(b"0", shape.rstrip())[:length]
