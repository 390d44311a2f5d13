"""Delimited text: finding its header and delimiter, and reading it with each row's line."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.text.hosts import HOST_PREFIX

_DELIMITERS = (",", ";", "\t", "|")
_TITLE_LINES = 30
_NEWLINE = re.compile(r"\r\n?|\n")


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    names: list[str]
    has_host_prefix: bool


@dataclass
class Table:
    columns: list[tuple[str, Any]]  # names may repeat; each column is an Arrow array
    lines: NDArray[np.int32]  # 0 where the file has no lines
    delimiter: str = ","


def find_header(head: bytes, fits: Callable[[list[str]], bool]) -> Header | None:
    text = head.decode(errors="replace").removeprefix("\ufeff")
    lines = _NEWLINE.split(text, 2 * _TITLE_LINES)
    for number, line in enumerate(lines[:_TITLE_LINES]):
        prefix = HOST_PREFIX.match(line)
        line = line[prefix.end() :] if prefix else line
        for delimiter in sorted(
            filter(line.__contains__, _DELIMITERS), key=line.count, reverse=True
        ):
            below = (row.count(delimiter) for row in lines[number + 1 : number + 9])
            # A line of prose may have commas too, but no rows under it.
            if "\0" not in line and any(
                n >= line.rstrip(delimiter).count(delimiter) / 3 > 0 for n in below
            ):
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if fits(names := [name.strip() for name in names]):
                    return Header(number, delimiter, names, bool(prefix))
    return None


def read_delimited(data: bytes, header: Header, problems: list[str]) -> Table:
    return _read_clean(data, header) or _read_untidy(data, header, problems)


def _read_clean(data: bytes, header: Header) -> Table | None:
    """The quick way, for a file with one whole row on each line after the header."""
    names = [str(number) for number in range(len(header.names))]
    if (
        header.has_host_prefix
        or data.find(header.delimiter.join(header.names[:2]).encode(), 1 << 12) >= 0
    ):
        return None
    if len(data) < 1 << 20:  # the careful way is quick enough, and never guesses a type
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=header.line + 1, block_size=8 << 20
            ),
            pyarrow.csv.ParseOptions(delimiter=header.delimiter),
            pyarrow.csv.ConvertOptions(
                auto_dict_encode=True,
                auto_dict_max_cardinality=20_000,
                true_values=[],
                false_values=[],
            ),
        )
    except pa.ArrowException:
        return None
    first = header.line + 2
    count = data.count(b"\n") + (not data.endswith(b"\n")) - first + 1
    if count != table.num_rows or any("binary" in str(kind) for kind in table.schema.types):
        return None
    columns = list(zip(header.names, table.columns, strict=True))
    return Table(columns, np.arange(first, first + count, dtype=np.int32), header.delimiter)


def _read_untidy(data: bytes, header: Header, problems: list[str]) -> Table:
    """Blank rows, repeated headers, ragged rows, host prefixes and other encodings."""
    text = data.decode(errors="replace").removeprefix("\ufeff").replace("\0", "")
    if header.has_host_prefix:
        text = re.sub(rf"(?m)^{HOST_PREFIX.pattern}", rf"\1{header.delimiter}", text)
    names = ["node", *header.names] if header.has_host_prefix else header.names
    width = max(number for number, name in enumerate(names) if name) + 1
    source = io.StringIO(text, newline="")
    for _ in range(header.line + 1):
        source.readline()
    reader = csv.reader(source, delimiter=header.delimiter, skipinitialspace=True)
    rows, lines, ragged = [], [], []
    previous = 0
    try:
        for row in reader:
            line, previous = header.line + 2 + previous, reader.line_num
            if len(row) < width or any(row[len(names) :]):
                ragged += [line] if any(cell.strip() for cell in row[1:]) else []
            elif row[1].strip() != names[1] and any(row):
                rows.append(row[:width])
                lines.append(line)
    except csv.Error as error:
        problems.append(f"line {header.line + 1 + reader.line_num}: {error}; read up to there")
    if ragged:
        problems.append(
            f"{len(ragged)} rows do not have the header's {width} cells and were left out, "
            f"the first at line {ragged[0]}"
        )
    if not rows:
        raise RefusedError("the table has no whole row")
    columns = [
        (name, strings(cells)) for name, cells in zip(names, zip(*rows, strict=True), strict=False)
    ]
    return Table(
        columns, np.array(lines if "\n" in text else [0] * len(lines), np.int32), header.delimiter
    )


def strings(cells: tuple[str, ...]) -> Any:
    """As pa.array, which would import pandas."""
    encoded = [cell.encode(errors="replace") for cell in cells]
    offsets = np.concatenate(([0], np.cumsum(np.fromiter(map(len, encoded), np.int64))))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.chunked_array([pa.Array.from_buffers(pa.large_string(), len(cells), buffers)])
