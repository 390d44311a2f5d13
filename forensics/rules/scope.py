"""An error as a rank's, a host's and the whole job's, with what speaks against each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.timeline import Trouble
from gpu_forensics.parsers.evidence.faults import fault_named
from gpu_forensics.parsers.evidence.node import Gpu
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.text.devices import bus_id
from gpu_forensics.rules.hypothesis import JOB, UNCLEAR, Cues, Locus, Proof, at_host
from gpu_forensics.rules.witnesses import by_elimination, count_unsigned, owners_of

_SAME_EVERYWHERE = ("app_exception", "storage", "launch_config")  # rarely one rank's bad luck
_LEADS = 8


@dataclass
class Scope:
    locus: Locus
    cues: Cues
    detail: str = ""
    proofs: tuple[Proof, ...] = ()


def scopes_of(launch: Launch, lead: Trouble, troubles: list[Trouble]) -> Iterator[Scope]:
    signature = lead.event.signature
    if signature.points_at == "job":
        yield Scope(UNCLEAR if signature.topic == "unnamed_culprit" else JOB, {})
    elif signature.points_at == "device":
        yield Scope(_device(launch, lead), {})
    else:
        yield from _Spread(launch, lead, troubles).scopes()


class _Spread:
    """Which processes and hosts an error struck."""

    def __init__(self, launch: Launch, lead: Trouble, troubles: list[Trouble]) -> None:
        self._launch, self._lead = launch, lead
        signed = list(dict.fromkeys(t.process for t in [lead, *troubles] if not t.process.shared))
        unsigned = count_unsigned(launch, troubles, signed)
        owners = {} if signed else owners_of(launch, lead, unsigned)
        if owners:
            signed, unsigned = list(owners), 0
        hosts = {process.host for process in (*signed, *(t.process for t in troubles))}
        self._signed, self._count, self._size = signed, len(signed) + unsigned, launch.timeline.size
        self._hosts = sorted(filter(None, hosts))
        self._all_placed = None not in hosts or (
            bool(signed) and not unsigned and all(process.host for process in signed)
        )
        self._inferences = tuple(filter(None, owners.values()))[:2]
        self._is_hardware = fault_named(lead.fault).is_hardware
        self._is_memory_kill = lead.event.signature.topic == "oom_kill"
        self._of_host = lead.event.signature.points_at == "host" or lead.fault == "node_down"

    def scopes(self) -> Iterator[Scope]:
        rank, host = self._rank, self._host
        share = self._count / max(self._size, self._count, 1)
        rank_stands_out = bool(rank) and not self._is_common and not self._host_stands_out
        yield Scope(
            self._no_one,
            {
                "no_one.but_a_rank": rank_stands_out,
                "no_one.but_a_host": bool(host) and self._host_stands_out,
                "no_one.ranks_hit": share * bool(rank or host),
            },
            _how_many(self._count, self._launch) if self._no_one == JOB else "",
            self._inferences,
        )
        if rank:
            cues = {
                "rank.alone": self._count == 1 and self._size > 1,
                "rank.peers_waited": bool(self._waited),
                "rank.common_error": self._is_common,
                "rank.but_its_host": bool(host) and self._host_stands_out,
                "rank.inferred": bool(self._inferences),
                "rank.ranks_hit": share,
            }
            yield Scope(rank, cues, proofs=self._inferences)
        if host:
            cues = {
                "host.like_the_others": not self._host_stands_out,
                "host.is_the_only_one": not self._is_hardware and not self._others_differ,
            }
            yield Scope(host, cues, proofs=self._inferences)

    @cached_property
    def _no_one(self) -> Locus:
        if self._is_memory_kill:
            return JOB
        if self._is_hardware:
            is_shared_setup = self._lead.fault == "gpu_driver" and self._is_on_many_hosts
            return Locus("job" if is_shared_setup else "unclear", tuple(self._signed[:_LEADS]))
        alone_among_many = self._count < 2 and self._size > 1 and not self._of_host
        return UNCLEAR if alone_among_many else JOB

    @cached_property
    def _struck(self) -> list[Process]:
        """A kill names the process that an out-of-memory report does not."""
        if not self._is_memory_kill:
            return self._signed
        killed = [d.process for d in self._launch.timeline.failures if d.manner == "killed"]
        return [p for p in dict.fromkeys([*killed, *self._signed]) if p.rank is not None]

    @cached_property
    def _rank(self) -> Locus | None:
        if not self._struck or self._lead.fault == "node_down":
            return None
        first = self._struck[0]
        if first.rank is not None:
            return Locus("rank", tuple(self._struck))
        if first.host:  # all that is known of the process
            return at_host(self._launch, first.host)
        rank = by_elimination(self._launch, first)
        return Locus("rank", (rank,)) if rank else None

    @cached_property
    def _host(self) -> Locus | None:
        launch = self._launch
        if self._hosts and (self._is_memory_kill or self._lead.fault == "node_down"):
            return Locus("host", (*map(launch.host, self._hosts), *self._struck))
        is_one = len(self._hosts) == 1 and self._all_placed
        return at_host(launch, self._hosts[0], *self._signed) if is_one else None

    @cached_property
    def _host_stands_out(self) -> bool:
        if not self._host:
            return False
        if self._is_memory_kill:
            is_one_rank = len(self._struck) == 1 and self._size > 1
            return not is_one_rank and not self._is_on_many_hosts
        if self._of_host or not self._signed:
            return self._is_hardware or self._others_differ
        on_host = self._launch.ranks_by_host.get(self._hosts[0], [])
        fills_host = self._count >= max(2, 0.75 * len(on_host))
        return (self._is_hardware and self._count > 2) or (fills_host and self._others_differ)

    @cached_property
    def _is_on_many_hosts(self) -> bool:
        hit, hosts = len(self._hosts), len(self._launch.ranks_by_host)
        return hit > 1 and (2 * hit > hosts if self._is_memory_kill else hit > 2 or hit == hosts)

    @cached_property
    def _waited(self) -> set[Process]:
        return self._launch.timeline.echoes_of.keys() - set(self._signed)

    @cached_property
    def _is_common(self) -> bool:
        """Ranks that the launcher killed before they could speak say nothing either way."""
        count, size, is_spread = self._count, self._size, len(self._hosts) > 1
        if self._is_memory_kill:
            return self._is_on_many_hosts or len(self._struck) >= size
        if self._is_hardware:
            return self._is_on_many_hosts or len(self._signed) >= max(2, size)
        if size < 2 or count < 2:
            return size < 2
        if self._lead.fault in _SAME_EVERYWHERE:
            is_spread &= count > 2 or self._lead.fault == "storage"
            return is_spread or not self._waited or 2 * count >= size
        is_spread &= count > 2 and 8 * count >= size
        return is_spread or count >= size / (2 if self._waited else 3)

    @cached_property
    def _others_differ(self) -> bool:
        """Whether another host was heard from, and so would have shown the same error."""
        launch = self._launch
        processes = [*launch.rows.ranks.values(), *(e.process for e in launch.rows.events)]
        on_host = {rank for host in self._hosts for rank in launch.ranks_by_host.get(host, [])}
        return any(
            process.host not in (None, *self._hosts)
            or (on_host and process in self._waited and process.rank not in (None, *on_host))
            for process in processes
            if process.heard or process.shared
        )


def _device(launch: Launch, lead: Trouble) -> Locus:
    """The line names a GPU of its host, which need not be the writer's."""
    event, writer, host = lead.event, lead.process, lead.process.host
    gpu = Gpu(event.number("gpu"), bus_id(event.fields.get("bus_id", "")))
    if gpu == Gpu():
        if writer.rank is not None:
            return Locus("rank", (writer,))
        return at_host(launch, host) if host else UNCLEAR
    for rank in launch.ranks_by_host.get(host or "", []):
        own = launch.node.placed(launch.rows.ranks[rank]).gpu
        if own.bus_id == gpu.bus_id if gpu.bus_id else own.index == gpu.index:
            return Locus("rank", (launch.rows.ranks[rank],))
    device = Process(host=host, gpu=gpu)
    if writer.rank is not None and launch.node.placed(writer).gpu == Gpu():
        is_alone = all(t.process is writer or t.process.shared for t in launch.timeline.troubles)
        if gpu.index == writer.local_rank or (is_alone and None in (gpu.index, writer.local_rank)):
            return Locus("rank", (writer,), device)
    return Locus("gpu", (device,))


def _how_many(count: int, launch: Launch) -> str:
    """Unlabelled repeats may be one process's, so none is counted beyond the job's known size."""
    size = launch.timeline.size
    if not 2 <= count <= size:
        return ""
    known = launch.rows.world_size
    share = f"At least {count} of {known}" if known else f"At least {count}"
    share = share if count != known else "Both" if count == 2 else f"All {count}"
    cleared = "GPU or host" if len(launch.rows.all_hosts) > 1 else "GPU"
    return f"{share} processes hit the same error, so no one {cleared} is to blame."
