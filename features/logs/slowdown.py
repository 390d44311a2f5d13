"""Whether steps became slower and stayed so."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpu_forensics.features.logs.cost import is_missed
from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.parsers.evidence.rows import Progress

MIN_EFFECT = 1.1
LASTING_EFFECT = 1.2
_MIN_STEPS = 3
_NOISE_FACTOR = 4
_ENOUGH_ROWS = 8
_MOST = 0.8
_NOTICEABLE_SECONDS = 120


@dataclass
class Slowdown:
    onset: Progress
    before: float
    after: float
    is_lasting: bool  # an even pace gave way to a slower one for good, at a cost worth a look


def find_onset(seconds: Floats) -> int | None:
    """The first step of a lasting rise. Medians keep warm-up and checkpoint pauses out of it."""
    count = len(seconds)
    if count < 2 * _MIN_STEPS:
        return None
    usual = np.median(seconds[: max(_MIN_STEPS, count // 5)])
    noise = np.median(np.abs(np.diff(seconds)))
    slow = seconds > max(MIN_EFFECT * usual, usual + _NOISE_FACTOR * noise)
    # The stretch with the most slow steps over ordinary ones.
    walk = np.concatenate(([0], np.cumsum(np.where(slow, 1, -1))))
    end = int(np.argmax(walk - np.minimum.accumulate(walk)))
    start = end - int(np.argmin(walk[end::-1]))
    lasts = walk[end] - walk[start] >= max(_MIN_STEPS, count // 10)
    return start if lasts and start >= _MIN_STEPS - 1 else None


def find_slowdown(rows: list[Progress]) -> Slowdown | None:
    rows = [row for row in rows if not row.is_bar or row.loss is not None]
    for writer, _ in Counter((row.file, row.process) for row in rows).most_common(1):
        timed = _step_times([row for row in rows if (row.file, row.process) == writer])
        seconds = np.array([taken for _, taken in timed])
        if (onset := find_onset(seconds)) is not None:
            slow = seconds[onset:][seconds[onset:] > MIN_EFFECT * np.median(seconds[:onset])]
            if len(slow):
                before, after = float(np.median(seconds[:onset])), float(np.median(slow))
                steps, share = _steps_from(timed, onset), len(slow) / (len(timed) - onset)
                taken = steps * float(np.median(seconds[onset:]))
                if is_missed(after - before, round(share * steps), steps, taken):
                    return Slowdown(timed[onset][0], before, after, _is_lasting(timed, onset))
    return None


def _steps_from(timed: list[tuple[Progress, float]], onset: int) -> int:
    """A log may show only one step in many."""
    return max(len(timed) - onset, (timed[-1][0].step or 0) - (timed[onset][0].step or 0))


def _is_lasting(timed: list[tuple[Progress, float]], onset: int) -> bool:
    before, after = np.split(np.array([seconds for _, seconds in timed]), [onset])
    first, last = timed[onset][0], timed[-1][0]
    if min(len(before), len(after)) < _ENOUGH_ROWS or any(row.is_bar for row in (first, last)):
        return False
    usual, slow = np.median(before), np.median(after)
    is_even = np.mean(np.abs(before / usual - 1) < MIN_EFFECT - 1) >= _MOST
    stays = np.mean(after > LASTING_EFFECT * usual) >= _MOST
    stays &= np.median(after[-_MIN_STEPS:]) > LASTING_EFFECT * usual
    lost = _steps_from(timed, onset) * (slow - usual)
    return bool(is_even and stays and lost >= _NOTICEABLE_SECONDS)


def _step_times(rows: list[Progress]) -> list[tuple[Progress, float]]:
    stated = [(row, row.seconds) for row in rows if row.seconds]
    return stated or [
        (row, (row.time - last.time) / (row.step - last.step))
        for last, row in pairwise(rows)
        if row.time
        and last.time
        and row.step
        and last.step
        and row.step > last.step
        and row.time > last.time + 2
    ]
