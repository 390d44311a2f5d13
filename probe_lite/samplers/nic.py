"""Bytes through the host's network ports: the stand-in for NCCL's send and receive counts."""

from __future__ import annotations

import contextlib
from pathlib import Path

# What a port sent and received, and the bytes in one count.
_RDMA_COUNTERS = (
    ("counters/port_xmit_data", "counters/port_rcv_data", 4),
    ("hw_counters/tx_bytes", "hw_counters/rx_bytes", 1),  # EFA
)


def nic_counters(root: Path = Path("/")) -> list[tuple[str, float]]:
    """Totals over all RDMA ports or, without any, over all interfaces but loopback."""
    ports = _rdma_ports(root) or _interfaces(root)
    if not ports:
        return []
    sent, received = map(sum, zip(*ports))
    return [("nic_tx_bytes", sent), ("nic_rx_bytes", received)]


def _rdma_ports(root: Path) -> list[tuple[int, int]]:
    ports = []
    for port in root.glob("sys/class/infiniband/*/ports/*"):
        for sent, received, unit in _RDMA_COUNTERS:
            with contextlib.suppress(OSError, ValueError):  # some drivers answer "N/A"
                counts = int((port / sent).read_bytes()), int((port / received).read_bytes())
                ports.append((unit * counts[0], unit * counts[1]))
                break
    return ports


def _interfaces(root: Path) -> list[tuple[int, int]]:
    ports = []
    with contextlib.suppress(OSError, ValueError, IndexError):
        for line in (root / "proc/net/dev").read_text().splitlines()[2:]:
            name, _, numbers = line.rpartition(":")
            if name.strip() != "lo":
                fields = numbers.split()
                ports.append((int(fields[8]), int(fields[0])))
    return ports
