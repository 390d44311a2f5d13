"""The second tier: signatures tried on the few lines that hold one of their literals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import regex

from gpu_forensics.parsers.evidence.rows import Event, Origin
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.joblog.catalogue import (
    KERNEL_LITERALS,
    LAST_ERROR_LITERAL,
    TRACEBACK_LITERAL,
    Catalogue,
)
from gpu_forensics.parsers.joblog.frames import frames_in
from gpu_forensics.parsers.joblog.openings import Openings
from gpu_forensics.parsers.joblog.prefixes import glued_origin, peel, tagged_rank
from gpu_forensics.parsers.joblog.tracebacks import Traceback, Tracebacks, syntax_error_at
from gpu_forensics.parsers.joblog.wording import lines_after
from gpu_forensics.parsers.joblog.writers import Labels, group_keys
from gpu_forensics.parsers.text.blocks import Block
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.parsers.text.quoting import quote
from gpu_forensics.parsers.text.stored import Stored

ANY_EXCEPTION = "python.any_exception"
_LAST_ERROR, _OPENING = "nccl.last_error", "log.opening"
_ALARMS = ("cause", "echo")
_OF_PEERS = regex.compile(rb"/(?:multiprocessing|torch|ray|zmq|wandb|deepspeed|paddle)/")
_MESSAGE_CHARS = 4000
_FLOOD_REPEATS = 200
_RELAY_LINES = 400
_REDRAWS = 40  # of one line, the pieces between carriage returns that are looked at


@dataclass(slots=True)
class _Line:
    number: int
    writer: int
    origin: Origin
    text: str
    prefix: int
    stored: Stored | None
    traceback: Traceback | None
    weight: int  # the lines of a flood that this one stands for


class Matcher:
    def __init__(
        self,
        file: str,
        catalogue: Catalogue,
        origins: list[Origin],
        problems: list[str],
        openings: Openings,
    ) -> None:
        self.events: list[Event] = []
        self.boundaries: list[int] = []  # lines that mark a launch or an exit
        self.has_kernel_lines = False
        self._file = file
        self._catalogue = catalogue
        self._origins = origins
        self._problems = problems
        self._tracebacks = Tracebacks()
        self._openings = openings
        self._any_exception = list(catalogue.by_id).index(ANY_EXCEPTION)
        self._last_error = list(catalogue.by_id).index(_LAST_ERROR)
        self._seen: dict[object, Event] = {}
        self._fruitless: Counter[int] = Counter()
        self._remembered: dict[int, dict[str, str]] = {}
        self._relaying: dict[int, Event] = {}
        self._runaway: set[str] = set()
        # Every rank writes the same messages.
        self._search = lru_cache(4096)(lambda index, text: catalogue.signatures[index].search(text))

    def add(self, block: Block, labels: Labels) -> None:
        found = self._hits(block, labels)
        self.has_kernel_lines |= any(literal in KERNEL_LITERALS for _, literal, _, _ in found)
        headers = {line: end for line, literal, end, _ in found if literal == TRACEBACK_LITERAL}
        ends = self._tracebacks.find_ends(block, labels, headers)
        hits: dict[int, list[tuple[int, int, int]]] = {line: [] for line in ends}
        for line, literal, end, weight in found:
            if literal != TRACEBACK_LITERAL:
                hits.setdefault(line, []).append((literal, end, weight))
        told = {line + 1 for line, literal, _, _ in found if literal == LAST_ERROR_LITERAL}
        hits |= {line: [] for line in told - hits.keys() if line < len(block)}
        openings = self._openings.find(block, labels, bool(hits))
        for line in sorted(hits.keys() | openings.keys()):
            if line in openings:
                self._read_opening(block, labels, line, openings[line])
            if line not in hits:
                continue
            before = len(self.events)
            self._read_line(block, labels, line, hits[line], ends.get(line), line in told)
            for literal, _, _ in hits[line]:
                key = int(labels.writer[line]) << 16 | literal
                self._fruitless[key] = 0 if len(self.events) > before else self._fruitless[key] + 1

    def _read_opening(self, block: Block, labels: Labels, index: int, opener: bytes) -> None:
        number, origin = block.first_line + index, self._origins[int(labels.writer[index])]
        if self._openings.begins_again(opener, number, origin):
            text = block.line(index)[:_MESSAGE_CHARS].decode(errors="replace")
            signature = self._catalogue.by_id[_OPENING]
            event = Event(self._file, number, origin, quote(text), find_time(text), signature, {})
            event.last_line, event.stored = number, block.stored(index)
            self.events.append(event)
            self.boundaries.append(number)

    def _hits(self, block: Block, labels: Labels) -> list[list[int]]:
        """Line, literal, end and weight. Of a known flood, only its last hit in the block."""
        literals, ends = (np.array(x, np.int64) for x in self._catalogue.find_literals(block.data))
        lines = np.searchsorted(block.offsets, ends - 1, side="right") - 1
        lines = np.minimum(lines, len(block) - 1)  # a literal's last space may be the padding's
        table = np.column_stack((lines, literals, ends, np.ones_like(lines)))
        is_in_message = ends > block.starts[lines] + labels.prefix[lines]
        table = table[is_in_message | self._catalogue.may_be_in_prefix[literals]]
        lines, literals = table[:, 0], table[:, 1]
        if len(table) > 10 * _FLOOD_REPEATS:
            keys, last, groups, sizes = group_keys(labels.writer[lines] << 16 | literals)
            # Each writer of a flood repeats itself less often when there are many of them.
            enough = max(8, _FLOOD_REPEATS // len(keys))
            flooding = np.array([self._fruitless[key] > enough for key in keys])
            table[last[flooding], 3] = sizes[flooding]
            wanted = ~flooding[groups]
            wanted[last] = True
            table = table[wanted]
        rows: list[list[int]] = table.tolist()
        return rows

    def _read_line(
        self,
        block: Block,
        labels: Labels,
        index: int,
        hits: list[tuple[int, int, int]],
        traceback: Traceback | None,
        is_last_error: bool,
    ) -> None:
        writer, start = int(labels.writer[index]), int(block.starts[index])
        pieces = _pieces(block.data, start, int(block.offsets[index + 1]), hits, self._catalogue)
        traceback = traceback or self._tracebacks.close_tangled(block, labels, index)
        traceback = traceback or syntax_error_at(block, labels, index)
        if traceback:
            last_redraw = max(
                start, block.data.rfind(b"\r", start, start + len(block.line(index))) + 1
            )
            pieces.setdefault(last_redraw, set()).add(self._any_exception)
        if is_last_error:
            pieces.setdefault(start, set()).add(self._last_error)
        weight = max((weight for _, _, weight in hits), default=1)
        for begin in sorted(pieces):
            data = block.data[begin : min(begin + _MESSAGE_CHARS, int(block.offsets[index + 1]))]
            text = data.partition(b"\r")[0].rstrip(b"\n").decode(errors="replace")
            origin, prefix = self._origins[writer], int(labels.prefix[index])
            if begin > start:
                inner, prefix, _ = peel(text)
                origin = _nested(origin, inner)
            number, stored = block.first_line + index, block.stored(index)
            line = _Line(number, writer, origin, text, prefix, stored, traceback, weight)
            for signature, match in self._matches(line, sorted(pieces[begin])):
                event = self._record(line, signature, match)
                if event and (traceback or signature.role == "cause" or is_last_error):
                    more = lines_after(block, labels, index)
                    event.wording = "\n".join([text[prefix:].strip(), *more])
                    event.frames = frames_in(tuple(traceback.text[:-1])) if traceback else ()

    def _matches(
        self, line: _Line, candidates: list[int]
    ) -> Iterator[tuple[Signature, regex.Match[str]]]:
        """Every fact that matches, and the best of the other signatures."""
        message = line.text[line.prefix :]
        if message.startswith(("+ ", "++ ")) and not message.startswith("+ exit "):  # a trace
            return
        relay = self._relay(line)
        judged = not relay and is_source_code(message)
        for index in candidates:
            signature = self._catalogue.signatures[index]
            if (judged and signature.role != "fact") or signature.id in self._runaway:
                continue
            try:
                text = message.lstrip() if relay and signature.role in _ALARMS else message
                match = self._search(index, line.text if signature.whole_line else text)
            except TimeoutError:
                self._runaway.add(signature.id)
                self._problems.append(f"signature {signature.id} ran too long and was dropped")
                continue
            if match and not _is_programs_own(signature, line):
                judged |= signature.role != "fact"
                yield signature, match

    def _relay(self, line: _Line) -> Event | None:
        """The entry of a launcher's summary under which this indented line stands."""
        entry = self._relaying.get(line.writer)
        if (
            entry
            and line.number - entry.line < _RELAY_LINES
            and line.text[line.prefix :][:1] == " "
        ):
            return entry
        return None

    def _record(self, line: _Line, signature: Signature, match: regex.Match[str]) -> Event | None:
        """Returns the event if it is a new one."""
        fields = {name: value for name, value in match.groupdict().items() if value is not None}
        if signature.remember:
            self._remembered.setdefault(line.writer, {}).update(fields)
            self._relaying.pop(line.writer, None)
            return None
        if signature.recall:
            fields = self._remembered.pop(line.writer, {}) | fields
        if not signature.fits_its_topic(fields):
            return None
        at = len(line.text) - len(match.string) + match.start()
        relay = self._relay(line) if signature.role in _ALARMS else None
        origin = _relayed_origin(line.origin, relay) if relay else _own_origin(line, at, fields)
        if line.traceback and line.traceback.survived and signature.role in _ALARMS:
            signature = self._catalogue.by_id["python.survived_exception"]
        if _ends_a_program(signature, line):
            self._openings.note_ending(line.number)
        if signature.marks:
            self.boundaries.append(line.number)
        key = origin, signature.id, len(self.boundaries), *fields.values()
        if event := self._seen.get(key):
            event.count += line.weight
            event.last_line = line.number
            event.raised |= bool(line.traceback)
            return None
        event = self._seen[key] = Event(
            *(self._file, line.number, origin, _shown(line, at)),
            time=find_time(fields.get("time") or line.text),
            signature=signature,
            fields=fields,
            count=line.weight,
            last_line=line.number,
            raised=bool(line.traceback or relay),
            from_top=bool(line.traceback and line.traceback.from_top),
            in_thread=bool(line.traceback and line.traceback.in_thread),
            relayed=bool(relay),
            where=line.traceback.where if line.traceback else None,
        )
        event.stored = line.stored
        self.events.append(event)
        if signature.recall:
            self._relaying[line.writer] = event
        return event


