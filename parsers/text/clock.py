"""Timestamps in log lines.

A time is seconds since 1970 on the clock that the line shows, as if that clock were UTC.
Stamps without a year are put in 1972, a leap year, until `in_year_of` moves them.
"""

import re
from calendar import isleap
from datetime import UTC, datetime
from functools import lru_cache

Stamp = str | float | None  # as an envelope gives it; read only if its line is kept

_YEARLESS = 1972
_YEARLESS_END = datetime(_YEARLESS + 1, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = re.compile(r"(?<![\d:])(\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9}))?")
_MINUTES = re.compile(r":\d\d:\d\d")
_DATES = [  # each ends where the time of day starts
    re.compile(r"(?P<y>20\d\d)[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?:[T_:,-]| +|, )$"),
    re.compile(r"\b[IWEFDV](?P<y>20\d\d)?(?P<m>\d\d?)(?P<d>\d\d) $"),
    re.compile(r"(?P<m>\d\d?)/(?P<d>\d\d?)/(?P<y>(?:20)?\d\d),? $"),
    re.compile(r"(?P<d>\d\d?) (?P<m>[A-Z][a-z]{2}) (?P<y>20\d\d) $"),
    re.compile(r"\b(?P<m>[A-Z][a-z]{2}) +(?P<d>\d\d?),?(?: (?P<y>20\d\d))? $"),
    re.compile(r"(?P<m>\d\d?)月 +(?P<d>\d\d?) $"),
    re.compile(r"(?<![\d/-])(?P<m>\d\d)[-/](?P<d>\d\d) $"),
]
_YEAR_AFTER = re.compile(r"(?: [AP]M)?(?: [A-Z]{2,5})? (20\d\d)\b")
_ZONE = re.compile(r" ?(?:Z|UTC|GMT|([+-])([01]\d):?([0-5]\d))(?![\w-])")


def find_time(text: str) -> float | None:
    """The first dated time in the text."""
    return stamp[0] if (stamp := find_stamp(text)) else None


def find_stamp(text: str) -> tuple[float, float | None] | None:
    """The first dated time, and its offset from UTC in seconds where the text gives one."""
    minutes = _MINUTES.search(text, 0, 400)  # a pattern that starts with a literal is far quicker
    for clock in _CLOCK.finditer(text, max(0, minutes.start() - 2), 400) if minutes else ():
        for pattern in _DATES:
            if date := pattern.search(text, max(0, clock.start() - 16), clock.start()):
                if (time := _seconds(date, clock)) is not None:
                    return time, _offset(clock)
                break
    return None


def read_stamp(stamp: Stamp) -> tuple[float, float | None] | None:
    """An envelope's time and its offset from UTC: a date, or any unit since 1970."""
    text = str(stamp or "").strip()
    if re.fullmatch(r"[0-9]{10}(?:[0-9]{3}){0,3}(?:\.[0-9]*)?", text):
        return float(text) / 10 ** (len(text.partition(".")[0]) - 10), 0.0
    return find_stamp(text.replace(" @ ", " "))


def _seconds(date: re.Match[str], clock: re.Match[str]) -> float | None:
    year = date.groupdict().get("y")
    if not year and date["m"].isalpha() and (after := _YEAR_AFTER.match(clock.string, clock.end())):
        year = after[1]
    try:
        month = int(date["m"]) if date["m"].isdigit() else _MONTHS.index(date["m"].lower()) + 1
        day, hour = int(date["d"]), int(clock[1])
        if month > 12:
            month, day = day, month
        if (half := clock.string[clock.end() : clock.end() + 3]) in (" AM", " PM"):
            hour = hour % 12 + 12 * (half == " PM")
        full_year = 2000 + int(year) % 100 if year else _YEARLESS
        moment = datetime(full_year, month, day, hour, int(clock[2]), int(clock[3]), tzinfo=UTC)
    except ValueError:
        return None
    # c10 takes its nine-digit fraction from another clock, so it orders nothing.
    from_other_clock = date[0][0] in "IWEF" and len(clock[4] or "") == 9
    return moment.timestamp() + (0 if from_other_clock else float(f"0.{clock[4] or 0}"))


def _offset(clock: re.Match[str]) -> float | None:
    zone = _ZONE.match(clock.string, clock.end())
    if not zone:
        return None
    return float(f"{zone[1]}1") * (int(zone[2]) * 3600 + int(zone[3]) * 60) if zone[1] else 0.0


def as_datetime(time: float) -> datetime:
    """A damaged file may give any number for a time."""
    return datetime.fromtimestamp(min(time, _LATEST) if time > 0 else 0, UTC)


def is_yearless(time: float) -> bool:
    return time < _YEARLESS_END + 86400 * 366


@lru_cache(maxsize=4096)  # the ranks of a job fail within the same few seconds
def in_year_of(time: float, reference: float) -> float:
    """A year-less time, in the year that brings it nearest to the reference."""
    if not is_yearless(time):
        return time
    moment, year = as_datetime(time), as_datetime(reference).year
    if (moment.month, moment.day) == (2, 29):
        return moment.replace(year=next(y for y in range(year, 0, -1) if isleap(y))).timestamp()
    choices = (moment.replace(year=year + shift).timestamp() for shift in (0, -1, 1))
    return min(choices, key=lambda choice: abs(choice - reference))


def show_time(time: float) -> str:
    layout = "%b %d %H:%M:%S" if is_yearless(time) else "%Y-%m-%d %H:%M:%S"
    return as_datetime(time).strftime(layout)


def may_be_zone_gap(seconds: float, tolerance: float = 90) -> bool:
    """Whether two stamps might be one moment, written in two time zones."""
    half_hours = round(seconds / 1800)
    return 1 < abs(half_hours) <= 28 and abs(seconds - half_hours * 1800) < tolerance
