"""Who and when this node is: what places its files in a job and on a timeline."""

from __future__ import annotations

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

HOST_FILE_VERSION = 1


def short_hostname() -> str:
    return socket.gethostname().partition(".")[0] or "unknown-host"


def describe_host(now: float) -> dict[str, object]:
    local = time.localtime(now)
    return {
        "gpu_forensics_host": HOST_FILE_VERSION,  # first, as the file is recognised by it
        "host": short_hostname(),
        "collected_at": round(now, 3),
        "utc_offset": local.tm_gmtoff,
        "time_zone": local.tm_zone,
        "boot_time": boot_time(),
        "job_id": job_id(),
        "node": os.environ.get("NODE_NAME") or None,
    }


def job_id() -> str | None:
    return os.environ.get("SLURM_JOB_ID") or None


def boot_time() -> int | None:
    with suppress(OSError):
        for line in Path("/proc/stat").read_text().splitlines():
            if line.startswith("btime "):
                return int(line.split()[1])
    return None
