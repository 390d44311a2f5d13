"""Bytes through the host's network ports: the stand-in for NCCL's send and receive counts."""

from __future__ import annotations

import contextlib
from pathlib import Path


def nic_counters(root: Path = Path("/")) -> list[tuple[str, float]]:
    """Totals over all RDMA ports or, without any, over all interfaces but loopback."""
    ports = _rdma_ports(root) or _interfaces(root)
    if not ports:
        return []
    sent, received = map(sum, zip(*ports))
    return [("nic_tx_bytes", sent), ("nic_rx_bytes", received)]


def _rdma_ports(root: Path) -> list[tuple[int, int]]:
    ports = []
    for counters in root.glob("sys/class/infiniband/*/ports/*/counters"):
        with contextlib.suppress(OSError, ValueError):  # some drivers answer "N/A"
            sent = int((counters / "port_xmit_data").read_bytes())
            received = int((counters / "port_rcv_data").read_bytes())
            ports.append((4 * sent, 4 * received))  # counted in units of 4 bytes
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
