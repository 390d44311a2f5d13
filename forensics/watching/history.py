"""Learning a run's pace from the dated lines that it wrote before the watch began."""

from collections.abc import Iterator

import numpy as np

from gpu_forensics.parsers.evidence.rows import Progress
from gpu_forensics.watching.pace import Pace
from gpu_forensics.watching.skimming import as_block, steps_in

_MOST_LINES = 20_000


def learn_from_past(pace: Pace, text: bytes, modified: float) -> None:
    """The last step is taken to be as old as the file, so the log's time zone does not matter."""
    steps = list(_dated_steps(text))
    shift = modified - (steps[-1].time or 0) if steps else 0
    if steps:
        pace.begin_launch((steps[0].time or 0) + shift)
    for before, row in zip([None, *steps], steps, strict=False):
        time = (row.time or 0) + shift
        if before and is_new_launch(before, row):
            pace.begin_launch(time)
        pace.note_step(time, row)


def is_new_launch(before: Progress, row: Progress) -> bool:
    """Whether the count of the whole run went back. A wait in the queue is no pause."""
    is_counted = all(each.phase == "training" and not each.is_bar for each in (before, row))
    is_alike = (before.total, before.epoch) == (row.total, row.epoch)
    is_much_later = (row.time or 0) - (before.time or 0) > 60
    return is_counted and is_alike and is_much_later and (row.step or 0) < (before.step or 0)


def _dated_steps(text: bytes) -> Iterator[Progress]:
    block = as_block(text)
    lines = np.arange(len(block))[-_MOST_LINES:]
    return reversed([row for row in steps_in(block, lines) if row.time])
