"""How container runtimes record a line."""

import json

from ..job import Host
from .transcript import Message, stamp

_DOCKER_BUFFER = 16_384
_GO_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})


def runtime_stamp(host: Host, at: float) -> str:
    nanoseconds = int((at + host.clock_skew) % 1 * 1e9)
    return f"{stamp(host, at, '%Y-%m-%dT%H:%M:%S')}.{nanoseconds:09d}Z"


def docker_records(host: Host, message: Message, text: str) -> str:
    """One JSON record for each line; a long line takes several, and only the last ends it."""
    time = runtime_stamp(host, message.at)
    records = [
        {
            "log": (line + "\n")[start : start + _DOCKER_BUFFER],
            "stream": message.stream,
            "time": time,
        }
        for line in text.split("\n")
        for start in range(0, len(line) + 1, _DOCKER_BUFFER)
    ]
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records)
    return "\n".join(lines).translate(_GO_ESCAPES)
