"""A command's output as numbered lines, split by the `host:` prefix that pdsh or clush adds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gpu_forensics.parsers.envelopes.records import RecordBlock
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.text.hosts import HOST_PREFIX, short_host
from gpu_forensics.parsers.text.quoting import quote, without_escapes
from gpu_forensics.parsers.text.shapes import TO_SHAPE

_HOST_BANNER = re.compile(
    r"(?:={2,}>?|#{2,}|-{3,}) *(?:[Hh]ost|[Nn]ode)?:? *(?=\S*\d)([A-Za-z][\w.-]*\w) *(?:<?={2,}"
    r"|#*|-{3,})\s*"
)
_NO_NUMBER = re.compile(r"[0-9]{40,}")


class Line(NamedTuple):
    number: int
    host: str | None
    text: str
    stored: str

    def quote(self, file: str) -> Quote:
        return Quote(file, self.number, quote(self.text.lstrip(), raw=self.stored))


def has_host_prefixes(lines: list[str]) -> bool:
    filled = [line for line in lines[:200] if line.strip() and not line.startswith(("$ ", "+ "))]
    hosts = [found[1] for line in filled if (found := HOST_PREFIX.match(line))]
    return len(hosts) >= 0.8 * len(filled) > 0 and not any(host.isdigit() for host in hosts)


def lines_by_host(data: bytes) -> list[list[Line]]:
    has_lines = b"\n" in data.rstrip()  # else it was saved with carriage returns alone
    ending, cleaned = "\n" if has_lines else "\r", without_escapes(data)
    stored = data.decode(errors="replace").split(ending)
    plain = stored if cleaned is data else cleaned.decode(errors="replace").split(ending)
    numbers = range(1, len(plain) + 1) if has_lines else [1] * len(plain)
    return _by_host(numbers, [None] * len(plain), plain, stored)


def unwrapped_lines_by_host(blocks: list[RecordBlock]) -> list[list[Line]]:
    records = [record for block in blocks for record in block.records]
    pieces = [record.stored.pieces[0] for record in records]
    return _by_host(
        [piece.line for piece in pieces],
        [record.sender.host for record in records],
        [text for block in blocks for text in block.text_lines()],
        [piece.raw for piece in pieces],
    )


def _by_host(
    numbers: Sequence[int], senders: list[str | None], texts: list[str], stored: list[str]
) -> list[list[Line]]:
    if b"0" * 40 in "\n".join(texts).encode(errors="replace").translate(TO_SHAPE):
        texts = [_NO_NUMBER.sub("", text) for text in texts]
    texts = [text.strip("\r\ufeff")[:20_000] for text in texts]
    is_prefixed = has_host_prefixes(texts)
    hosts: defaultdict[str | None, list[Line]] = defaultdict(list)
    host = None
    for number, sender, text, raw in zip(numbers, senders, texts, stored, strict=False):
        if is_prefixed:
            if prefix := HOST_PREFIX.match(text):
                host, text = short_host(prefix[1]), text[prefix.end() :]
        elif text.startswith(("==", "##", "--")) and (banner := _HOST_BANNER.fullmatch(text)):
            host = short_host(banner[1])
        hosts[host or sender].append(Line(number, host or sender, text, raw))
    return list(hosts.values())
