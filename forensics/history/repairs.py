"""When hosts and GPUs were repaired."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from gpu_forensics.parsers.errors import InputError
from gpu_forensics.parsers.hosts import expand_hosts
from gpu_forensics.parsers.tables.small import read_small_table


def read_repairs(pairs: Sequence[str], file: Path | None) -> dict[str, list[datetime]]:
    """The dates, in order, by host name or GPU UUID."""
    repairs: defaultdict[str, list[datetime]] = defaultdict(list)
    given = [(f"--repaired {pair}", *pair.partition("=")[::2]) for pair in pairs]
    for place, names, date in [*given, *(_lines(file) if file else ())]:
        try:
            moment = datetime.fromisoformat(date.strip()).replace(tzinfo=None)
            moment += timedelta(days=":" not in date)  # the whole of that day is cleared
        except (ValueError, OverflowError):
            moment = None
        if not (moment and expand_hosts(names.strip())):
            raise InputError(f"{place}: expected a host or GPU UUID, and a date like 2025-03-01")
        for name in expand_hosts(names.strip()):
            repairs[name].append(moment)
    return {name: sorted(dates) for name, dates in repairs.items()}


def _lines(file: Path) -> Iterator[tuple[str, str, str]]:
    problems: list[str] = []
    roles = {
        "host": "host",
        "node": "host",
        "gpu": "gpu",
        "uuid": "gpu",
        "gpuuuid": "gpu",
        "date": "date",
        "time": "date",
        "repaired": "date",
    }
    rows = read_small_table(
        file,
        roles,
        lambda found: "date" in found and len(found) > 1,
        "host (or gpu) and date",
        problems,
    )
    if problems:
        raise InputError(f"{file}: {problems[0]}")
    for line, row in rows:
        yield f"{file}:{line}", row.get("gpu") or row.get("host", ""), row["date"]
