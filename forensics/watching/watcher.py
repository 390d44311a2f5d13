"""Deciding when a watched job's state may have changed, and diagnosing it then."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from gpu_forensics.diagnosis import Inquiry, investigate, vocabulary_of
from gpu_forensics.features.liveness import Present, Watched
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.isolation import (
    Allowance,
    StoppedError,
    call_isolated,
    close_children,
)
from gpu_forensics.verdict import Verdict
from gpu_forensics.watching.activity import Activity
from gpu_forensics.watching.pace import PATIENCE_IN_A_PAUSE, Pace

_ALLOWANCE = Allowance(seconds=900, mebibytes=8192)
# A launcher's last words follow an error. A last save, or the next stage, follows a finish.
_LOOKS_AFTER_AN_END, _LOOKS_AFTER_A_FINISH = 5, 15
_REST = 30  # times what a diagnosis took, before another that nothing but a line calls for
_STARTING_SECONDS = 10  # what any diagnosis may take on a busy node


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    interval: float = 2.0
    stall_after: float | None = None
    rules: list[Path] = field(default_factory=list)
    model: Path | None = None
    timezone: str | None = None
    redact: bool = False


class Report(NamedTuple):
    kind: Literal["start", "running", "slowdown", "stalled", "revised", "ended"]
    verdict: Verdict


class Watcher:
    """Has no clock or loop of its own: call `look` with the time."""

    def __init__(self, request: Request, now: float, warn: Callable[[str], None]) -> None:
        self._request, self._warn = request, warn
        self._pace = Pace(now, request.stall_after)
        catalogue = _inquiry(request, None).vocabulary.signatures.job
        self.activity = Activity(request.paths, catalogue, self._pace, warn)
        self.activity.catch_up(now)
        self._told: Verdict | None = None
        self._told_at = self._judged_at = self._rested_at = self._retry_at = float("-inf")
        self._has_told_slowdown, self._last_problem = False, ""

    @property
    def is_over(self) -> bool:
        """It has ended, and nothing says that it will be started again."""
        return self._state == "ended" and not self.activity.is_requeued

    @property
    def _state(self) -> str | None:
        return self._told.state if self._told else None

    def look(self, now: float) -> Iterator[Report]:
        self.activity.look(now)
        if self.activity.last_write is None or now < self._retry_at or not self._is_due(now):
            return
        if (verdict := self._diagnose(now)) is None:
            return
        if verdict.state == "ended":  # it may have read a requeue that came after the last look
            self.activity.look(now)
        if verdict.state == "stalled" and self._may_be_saving(verdict, now):
            self._pace.note_output(now, announces_a_pause=True)
            return
        is_slow = verdict.state == "running" and self._pace.slowing.slowdown is not None
        if verdict.state != self._state:
            is_start = self._told is None and verdict.state == "running"
            yield Report(
                "start" if is_start else verdict.state or "running", self._tell(verdict, now)
            )
        elif is_slow and not self._has_told_slowdown and verdict.outcome == "degraded":
            yield Report("slowdown", self._tell(verdict, now))
        self._has_told_slowdown = is_slow

    def look_again(self, now: float) -> Iterator[Report]:
        """After a command that may have collected stacks or dumps, which can name the rank."""
        self.activity.look(now)
        told = self._told
        if told and told.state == "stalled" and (self.activity.last_write or 0) > self._told_at:
            verdict = self._diagnose(now)
            is_news = verdict and (verdict.fault, verdict.locus) != (told.fault, told.locus)
            if verdict and verdict.state == "stalled" and is_news:
                yield Report("revised", self._tell(verdict, now))

    def _tell(self, verdict: Verdict, now: float) -> Verdict:
        self._told, self._told_at = verdict, now
        return verdict

    def _is_due(self, now: float) -> bool:
        if self._state is None:
            return True
        if self._state == "running":
            if self._pace.slowing.slowdown is None:
                self._has_told_slowdown = False
            elif not self._has_told_slowdown:
                return True
            return self._pace.is_stalled(now) or self._has_settled(now)
        moved = self.activity.last_progress
        if self._state == "stalled" and not self._pace.has_steps:
            moved = self.activity.last_write
        has_resumed = (moved or 0) > self._judged_at and not self._pace.is_stalled(now)
        return has_resumed or (self._state == "stalled" and self._has_settled(now))

    def _has_settled(self, now: float) -> bool:
        """Whether a line came that may be the job's end, and no step has followed for a while."""
        end = self.activity.possible_end
        if end is None or end <= self._judged_at or now < self._rested_at:
            return False
        looks = _LOOKS_AFTER_A_FINISH if self.activity.has_only_finished else _LOOKS_AFTER_AN_END
        wait = min(looks * min(self._request.interval, Request.interval), self._pace.patience())
        return now - max(end, self.activity.last_progress or 0) >= wait

    def _may_be_saving(self, verdict: Verdict, now: float) -> bool:
        """The ranks' stacks can show a checkpoint that no line announced."""
        is_pause = verdict.job.phase in ("checkpoint", "evaluation") and verdict.error is None
        is_early = self._pace.idle(now) < PATIENCE_IN_A_PAUSE
        is_told = self._state in (None, "stalled") or self._request.stall_after
        return is_pause and is_early and not is_told

    def _diagnose(self, now: float) -> Verdict | None:
        pace, began = self._pace, time.monotonic()
        watched = Watched(pace.idle(now), pace.is_stalled(now), pace.slowing.slowdown)
        present = Present(now, self.activity.last_write or now, watched)
        try:
            # In a process of its own, so that the watch keeps none of its memory.
            verdict = call_isolated(_verdict_at, self._request, present, allowance=_ALLOWANCE)
        except (InputError, StoppedError) as error:
            if str(error) != self._last_problem:
                self._warn(f"No verdict yet: {error}")
            self._last_problem = str(error)
            self._retry_at = now + min(60, max(pace.patience() / 4, self._request.interval))
            return None
        finally:
            close_children({threading.get_ident()})
        seconds = max(0, time.monotonic() - began - _STARTING_SECONDS)
        self._judged_at, self._rested_at = now, now + _REST * seconds
        return verdict


def _inquiry(request: Request, present: Present | None) -> Inquiry:
    return Inquiry(
        vocabulary_of(request.rules, None),
        Bounds.parse(None, None, request.timezone, None),
        model=request.model,
        present=present,
    )


def _verdict_at(request: Request, present: Present) -> Verdict:
    paths = [path for path in request.paths if path.exists()] or request.paths
    case = investigate(paths, _inquiry(request, present), with_surroundings=request.redact)
    return case.as_told(request.redact)[0]
