"""A run's own pace, learnt as it goes, and how long a silence it takes to call it stalled."""

from collections import deque
from statistics import fmean, median

from gpu_forensics.parsers.evidence.rows import Progress

LEAST_PATIENCE = 40.0  # seconds
PATIENCE_IN_A_PAUSE = 900.0
_PATIENCE_AT_THE_START = 3600.0  # to compile, and then for a log that has every 500th step
_LONGEST_PAUSES, _USUAL_GAPS = 3, 10
_ENOUGH_GAPS = 2
_SLOWER, _LASTING_SAMPLES, _NOTICEABLE_SECONDS = 1.2, 8, 60.0


class Pace:
    """Times are the watcher's own, so a log that is flushed in bursts has their pace."""

    def __init__(self, start: float, stall_after: float | None = None) -> None:
        self._stall_after = stall_after
        self._gaps: deque[float] = deque(maxlen=64)
        self._longest_pause = 0.0
        self.begin_launch(start)

    def begin_launch(self, now: float) -> None:
        """The pauses that were learnt still hold, but a launch has to start up again."""
        self._last_progress = self._last_output = now
        self._moves = self._roundest = self._marked_step = 0
        self._place: object = None
        self._is_pausing = False
        self.slowing = Slowing(min(_NOTICEABLE_SECONDS, 2 * (self._stall_after or 60)))

    @property
    def has_steps(self) -> bool:
        return self._moves > 0

    def note_step(self, now: float, row: Progress) -> bool:
        """Returns whether it is progress. A bar that is drawn again, or a retry, is none."""
        is_counted = row.step is not None and (row.step, row.total) != (row.epoch, row.epochs)
        place = (row.phase, row.epoch, row.step, row.total) if is_counted else row.text
        if place == self._place:
            return False
        self._place, was_pausing = place, self._is_pausing and now == self._last_progress
        self.note_progress(now)
        roundness = _roundness(row.step or 0)
        is_at_an_end = bool(row.total and (row.step or 0) >= 0.98 * row.total - 1)
        # Checkpoints and evaluations come at round steps, and one of each kind teaches its pause.
        if roundness > self._roundest:
            self._roundest, self._marked_step = roundness, row.step or 0
        is_at_a_mark = bool(roundness) and 0 <= (row.step or 0) - self._marked_step <= 1
        self._is_pausing = was_pausing or row.phase != "training" or is_at_an_end or is_at_a_mark
        return True

    def note_progress(self, now: float) -> None:
        if self._moves and now > self._last_progress:
            self._gaps.append(now - self._last_progress)
            self._longest_pause = max(self._longest_pause, now - self._last_progress)
        self._moves += now > self._last_progress or not self._moves
        self._last_progress = self._last_output = now
        self._is_pausing = False

    def note_output(self, now: float, announces_a_pause: bool) -> None:
        self._last_output = now
        self._is_pausing |= announces_a_pause

    def idle(self, now: float) -> float:
        """Until there is a step, any output is progress. After that, chatter hides no stall."""
        return max(0, now - (self._last_progress if self._moves else self._last_output))

    def patience(self) -> float:
        if self._stall_after:
            return self._stall_after
        usual = _USUAL_GAPS * median(self._gaps) if self._gaps else 0
        learnt = max(LEAST_PATIENCE, usual, _LONGEST_PAUSES * self._longest_pause)
        if self._moves <= _ENOUGH_GAPS:
            return max(learnt, _PATIENCE_AT_THE_START)
        return max(learnt, PATIENCE_IN_A_PAUSE) if self._is_pausing else learnt

    def is_stalled(self, now: float) -> bool:
        return self.idle(now) > self.patience()


def _roundness(step: int) -> int:
    """The largest of the usual intervals that ends at this step, counted from 0 or from 1."""
    intervals = (100, 200, 250, 500, 1000, 2000, 5000, 10_000, 50_000, 100_000)
    return max((n for n in intervals if step and (step + 1) % n <= 1), default=0)


class Slowing:
    """Whether steps have become slower and stayed so, at a cost that someone would miss."""

    def __init__(self, noticeable: float) -> None:
        self._noticeable = noticeable
        self._usual: deque[float] = deque(maxlen=128)
        self._slow: deque[float] = deque(maxlen=128)
        self._last: tuple[float, int] | None = None
        self._lost, self._usual_in_a_row = 0.0, 0

    def note(self, now: float, step: int) -> None:
        last, self._last = self._last, (now, step)
        if last is None or step <= last[1] or now <= last[0]:
            self._last = last if last and step == last[1] else self._last
            return
        steps = step - last[1]
        seconds = (now - last[0]) / steps
        usual = median(self._usual) if len(self._usual) >= _LASTING_SAMPLES else None
        if usual and seconds > _SLOWER * usual:
            self._slow.append(seconds)
            # By the median, so that one checkpoint's pause costs no more than any slow step.
            self._lost += steps * (min(seconds, median(self._slow), 5 * usual) - usual)
            self._usual_in_a_row = 0
            return
        self._usual.append(seconds)
        self._usual_in_a_row += 1
        if self._usual_in_a_row > 1 or len(self._slow) < _LASTING_SAMPLES:
            self._slow.clear()
            self._lost = 0

    @property
    def slowdown(self) -> tuple[float, float] | None:
        """Seconds for a step, before and after."""
        if len(self._slow) < _LASTING_SAMPLES or self._lost < self._noticeable:
            return None
        # Looks round each time up or down, so the mean is truer than the median.
        return fmean(self._usual), fmean(min(s, 2 * median(self._slow)) for s in self._slow)
