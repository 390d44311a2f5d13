"""What the job has done since the last look: its logs and its probes, taken together."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gpu_forensics.parsers.joblog.catalogue import Catalogue
from gpu_forensics.watching.following import Follower, News
from gpu_forensics.watching.history import learn_from_past
from gpu_forensics.watching.pace import Pace
from gpu_forensics.watching.probes import Probes
from gpu_forensics.watching.skimming import Skimmed, skim

_BATCH_BYTES = 1 << 20
_OWN_LINES = 2000


class Activity:
    def __init__(
        self, paths: Sequence[Path], catalogue: Catalogue, pace: Pace, warn: Callable[[str], None]
    ) -> None:
        self._follower, self._probes = Follower(paths, warn), Probes()
        self._catalogue, self.pace = catalogue, pace
        self._own_lines: deque[bytes] = deque(maxlen=_OWN_LINES)
        self.last_write: float | None = None  # None until there is a file with anything in it
        self.last_progress: float | None = None
        self.possible_end: float | None = None  # when a line came with which the job may have ended
        self.is_requeued = self.has_only_finished = False

    def ignore(self, text: str) -> None:
        """In a batch script the watcher's own words land in the job's log, and quote its steps."""
        self._own_lines += filter(None, text.encode(errors="replace").split(b"\n"))

    def catch_up(self, now: float) -> None:
        """The first look. Silence counts from the files' own times."""
        latest: tuple[float, int, News, Skimmed] | None = None
        for news in self._follower.look():
            modified = min(now, news.modified)
            self.last_write = max(self.last_write or 0, modified)
            if latest is None or (modified, len(news.text)) > latest[:2]:
                skimmed = skim(news.text, self._catalogue) if news.text else None
                if skimmed and skimmed.step:
                    latest = modified, len(news.text), news, skimmed
        if latest:
            modified, _, news, skimmed = latest
            self.pace.begin_launch(modified)
            learn_from_past(self.pace, news.text, modified)
            self._note(modified, skimmed)
        elif self.last_write and not self._follower.probes:
            self.pace.begin_launch(self.last_write)
        self._feel_pulse(now)

    def look(self, now: float) -> None:
        for text in self._batches(now):
            self._note(now, skim(text, self._catalogue))
        self._feel_pulse(now)

    def _batches(self, now: float) -> Iterator[bytes]:
        """Many files' lines as one text, since a search costs more to start than to run."""
        texts: list[bytes] = []
        size, own = 0, set(self._own_lines)
        for news in self._follower.look():
            text = news.text
            if own and not own.isdisjoint(lines := text.split(b"\n")):
                text = b"".join(line + b"\n" for line in lines if line and line not in own)
                if not text:
                    continue
            self.last_write = now
            self.pace.note_output(now, announces_a_pause=False)
            if news.began_anew and self.is_requeued:
                self.pace.begin_launch(now)
            if text:
                texts.append(text if text.endswith(b"\n") else text + b"\n")
                size += len(text)
            if size > _BATCH_BYTES:
                yield b"".join(texts)
                texts, size = [], 0
        yield from [b"".join(texts)] if texts else ()

    def _note(self, now: float, skimmed: Skimmed) -> None:
        row = skimmed.step
        if row and self.pace.note_step(now, row):
            self.last_progress, self.is_requeued = now, False
            if row.step and row.phase == "training" and not self._follower.probes:
                self.pace.slowing.note(now, row.step)
        self.pace.note_output(now, skimmed.announces_a_pause)
        if skimmed.may_have_ended:
            self.possible_end, self.has_only_finished = now, skimmed.has_only_finished
        if skimmed.is_requeued:
            self.is_requeued = True
            self.pace.begin_launch(now)

    def _feel_pulse(self, now: float) -> None:
        pulse = self._probes.look(self._follower.probes)
        if self._follower.probes and self.last_write is None:
            self.last_write = now
        if pulse.has_moved:
            self.last_write = self.last_progress = now
            self.pace.note_progress(now)
        if pulse.step:
            self.pace.slowing.note(now, pulse.step)
        if pulse.is_in_a_phase:
            self.pace.note_output(now, announces_a_pause=True)
        if pulse.has_exit:
            self.possible_end, self.has_only_finished = now, False
