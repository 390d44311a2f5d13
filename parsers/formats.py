"""Telling a file's format by its content, and handing it to its parser."""

import re

from gpu_forensics.parsers.catalogue import Catalogue
from gpu_forensics.parsers.errors import RefusedError
from gpu_forensics.parsers.evidence import ParsedFile
from gpu_forensics.parsers.joblog.scanner import scan_log
from gpu_forensics.parsers.unpack import Stream

LOG = "log"
NOT_READ = ("binary", "empty", "report", "source", "unreadable")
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
_PYTHON = re.compile(
    rb"(?m)^(?:import \w[\w.]*(?: as \w+)?|from [\w.]+ import .+|(?:def|class) \w+.*:)\r?$"
)
_LOG_LINE = re.compile(rb"(?m)^.{0,40}\d\d:\d\d:\d\d|^Traceback \(|NCCL (?:INFO|WARN) |^\[rank\d")
_OWN_REPORT = re.compile(
    rb'[A-Z]+  \w+  confidence \d|## [A-Z]+: `\w+`|\{\s*"schema_version": \d+,\s*"outcome"'
    rb"|<!DOCTYPE html>\s*<!-- gpu-forensics"
)


def sniff(head: bytes) -> str:
    if not head:
        return "empty"
    if _is_binary(head):
        return "binary"
    if _OWN_REPORT.match(head):  # it quotes the logs, and must not count as a second witness
        return "report"
    return "source" if _is_source(head) else LOG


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


def _is_source(head: bytes) -> bool:
    """A script saved beside the logs holds error messages that nobody raised."""
    start = head[:4096]
    looks_like_code = start.startswith(b"#!") or len(_PYTHON.findall(start)) >= 2
    return looks_like_code and not _LOG_LINE.search(re.sub(rb"(?m)^#.*", b"", head))


def parse(stream: Stream, catalogue: Catalogue) -> ParsedFile:
    parsed = ParsedFile(stream.name, sniff(stream.head()), stream.problems)
    try:
        if parsed.format == LOG:
            scan_log(parsed, stream.read, catalogue)
    except RefusedError as error:
        parsed.problems.append(str(error))
    if parsed.format == "empty" and parsed.problems:
        parsed.format = "unreadable"
    return parsed
