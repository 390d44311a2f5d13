"""Telling what kind of file this is by its first bytes."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Literal

from gpu_forensics.parsers.envelopes.opening import find_envelope
from gpu_forensics.parsers.envelopes.prefixed import GRAFANA_TEXT
from gpu_forensics.parsers.envelopes.scripts import starts_as_code
from gpu_forensics.parsers.formats.known import (
    FILE_FORMATS,
    JSON_MARKER,
    TEXT_FORMATS,
    markers_in,
)
from gpu_forensics.parsers.formats.linux.kernel import SYSTEM_PROGRAM, is_kernel_log
from gpu_forensics.parsers.formats.tables import is_table
from gpu_forensics.parsers.text.quoting import without_escapes
from gpu_forensics.parsers.text.screen import Screen

Kind = Literal[
    "empty",
    "binary",
    "report",  # one of this tool's own
    "file",  # of a format that takes a whole file
    "parquet",
    "json",
    "wrapped",
    "source",
    "kernel",
    "table",
    "node",
    "log",
]

_CONTROL = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_BINARY_MAGIC = (
    b"\x7fELF",
    b"\x89PNG",
    b"\x89HDF",
    b"%PDF",
    b"\x93NUMPY",
    b"\xff\xd8\xff",
    b"GGUF",
)
_SAFETENSORS = re.compile(rb'.{3}\x00{5}\{"', re.DOTALL)
_OWN_REPORT = re.compile(
    rb"[A-Z]+  \w+(?: \([\w.-]+\))?  confidence \d|## [A-Z]+: `\w+[ `]"
    rb'|\{\s*"schema_version": \d+,\s*"outcome"'
    rb"|<!DOCTYPE html>\s*<!-- gpu-forensics"
)
_JOB_LINE = Screen(
    [
        rb"NCCL (?:INFO|WARN) |Traceback \(most|\[rank\d+\]|srun: |slurmstepd|torch[./]distributed"
        rb"|(?i:\bloss\b)|\d%\||\[(?:INFO|WARNING)\] \[\w+\.py|:::MLLOG \{"
    ]
)
# A host's own logs speak of losses and of slurmstepd too.
_NO_HOSTS_LINE = re.compile(
    rb"NCCL [IWv]|Traceback \(most|\[rank\d|srun: |torch[./]distributed|oss['\"]?[ :=]+\d+\.\d"
    rb"|\d%\||[a-z]Error: | (?:python[\d.]*|torchrun)\[\d+\]: (?!segfault at )"
)
_PROGRAM = re.compile(r"(?m)^.{15,80}? ([\w./-]+)\[\d+\]: ")
_SAMPLE_BYTES = 64 << 10


def sniff(head: bytes, name: str = "", columns: Mapping[str, str] | None = None) -> Kind:
    if not head:
        return "empty"
    if head.startswith(b"PAR1"):
        return "parquet"
    if any(each.fits(head) for each in FILE_FORMATS):
        return "file"
    if _is_binary(head):
        return "binary"
    head = without_escapes(head.replace(b"\x00", b""))
    if _OWN_REPORT.match(head):  # it quotes the logs, and must not count as a second witness
        return "report"
    is_json = head.lstrip().startswith((b"{", b"[\n", b"[{"))
    if (is_json or not has_job_lines(head)) and JSON_MARKER.search(head):
        return "json"
    kind = sniff_text(head, name, columns)
    envelope = None if kind == "kernel" else find_envelope(head)
    is_tabbed = kind == "table" and envelope is GRAFANA_TEXT  # both have a time and then a tab
    return "wrapped" if envelope and not is_tabbed else kind


def sniff_text(head: bytes, name: str = "", columns: Mapping[str, str] | None = None) -> Kind:
    """The kind of plain text, or of what an envelope held."""
    if any(each.quotes_code and each.fits and each.fits(head) for each in TEXT_FORMATS):
        return "node"
    if starts_as_code(head):
        return "source"
    if is_kernel_log(head) and not is_more_than_a_hosts_log(head):
        return "kernel"
    is_job = has_job_lines(head)
    if is_job and not head.lstrip().startswith(b"{"):
        return "log"
    is_report = any(each.fits and each.fits(head) for each in TEXT_FORMATS)
    if not is_report and is_table(head, name, columns or {}):
        return "table"
    return "node" if not is_job and (is_report or has_reports(head)) else "log"


def has_job_lines(head: bytes) -> bool:
    return bool(_JOB_LINE.found_in(head))


def has_reports(data: bytes) -> bool:
    return bool(markers_in(data))


def is_more_than_a_hosts_log(data: bytes) -> bool:
    """Whether lines that are stamped as the kernel's are hold a job's as well."""
    sample = data[:_SAMPLE_BYTES].decode(errors="replace")
    for program, lines in Counter(_PROGRAM.findall(sample)).most_common(1):
        is_a_daemon = program in ("systemd", "slurmstepd") or SYSTEM_PROGRAM.fullmatch(program)
        if 2 * lines > sample.count("\n") and not is_a_daemon:  # one unit's journal
            return True
    return bool(_NO_HOSTS_LINE.search(data))


def _is_binary(head: bytes) -> bool:
    if head.startswith(_BINARY_MAGIC) or _SAFETENSORS.match(head):
        return True
    sample = head.replace(b"\x00", b"")[:8192]  # a crash can leave runs of NULs in a real log
    if not sample:
        return True
    controls = len(sample) - len(sample.translate(None, _CONTROL))
    return controls > 0.02 * len(sample) or (
        head[:8192].count(b"\x00") > 64 > head.count(b"\n") and not sample.isascii()
    )
