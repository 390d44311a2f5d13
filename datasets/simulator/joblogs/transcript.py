"""Everything that was printed during one launch, before it is put into files."""

import time
from math import inf
from random import Random
from typing import Literal, NamedTuple

from ..clues import Shows
from ..job import Host, Worker
from ..spread import Run

Stream = Literal["stdout", "stderr"]


class Message(NamedTuple):
    at: float
    speaker: Literal["worker", "agent", "launcher"]
    host: int
    rank: int | None  # the speaker, or the worker that an agent or a launcher speaks of
    stream: Stream
    text: str  # one or more lines, without the last newline
    shows: Shows
    ends_line: bool = True  # if not, the next writer carries on in the same line


class Transcript:
    def __init__(self, rng: Random, run: Run) -> None:
        self.rng, self.run, self.job, self.story = rng, run, run.job, run.story
        self.messages: list[Message] = []
        self.tracebacks: dict[int, str] = {}  # by rank, as torchrun's error files hold them

    def worker(
        self,
        worker: Worker,
        at: float,
        text: str,
        shows: Shows = Shows.NOTHING,
        stream: Stream = "stderr",
    ) -> None:
        if at <= self.silent_from(worker):
            self.messages.append(
                Message(at, "worker", worker.host.index, worker.rank, stream, text, shows)
            )

    def agent(
        self,
        host: Host,
        at: float,
        text: str,
        shows: Shows = Shows.NOTHING,
        about: int | None = None,
    ) -> None:
        if at < inf and not (at > self.story.onset and self.run.vanished(host)):
            self.messages.append(Message(at, "agent", host.index, about, "stderr", text, shows))

    def launcher(
        self, at: float, text: str, shows: Shows = Shows.NOTHING, about: int | None = None
    ) -> None:
        if at < inf:
            self.messages.append(Message(at, "launcher", 0, about, "stderr", text, shows))

    def silent_from(self, worker: Worker) -> float:
        if self.run.vanished(worker.host):
            return self.story.onset
        return self.run.fates[worker.rank].exit_at + 0.01

    def exit_clue(self, worker: Worker, place: Shows) -> Shows:
        """What a report of this worker's exit shows, given how well it places the worker."""
        return Shows.EXIT | place if self.run.failed_first(worker.rank) else Shows.NOTHING

    def stop_clue(self) -> Shows:
        """What a report of a signal from outside shows: all there is to know of a cancellation."""
        return Shows.STOP | Shows.CAUSE if self.story.fault == "cancelled" else Shows.STOP


def stamp(host: Host, at: float, shape: str = "%Y-%m-%d %H:%M:%S") -> str:
    """The time as that host's clock shows it."""
    return time.strftime(shape, time.gmtime(at + host.clock_skew))


def logging_stamp(host: Host, at: float) -> str:
    return f"{stamp(host, at)},{int((at + host.clock_skew) % 1 * 1000):03d}"
