"""Log stores' CSV: CloudWatch and its Insights, Kibana, Grafana and Cloud Logging.

timestamp,message,logStreamName
1740830400000,"step 3, loss 2.0",job/algo-1
"""

import csv
from collections.abc import Iterator

from gpu_forensics.parsers.envelopes.fields import by_role, records_of, role_of
from gpu_forensics.parsers.envelopes.records import Envelope, Record, stored_lines
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.text.delimited import Header, find_header
from gpu_forensics.parsers.text.screen import Screen
from gpu_forensics.parsers.text.stored import Piece, Stored

_MESSAGE_COLUMN = Screen(
    [rb"(?:log|message|textpayload|msg|line|body)\W*[,;\t|\r\n]"], ignore_case=True
)


def _header(head: bytes) -> Header | None:
    def names_a_log(names: list[str]) -> bool:
        # "data" and "event" are a logger's words for its message, but a table's for anything.
        known = (role_of(name) for name in names if name.lower() not in ("data", "event"))
        return {"message", "time"} <= {role[0] for role in known if role}

    start = head[:4096].lower()
    may_fit = (b"time" in start or b"date" in start) and _MESSAGE_COLUMN.found_in(head)
    return find_header(head, names_a_log) if may_fit else None


def _read(stream: Stream) -> Iterator[Record]:
    header = _header(stream.head())
    assert header
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    taken: list[Piece] = []

    def lines() -> Iterator[str]:
        for text, piece in stored_lines(stream):
            if piece.line > header.line + 1:
                taken.append(piece)
                yield f"{text}\n"

    rows = csv.reader(lines(), delimiter=header.delimiter)
    while True:
        try:
            cells = next(rows, None)
        except csv.Error:
            cells = []
        if cells is None:
            return
        yield from _records(header, cells, tuple(taken))
        taken.clear()


def _records(header: Header, cells: list[str], pieces: tuple[Piece, ...]) -> Iterator[Record]:
    names = header.names
    if len(cells) > len(names) and (last := role_of(names[-1])) and last[0] == "message":
        cells = [*cells[: len(names) - 1], header.delimiter.join(cells[len(names) - 1 :])]
    if cells[:2] == names[:2]:  # the header of a further export
        return
    roles = by_role({name: cell for name, cell in zip(names, cells, strict=False) if cell})
    if "message" in roles:
        yield from records_of(roles, lambda _value: pieces)
    elif len(cells) < len(names):  # not a row, so it is read as it stands
        yield from (Record(piece.raw, Stored((piece,))) for piece in pieces)
    else:
        yield Record("", Stored(pieces, roles.get("time")))


CSV_EXPORT = Envelope("csv-export", lambda head: bool(_header(head)), _read)
