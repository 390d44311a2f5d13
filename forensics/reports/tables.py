"""Rows as aligned text, or as CSV that a spreadsheet takes for nothing but values."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gpu_forensics.reports.plain import printable

Row = Mapping[str, Any]

# A spreadsheet set to another separator would start a cell after it too.
_FORMULA = re.compile(r"(^|[;,])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


class Column(NamedTuple):
    key: str
    title: str
    layout: str = ""  # of a number; empty for text
    missing: str = "-"

    def show(self, row: Row) -> str:
        value = row[self.key]
        if value is None or value == []:
            return self.missing
        return printable(" ".join(value) if isinstance(value, list) else format(value, self.layout))


def aligned(columns: Sequence[Column], rows: Sequence[Row]) -> list[str]:
    cells = [
        [column.title for column in columns],
        *([c.show(row) for c in columns] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if column.layout else cell.ljust(width)
            for column, cell, width in zip(columns, line, widths, strict=True)
        ).rstrip()
        for line in cells
    ]


def as_csv(rows: Sequence[Row], first_names: Sequence[str] = ()) -> str:
    names = list(dict.fromkeys([*first_names, *(name for row in rows for name in row)]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([names, *([_cell(row.get(name)) for name in names] for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    value = " ".join(value) if isinstance(value, list) else value
    return _FORMULA.sub(r"\1'", printable(value)) if isinstance(value, str) else value
