"""Peeling the stacked prefixes that launchers and loggers put before a message.

2025-03-01T12:00:00.1Z  3: [default1]:[rank25]: RuntimeError: ...
"""

import re
from typing import Any, NamedTuple

from gpu_forensics.parsers.evidence.rows import Origin
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.parsers.text.shapes import by_shape

_N = r"\d{1,7}"
_STAMP = r"\d{4}[-/]\d\d[-/]\d\d[T _]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_NCCL = rf"(?P<host>[A-Za-z0-9][\w.-]*):(?P<pid>{_N}):\d+ \[\d+\] "
# Launchers' labels look like ordinary text, so they count only before any other identity.
_OUTER = [
    rf"(?:P\d+ )? {{0,6}}(?P<task>{_N}):(?: |$)",
    rf"\[(?P<task>{_N})\] ",
    r"\[pod/(?P<pod>[\w.-]+)/[\w.-]+\] ",
    r"\[(?P<label>[a-z][a-z0-9.]*(?:-[a-z0-9.]+)+)\] ",
    r"(?P<label>[a-z][\w.-]*[-_]\d+) +\| ",
    r"(?P<label>localhost|\d+(?:\.\d+){3}|(?=[\w.-]*[\d-])[A-Za-z][\w.-]*(?<![Ee]rror)(?<!\.py))"
    rf"(?: (?P<task>{_N}))?:(?: |$)",
]
_INNER = [
    rf" ?\[?{_STAMP}\]?:? ?(?:std(?:out|err) [FP] )?",
    rf"(?:\w{{3}} \w{{3}} +\d+ [\d:]{{8}} \d{{4}})?\[[\w@.-]+,(?P<task>{_N})\]"
    rf"(?:\[(?P<host>[\w.-]+):(?P<pid>{_N})\])?<std\w+>: ?",
    r"[A-Z][a-z]{2} [ \d]\d [\d:]{8} [\w.-]+ [\w./@-]+\[\d+\]: ",  # syslog and journalctl
    rf"\[rank(?P<rank>{_N})\]: ?",
    rf"\[(?:rank|RANK)[ :=_]{{0,2}}(?P<rank>{_N})(?:/\d+)?\]:? ?",
    r"\[[A-Za-z_]+(?P<local_rank>\d{1,2})\]: ?",
    rf"\((?:[\w.:\[\] ]*? )?(?:rank=(?P<rank>{_N}) )?pid=(?P<pid>{_N})"
    r"(?:, ip=(?P<label>[\d.]+))?\) ",
    r"(?:ERROR|INFO|WARNING) \d\d-\d\d [\d:.]+ \[?[\w./]+:\d+\] ",
    r"[IWEF]\d{4} [\d:.]+ +\d+ [\w./-]+:\d+\] ",
    _NCCL,
]
_OUTER_PATTERNS = [re.compile(pattern, re.ASCII) for pattern in _OUTER]
_INNER_PATTERNS = [re.compile(pattern, re.ASCII) for pattern in _INNER]
_ANY_OUTER, _ANY_INNER = (  # most messages begin with none, and one try is quicker than ten
    re.compile(re.sub(r"\(\?P<\w+>", "(?:", "|".join(patterns)), re.ASCII)
    for patterns in (_OUTER, _INNER)
)
_GLUED = re.compile(
    rf"\[rank(?P<rank>{_N})\]:|\[default(?P<local_rank>\d\d?)\]:|(?<![\w.-]){_NCCL}", re.ASCII
)
_LOGGER_TAG = re.compile(
    rf"(?i)(?:[\[(|]|- ) ?(?:global[ _])?rank[ :=_]{{0,2}}({_N})(?:/\d+)? ?(?:[\])|:]|- )"
    rf"|(?<=\d) TP({_N})(?: EP\d+)?\]",
    re.ASCII,
)
_MAX_PREFIXES = 8
_POSITIONS = {name: position for position, name in enumerate(Origin._fields)}
_NAMES = ("pod", "label", "host")  # the other fields are numbers


class Peeled(NamedTuple):
    origin: Origin
    end: int


class Prefixes(NamedTuple):
    """Where a line's prefixes stand. It is the same in all lines of its shape."""

    end: int
    fields: tuple[tuple[str, int, int], ...]  # each of an `Origin`'s, with its start and end

    def origin_of(self, line: str) -> Origin:
        values: list[Any] = [None] * len(_POSITIONS)
        for name, start, end in self.fields:
            text = line[start:end]
            values[_POSITIONS[name]] = short_host(text) if name in _NAMES else int(text)
        return Origin._make(values)


_NO_PREFIXES = Prefixes(0, ())


def peel(line: str) -> Peeled:
    prefixes = find_prefixes(line)
    return Peeled(prefixes.origin_of(line), prefixes.end)


def find_prefixes(line: str) -> Prefixes:
    fields: list[tuple[str, int, int]] = []
    end, is_outer, is_labelled = 0, True, False
    for _ in range(_MAX_PREFIXES):
        match = _next_prefix(line, end, is_outer, is_labelled)
        if not match:
            break
        for name, group in match.re.groupindex.items():
            if match[group] is not None:
                fields.append((name, *match.span(group)))
                is_outer &= name in ("pod", "label")
                is_labelled |= name == "label"
        end = match.end()
    return Prefixes(end, tuple(fields)) if end else _NO_PREFIXES


def _next_prefix(line: str, at: int, outer: bool, labelled: bool) -> re.Match[str] | None:
    if _ANY_INNER.match(line, at):
        for pattern in _INNER_PATTERNS:
            if match := pattern.match(line, at):
                return match
    if outer and _ANY_OUTER.match(line, at):
        for pattern in _OUTER_PATTERNS[: 1 if labelled else None]:
            if match := pattern.match(line, at):
                return match
    return None


def _typed(name: str, value: str) -> str | int:
    return short_host(value) if name in _NAMES else int(value)


@by_shape
def may_name_a_writer(before: str) -> bool:
    """Whether `glued_origin` or `tagged_rank` can find anything in this text."""
    return bool(("]" in before and _GLUED.search(before)) or _LOGGER_TAG.search(before, 0, 160))


def glued_origin(origin: Origin, before: str) -> Origin:
    """The writer of text that another writer's unfinished line runs into."""
    for match in _GLUED.finditer(before):
        found: dict[str, Any] = {k: _typed(k, v) for k, v in match.groupdict().items() if v}
        kept = origin.local_rank if match.start() == 0 else None
        own = {"local_rank": kept, "rank": None, "host": None, "pid": None, **found}
        origin = origin._replace(**own)
    return origin


def tagged_rank(before: str) -> int | None:
    """The rank in an application's own logger prefix, such as `INFO [rank 3]`."""
    match = _LOGGER_TAG.search(before, 0, 160)
    return int(match[1] or match[2]) if match else None
