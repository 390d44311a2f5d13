"""NCCL's RAS report, which exists only while the job lives."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from pathlib import Path

from probe_lite.collect.files import save
from probe_lite.collect.ranks import Process
from probe_lite.collect.steps import Outcome, time_left
from probe_lite.collect.tools import MAX_OUTPUT, save_first

_DEFAULT_PORT = 28028


def save_ras_report(
    path: Path, ranks: Sequence[Process], port: int | None, deadline: float
) -> Outcome:
    address = ("localhost", port) if port else _configured_address(ranks)
    if address is None:
        return Outcome("failed", "NCCL_RAS_ADDR is not HOST:PORT")
    client = save_first(
        path, [["ncclras", "-v", "-h", address[0], "-p", str(address[1])]], deadline
    )
    if client.status in ("ok", "timeout"):
        return client
    direct, report = _ask(address, deadline)
    if report:
        save(path, report)
    return client if client.status == "failed" and not report else direct


def _configured_address(ranks: Sequence[Process]) -> tuple[str, int] | None:
    # The job's own setting comes first: a shell opened later does not have it.
    for environment in (*(rank.environment for rank in ranks), os.environ):
        if setting := environment.get("NCCL_RAS_ADDR"):
            host, _, port = setting.rpartition(":")
            is_valid = port.isdecimal() and 0 < int(port) < 65536
            return (host.strip("[]") or "localhost", int(port)) if is_valid else None
    return "localhost", _DEFAULT_PORT


def _ask(address: tuple[str, int], deadline: float) -> tuple[Outcome, bytes]:
    report = bytearray()
    outcome = Outcome("ok", "from the RAS port")
    try:
        with socket.create_connection(address, time_left(deadline)) as connection:
            connection.sendall(b"verbose status\n")
            while len(report) < MAX_OUTPUT:
                connection.settimeout(time_left(deadline))
                block = connection.recv(1 << 16)
                if not block:
                    break
                report += block
    except ConnectionRefusedError:
        outcome = Outcome("missing", "nothing listens on the RAS port")
    except (socket.timeout, BlockingIOError):  # the latter when no time at all was left
        outcome = Outcome("timeout", "the RAS port gave no full answer in time")
    except OSError as error:
        outcome = Outcome("failed", f"the RAS port: {error.strerror}")
    if outcome.status == "ok" and not report:
        outcome = Outcome("failed", "the RAS port closed without an answer")
    return outcome, bytes(report[:MAX_OUTPUT])
