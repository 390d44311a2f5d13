"""How Ray passes its workers' lines to the driver, and what is lost on the way."""

from dataclasses import dataclass

from ..clues import Shows
from ..job import Job
from .ray import ROSTER
from .transcript import Message

_WINDOW = 5.0
_PLACE = Shows.RANK | Shows.HOST


def relay(job: Job, messages: list[Message]) -> list[Message]:
    if job.launcher != "ray":
        return messages
    # Ray knows a worker by pid and address, which only the roster ties to a rank.
    has_roster = any(ROSTER in message.text for message in messages)
    own, heard = [], []
    for message in sorted(messages, key=lambda message: message.at):
        if message.speaker != "worker":
            own.append(message if has_roster else message._replace(shows=message.shows & ~_PLACE))
        elif message.shows and has_roster:
            heard.append(message._replace(shows=message.shows | Shows.RANK))
        else:
            heard.append(message)
    return own + (deduplicate(heard) if job.capture.deduplicated else heard)


@dataclass
class _Repeats:
    first: Message
    last: Message
    count: int = 0

    def summary(self) -> list[Message]:
        if not self.count:
            return []
        note = f" [repeated {self.count}x across cluster]" * (self.count > 1)
        return [self.last._replace(at=self.first.at + _WINDOW, text=self.last.text + note)]


def deduplicate(messages: list[Message]) -> list[Message]:
    """Of lines that differ only in words with digits, keep each window's first and last."""
    printed: list[Message] = []
    windows: dict[str, _Repeats] = {}
    for line in (line for message in messages for line in _lines(message)):
        key = " ".join(word for word in line.text.split() if not any(map(str.isdigit, word)))
        repeats = windows.get(key)
        if repeats and line.at > repeats.first.at + _WINDOW:
            printed += windows.pop(key).summary()
            repeats = None
        if repeats and (repeats.count or line.rank != repeats.first.rank):
            repeats.last = line
            repeats.count += 1
            continue
        printed.append(line)
        if key and not repeats:
            windows[key] = _Repeats(line, line)
    return printed + [line for repeats in windows.values() for line in repeats.summary()]


def _lines(message: Message) -> list[Message]:
    """The clue goes with the longest line that is no stack frame, and is lost with it."""
    texts = message.text.split("\n")
    telling = max(texts, key=lambda text: 0 if _is_stack(text) else len(text))
    return [
        message._replace(text=text, shows=message.shows if text == telling else Shows.NOTHING)
        for text in texts
    ]


def _is_stack(text: str) -> bool:
    return text.startswith(("    ", "  File ", "frame #")) or "Traceback (most" in text
