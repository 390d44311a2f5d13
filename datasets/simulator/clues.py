"""What a piece of output would tell a careful reader. Labels rest on the clues that survive."""

from dataclasses import dataclass
from enum import Flag, auto


class Shows(Flag):
    NOTHING = 0
    CAUSE = auto()  # the fault itself
    EXIT = auto()  # that a culprit died by itself
    WAIT = auto()  # that the writer waited in a collective
    STOP = auto()  # a signal from outside
    CULPRIT_ADDRESS = auto()  # a peer's complaint that names the culprit's host
    ACCUSATION = auto()  # a direct statement of who is missing
    RANK = auto()  # which rank all this is about
    HOST = auto()  # which host
    RIVAL = auto()  # a second, lesser fault


@dataclass(frozen=True)
class Clue:
    shows: Shows
    host: int
    rank: int | None
