"""A table in CSV, JSON Lines or Parquet, handed to the reader that its columns call for."""

import io
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from gpu_forensics.parsers.evidence.node import FileText
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.format import Reading
from gpu_forensics.parsers.formats.known import TABLE_FORMATS
from gpu_forensics.parsers.formats.timing_table import is_timing_table
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.text.delimited import (
    Header,
    Table,
    find_header,
    read_delimited,
    strings,
)
from gpu_forensics.parsers.text.quoting import without_escapes

Fits = Callable[[list[str]], bool]


def _fits(name: str, columns: Mapping[str, str]) -> Fits:
    def fits(names: list[str]) -> bool:
        if any(
            cell[:1].isdigit()
            and not cell.isdigit()
            and " " not in cell[:4]
            and not cell[-1:].isalpha()
            for cell in names
        ):
            return False  # a row of data
        if any(cell.startswith("{") or '": ' in cell for cell in names):
            return False  # a line of JSON, cut at its commas
        if names[:2] == ["attempt", "rank"]:  # this tool's own vectors
            return False
        return any(each.fits(names, name, columns) for each in TABLE_FORMATS)

    return fits


def is_table(head: bytes, name: str, columns: Mapping[str, str]) -> bool:
    return bool(_json_names(head, columns) or _header(head, name, columns))


def _header(head: bytes, name: str, columns: Mapping[str, str]) -> Header | None:
    return None if head.lstrip().startswith(b"{") else find_header(head, _fits(name, columns))


def _json_names(head: bytes, columns: Mapping[str, str]) -> list[str] | None:
    try:
        first = json.loads(head.lstrip().partition(b"\n")[0]) if head.lstrip()[:1] == b"{" else {}
    except (ValueError, RecursionError):
        return None
    return list(first) if is_timing_table(list(first), columns) else None


def read_table(parsed: ParsedFile, stream: Stream, columns: Mapping[str, str]) -> list[str]:
    """The table's format, as a list that is empty if nothing in it could be used."""
    head = stream.head()
    if head.startswith(b"PAR1"):
        table, text = (
            _read_parquet(stream, _fits(stream.name, columns)),
            FileText(parsed.name, None),
        )
    else:
        header, stored = _header(without_escapes(head), stream.name, columns), stream.read_all()
        data = without_escapes(stored)
        table = (
            read_delimited(data, header, parsed.problems)
            if header
            else _read_json_lines(data, parsed.problems)
        )
        text = FileText(parsed.name, stored)
    if table is None:
        return ["binary"]
    names = [name for name, _ in table.columns]
    own = next((f for f in TABLE_FORMATS if f.fits(names, parsed.name, columns)), TABLE_FORMATS[-1])
    own.read(table, Reading(parsed, text, columns))
    node = parsed.node
    return (
        [own.name] if own.scope == "job" or node.series or node.host_series or node.groups else []
    )


def _read_parquet(stream: Stream, fits: Fits) -> Table | None:
    """None for a table of something else, such as training data."""
    import pyarrow.parquet

    try:
        source = stream.seekable or io.BytesIO(stream.read_all())
        file = pyarrow.parquet.ParquetFile(source)
        names = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        if not fits(names) or not file.metadata.num_rows:
            return None
        _check_expansion(file.metadata, len(names), source.seek(0, io.SEEK_END))
        # A repeated text is stored once, and is to stay so.
        texts = [
            f.name
            for f in file.schema_arrow
            if f.type in (pa.string(), pa.large_string(), pa.binary())
        ]
        table = pyarrow.parquet.ParquetFile(source, read_dictionary=texts).read(columns=names)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise RefusedError(f"damaged Parquet: {error}") from None
    return Table(list(zip(names, table.columns, strict=True)), np.zeros(table.num_rows, np.int32))


def _check_expansion(metadata: Any, columns: int, size: int) -> None:
    groups = (metadata.row_group(n) for n in range(metadata.num_row_groups))
    unpacked = sum(max(group.total_byte_size, 8 * columns * group.num_rows) for group in groups)
    if unpacked > limits.EXPANSION_ALLOWANCE + limits.EXPANSION_RATIO * size:
        raise RefusedError(f"expands more than {limits.EXPANSION_RATIO} times")
    if unpacked > 4 * limits.WHOLE_FILE_BYTES:
        raise RefusedError(f"more than {4 * limits.WHOLE_FILE_BYTES >> 30} GiB once unpacked")


def _read_json_lines(data: bytes, problems: list[str]) -> Table:
    records, lines, bad = [], [], []
    for number, line in enumerate(data.split(b"\n"), 1):
        try:
            records.append(dict(json.loads(line).items()))
            lines.append(number)
        except (ValueError, AttributeError, RecursionError):
            bad += [number] if line.strip() else []
    if bad:
        problems.append(
            f"{len(bad)} lines are not JSON objects and were left out, the first at line {bad[0]}"
        )
    names = list(dict.fromkeys(name for record in records[:1000] for name in record))[:64]
    cells = {
        name: tuple("" if (v := r.get(name)) is None else str(v) for r in records) for name in names
    }
    return Table([(name, strings(own)) for name, own in cells.items()], np.array(lines, np.int32))
