"""What node_exporter serves, for a host's InfiniBand ports, memory and boot time.

node_infiniband_link_downed_total{device="mlx5_0",port="1"} 2
"""

import re

from gpu_forensics.parsers.formats.format import Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.telemetry.host_samples import part_of
from gpu_forensics.parsers.formats.telemetry.prometheus import parse_labels
from gpu_forensics.parsers.formats.telemetry.samples import by_role

_SAMPLE = re.compile(r"(node_\w+)(?:\{(.*)\})?\s+([^\s,;]+)(?:\s+(\d{10,13}))?\s*")
_METRIC = re.compile(rb"node_(?:infiniband|edac|boot|cpu|arp)_")  # far quicker to search for
_START = re.compile(
    rb"(?m)^(?:[\w.-]+: )?(?:# TYPE )?node_(?:infiniband|edac|boot|cpu|arp)_\w+(?:\{.*\})? \S+"
    rb"(?: \d+)?\r?$"
)


def _read(lines: list[Line], file: Reading) -> bool:
    samples = [(line, found) for line in lines if (found := _SAMPLE.fullmatch(line.text))]
    # A scrape has no time of its own but this reading of the host's clock.
    clocks = [found[3] for _, found in samples if found[1] == "node_time_seconds"]
    clock = _number(clocks[0]) if len(clocks) == 1 else None
    for line, found in samples:
        labels = parse_labels(found[2] or "")
        host = by_role(labels, file.samples.columns).get("host") or line.host
        time = float(found[4][:10]) if found[4] else clock
        file.samples.of_hosts.add(host, part_of(labels), found[1], found[3], line.number, time)
    return bool(samples)


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"\d+(?:\.\d+)?(?:e\+\d\d)?", text) else None


NODE_EXPORTER = TextFormat(
    "node-exporter",
    "node",
    (b"node_infiniband_", b"node_edac_", b"node_boot_time_seconds"),
    _read,
    fits=lambda head: bool(_METRIC.search(head) and _START.search(head)),
)
