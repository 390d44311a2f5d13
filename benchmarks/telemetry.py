"""One hour of 1 Hz telemetry from 1,024 GPUs, against pyarrow reading the same CSV."""

import json
import sys
import tempfile
from pathlib import Path

from measure import TOOL, measure, side_by_side

GPUS, SECONDS, CULPRIT = 1024, 3600, 333


def write(path: Path) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    rng, rows = np.random.default_rng(0), GPUS * SECONDS
    second, gpu = np.divmod(np.arange(rows), GPUS)
    hot, zero = (gpu == CULPRIT) & (second > 1500), np.zeros(rows, int)
    metrics = {
        "SM_CLOCK": np.where(hot, 900, 1755) + 15 * rng.integers(4, size=rows),
        "MEM_CLOCK": zero + 2619,
        "GPU_TEMP": np.where(hot, 89, 60) + rng.integers(4, size=rows),
        "MEMORY_TEMP": 65 + rng.integers(4, size=rows),
        "POWER_USAGE": np.round(np.where(hot, 450, 680) + rng.normal(0, 8, rows), 2),
        "GPU_UTIL": 95 + rng.integers(6, size=rows),
        "FB_USED": zero + 71234,
        "CLOCKS_EVENT_REASONS": np.where(hot, 0x20, 4),
        "XID_ERRORS": zero,
        "ECC_DBE_VOL_TOTAL": zero,
        "PCIE_REPLAY_COUNTER": gpu % 7,
        "NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL": zero,
    }
    who = {
        "timestamp": pa.array(1_767_600_000 + second).cast(pa.timestamp("s")),
        "host": pa.array([f"n{n:03}" for n in range(GPUS // 8)]).take(gpu // 8),
        "gpu": gpu % 8,
    }
    columns = who | {f"DCGM_FI_DEV_{name}": values for name, values in metrics.items()}
    pyarrow.csv.write_csv(pa.table(columns), path)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = str(Path(scratch, "telemetry.csv"))
        measure([sys.executable, __file__, path])  # apart, or its memory would count as ours
        read = "import sys, pyarrow.csv; pyarrow.csv.read_csv(sys.argv[1])"
        ours, bare = side_by_side(
            [TOOL, "diagnose", path, "--format", "json"], [sys.executable, "-c", read, path], 3
        )
    print(
        f"{json.loads(ours.output)['summary'].splitlines()[0]}\n{ours.cpu:.1f} s CPU, "
        f"{ours.peak_mib:.0f} MiB; {ours.cpu / bare.cpu:.2f} times the CPU of read_csv"
    )


if __name__ == "__main__":
    write(Path(sys.argv[1])) if sys.argv[1:] else main()
