"""What the head and tail of a log say about the run that wrote it."""

import hashlib
import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.io.unpack import HEAD_BYTES, Stream, unpack
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.scanning.memory import remembered

_TAIL_BYTES = 16 << 10
_STAMPS_TRIED = 20
_MENTIONS = 50
_CLOCK = re.compile(r":[0-5][0-9]:[0-5][0-9]")
_FINE_CLOCK = re.compile(r":[0-5][0-9]:[0-5][0-9][.,][0-9]{3}[^\r\n]{30,200}")
_NCCL = re.compile(r" \[\d{1,3}\] (?:NCCL|\S{1,80} NCCL) ")
_WRITER = re.compile(r"([A-Za-z][\w.-]{0,63}):(\d{1,8}):\d{1,8}$")
_MEMBER = re.compile(r" rank (\d{1,7}) n[rR]anks (\d{1,7})")
_RANK = re.compile(r"\[[Rr]ank ?(\d{1,7})\]")
_COMMUNICATOR = re.compile(r"commId (0x[0-9a-f]{8,})")
_JOB_ID = re.compile(  # a pattern that starts with a literal is far quicker
    r"_JOB(?:(?<=SLURM_JOB)_?|(?<=PBS_JOB|LSB_JOB))ID['\"]?\s{0,3}[=:]\s{0,3}['\"]?(\d+)"
)
_LOG_FILE = re.compile(r"/([\w.+=-]{1,200}\.(?:log|out|txt))\b")
_GPU_WORDS = ("cuda", "CUDA", "torch", "NCCL", "MASTER_ADDR", "tensorflow", "jax", "Epoch")
# One process of a run prints these, however many it has.
_LEADERS_LINES = (
    ":::MLL",
    "# nThread ",
    "using world size:",
    "wandb: Syncing run",
    "***** Running training *****",
)


@dataclass(frozen=True, slots=True)
class Clues:
    start: float | None = None
    end: float | None = None
    ranks: frozenset[int] = frozenset()
    hosts: frozenset[str] = frozenset()
    marks: frozenset[str] = frozenset()  # of processes, communicators and the scheduler's job
    leads: bool = False  # it holds the first rank's output, of which a run has one
    is_of_gpus: bool = False  # it speaks of them, or of what runs on them
    lines: frozenset[int] = frozenset()  # checksums of its first and last finely dated lines
    mentions: frozenset[str] = frozenset()  # the names of log files
    digest: str = ""  # only where the text has a time in it, so that no other run can repeat it


@remembered
def read_clues(source: Source) -> Clues:
    head, tail = _ends(source)
    text = f"{head}\n{tail}"
    writers = {
        writer.groups()
        for before in {text[max(0, m.start() - 82) : m.start()] for m in _NCCL.finditer(text)}
        if (writer := _WRITER.search(before.rpartition("\n")[2]))
    }
    members = {(int(rank), int(size)) for rank, size in _MEMBER.findall(text)}
    world = max((size for _, size in members), default=0)
    ranks = {rank for rank, size in members if size == world} or set(map(int, _RANK.findall(text)))
    last, is_dated = tail or head, "time_ms" in text or _CLOCK.search(text) or writers
    return Clues(
        start=_first_time(head, (clock.start() for clock in _CLOCK.finditer(head))),
        end=_first_time(last, reversed([clock.start() for clock in _CLOCK.finditer(last)])),
        ranks=frozenset(ranks),
        hosts=frozenset(host.partition(".")[0] for host, _ in writers),
        marks=frozenset(
            [*map(":".join, writers), *_COMMUNICATOR.findall(text), *_JOB_ID.findall(text)]
        ),
        leads=0 in ranks or any(line in text for line in _LEADERS_LINES),
        is_of_gpus=any(word in head for word in _GPU_WORDS),
        lines=_outer_lines(text),
        mentions=frozenset(islice(_LOG_FILE.findall(text), _MENTIONS)),
        digest=hashlib.sha256(text.encode()).hexdigest()[:16] if is_dated else "",
    )


def combined(clues: list[Clues]) -> Clues:
    return Clues(
        min((each.start for each in clues if each.start), default=None),
        max((each.end for each in clues if each.end), default=None),
        frozenset(rank for each in clues for rank in each.ranks),
        frozenset(host for each in clues for host in each.hosts),
        frozenset(mark for each in clues for mark in each.marks),
        any(each.leads for each in clues),
        any(each.is_of_gpus for each in clues),
        frozenset(line for each in clues for line in each.lines),
        frozenset(name for each in clues for name in each.mentions),
        "".join(sorted(each.digest for each in clues)),
    )


def _ends(source: Source) -> tuple[str, str]:
    """A compressed file has no tail, since all of it would have to be read."""
    if source.problem or source.path is None:
        return "", ""
    try:
        with source.path.open("rb") as file:
            whole = Stream(source.name, file.read, seekable=file)
            stream = next(unpack(whole), None)
            head, tail = stream.head() if stream else b"", b""
            if stream is whole and source.size > HEAD_BYTES:
                file.seek(max(HEAD_BYTES, source.size - _TAIL_BYTES), io.SEEK_SET)
                tail = file.read(_TAIL_BYTES)
    except (OSError, RefusedError):
        return "", ""
    return head.decode(errors="replace"), tail.decode(errors="replace")


def _outer_lines(text: str) -> frozenset[int]:
    lines = _FINE_CLOCK.findall(text)
    return frozenset(zlib.crc32(line.encode()) for line in (*lines[:2], *lines[-2:]))


def _first_time(text: str, clocks: Iterable[int]) -> float | None:
    lines = (
        text[max(0, at - 60) : at].rpartition("\n")[2] + text[at : at + 30].partition("\n")[0]
        for at in islice(clocks, _STAMPS_TRIED)
    )
    return next(filter(None, map(find_time, lines)), None)
