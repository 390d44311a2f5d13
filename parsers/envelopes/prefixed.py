"""Envelopes that put a prefix before each line."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from gpu_forensics.parsers.envelopes.fields import by_role, sender_of
from gpu_forensics.parsers.envelopes.order import runs_backwards
from gpu_forensics.parsers.envelopes.records import Envelope, Record, stored_lines
from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.text.blocks import Sender
from gpu_forensics.parsers.text.stored import Piece, Stored

_DATE, _TIME, _ZONE = r"20\d\d-\d\d-\d\d", r"\d\d:\d\d:\d\d", r"(?:Z|[+-]\d\d:?\d\d)"
_ISO = rf"{_DATE}[T ]{_TIME}(?:[.,]\d+)?{_ZONE}?"
_UPTIME = r"\[ *\d{1,9}\.\d{6}\]"
_JOURNAL_TIME = (
    rf"[A-Z][a-z]{{2}} [ \d]\d {_TIME}(?:\.\d+)?|{_DATE}T{_TIME}(?:\.\d+)?{_ZONE}"
    rf"|[A-Z][a-z]{{2}} {_DATE} {_TIME} [A-Z+\d-]{{2,5}}|\d{{10}}\.\d{{6}}|{_UPTIME}"
)
_LABEL = re.compile(r'([\w.]+)="([^"]*)"')
_LEVELS = "DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL"
_REMARK = re.compile(r"-- (?:Boot|Reboot|No entries|(?:Journal|Logs) begin).*--\s*$|Attaching to ")
_SAMPLE = 400


@lru_cache(2)  # each envelope asks about the same head
def _filled_lines(head: bytes, most: int) -> list[str]:
    lines = islice(io.BytesIO(head), _SAMPLE)
    texts = (line.removesuffix(b"\n").decode(errors="replace") for line in lines)
    return list(islice((text for text in texts if text.strip() and not _REMARK.match(text)), most))


@dataclass(frozen=True)
class _Prefix:
    pattern: re.Pattern[str]
    share: float  # of the lines that must have it; the others are further lines of a message
    confirms: Callable[[list[Record]], bool]

    def fits(self, head: bytes) -> bool:
        if not any(map(self.pattern.match, _filled_lines(head, 8))):
            return False
        filled = _filled_lines(head, _SAMPLE)
        found = list(filter(self.pattern.match, filled))
        unindented = sum(not line.startswith(" " * 16) for line in filled)
        if len(found) < self.share * unindented:
            return False
        return self.confirms(list(self._records((line, Piece(0, "")) for line in found)))

    def read(self, stream: Stream) -> Iterator[Record]:
        lines = stored_lines(stream)
        if stream.head().count(b"\r\n") == stream.head().count(b"\n"):
            # Otherwise a carriage return at a record's end parts two redraws of a bar.
            lines = ((text.removesuffix("\r"), piece) for text, piece in lines)
        return self._records(line for line in lines if not _REMARK.match(line[0]))

    def _records(self, lines: Iterable[tuple[str, Piece]]) -> Iterator[Record]:
        sender, width = Sender(), 0
        for text, piece in lines:
            if found := self.pattern.match(text):
                roles: dict[str, Any] = {k: v for k, v in found.groupdict().items() if v}
                if "labels" in roles:
                    roles |= by_role({"labels": dict(_LABEL.findall(roles["labels"]))})
                sender, width = sender_of(roles), found.end()
                stored = Stored((piece,), roles.get("time", ""))
                yield Record(text[width:], stored, sender, roles.get("tag") == "P")
            else:  # the journal indents a message's further lines by the width of its prefix
                is_indented = width > 16 and text.startswith(" " * width)
                yield Record(
                    text[width:] if is_indented else text,
                    Stored((piece,)),
                    sender._replace(channel=""),
                )


def _envelope(
    name: str,
    pattern: str,
    share: float = 0.6,
    confirms: Callable[[list[Record]], bool] = bool,
) -> Envelope:
    prefix = _Prefix(re.compile(pattern, re.ASCII), share, confirms)
    return Envelope(name, prefix.fits, prefix.read)


def _has_few_streams(records: list[Record]) -> bool:
    """Else the word after the time is only a message's first."""
    streams = {record.sender.stream or "" for record in records}
    is_named = all(re.search(r"[/\d]|.[-_].", name) for name in streams)
    return len(streams) <= (0.7 if is_named else 0.1) * len(records) or len(streams) == 1


def _has_few_hosts(records: list[Record]) -> bool:
    return len({record.sender.host for record in records}) <= max(1, len(records) // 2)


# 2025-03-01T12:00:00.123456789Z stderr F text
CRI = _envelope("cri", rf"(?P<time>{_ISO}) (?P<channel>std(?:out|err)) (?P<tag>[FP])(?: |$)", 0.5)
# Mar 01 12:00:00 node1 python[4242]: text
JOURNAL = _envelope(
    "journal",
    rf"(?P<time>{_JOURNAL_TIME}) (?!(?:{_LEVELS}) )(?P<host>[A-Za-z0-9][\w.-]*) "
    r"(?P<program>kernel|[\w./@()-]+(?=\[))(?:\[\d+\])?:(?: |$)",
)
# 2025-03-01T12:00:00.123000+00:00 job/algo-1-1740830400 text
AWS_TAIL = _envelope(
    "aws-logs-tail",
    rf"(?P<time>{_DATE}T{_TIME}(?:\.\d{{6}})?\+00:00) (?!(?:{_LEVELS})\b)"
    r"(?P<stream>[A-Za-z0-9][^\s:*]*)(?: |$)",
    0.4,
    _has_few_streams,
)
# EVENTS <tab> [event id <tab>] ingestion time <tab> [stream <tab>] text <tab> time
AWS_TEXT = _envelope(
    "aws-logs-text",
    r"EVENTS\t(?:\d{20,}\t\d{13}\t(?P<stream>[^\t]*)|\d{13})\t(?=(?:.*\t(?P<time>\d{13})$)?)",
    0.4,
)
# 2025-03-01T12:00:00Z {pod="a", stream="stderr"} text
LOGCLI = _envelope("logcli", rf'(?P<time>{_ISO}) \{{(?P<labels>(?:[\w.]+="[^"]*",? ?)*)\}}(?: |$)')
# worker-1  | [2025-03-01T12:00:00.123456789Z] text
COMPOSE = _envelope(
    "docker-compose",
    rf"(?P<host>[a-z][\w.-]*[-_]\d+(?= )|[a-z][\w.-]*(?=  )) +\|(?: |$)"
    rf"(?:(?P<time>{_DATE}T{_TIME}\.\d{{9}}{_ZONE}) )?",
    0.8,
    _has_few_hosts,
)
# As `ts` stamps a pipe, which is also how dmesg stamps the kernel's lines.
STAMPED = _envelope(
    "stamped", rf"(?P<time>\[\w{{3}} \w{{3}} +\d+ {_TIME} \d{{4}}\]|{_UPTIME})(?: |$)", 0.9
)
# Grafana's text download: [milliseconds <tab>] time <tab> text. Others are taken only if reversed.
GRAFANA_TEXT = _envelope("grafana-text", rf"(?:\d{{13}}\t)?(?P<time>{_ISO})\t", 0.4)
NEWEST_FIRST = _envelope("newest-first", rf"\[?(?P<time>{_ISO})\]?(?: |$)", 0.8, runs_backwards)