def _is_programs_own(signature: Signature, line: _Line) -> bool:
    """A lost connection echoes a peer's failure only where a library for peers had opened it."""
    if signature.id != "python.lost_pipe" or not line.traceback or "Connection" not in line.text:
        return False
    return bool(line.traceback.frames) and not any(map(_OF_PEERS.search, line.traceback.text))


def _ends_a_program(signature: Signature, line: _Line) -> bool:
    if signature.role in _ALARMS:
        is_refusal = signature.fault == "launch_config"  # a usage error has no traceback
        return is_refusal or bool(line.traceback and line.traceback.from_top)
    return signature.role in ("stop", "exit", "finish") or signature.marks == "end"


def _pieces(
    data: bytes, start: int, end: int, hits: list[tuple[int, int, int]], catalogue: Catalogue
) -> dict[int, set[int]]:
    """The signatures to try, by the offset of the piece of the line that holds their literal."""
    pieces: dict[int, set[int]] = {}
    for literal, at, _ in hits if len(hits) <= _REDRAWS else hits[:_REDRAWS] + hits[-_REDRAWS:]:
        begin = max(start, data.rfind(b"\r", start, min(at, end)) + 1)
        if at - begin > _MESSAGE_CHARS - 500:
            begin = at - 500
        pieces.setdefault(begin, set()).update(catalogue.owners[literal])
    return pieces


