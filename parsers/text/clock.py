"""Timestamps in log lines.

A time is seconds since 1970 on the clock that the line shows, as if that clock were UTC.
Stamps without a year are put in 1972, a leap year, until `in_year_of` moves them.
"""

import re
from calendar import isleap
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

Stamp = str | float | None  # as an envelope gives it; read only if its line is kept

_YEARLESS = 1972
_YEARLESS_END = datetime(_YEARLESS + 1, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# It starts at the first colon, since a pattern that starts with a literal is far quicker.
_CLOCK = re.compile(r":(?<=(?<![\d:])(\d\d):)(\d\d):(\d\d)(?:[.,](\d{1,9}))?")
_DATE_CHARS = 16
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
    return found[0] if (found := _find(text)) else None


def find_stamp(text: str) -> tuple[float, float | None] | None:
    """The first dated time, and its offset from UTC in seconds where the text gives one."""
    return (found[0], _offset(found[1])) if (found := _find(text)) else None


def read_stamp(stamp: Stamp) -> tuple[float, float | None] | None:
    """An envelope's time and its offset from UTC: a date, or any unit since 1970."""
    text = str(stamp or "").strip()
    if re.fullmatch(r"[0-9]{10}(?:[0-9]{3}){0,3}(?:\.[0-9]*)?", text):
        return float(text) / 10 ** (len(text.partition(".")[0]) - 10), 0.0
    return find_stamp(text.replace(" @ ", " "))


def _find(text: str) -> tuple[float, re.Match[str]] | None:
    clock = _CLOCK.search(text, 0, 400)
    while clock:
        start, end = clock.start(1), clock.end()
        before = text[start - _DATE_CHARS - 1 if start > _DATE_CHARS else 0 : start]
        date = _date_ending(before.rpartition("[")[2])  # or a rank's tag would defeat the cache
        if date and (time := _seconds(date, clock)) is not None:
            return time, clock
        clock = _CLOCK.search(text, end, 400)
    return None


class _Date(NamedTuple):
    year: str | None
    month: str
    day: str
    is_glogs: bool


@lru_cache(maxsize=4096)  # a log has few dates
def _date_ending(text: str) -> _Date | None:
    for pattern in _DATES:
        if date := pattern.search(text, max(0, len(text) - _DATE_CHARS)):
            return _Date(date.groupdict().get("y"), date["m"], date["d"], date[0][0] in "IWEF")
    return None


def _seconds(date: _Date, clock: re.Match[str]) -> float | None:
    year, month, day, is_glogs = date
    text, end = clock.string, clock.end()
    if not year and month.isalpha() and (after := _YEAR_AFTER.match(text, end)):
        year = after[1]
    hours, minutes, seconds, fraction = clock.groups()
    hour, minute, second = int(hours), int(minutes), int(seconds)
    if text.startswith((" AM", " PM"), end):
        hour = hour % 12 + 12 * text.startswith(" PM", end)
    midnight = _midnight(year, month, day)
    if midnight is None or hour > 23 or minute > 59 or second > 59:
        return None
    whole = midnight + (3600 * hour + 60 * minute + second)
    # c10 takes its nine-digit fraction from another clock, so it orders nothing.
    if not fraction or (is_glogs and len(fraction) == 9):
        return whole
    return whole + float(f"0.{fraction}")


@lru_cache(maxsize=4096)
def _midnight(year: str | None, month: str, day: str) -> float | None:
    try:
        first = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
        month_and_day = (int(day), first) if first > 12 else (first, int(day))
        full_year = 2000 + int(year) % 100 if year else _YEARLESS
        return datetime(full_year, *month_and_day, tzinfo=UTC).timestamp()
    except ValueError:
        return None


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
