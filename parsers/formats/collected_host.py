"""host.json, which the collector writes beside a node's other files."""

from typing import Any

from gpu_forensics.parsers.evidence.node import Gpu, HostInfo, Placement, folder_of
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.format import JsonFormat
from gpu_forensics.parsers.text.devices import bus_id
from gpu_forensics.parsers.text.hosts import short_host

HOST_FILE_VERSION = 1


def _read_host_file(documents: list[Any], parsed: ParsedFile) -> bool:
    own = next((d for d in documents if isinstance(d, dict) and "gpu_forensics_host" in d), None)
    if own is None:
        return False
    if own["gpu_forensics_host"] > HOST_FILE_VERSION:
        parsed.problems.append("written by a newer release; only the known keys were read")
    clock = {
        key: None if own.get(key) is None else float(own[key])
        for key in ("utc_offset", "boot_time")
    }
    info = HostInfo(
        folder_of(parsed.name),
        short_host(own["host"]),
        clock["utc_offset"],
        clock["boot_time"],
        str(own.get("node") or "") or None,
    )
    info.processes = [
        Placement(
            int(p["pid"]),
            int(p["rank"]),
            Gpu(None, bus_id(p.get("bus_id") or ""), p.get("gpu_uuid")),
        )
        for p in own.get("processes", [])
        if p.get("rank") is not None
    ]
    parsed.node.hosts.append(info)
    parsed.problems += [
        f"{step['name']} did not answer in time"
        for step in own.get("steps", [])
        if step["status"] == "timeout"
    ]
    if any((step["name"], step["status"]) == ("kernel", "failed") for step in own.get("steps", [])):
        parsed.problems.append("the collector could not read the kernel log; run it as root")
    if any("py-spy is not on PATH" in str(step.get("detail")) for step in own.get("steps", [])):
        parsed.problems.append("the collector took no stacks, since py-spy is not installed")
    return True


COLLECTED_HOST = JsonFormat(
    "collected-host",
    "node",
    rb'"gpu_forensics_host"',
    lambda documents, file: _read_host_file(documents, file.parsed),
)
