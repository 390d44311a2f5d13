"""Notes on the configuration that NCCL reports: above all, one host that differs from its peers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.rows import Event
from gpu_forensics.parsers.text.hosts import fold_hosts

_PER_HOST_SETTINGS = re.compile(r"DEBUG|FILE|HOSTID|COMM_ID|RAS_ADDR")
_MAX_SETTINGS = 5


def audit(launch: Launch) -> list[str]:
    facts = launch.timeline.facts
    over_network = [
        e
        for e in facts("transport")
        if e.fields["value"].startswith("NET/") and "Socket" not in e.fields["value"]
    ]
    notes = [
        *_differences("the network", facts("network"), _value),
        *_differences("NCCL version", facts("nccl_version"), _value),
        *_differences("CUDA driver version", facts("driver_version"), _value),
        *_differences("NVLS", facts("nvls"), _value),
        *_differences(
            "the number of RDMA adapters", facts("nics"), lambda e: str(_value(e).count("/"))
        ),
        *_fewer_adapters(launch),
        *_differences(
            "GPUDirect RDMA",
            over_network,
            lambda e: "on" if "GDRDMA" in _value(e) else "off",
            best="on",
        ),
        *_settings(facts("setting"), {e.process.host for e in facts("comm_init")}),
    ]
    networks = {_value(event) for event in facts("network")}
    if networks == {"Socket"} and len(launch.ranks_by_host) > 1:
        first = facts("network")[0]
        notes.append(
            f"NCCL used plain sockets between hosts ({first.file}:{first.quote.line}); if they "
            "have InfiniBand or EFA, it was not found."
        )
    return notes


def _value(event: Event) -> str:
    return event.fields["value"]


def _differences(
    what: str, events: list[Event], value: Callable[[Event], str], best: str | None = None
) -> Iterator[str]:
    of_host: dict[str, Event] = {}
    for event in events:
        if (host := event.process.host) and (host not in of_host or value(event) == best):
            of_host[host] = event
    counts = Counter(map(value, of_host.values()))
    usual = max(
        counts,
        key=lambda v: (counts[v], v not in ("Socket", "off", "not available"), v),
        default="",
    )
    for odd in sorted(counts.keys() - {usual})[:3]:
        hosts = sorted(host for host, event in of_host.items() if value(event) == odd)
        first = of_host[hosts[0]]
        yield (
            f"On {fold_hosts(hosts)[:200]}, {what} is {odd}; on the others it is {usual} "
            f"({first.file}:{first.quote.line})."
        )


def _fewer_adapters(launch: Launch) -> Iterator[str]:
    """NCCL's own comparison. Its ranks are global only in a communicator that spans the job."""
    rows = launch.rows
    reports = [event for event in rows.events if event.signature.id == "nccl.fewer_nics"]
    if not reports:
        return
    first = reports[0]
    begun = [
        event
        for event in launch.timeline.facts("comm_init")
        if event.process is first.process and event.file == first.file
    ]
    own = max((e for e in begun if e.line < first.line), key=lambda e: e.line, default=None)
    until = min((event.line for event in begun if event.line > first.line), default=math.inf)
    members = {e.number("member") for e in reports if e.process is first.process and e.line < until}
    hosts = {process.host or "" for rank, process in rows.ranks.items() if rank in members}
    spans_job = own is not None and own.number("comm_size") == rows.world_size
    who = (
        f"GPUs on {fold_hosts(sorted(hosts))[:200]} have"
        if spans_job and hosts and all(hosts)
        else f"rank {first.fields['member']} of one communicator has"
    )
    yield (
        f"NCCL found that {who} fewer network adapters nearby than others: "
        f"{first.fields['nics']} against {first.fields['most']} ({first.file}:{first.quote.line})."
    )


def _settings(events: list[Event], hosts: set[str | None]) -> list[str]:
    by_name: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        if not _PER_HOST_SETTINGS.search(event.fields["name"]):
            by_name[event.fields["name"]].append(event)
    notes: list[str] = []
    for name, own in sorted(by_name.items()):
        notes += _differences(name, own, _value)
        setting = {event.process.host for event in own}
        if unset := sorted(host for host in hosts - setting if host):
            notes.append(
                f"{name} is set ({own[0].file}:{own[0].quote.line}), but not on "
                f"{fold_hosts(unset)[:200]}."
            )
    return notes[:_MAX_SETTINGS]
