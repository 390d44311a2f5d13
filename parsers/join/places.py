"""Where lines come from: a file, or one launcher label within it.

A place may hold one process (a task, a rank's file), one node, or the whole job.
"""

import re
from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

from gpu_forensics.parsers.evidence.rows import LaunchRows, Origin, ParsedFile, Row
from gpu_forensics.parsers.join.pods import Pods
from gpu_forensics.parsers.text.hosts import is_loopback

_RANK_FILE = re.compile(
    r"(?i)(?<![a-z])(?<!local.)(?<!node.)(?<!machine.)rank[-_.=]?(\d{1,7})(?!\d)"
)
_LOCAL_FILE = re.compile(
    r"(?i)(?P<node>.*?)(?:attempt_\d+/(?P<local>\d+)/[^/]+$|workerlog\.(?P<paddle>\d+)$)"
)
_STREAM = re.compile(r"(?<=.)[._-](?:std)?(?:out|err)(?:\.log|\.txt)?$")
_MIN_LABELLED_SHARE = 0.25
_FEW_TASKS = 16


class Place(NamedTuple):
    file: str  # empty where a label means the same in every file
    label: str | None = None
    task: int | None = None


class Claim(NamedTuple):
    """What a line, its prefixes and its file's name say about one process."""

    place: Place
    rank: int | None = None
    local_rank: int | None = None
    host: str | None = None
    pid: int | None = None


class Places:
    def __init__(self, launch: LaunchRows) -> None:
        self._files: dict[str, Claim] = {}
        self._labelled = _files_with(launch, "label")
        self._tasked = _files_with(launch, "task")
        self._torn = _torn_hosts(launch)
        self.pods = Pods(launch, self._torn, bool(self._labelled))

    def claims(self, rows: list[Row]) -> tuple[list[Claim], list[int]]:
        """What prefixes and files' names say, and for each row the number of its claim."""
        known: dict[tuple[str, Origin], int] = {}
        numbers = [known.setdefault((row.file, row.origin), len(known)) for row in rows]
        return [self._new_claim(file, origin) for file, origin in known], numbers

    def _new_claim(self, file: str, origin: Origin) -> Claim:
        if file not in self._files:
            self._files[file] = _named_by(file)
        named = self._files[file]
        label = origin.label if file in self._labelled or origin.pid else None
        if origin.pod and origin.pod not in self.pods.relays and not (label and origin.pid):
            label = origin.pod
        elif not origin.pod and origin.node and origin.node not in self.pods.relays and not label:
            label = origin.node
        place = named.place
        if origin.stream and not place.file.endswith("/"):
            place = Place(f"{place.file}#{origin.stream}")
        task = origin.task if file in self._tasked or origin.rank is not None else None
        if label and is_loopback(label):
            label = None
        return Claim(
            Place("", label, task) if label or task is not None else place,
            named.rank if origin.rank is None else origin.rank,
            named.local_rank if origin.local_rank is None else origin.local_rank,
            self._torn.get(origin.host, origin.host),
            origin.pid,
        )


def _named_by(file: str) -> Claim:
    if local := _LOCAL_FILE.match(file):
        node = Place(local["node"] + "/")
        return Claim(node, local_rank=int(local["local"] or local["paddle"]))
    ranks = _RANK_FILE.findall(file)
    # A job's standard output and standard error come from the same place.
    return Claim(Place(_STREAM.sub("", file)), rank=int(ranks[-1]) if ranks else None)


def _files_with(launch: LaunchRows, kind: str) -> set[str]:
    """Files where such prefixes are a launcher's, and not text that happens to look like one."""
    prefixes = list(map(attrgetter(f"origin.{kind}"), launch.outputs))
    if prefixes.count(None) == len(prefixes):
        return set()
    lines: defaultdict[str, int] = defaultdict(int)
    by_prefix: defaultdict[tuple[str, object], int] = defaultdict(int)
    for output, prefix in zip(launch.outputs, prefixes, strict=True):
        lines[output.file] += output.lines
        if prefix is not None:
            by_prefix[output.file, prefix] += output.lines
    prefixed: defaultdict[str, int] = defaultdict(int)
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for (file, prefix), count in by_prefix.items():
        if isinstance(prefix, int):
            numbers[file].append(prefix)
        if count > 1 or kind == "task" or prefix in launch.hosts:
            prefixed[file] += count
    files = {file for file in prefixed if prefixed[file] >= _MIN_LABELLED_SHARE * lines[file]}
    return {file for file in files if kind != "task" or _are_tasks(numbers[file], prefixed[file])}


def _are_tasks(numbers: list[int], lines: int) -> bool:
    """Tasks write line after line. A counter or a listing uses each number once."""
    distinct, top = len(numbers), max(numbers, default=0)
    if top >= _FEW_TASKS * 1024 and distinct < top / 4:  # no job is that large and that quiet
        return False
    return distinct <= _FEW_TASKS or lines >= 1.5 * distinct


def _torn_hosts(launch: LaunchRows) -> dict[str | None, str | None]:
    """Names that lost their start, or gained another line's end, and what they stand for."""
    lines: Counter[str] = Counter()
    for output in launch.outputs:
        if output.origin.host:
            lines[output.origin.host] += output.lines
    common = {host for host, count in lines.items() if count >= 4}
    endings = {host[cut:] for host in common for cut in range(1, len(host))}
    seen = lines.keys() | {event.origin.host for event in launch.events if event.origin.host}
    torn: dict[str | None, str | None] = {}
    for host in seen - common:
        if lines[host] < 4:
            whole = next((host[cut:] for cut in range(1, len(host)) if host[cut:] in common), None)
            if whole or host in endings:
                torn[host] = whole
    return torn


def empty_logs(launch: LaunchRows, files: list[ParsedFile]) -> dict[str, str]:
    """Where logs are named for their hosts, an empty one names a host that wrote nothing."""
    empty = [file.name for file in files if file.format == "empty"]
    named = {(row.file, row.process.host) for row in launch.events} if empty else set()
    patterns = {file.partition(host)[::2] for file, host in named if host and host in file}
    found = {
        name[len(before) : len(name) - len(after)]: name
        for before, after in list(patterns)[:8]
        for name in empty
        if name.startswith(before) and name.endswith(after)
    }
    return {
        host: name
        for host, name in found.items()
        if host not in launch.hosts and re.fullmatch(r"[\w-]*\d[\w-]*", host)
    }
