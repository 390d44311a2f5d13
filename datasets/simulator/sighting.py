"""What dumps, RAS reports, stacks and timings let a careful reader conclude."""

from typing import Literal, NamedTuple

Place = Literal["rank", "host", "job", ""]


class Sighting(NamedTuple):
    fault: str  # as these files show it: a lost GPU is only a rank that did not enter
    place: Place = ""
    weak: bool = False  # faint, or contradicted by another file of the same kind


Written = tuple[dict[str, bytes], list[Sighting]]
