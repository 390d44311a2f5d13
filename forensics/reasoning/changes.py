"""What differs between a run and the good one that was given as its baseline."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.versions import versions_of
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.settings import read_settings
from gpu_forensics.parsers.text.hosts import fold_hosts
from gpu_forensics.remedies.releases import NAMES
from gpu_forensics.verdict import Change

Kind = Literal["version", "setting", "argument", "hosts", "world_size", "transport"]

# These differ in every run.
_INCIDENTAL = re.compile(
    r"(?i)(?:^|[_.])(?:rank|port|addr|pid|date|time|timestamp|(?:job|run|rdzv|comm)_?id|run_name"
    r"|endpoint|host(?:name|id)?|logging_dir|debug_file|world_info)$"
)
_OBJECT_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_PYTHON = re.compile(r"/python(3\.\d+)/")
_MOST_CHANGES = 200


def changes_since_baseline(
    launch: Launch, sources: list[Source], good_sources: list[Source]
) -> list[Change]:
    """Only what both logs show is compared: a value that one did not print has not changed."""
    good = launch.baseline
    if good is None:
        return []
    printed = [
        read_settings(own, _spans(run)) for own, run in ((good_sources, good), (sources, launch))
    ]
    variables = [
        {name: value for name, value in own.items() if name.isupper()} | _nccl_settings(run)
        for own, run in zip(printed, (good, launch), strict=True)
    ]
    arguments = [{n: v for n, v in own.items() if not n.isupper()} for own in printed]
    # NCCL names every variable that it reads, so there an absence tells.
    both_told = all(run.timeline.facts("network") for run in (good, launch))
    told = {name for run in (good, launch) for name in _nccl_settings(run)} if both_told else set()
    return [
        *_differences("version", _versions(good), _versions(launch)),
        *_differences("transport", _transports(good), _transports(launch)),
        *_differences("world_size", _size(good), _size(launch)),
        *_differences("setting", variables[0], variables[1], told | _on_one_side(*variables)),
        *_differences("argument", arguments[0], arguments[1], _on_one_side(*arguments)),
        *_hosts(good.rows.all_hosts, launch.rows.all_hosts),
    ][:_MOST_CHANGES]


def setup_of(launch: Launch) -> dict[Kind, dict[str, str]]:
    """What a launch ran with, as far as is known without reading its files again."""
    settings = {n: v for n, v in _nccl_settings(launch).items() if not _INCIDENTAL.search(n)}
    return {
        "version": _versions(launch),
        "transport": _transports(launch),
        "world_size": _size(launch),
        "setting": settings,
    }


def _size(launch: Launch) -> dict[str, str]:
    return {"world size": str(size)} if (size := launch.rows.world_size) else {}


def _on_one_side(*runs: Mapping[str, str]) -> set[str]:
    """A few names that one run lacks were added or dropped. Many mean that it printed less."""
    before, after = runs
    new, shared = after.keys() ^ before.keys(), after.keys() & before.keys()
    return set(new) if len(new) <= len(shared) else set()


def _differences(
    kind: Kind, before: Mapping[str, str], after: Mapping[str, str], also: set[str] | None = None
) -> Iterator[Change]:
    for name in sorted((before.keys() & after.keys()) | (also or set())):
        old, new = (_OBJECT_ADDRESS.sub("", run.get(name, "")) or None for run in (before, after))
        if old != new and not _INCIDENTAL.search(name):
            yield Change(kind=kind, name=name, before=old, after=new)


def _spans(launch: Launch) -> dict[str, range]:
    """Up to the first sign of its end, since a failure's report has `name: value` lines too."""
    timeline = launch.timeline
    ends = [*(t.event for t in timeline.troubles), *(d.event for d in timeline.deaths)]
    ends += [*timeline.echoes, *timeline.stops]
    until = {event.file: event.line for event in sorted(ends, key=lambda event: -event.line)}
    lines = dict.fromkeys(launch.last_lines, 0)
    for row in launch.rows.outputs:
        lines[row.file] += row.lines
    return {
        file: range(max(1, end - lines[file] + 1), until.get(file, end + 1))
        for file, end in launch.last_lines.items()
    }


def _values(launch: Launch, topic: str) -> str:
    return ", ".join(sorted({event.fields["value"] for event in launch.timeline.facts(topic)})[:4])


def _versions(launch: Launch) -> dict[str, str]:
    found = versions_of(launch.timeline)
    versions = {NAMES.get(name, name): version for name, version in found.items()}
    versions |= (
        {"NCCL": every} if "nccl" in found and (every := _values(launch, "nccl_version")) else {}
    )
    versions["CUDA driver"] = _values(launch, "driver_version")
    rows = (*launch.rows.events[:500], *launch.rows.rare_lines[:500])
    pythons = {version for row in rows for version in _PYTHON.findall(row.text)}
    versions["Python"] = pythons.pop() if len(pythons) == 1 else ""
    return {name: version for name, version in versions.items() if version}


def _nccl_settings(launch: Launch) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for event in launch.timeline.facts("setting"):
        values.setdefault(event.fields["name"], set()).add(event.fields["value"])
    return {name: ", ".join(sorted(own)[:4]) for name, own in values.items()}


def _transports(launch: Launch) -> dict[str, str]:
    ways = {
        re.sub(r"/\d+(?:\(\d+\))?", "", e.fields["value"])
        for e in launch.timeline.facts("transport")
    }
    adapters = {event.fields["value"].count("/") for event in launch.timeline.facts("nics")}
    found = {
        "network": _values(launch, "network"),
        "transport between hosts": ", ".join(sorted(w for w in ways if w.startswith("NET"))),
        "transport within a host": ", ".join(sorted(w for w in ways if not w.startswith("NET"))),
        "RDMA adapters a host": ", ".join(map(str, sorted(adapters))),
        "NVLS": _values(launch, "nvls"),
    }
    return {name: value for name, value in found.items() if value}


def _hosts(before: set[str], after: set[str]) -> Iterator[Change]:
    """Shows only those that one run had and the other had not."""
    if before and after and before != after:
        old, new = (
            fold_hosts(sorted(own))[:400] or "no other" for own in (before - after, after - before)
        )
        name = "hosts that differ" if before & after else "hosts"
        yield Change(kind="hosts", name=name, before=old, after=new)
