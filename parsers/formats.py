"""Handing a file to the parsers for its kind."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gpu_forensics.parsers.catalogue import Catalogues
from gpu_forensics.parsers.errors import RefusedError
from gpu_forensics.parsers.evidence import ParsedFile
from gpu_forensics.parsers.joblog.scanner import scan_log
from gpu_forensics.parsers.node.kernel import read_kernel_log
from gpu_forensics.parsers.node.reports import TEXT_MARKERS, read_json_reports, read_text_reports
from gpu_forensics.parsers.node_evidence import FileText
from gpu_forensics.parsers.sniffing import Kind, sniff, telemetry_header
from gpu_forensics.parsers.tables.delimited import Table, find_header, read_delimited
from gpu_forensics.parsers.telemetry.layout import find_layout
from gpu_forensics.parsers.telemetry.table import read_telemetry_table
from gpu_forensics.parsers.unpack import Stream

LOG = "log"
NOT_READ = ("binary", "empty", "report", "source", "unreadable")
_REPORT_BYTES = 128 << 20
_MIXED_BYTES = 8 << 20  # a log up to this size is also searched for node reports pasted into it
_POD_PREFIX = re.compile(rb"\[pod/|[\dT:.Z+-]+ std(?:out|err) [FP] ")
_KERNEL_MARKERS = (b"NVRM: ", b"Killed process ", b"SXid (")


@dataclass(frozen=True)
class Vocabulary:
    """What the parsers know, with the site's additions."""

    signatures: Catalogues = field(default_factory=Catalogues)
    columns: Mapping[str, str] = field(default_factory=dict)


def parse(stream: Stream, vocabulary: Vocabulary) -> ParsedFile:
    kind = sniff(stream.head(), stream.name, vocabulary.columns)
    parsed = ParsedFile(stream.name, kind, stream.problems)
    parsed.from_pods = bool(_POD_PREFIX.match(stream.head()))
    try:
        if kind not in NOT_READ:
            found = _read(kind, parsed, stream, vocabulary)
            parsed.node.formats.update(name for name in found if name not in (LOG, *NOT_READ))
            parsed.format = found[0] if found else "unreadable"
    except RefusedError as error:
        parsed.problems.append(str(error))
        parsed.format = "unreadable"
    except TimeoutError:
        parsed.problems.append("a signature ran too long on it; read up to there")
    if kind == "empty" and parsed.problems:
        parsed.format = "unreadable"
    return parsed


def _read(kind: Kind, parsed: ParsedFile, stream: Stream, vocabulary: Vocabulary) -> list[str]:
    """The formats found, the main one first."""
    if kind == "json":
        return read_json_reports(parsed, stream.read_all(), vocabulary.columns)
    if kind in ("table", "parquet"):
        return _read_table(kind, parsed, stream, vocabulary.columns)
    head = stream.head()
    whole = stream.whole_if_under(_REPORT_BYTES if kind == "node" else _MIXED_BYTES)
    found = []
    if whole and (kind == "node" or any(marker in whole for marker in TEXT_MARKERS)):
        found = read_text_reports(
            parsed, whole, vocabulary.columns, is_log=kind == "log" or _holds_job_lines(whole)
        )
    read = stream.read if whole is None else io.BytesIO(whole).read
    if kind == "kernel":
        read_kernel_log(parsed, read, vocabulary.signatures.kernel)
        return ["kernel", *found]
    if whole and any(marker in whole for marker in _KERNEL_MARKERS):
        read_kernel_log(parsed, io.BytesIO(whole).read, vocabulary.signatures.kernel)
        found.append("kernel")
    if kind == "node" and found and not _holds_job_lines(whole or b""):
        return found
    scan_log(parsed, read, vocabulary.signatures.job)
    if (
        not parsed.rows.events
        and not parsed.rows.progress
        and (header := find_header(head, _are_names))
    ):
        parsed.problems.append(
            f"a table whose columns are not known (see --column): {', '.join(header.names[:8])}"
        )
    return [LOG, *found]


def _are_names(cells: list[str]) -> bool:
    return len(cells) > 2 and all(
        re.fullmatch(r"[A-Za-z][\w.]{0,30}(?: \w+)?", cell) for cell in cells
    )


def _holds_job_lines(data: bytes) -> bool:
    """Many job scripts begin by printing the state of their node."""
    return any(
        word in data
        for word in (b"Traceback (most", b"NCCL INFO", b"srun: ", b"slurmstepd", b" loss", b"[rank")
    )


def _read_table(
    kind: Kind, parsed: ParsedFile, stream: Stream, columns: Mapping[str, str]
) -> list[str]:
    header = telemetry_header(stream.head(), stream.name, columns) if kind == "table" else None
    if header:
        data = stream.read_all()
        table, text = read_delimited(data, header, parsed.problems), FileText(parsed.name, data)
    elif from_parquet := _read_parquet(stream, columns):
        table, text = from_parquet, FileText(parsed.name, None)
    else:
        return ["binary"]
    read_telemetry_table(table, text, parsed, columns)
    return ["telemetry-table"] if parsed.node.series else []


def _read_parquet(stream: Stream, columns: Mapping[str, str]) -> Table | None:
    """None for a table of something else, such as training data."""
    import pyarrow as pa
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream.seekable or pa.BufferReader(stream.read_all()))
        names = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        if "gpu_uuid" in names[:6] and "attempt" in names:  # this tool's own vectors
            return None
        if not find_layout(names, stream.name, columns).is_telemetry:
            return None
        table = file.read(columns=names)
    except (pa.ArrowException, OSError) as error:
        raise RefusedError(f"damaged Parquet: {error}") from None
    return Table(list(zip(names, table.columns, strict=True)), np.zeros(table.num_rows, np.int32))
