"""Labels from a CSV of tickets, with the columns path and fault, and rank or host where known."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from gpu_forensics.parsers.errors import InputError, RefusedError
from gpu_forensics.parsers.hosts import expand_hosts, expand_numbers
from gpu_forensics.parsers.tables.columns import categories
from gpu_forensics.parsers.tables.delimited import find_header, read_delimited
from gpu_forensics.parsers.unpack import Budget, Stream, unpack
from gpu_forensics.training.labelling import Answer, Labeller

_NAMES = {
    "path": "path",
    "run": "path",
    "logs": "path",
    "fault": "fault",
    "cause": "fault",
    "rootcause": "fault",
    "rank": "rank",
    "ranks": "rank",
    "host": "host",
    "hosts": "host",
    "node": "host",
}


def _role(name: str) -> str | None:
    return _NAMES.get(re.sub(r"[\W_]", "", name.lower()))


def import_tickets(
    file: Path, labeller: Labeller, words: Mapping[str, str]
) -> Iterator[tuple[bool, str]]:
    """For each row, whether it was taken, and what to tell the user. A bad row stops no other."""
    meanings = {word.strip().lower(): fault for word, fault in words.items()}
    problems: list[str] = []
    for line, row in _rows(file, problems):
        try:
            ranks = row.get("rank", "")
            if not row["path"] or not re.fullmatch(r"[\d\s,;-]*(?:\.0)?", ranks):
                raise InputError(
                    f"{ranks!r} is not a list of ranks" if row["path"] else "it has no path"
                )
            hosts = expand_hosts(re.sub(r"[;,\s]+", ",", row.get("host", "")))
            fault = meanings.get(row["fault"].lower(), row["fault"].lower())
            answer = Answer(fault, expand_numbers(ranks.removesuffix(".0")), hosts)
            yield True, f"line {line}: {labeller.record(str(file.parent / row['path']), answer)}"
        except InputError as error:
            hint = ", or --map it to a known one" if "--new-fault" in str(error) else ""
            yield False, f"line {line}: {error}{hint}"
    yield from ((False, problem) for problem in problems)


def _rows(file: Path, problems: list[str]) -> list[tuple[int, dict[str, str]]]:
    try:
        with file.open("rb") as opened:
            data = next(unpack(Stream(file.name, opened.read), Budget.for_size(0))).read_all()
        header = find_header(
            data[: 1 << 16], lambda names: {"path", "fault"} <= set(map(_role, names))
        )
        if header is None:
            raise RefusedError("no header with the columns path and fault, or no row under it")
        table = read_delimited(data, header, problems)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except RefusedError as error:
        raise InputError(f"{file}: {error}") from None
    columns = {role: categories(column) for name, column in table.columns if (role := _role(name))}
    return [
        (line, {role: texts[codes[row]].strip() for role, (texts, codes) in columns.items()})
        for row, line in enumerate(table.lines.tolist())
    ]
