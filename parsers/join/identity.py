"""Joining every row of a launch to the process that it is about."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import copy

from gpu_forensics.parsers.evidence.rows import Event, LaunchRows, Process, Row
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.join.communicators import Communicators
from gpu_forensics.parsers.join.directory import Agreed, Directory
from gpu_forensics.parsers.join.places import Claim, Place, Places
from gpu_forensics.parsers.text.devices import bus_id_from_nccl
from gpu_forensics.parsers.text.hosts import (
    Ranges,
    expand_numbers,
    is_address,
    is_loopback,
    short_host,
)

_AGENT_TOPICS = ("multi_process", "closed", "summary_entry", "killed_all", "rank_map")
_RANKS_ON_A_NODE = 8
_GROUP_TOPICS = ("watchdog", "work_status", "dump_signal", "stuck", "timeout", "store")


def identify(launch: LaunchRows, communicators: Communicators) -> None:
    ranges = Ranges()
    if any("hosts" in event.fields for event in launch.events):
        launch.events = [one for event in launch.events for one in _one_subject_each(event, ranges)]
    launch.notes += [f"In a launcher's lines, {ranges.problem}"] if ranges.problem else []
    launch.host_of_address = _addresses(launch.events)
    places = Places(launch)
    launch.pod_of_host = places.pods.of_host
    events, others = launch.events, [row for table in launch.tables()[1:] for row in table]
    rows = [*events, *others]
    claims, numbers = places.claims(rows)  # a rank's many rows make few claims
    for index, event in enumerate(events):
        if event.fields or event.signature.points_at == "named":
            numbers[index] = _with_own_words(event, numbers[index], claims)
    stated = _stated_world_size(events)
    seen = 1 + max((claims[number].rank or 0 for number in set(numbers)), default=0)
    if world := communicators.world(at_least=max(seen, stated or 0)):
        claims[:] = [_with_world_rank(claim, world) for claim in claims]
    _add_group_ranks(events, numbers, claims)
    mapped = list(_mapped_ranks(launch.events))
    size = max(communicators.size.values()) if world else stated or len(mapped) or None
    has_agents = any(event.signature.topic in _AGENT_TOPICS for event in launch.events)
    agents = {event.fields["agent"] for event in launch.events if "agent" in event.fields}
    used = {number: claims[number] for number in dict.fromkeys(numbers)}
    directory = Directory([*used.values(), *mapped], max(len(agents), has_agents), size)

    roster = _Roster(launch, directory)
    for claim in mapped:
        roster.process(claim)
    processes = {number: roster.process(claim) for number, claim in used.items()}
    for row, number in zip(rows, numbers, strict=True):
        row.process = processes[number]
    for row in (
        *(e for e in events if not e.relayed and e.signature.points_at != "named"),
        *others,
    ):
        row.process.heard = True
    _count_ranks(launch, directory, size)
    _assume_the_envelopes_host(launch, rows)
    if (claimed := max(seen, size or 0)) > limits.WORLD_SIZE:
        launch.notes.append(
            f"A line claims {claimed:,} ranks. None past {limits.WORLD_SIZE:,} is believed."
        )
    for event in events:
        if "nccl_bus" in event.fields:
            _note_device(event)


class _Roster:
    def __init__(self, launch: LaunchRows, directory: Directory) -> None:
        self._launch = launch
        self._directory = directory
        self._unranked: dict[object, Process] = {}

    def process(self, claim: Claim) -> Process:
        place, rank, local, host, pid = self._directory.complete(claim)
        host = self._launch.host_of_address.get(host or "", host)
        if rank is not None and rank < limits.WORLD_SIZE:
            ranks = self._launch.ranks
            process = ranks.get(rank) or ranks.setdefault(rank, Process(rank))
        elif local is not None or pid:
            key = (host or place, pid if local is None else None, local)
            process = self._unranked.setdefault(key, Process())
        else:
            process = self._unranked.setdefault((host or place), Process(shared=True))
        process.host = process.host or host
        process.pid = process.pid or pid
        process.local_rank = local if process.local_rank is None else process.local_rank
        if host:
            self._launch.hosts.add(host)
        return process


def _one_subject_each(event: Event, ranges: Ranges) -> Iterator[Event]:
    """A line about several tasks or hosts, as one event for each."""
    if "hosts" not in event.fields:
        yield event
        return
    hosts = ranges.hosts(event.fields["hosts"])
    tasks = ranges.numbers(event.fields.get("tasks", ""))
    subjects = [{"task": str(task)} for task in tasks] or [{"host": host} for host in hosts]
    if len(hosts) == 1:
        subjects = [subject | {"host": hosts[0]} for subject in subjects]
    for subject in subjects or [{}]:
        one = copy(event)
        one.fields = event.fields | subject
        yield one


def _with_own_words(event: Event, number: int, claims: list[Claim]) -> int:
    """The number of its claim, which is a new one if its message adds to what its prefixes say."""
    if event.signature.points_at != "named":
        says_more = "host" in event.fields or "pid" in event.fields
        if not says_more or (claims[number].host and claims[number].pid):
            return number
    claims.append(_claim(event, claims[number]))
    return len(claims) - 1


def _claim(row: Event, claim: Claim) -> Claim:
    host = short_host(row.fields["host"]) if "host" in row.fields else None
    if host and is_loopback(host):
        host = None
    if row.signature.points_at != "named":
        return Claim(*claim[:3], claim.host or host, claim.pid or row.number("pid"))
    if "task" in row.fields:
        place = Place("", None, row.number("task"))
    elif host and "pid" not in row.fields and row.signature.topic != "placement":
        place = Place("", host)  # reported from elsewhere
    else:
        place = claim.place
    if not {"task", "host", "pid", "rank", "local_rank"} & row.fields.keys():
        return Claim(place)
    return Claim(
        place, row.number("rank"), row.number("local_rank"), host, row.number("pid") or None
    )


def _with_world_rank(claim: Claim, world: dict[tuple[str | None, int | None], int]) -> Claim:
    rank = world.get((claim.host, claim.pid)) if claim.rank is None else None
    return claim if rank is None else Claim(claim.place, rank, *claim[2:])


def _add_group_ranks(events: list[Event], numbers: list[int], claims: list[Claim]) -> None:
    """c10d's `[Rank R]` is global in the default group, or when nothing shows a second group.

    `numbers` begins with those of the events.
    """
    tagged = [
        (index, event, rank)
        for index, event in enumerate(events)
        if "group_rank" in event.fields
        and event.signature.topic in _GROUP_TOPICS
        and (rank := event.number("group_rank")) is not None
    ]
    if all(claims[numbers[index]].rank is not None for index, _, _ in tagged):
        return
    owners: Agreed[int, Place] = Agreed()
    in_subgroups = False
    for index, event, rank in tagged:
        owners.add(rank, claims[numbers[index]].place)
        in_subgroups |= claims[numbers[index]].rank not in (None, rank)
        in_subgroups |= event.fields.get("group", "0") != "0"
    in_subgroups |= any(owners.is_disputed(rank) for _, _, rank in tagged)
    for index, event, rank in tagged:
        is_global = event.fields.get("group") == "0" or not in_subgroups
        if claims[numbers[index]].rank is None and is_global:
            claims.append(claims[numbers[index]]._replace(rank=rank))
            numbers[index] = len(claims) - 1


def _stated_world_size(events: list[Event]) -> int | None:
    """The commonest claim, since a dump of defaults often says 1."""
    sizes = Counter(size for e in events if "world" in e.fields and (size := e.number("world")))
    real = [size for size in sizes if 1 < size <= limits.WORLD_SIZE]
    return max(real, key=lambda size: (sizes[size], size), default=1 if sizes[1] else None)


def _mapped_ranks(events: list[Event]) -> Iterator[Claim]:
    mappings = {event.fields["mapping"] for event in events if "mapping" in event.fields}
    for mapping in sorted(mappings):
        for name, ranks in re.findall(r"'([^']+)': \[([\d, ]*)\]", mapping):
            host = None if is_loopback(name) else short_host(name)
            for local, rank in enumerate(expand_numbers(ranks)):
                yield Claim(Place("", host) if host else Place("?"), rank, local)


def _addresses(events: list[Event]) -> dict[str, str]:
    owners: Agreed[str, str] = Agreed()
    names = set()
    for event in events:
        if not event.origin.label and "address" not in event.fields:
            continue
        aliases = [event.fields.get("address")]
        if event.origin.label and is_address(event.origin.label):
            aliases.append(event.origin.label)
        for alias in filter(None, aliases):
            names.add(short_host(alias))
            owners.add(short_host(alias), event.origin.host)
    return {name: host for name in names if (host := owners.get(name)) and not is_loopback(name)}


def _count_ranks(launch: LaunchRows, directory: Directory, stated: int | None) -> None:
    if stated and stated > max(launch.ranks, default=0) and stated <= limits.WORLD_SIZE:
        launch.world_size = stated
    for rank in range(launch.world_size or max(launch.ranks, default=-1) + 1):
        if rank not in launch.ranks:
            host = directory.host_of_rank(rank)
            launch.ranks[rank] = Process(rank, launch.host_of_address.get(host or "", host))
    launch.ranks = dict(sorted(launch.ranks.items()))


def _assume_the_envelopes_host(launch: LaunchRows, rows: list[Row]) -> None:
    """Where no line names a host and the job fits on one, it ran where its log was collected."""
    nodes = {output.origin.node for output in launch.outputs} - {None}
    if len(nodes) == 1 and not launch.hosts and len(launch.ranks) <= _RANKS_ON_A_NODE:
        launch.hosts = set(filter(None, nodes))
        for process in (*launch.ranks.values(), *(row.process for row in rows)):
            process.host = min(launch.hosts)


def _note_device(event: Event) -> None:
    if event.signature.topic == "comm_init" and not event.process.shared:
        gpu = event.process.gpu
        gpu.bus_id = gpu.bus_id or bus_id_from_nccl(event.fields["nccl_bus"])
        gpu.index = event.number("gpu") if gpu.index is None else gpu.index
