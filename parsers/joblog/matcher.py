"""The second tier: signatures tried on the few lines that hold one of their literals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from gpu_forensics.parsers.evidence.rows import Event, Origin
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.joblog.catalogue import Catalogue
from gpu_forensics.parsers.joblog.frames import frames_in
from gpu_forensics.parsers.joblog.hits import MESSAGE_CHARS, Floods, Hits, find_hits
from gpu_forensics.parsers.joblog.openings import Openings
from gpu_forensics.parsers.joblog.prefixes import glued_origin, may_name_a_writer, peel, tagged_rank
from gpu_forensics.parsers.joblog.tracebacks import Traceback, Tracebacks
from gpu_forensics.parsers.joblog.wording import lines_after
from gpu_forensics.parsers.joblog.writers import Labels
from gpu_forensics.parsers.text.blocks import Block
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.parsers.text.quoting import quote

ANY_EXCEPTION = "python.any_exception"
_LAST_ERROR, _OPENING = "nccl.last_error", "log.opening"
_ALARMS = ("cause", "echo")
_OF_PEERS = regex.compile(rb"/(?:multiprocessing|torch|ray|zmq|wandb|deepspeed|paddle)/")
_RELAY_LINES = 400


@dataclass(slots=True)
class _Line:
    """A line, or one piece of a line that is very long or redrawn."""

    index: int  # in its block
    number: int
    writer: int
    origin: Origin
    text: str
    prefix: int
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
        self._seen: dict[object, Event] = {}
        self._floods = Floods()
        self._remembered: dict[int, dict[str, str]] = {}
        self._relaying: dict[int, Event] = {}
        self._runaway: set[int] = set()

    def add(self, block: Block, labels: Labels) -> None:
        hits = find_hits(block, labels, self._catalogue, self._floods)
        self.has_kernel_lines |= hits.has_kernel_lines
        ends = self._tracebacks.find_ends(block, labels, hits.tracebacks)
        wanted = hits.literals.keys() | ends.keys() | hits.last_errors
        openings = self._openings.find(block, labels, bool(wanted))
        lines = np.array(sorted(wanted | openings.keys()), np.int64)
        columns = lines, labels.writer[lines], labels.prefix[lines], block.starts[lines]
        for index, writer, prefix, start, end in zip(
            *[column.tolist() for column in (*columns, block.offsets[lines + 1])], strict=True
        ):
            number, origin = block.first_line + index, self._origins[writer]
            if index in openings and self._openings.begins_again(openings[index], number, origin):
                self._record_opening(block, index, origin)
            if index in wanted:
                data, weight = block.data[start:end], hits.weights.get(index, 1)
                traceback = ends.get(index) or self._tracebacks.loose_end(
                    block, labels, index, writer, data[prefix:]
                )
                line = _Line(index, number, writer, origin, "", prefix, traceback, weight)
                before = len(self.events)
                self._read_line(block, labels, hits, line, data)
                self._floods.note(writer, hits.literals.get(index, ()), len(self.events) > before)

    def _record_opening(self, block: Block, index: int, origin: Origin) -> None:
        text = block.line(index)[:MESSAGE_CHARS].decode(errors="replace")
        number, signature = block.first_line + index, self._catalogue.by_id[_OPENING]
        event = Event(self._file, number, origin, quote(text), find_time(text), signature, {})
        event.last_line, event.stored = number, block.stored(index)
        self.events.append(event)
        self.boundaries.append(number)

    def _read_line(
        self, block: Block, labels: Labels, hits: Hits, line: _Line, data: bytes
    ) -> None:
        catalogue, origin, is_last_error = (
            self._catalogue,
            line.origin,
            line.index in hits.last_errors,
        )
        pieces = hits.pieces(line.index, data)
        if line.traceback or is_last_error:
            if line.traceback:
                last_redraw = data.rstrip(b"\r\n").rfind(b"\r") + 1
                _add_candidate(pieces, last_redraw, catalogue.number_of[ANY_EXCEPTION])
            if is_last_error:
                _add_candidate(pieces, 0, catalogue.number_of[_LAST_ERROR])
            pieces = dict(sorted(pieces.items()))
        for begin, candidates in pieces.items():
            piece = data[begin : begin + MESSAGE_CHARS].partition(b"\r")[0]
            line.text = piece.rstrip(b"\n").decode("utf-8", "replace")
            if begin:
                inner, line.prefix = peel(line.text)
                line.origin = _nested(origin, inner)
            for signature, fields, at in self._matches(line, candidates):
                if event := self._record(line, signature, fields, at):
                    event.stored = block.stored(line.index)
                    if line.traceback or signature.role == "cause" or is_last_error:
                        _add_wording(event, line, lines_after(block, labels, line.index))

    def _matches(
        self, line: _Line, candidates: tuple[int, ...]
    ) -> Iterator[tuple[Signature, dict[str, str], int]]:
        """Every fact that matches, and the best of the other signatures, each with its start."""
        message = line.text[line.prefix :]
        if message.startswith(("+ ", "++ ")) and not message.startswith("+ exit "):  # a trace
            return
        relay = self._relaying and self._relay(line)
        judged = not relay and is_source_code(message)
        for number in candidates:
            signature = self._catalogue.signatures[number]
            role = signature.role
            if (judged and role != "fact") or number in self._runaway:
                continue
            text = message.lstrip() if relay and role in _ALARMS else message
            text = line.text if signature.whole_line else text
            try:
                found = self._catalogue.search(number, text)
            except TimeoutError:
                self._runaway.add(number)
                self._problems.append(f"signature {signature.id} ran too long and was dropped")
                continue
            if found and not (line.traceback and _is_programs_own(signature, line)):
                judged |= role != "fact"
                yield signature, found[0], len(line.text) - len(text) + found[1]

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

    def _record(
        self, line: _Line, signature: Signature, fields: dict[str, str], at: int
    ) -> Event | None:
        """Returns the event if it is a new one."""
        if signature.remember:
            self._remembered.setdefault(line.writer, {}).update(fields)
            self._relaying.pop(line.writer, None)
            return None
        if signature.recall:
            fields = self._remembered.pop(line.writer, {}) | fields
        if signature.topic and not signature.fits_its_topic(fields):
            return None
        number, traceback, is_alarm = line.number, line.traceback, signature.role in _ALARMS
        relay = self._relay(line) if is_alarm and self._relaying else None
        origin = _relayed_origin(line.origin, relay) if relay else _own_origin(line, at, fields)
        if is_alarm and traceback and traceback.survived:
            signature = self._catalogue.by_id["python.survived_exception"]
        if _ends_a_program(signature, line):
            self._openings.note_ending(number)
        if signature.marks:
            self.boundaries.append(number)
        key = origin, signature.id, len(self.boundaries), *fields.values()
        if event := self._seen.get(key):
            event.count += line.weight
            event.last_line = number
            event.raised |= bool(traceback)
            return None
        text, time = _shown(line, at), find_time(fields.get("time") or line.text)
        event = Event(
            self._file, number, origin, text, time, signature, fields, line.weight, number
        )
        if relay:
            event.raised = event.relayed = True
        if traceback:
            event.raised, event.where = True, traceback.where
            event.from_top, event.in_thread = traceback.from_top, traceback.in_thread
        self._seen[key] = event
        self.events.append(event)
        if signature.recall:
            self._relaying[line.writer] = event
        return event


def _add_candidate(pieces: dict[int, tuple[int, ...]], begin: int, number: int) -> None:
    pieces[begin] = tuple(sorted({*pieces.get(begin, ()), number}))


def _add_wording(event: Event, line: _Line, more: list[str]) -> None:
    event.wording = "\n".join([line.text[line.prefix :].strip(), *more])
    if line.traceback:
        event.frames = frames_in(tuple(line.traceback.text[:-1]))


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
    if not before or not may_name_a_writer(before):
        return line.origin
    origin = glued_origin(line.origin, before)
    if (
        origin.rank is None
        and "group_rank" not in fields
        and "c10d" not in before
        and ".cpp" not in before
        and (rank := tagged_rank(before)) is not None
    ):
        return origin._replace(rank=rank)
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
