"""Seeing a log begin again: after an ending, one of the lines that it opened with comes back.

`nohup python train.py &` appends each run to one file, and most programs print no banner.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gpu_forensics.parsers.evidence.rows import Origin
from gpu_forensics.parsers.joblog.writers import OTHER, Labels
from gpu_forensics.parsers.text.blocks import Block

_OPENING_LINES, _SEARCHED_LINES = 8, 30
_SOON, _AT_ONCE = 100, 4  # lines after an ending
_LONG_ENOUGH = 40  # lines, for a launch to have a first half
_MOST_IN_A_BLOCK = 2000
_NUMBER = re.compile(rb"\d+")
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
        found = {}
        for opener in self._openers:
            words = max(_WORDS.findall(opener), key=len)
            starts = list(islice(_places_of(words, block.data), _MOST_IN_A_BLOCK))
            lines = np.searchsorted(block.offsets, starts, side="right") - 1
            for line in np.minimum(lines, len(block) - 1).tolist():
                if _template(block, labels, line) == opener:
                    found[line] = opener
        return found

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


def _places_of(words: bytes, data: bytes) -> Iterator[int]:
    at = data.find(words)
    while at >= 0:
        yield at
        at = data.find(words, at + len(words))


def _first_lines(block: Block, labels: Labels) -> list[bytes]:
    openers = []
    for line in np.flatnonzero(block.lengths > 1)[:_SEARCHED_LINES].tolist():
        template = _template(block, labels, line)
        if labels.kind[line] != OTHER or _ENDING.search(block.line(line)[:400]):
            break
        is_wordy = len(re.findall(rb"[A-Za-z\x80-\xff]", template)) >= 8 and _WORDS.search(template)
        is_alarm = _ALARM.search(block.line(line)[:400])
        if is_wordy and not is_alarm and not template[:1].isspace() and b"%|" not in template:
            openers.append(template)
    return list(dict.fromkeys(openers))[:_OPENING_LINES]


def _template(block: Block, labels: Labels, line: int) -> bytes:
    start = int(block.starts[line] + labels.prefix[line])
    message = block.data[start : min(start + 200, int(block.offsets[line + 1]))].rstrip()
    # A logger's name and level can be long, and a run's name can come soon after them.
    length = 100 if labels.prefix[line] or message.startswith((b"[", b"/")) else 40
    return _NUMBER.sub(b"0", message)[:length]