def is_source_code(message: str) -> bool:
    """Quoted source, which often spells out the very error that it raises."""
    code = ("raise ", "assert ", "return ", "logger.", "print(", 'f"', "except ", "if ")
    if message.lstrip().startswith(("echo ", "printf ", "print(", "#SBATCH", "trap ")):
        return True
    return message.startswith(("  ", "│")) and message.lstrip(" │|❱0123456789").startswith(code)


def _nested(outer: Origin, inner: Origin) -> Origin:
    if inner[2:] == Origin()[2:]:
        return outer
    own = {name: getattr(inner, name) for name in ("local_rank", "rank", "host", "pid")}
    return outer._replace(label=inner.label or outer.label, **own)


def _own_origin(line: _Line, at: int, fields: dict[str, str]) -> Origin:
    before = line.text[line.prefix : at]
    if not before:
        return line.origin
    origin = glued_origin(line.origin, before)
    if (
        origin.rank is None
        and "group_rank" not in fields
        and "c10d" not in before
        and ".cpp" not in before
    ):
        return origin._replace(rank=tagged_rank(before))
    return origin


def _relayed_origin(origin: Origin, entry: Event) -> Origin:
    host = entry.fields.get("host")
    named: dict[str, Any] = {name: entry.number(name) for name in ("rank", "local_rank", "pid")}
    return origin._replace(host=short_host(host) if host else None, **named)


def _shown(line: _Line, at: int) -> str:
    """The message without its prefixes, or from the match on when much text leads up to it."""
    start = min(at, line.prefix)
    if at - start > 60 and "Error" not in line.text[start:at]:
        start = at
    return quote(line.text[start:], at - start)
