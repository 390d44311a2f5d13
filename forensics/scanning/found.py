"""What became of each file of a tree."""

from dataclasses import dataclass, field
from enum import StrEnum

from gpu_forensics.scanning.listing import Entry
from gpu_forensics.scanning.peeking import Holds


class Reason(StrEnum):
    empty = "empty"
    not_a_log = "not a log"
    no_run = "shows no run"
    no_owner = "beside several jobs, and fits none"
    copy = "a copy of another job's"
    unreadable = "cannot be read"
    no_pattern = "fits no pattern"


@dataclass(slots=True)
class Job:
    job_id: str | None  # None where its name states none
    path: str  # its folder, or its files without their endings; from the root
    files: list[Entry]


@dataclass(frozen=True, slots=True)
class Doubt:
    """Files that could as well have been sorted the other way."""

    names: tuple[str, ...]
    is_taken_as_one: bool


@dataclass
class Found:
    jobs: list[Job] = field(default_factory=list)
    cluster_files: list[tuple[Entry, Holds]] = field(default_factory=list)
    left_out: dict[str, Reason] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    idle_patterns: list[str] = field(default_factory=list)  # which fit no file

    def add(self, other: "Found") -> None:
        self.jobs += other.jobs
        self.cluster_files += other.cluster_files
        self.left_out |= other.left_out
        self.doubts += other.doubts

    def set_aside(self, entry: Entry, holds: Holds, reason: Reason) -> None:
        """A file of no job is the cluster's, or is left out. `reason` is for a log."""
        if holds in ("records", "readings"):
            self.cluster_files.append((entry, holds))
        elif entry.problem:
            self.left_out[entry.name] = Reason.unreadable
        elif holds == "other":
            self.left_out[entry.name] = Reason.not_a_log
        else:
            self.left_out[entry.name] = reason if entry.size else Reason.empty
