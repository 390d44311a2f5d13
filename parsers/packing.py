"""Parsed files as columns, in which a child process sends them back.

Pickling a million rows one by one takes a third as long as reading them did.
"""

from dataclasses import dataclass, fields
from itertools import islice
from operator import attrgetter
from typing import Any

from gpu_forensics.parsers.evidence.node import NodeRows
from gpu_forensics.parsers.evidence.rows import Origin, ParsedFile, Row, Rows
from gpu_forensics.parsers.evidence.traces import TraceRows

_TABLES = ("rows", "node", "traces")
_NO_NODE_ROWS, _NO_TRACE_ROWS = NodeRows(), TraceRows()


@dataclass
class _Table:
    kind: Any
    columns: dict[str, list[Any]]  # the arguments of `kind`, in order
    stored: list[Any]
    lengths: list[int]  # of each file's part


class Packed:
    def __init__(self, files: list[ParsedFile]) -> None:
        self._files = [
            (
                {name: value for name, value in vars(file).items() if name not in _TABLES},
                None if file.node == _NO_NODE_ROWS else file.node,
                None if file.traces == _NO_TRACE_ROWS else file.traces,
            )
            for file in files
        ]
        numbers: dict[Origin, int] = {}
        tables = zip(*(file.rows.tables() for file in files), strict=True)
        self._tables = [_as_columns(parts, numbers) for parts in tables]
        self._origins = [list(column) for column in zip(*numbers, strict=True)]

    def unpacked(self) -> list[ParsedFile]:
        origins = list(map(Origin._make, zip(*self._origins, strict=True)))
        tables = zip(*(_as_rows(table, origins) for table in self._tables), strict=True)
        return [
            ParsedFile(
                **own, rows=Rows(*rows), node=node or NodeRows(), traces=traces or TraceRows()
            )
            for (own, node, traces), rows in zip(self._files, tables, strict=True)
        ]


def _as_columns(parts: tuple[list[Row], ...], numbers: dict[Origin, int]) -> _Table:
    rows = [row for part in parts for row in part]
    kind = type(rows[0]) if rows else Row
    names = [each.name for each in fields(kind) if each.init]
    columns = {name: list(map(attrgetter(name), rows)) for name in names}
    columns["origin"] = [numbers.setdefault(each, len(numbers)) for each in columns["origin"]]
    return _Table(kind, columns, [row.stored for row in rows], list(map(len, parts)))


def _as_rows(table: _Table, origins: list[Origin]) -> list[list[Any]]:
    columns = table.columns | {"origin": [origins[number] for number in table.columns["origin"]]}
    rows = list(map(table.kind, *columns.values()))
    for row, stored in zip(rows, table.stored, strict=True) if any(table.stored) else ():
        row.stored = stored
    rest = iter(rows)
    return [list(islice(rest, length)) for length in table.lengths]
