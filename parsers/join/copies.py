"""Logs that only repeat another. A copy is not a second witness."""

import re
from collections import defaultdict
from functools import lru_cache

from gpu_forensics.parsers.evidence.rows import ParsedFile, Rows
from gpu_forensics.parsers.join.jobs import job_id_in, names_a_part

_COMPARED = 8
_SPARE = re.compile(r"(?i)copy|backup|\bbak\b|\borig\b|\bold\b|\(\d+\)")


def drop_copies(files: list[ParsedFile]) -> None:
    """Empties each log that another holds whole, as a backup taken in mid-run is held too."""
    alike: defaultdict[object, list[ParsedFile]] = defaultdict(list)
    for file in files:
        if file.rows.outputs:
            first = min(
                file.rows.events or file.rows.last_lines or file.rows.progress or file.rows.outputs,
                key=lambda row: row.line,
            )
            alike[first.line, first.text, first.time, first.origin].append(file)
    for group in alike.values():
        kept: list[ParsedFile] = []
        for file in sorted(group, key=_likeliest_original):
            original = next((other for other in kept[:_COMPARED] if _repeats(file, other)), None)
            if original:
                file.rows = Rows()
                file.problems.append(f"a copy of {original.name}, so it was not counted again")
            else:
                kept.append(file)


def _likeliest_original(file: ParsedFile) -> tuple[object, ...]:
    name = file.name
    is_named = names_a_part(name) or job_id_in(name)
    return -file.lines, bool(_SPARE.search(name)), not is_named, len(name), name


def _repeats(file: ParsedFile, original: ParsedFile) -> bool:
    # Ranks or nodes that fail alike may write the very same bytes.
    if file.name != original.name and _unnumbered(file.name) == _unnumbered(original.name):
        return False
    if names_a_part(file.name) and not names_a_part(original.name):
        return False
    is_shorter = file.lines < original.lines
    if is_shorter and not any(row.time or row.origin.pid for row in file.rows.events):
        return False  # any two runs of one program begin alike
    return _marks(file, is_shorter) <= _marks(original, is_shorter)


@lru_cache(maxsize=64)  # each file is compared with the same few
def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def _marks(file: ParsedFile, events_only: bool) -> set[object]:
    rows = file.rows
    compared = [*rows.events, *(() if events_only else (*rows.progress, *rows.last_lines))]
    return {(row.line, row.text, row.time, row.origin) for row in compared}
