"""Kernel lines and telemetry for the job in logs.py, which runs from 12:00 on 2025-03-01."""

import json
from datetime import UTC, datetime

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC).timestamp()


def xid(
    code,
    bus="39",
    at="Mar  1 12:00:07",
    host="node1",
    text="pid='<unknown>', name=<unknown>, details",
):
    return f"{at} {host} kernel: NVRM: Xid (PCI:0000:{bus}:00): {code}, {text}"


def healthy(gpu, sample):
    wobble = (gpu + sample) % 5
    return {
        "SM_CLOCK": 1755 + 15 * wobble,
        "GPU_TEMP": 60 + wobble,
        "GPU_UTIL": 98,
        "POWER_USAGE": 690.25 + wobble,
        "XID_ERRORS": 0,
        "CLOCKS_EVENT_REASONS": 4,
        "ECC_DBE_VOL_TOTAL": 0,
    }


def readings(change=lambda gpu, sample: {}, samples=20, gpus=4):
    return [
        (gpu, sample, healthy(gpu, sample) | change(gpu, sample))
        for sample in range(samples)
        for gpu in range(gpus)
    ]


def wide_csv(rows):
    lines = ["timestamp,host,gpu," + ",".join(f"DCGM_FI_DEV_{name}" for name in rows[0][2])]
    for gpu, sample, values in rows:
        stamp = datetime.fromtimestamp(NOON + 30 * sample, UTC).strftime("%Y-%m-%d %H:%M:%S")
        lines.append(",".join(map(str, [stamp, "node1", gpu, *values.values()])))
    return lines


def prometheus(rows, start=NOON, host="node1"):
    series = {}
    for gpu, sample, values in rows:
        for name, value in values.items():
            series.setdefault((gpu, name), []).append([start + 30 * sample, str(value)])
    result = [
        {
            "metric": {
                "__name__": f"DCGM_FI_DEV_{name}",
                "Hostname": host,
                "gpu": str(gpu),
                "UUID": f"GPU-{host}-{gpu}",
                "pci_bus_id": f"00000000:{0x19 + 16 * gpu:X}:00.0",
            },
            "values": values,
        }
        for (gpu, name), values in series.items()
    ]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


def overheats(gpu, sample):
    return (
        {"SM_CLOCK": 700 + sample, "GPU_TEMP": 91, "POWER_USAGE": 410.5 + sample}
        if gpu == 2 and sample >= 8
        else {}
    )
