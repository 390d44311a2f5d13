"""One collection, from the new folder to the finished host.json."""

from __future__ import annotations

import json
import time
from pathlib import Path

from probe_lite.collect.files import new_folder, save
from probe_lite.collect.host import describe_host, short_hostname
from probe_lite.collect.hung import inspect_job
from probe_lite.collect.node import start_node_steps

DEFAULT_TIMEOUT = 20
_MAX_TIMEOUT = 86400


def collect(
    out: Path, hung: bool = False, timeout: float = DEFAULT_TIMEOUT, *, ras_port: int | None = None
) -> Path:
    """Saves this node's state in a new folder under `out`, and returns that folder.

    Raises OSError only when `out` cannot be written, and ValueError for a bad timeout or port.
    """
    if not 0 < timeout <= _MAX_TIMEOUT:
        raise ValueError(f"the timeout must be above 0 and at most {_MAX_TIMEOUT} seconds")
    if ras_port is not None and not 0 < ras_port < 65536:
        raise ValueError("the RAS port must be from 1 to 65535")
    now = time.time()
    folder = new_folder(out, short_hostname(), now)
    record = {**describe_host(now), "steps": [], "processes": []}
    # The scheduler may kill us midway, and the kernel log cannot be dated without this file.
    _save_record(folder, record)

    node_steps = start_node_steps(folder, timeout)
    job_outcomes, processes = inspect_job(folder, timeout, ras_port) if hung else ({}, [])
    outcomes = {**{step.name: step.wait() for step in node_steps}, **job_outcomes}
    steps = [
        {"name": name, "status": outcome.status, "detail": outcome.detail}
        for name, outcome in outcomes.items()
    ]
    _save_record(folder, {**record, "steps": steps, "processes": processes})
    return folder


def _save_record(folder: Path, record: dict[str, object]) -> None:
    save(folder / "host.json", f"{json.dumps(record, indent=2)}\n".encode())
