"""A JSON record on each line: Docker, the journal, shippers and loggers. Plain lines may mix in."""

from collections.abc import Iterator

from gpu_forensics.parsers.envelopes.fields import json_roles, unwrap_json
from gpu_forensics.parsers.envelopes.records import Envelope, Record, stored_lines
from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.text.stored import Stored

_LEAST_SHARE = 0.1


def _fits(head: bytes) -> bool:
    if not head.startswith(b"{") and b"\n{" not in head:
        return False
    lines = head.decode(errors="replace").split("\n", 400)[:400]
    found = sum(json_roles(line) is not None for line in lines)
    return found > 0 and found >= _LEAST_SHARE * len(lines)


def _read(stream: Stream) -> Iterator[Record]:
    for text, piece in stored_lines(stream):
        yield from unwrap_json(Record(text, Stored((piece,))))


JSON_LINES = Envelope("json-lines", _fits, _read)
