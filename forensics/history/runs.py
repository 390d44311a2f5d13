"""The launches in a store, each with the kind of ending that it had."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import pandas as pd

from gpu_forensics.history.goodput import in_crash_loop
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.faults import fault_named
from gpu_forensics.store.store import Store

Ending = Literal["useful", "infrastructure", "own_errors", "preempted", "unknown"]


@dataclass(frozen=True)
class Period:
    """On the scheduler's clock, as the store's times are."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def parse(cls, since: str | None, until: str | None) -> "Period":
        given = Bounds.parse(since, until, None, None)
        return cls(
            *(moment and moment.replace(tzinfo=None) for moment in (given.since, given.until))
        )

    @property
    def is_bounded(self) -> bool:
        return bool(self.since or self.until)

    def describe(self, runs: pd.DataFrame) -> dict[str, str | None]:
        ends = {
            "since": self.since or runs["start"].min(),
            "until": self.until or runs["end"].max(),
        }
        if ends["since"] > ends["until"]:  # no run is within the period
            ends = {"since": self.since, "until": self.until}
        return {name: None if pd.isna(at) else at.isoformat() for name, at in ends.items()}


def ending_of(outcome: str, fault: str, refundable: Collection[str] = ()) -> Ending:
    if outcome in ("healthy", "degraded") or fault in ("time_limit", "cancelled"):
        return "useful"
    if fault == "preempted":
        return "preempted"
    owner = fault_named(fault).owner
    if owner == "site" or fault in refundable:
        return "infrastructure"
    return "own_errors" if owner == "user" else "unknown"


def load_runs(folder: Path, refundable: Collection[str] = ()) -> pd.DataFrame:
    runs = Store(folder).read("attempts").to_pandas()
    pairs = zip(runs["outcome"], runs["fault"], strict=True)
    runs["ending"] = pd.Series([ending_of(*pair, refundable) for pair in pairs], dtype=object)
    runs.loc[runs["is_bare_exit"].eq(True) & (runs["ending"] == "own_errors"), "ending"] = "unknown"
    # A job that is still running, or could not be read, has not been seen to fail.
    was_judged = runs["confidence"].notna() & (runs["state"] != "RUNNING")
    runs["is_unexplained"] = (runs["ending"] == "unknown") & was_judged
    runs["is_unconfirmed"] = runs["is_unexplained"] & (runs["outcome"] == "unknown")
    runs["has_failed"] = (
        runs["ending"].isin(["infrastructure", "own_errors"]) | runs["is_unexplained"]
    )
    runs["in_crash_loop"] = in_crash_loop(runs)
    return runs.sort_values(["end", "job_id", "attempt"], ignore_index=True)


def known_hours(column: pd.Series, digits: int = 1) -> float | None:
    """Their sum. Unknown, and not 0, where no run's hours are known."""
    return round(float(column.sum()), digits) if column.notna().any() or column.empty else None


def ended_in(runs: pd.DataFrame, period: Period) -> pd.DataFrame:
    if period.since:
        runs = runs[runs["end"] >= period.since]
    return (runs[runs["end"] < period.until] if period.until else runs).reset_index(drop=True)
