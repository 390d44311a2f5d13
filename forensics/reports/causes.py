"""The fleet's causes in words, for the terminal, the page and CSV."""

from typing import Any

from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.reports.tables import Row

CSV_COLUMNS = ("fingerprint", "fault", "cause", "count", "gpu_hours")

_FAMILIES = {"hang": "that hung", "network": "with a network fault", "gpu": "with a GPU fault"}
_LATEST_JOBS = 3


def cause_title(row: Row) -> str:
    return f"{row['fault']} ({row['cause']})" if row["cause"] else str(row["fault"])


def cause_figures(row: Row) -> str:
    noun = "failure" if row["is_confirmed"] else "possible failure"
    figures = [f"{row['count']:,} {noun}{'s' * (row['count'] != 1)}"]
    if row["gpu_hours"] is not None:
        at_least = "at least " * bool(row["runs_with_unknown_hours"])
        figures.append(f"{at_least}{row['gpu_hours']:,.1f} GPU-hours")
    days = dict.fromkeys(row[end][:10] for end in ("first", "last") if row[end])
    return ", ".join([*figures, *([" to ".join(days)] if days else [])])


def cause_details(row: Row) -> list[tuple[str, str]]:
    details = [
        ("What", row["message"]),
        ("At", row["code_line"]),
        ("On", _hosts(row) if family_of(row["fault"]) != "job" else None),
        ("Fix", row["fix"]),
        *(("Share", words) for words in _shared_in_words(row["shared"])),
        ("Jobs", " ".join(row["jobs"][-_LATEST_JOBS:])),
    ]
    return [(label, text) for label, text in details if text]


def _hosts(row: Row) -> str:
    return ", ".join(f"{host} ({count:,})" for host, count in row["accused_hosts"].items())


def _shared_in_words(traits: list[Row]) -> list[str]:
    """Traits with the same counts, such as a plugin and its settings, take one sentence."""
    subjects: dict[str, list[str]] = {}
    for trait in traits:
        joint = "=" if trait["kind"] == "setting" else " "
        subjects.setdefault(_counts(trait), []).append(f"{trait['name']}{joint}{trait['value']}")
    return [f"{'; '.join(own)}: {counts}" for counts, own in subjects.items()]


def _counts(trait: Row) -> str:
    whose = f"jobs {_FAMILIES[trait['family']]}" if trait["family"] else "such jobs"
    silent = trait["jobs_compared"] - trait["jobs_showing"]
    aside = f" ({silent:,} more did not log it)" if silent else ""
    return (
        f"{trait['jobs']:,} of {trait['jobs_showing']:,} {whose}{aside}, against "
        f"{trait['healthy_jobs']:,} of {trait['healthy_jobs_showing']:,} healthy jobs that log it."
    )


def causes_left_out(rows: list[Row], shown: int) -> str | None:
    rest = rows[shown:]
    if not rest:
        return None
    new = sum(bool(row["is_new"]) for row in rest)
    return (
        f"{len(rest):,} more cause(s){f', {new:,} of them new,' if new else ''} have the other "
        f"{sum(row['count'] for row in rest):,} failure(s). JSON and CSV list them all."
    )


def cause_lines(rows: list[Row], shown: int) -> list[str]:
    lines = []
    for number, row in enumerate(rows[:shown], 1):
        head = ("NEW" if row["is_new"] else None, cause_title(row), cause_figures(row))
        lines.append(f"{number:>2}. " + "  ".join(filter(None, (*head, row["fingerprint"]))))
        lines += (f"    {label + ':':<7}{text}" for label, text in cause_details(row))
    return [*lines, *filter(None, [causes_left_out(rows, shown)])]


def flat_cause(row: Row) -> dict[str, Any]:
    return {**row, "accused_hosts": _hosts(row), "shared": _shared_in_words(row["shared"])}
