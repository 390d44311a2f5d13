"""What a stretch of new text says about the job, at a small part of a diagnosis's cost."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from gpu_forensics.parsers.evidence.rows import Origin, Progress, Row
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.joblog.catalogue import TRACEBACK_LITERAL, Catalogue
from gpu_forensics.parsers.joblog.prefixes import peel
from gpu_forensics.parsers.joblog.progress import find_progress, parse_progress
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.clock import find_time

_LAST_LINES = 64  # are searched for a step first, since most often one of them is one
_MOST_HITS = 64
_LINE_BYTES = 1000
_ANNOUNCING_LINES = 12
_PAUSE = re.compile(
    rb"(?i)\bsav(?:e|ing)|checkpoint|ckpt|\beval|\bvalid|\bval\b|\btest"
    rb"|\bepoch \d+ (?:done|fini|end)|compil|generat|\bsampl|upload|\bload"
)


class Skimmed(NamedTuple):
    step: Progress | None  # the last
    may_have_ended: bool
    has_only_finished: bool  # and no line shows a failure, an exit or a stop
    announces_a_pause: bool  # after that step
    is_requeued: bool


def skim(text: bytes, catalogue: Catalogue) -> Skimmed:
    block = as_block(text)
    lines = np.arange(len(block))
    searches = (steps_in(block, own) for own in (lines[-_LAST_LINES:], lines[:-_LAST_LINES]))
    lasts = next(filter(None, (list(islice(search, 3)) for search in searches)), [])
    # Many programs log a loss on a line of its own, after the line with the step's number.
    step = max(lasts, key=lambda row: row.step is not None, default=None)
    after = lasts[0].line + 1 if lasts else 0
    ends = list(_endings(block, catalogue))
    is_last_step = bool(step and step.total and step.step == step.total)
    words = map(block.line, range(after, len(block))[-_ANNOUNCING_LINES:])
    return Skimmed(
        step,
        may_have_ended=bool(ends) or is_last_step,
        has_only_finished=all(
            each and each.role in ("finish", "fact") and not each.marks for each in ends
        ),
        announces_a_pause=any(_PAUSE.search(line, 0, _LINE_BYTES) for line in words),
        is_requeued=any(signature and signature.marks == "restart" for signature in ends),
    )


def as_block(text: bytes) -> Block:
    """Each drawing of a progress bar is a line."""
    return Block([text.replace(b"\r", b"\n")], 0)


def steps_in(block: Block, lines: Ints) -> Iterator[Progress]:
    """The last first."""
    for index in lines[find_progress(block, lines)][::-1].tolist():
        text = block.line(index)[:_LINE_BYTES].decode(errors="replace")
        message = text[peel(text)[1] :]
        row = Row("", index, Origin(), message, find_time(text))
        if step := parse_progress(row, message):
            yield step


def _endings(block: Block, catalogue: Catalogue) -> Iterator[Signature | None]:
    """The signatures of lines with which a job may end. None stands for a traceback."""
    tried = 0
    for literal, end in zip(*map(reversed, catalogue.find_literals(block.data)), strict=True):
        if literal == TRACEBACK_LITERAL:
            yield None
        for signature in (catalogue.signatures[owner] for owner in catalogue.owners[literal]):
            if signature.role in ("stop", "exit", "finish", "cause") or signature.marks:
                index = min(int(np.searchsorted(block.offsets, end - 1, "right")), len(block)) - 1
                text = block.line(index)[:_LINE_BYTES].decode(errors="replace")
                tried += 1
                with suppress(TimeoutError):
                    if signature.search(text if signature.whole_line else text[peel(text)[1] :]):
                        yield signature
        if tried > _MOST_HITS:
            return
