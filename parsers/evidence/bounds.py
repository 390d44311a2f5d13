"""What the user may say about which job is meant, and about its clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.text.clock import as_datetime


@dataclass(frozen=True)
class Bounds:
    since: datetime | None = None
    until: datetime | None = None
    zone: tzinfo | None = None  # of the job's logs
    job: str | None = None

    @classmethod
    def parse(
        cls,
        since: str | datetime | None,
        until: str | datetime | None,
        zone: str | None,
        job: str | None,
    ) -> "Bounds":
        job = None if job is None else str(job)  # a program may well give a number
        bounds = cls(_moment("since", since), _moment("until", until), _zone(zone), job)
        start, end = bounds.on_job_clock(0)
        if start and end and start >= end:
            raise InputError(f"since ({since}) is not before until ({until})")
        return bounds

    def on_job_clock(self, utc_offset: float | None) -> tuple[float | None, float | None]:
        def seconds(moment: datetime | None) -> float | None:
            if moment and moment.tzinfo and utc_offset is not None:
                return moment.timestamp() + utc_offset
            return moment.replace(tzinfo=UTC).timestamp() if moment else None

        return seconds(self.since), seconds(self.until)

    def utc_offset_at(self, time: float) -> float | None:
        local = as_datetime(time).replace(tzinfo=None)
        offset = self.zone.utcoffset(local) if self.zone else None
        return None if offset is None else offset.total_seconds()


def _moment(name: str, value: str | datetime | None) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{name}: {value!r} is not a time like '2025-03-01 12:00'") from None


def _zone(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    if offset := re.fullmatch(r"(?:UTC)?([+-])([01]?\d)(?::?([0-5]\d))?", name):
        return timezone(
            int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        )
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"timezone: {name!r} is neither an offset like +02:00 nor a name like Europe/Berlin"
        ) from None
