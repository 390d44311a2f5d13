"""nvidia-smi on each host: a looping CSV query, or one `-q` snapshot."""

from bisect import bisect_left
from collections import defaultdict
from random import Random

from .readings import (
    BLANK,
    HW_SLOWDOWN,
    HW_THERMAL,
    POWER_BRAKE,
    POWER_CAP,
    SW_THERMAL,
    Readings,
    Series,
)
from .scene import Written, clock

_COLUMNS = {
    "util": ("utilization.gpu", "%"), "clock": ("clocks.current.sm", "MHz"),
    "temp": ("temperature.gpu", ""), "power": ("power.draw", "W"), "memory": ("memory.used", "MiB"),
    "reasons": ("clocks_event_reasons.active", ""), "width": ("pcie.link.width.current", ""),
    "dbe": ("ecc.errors.uncorrected.volatile.total", ""),
}  # fmt: skip
_REASONS = {
    "Idle": 1, "SW Power Cap": POWER_CAP, "HW Slowdown": HW_SLOWDOWN,
    "    HW Thermal Slowdown": HW_THERMAL, "    HW Power Brake Slowdown": POWER_BRAKE,
    "SW Thermal Slowdown": SW_THERMAL,
}  # fmt: skip
# One reading cannot show a change, so only states that speak for themselves count.
_SEEN_IN_A_SNAPSHOT = {"gpu_lost": ("util", "xid"), "gpu_memory": ("dbe",),
                       "gpu_pcie": ("width",), "gpu_throttle": ("reasons",)}  # fmt: skip


def write_query_csv(rng: Random, readings: Readings) -> Written:
    fields, units = tuple(_COLUMNS)[: rng.choice((5, 8, 8))], rng.random() < 0.6
    titles = [
        f"{name} [{unit}]" if unit else name for name, unit in map(_COLUMNS.__getitem__, fields)
    ]
    header = ", ".join(("timestamp", "index", "pci.bus_id", *titles)) + "\n"
    files = {}
    for host in readings.scene.hosts:
        stamps = [clock(at + host.clock_skew, "%Y/%m/%d %H:%M:%S.120") for at in readings.times]
        lines = []
        for series in (series for series in readings.series if series.host is host):
            identity = f"{series.gpu.index}, 0000{series.gpu.bus_id.upper()}"
            rows = zip(stamps, *(_cells(series, field, units) for field in fields), strict=False)
            lines += [f"{stamp}, {identity}, {', '.join(cells)}\n" for stamp, *cells in rows]
        files[f"{host.name}/nvidia-smi.csv"] = header + "".join(sorted(lines))
    return files, readings.proofs(fields)


def write_snapshots(rng: Random, readings: Readings) -> Written:
    scene = readings.scene
    story = scene.run.story
    # Someone looks at a slow job while it runs; an epilog looks once the job is over.
    running = story.fault == "gpu_throttle" or (story.fault == "none" and rng.random() < 0.5)
    at = bisect_left(readings.times, story.onset) - 1 if running else len(readings.times) - 1
    blocks: defaultdict[int, list[str]] = defaultdict(list)
    for series in readings.series:
        blocks[series.host.index].append(_block(readings, series, at))
    files = {
        f"{host.name}/nvidia-smi-q.txt": "\n==============NVSMI LOG==============\n\n"
        + _row(0, "Timestamp", clock(readings.times[at] + host.clock_skew, "%a %b %d %H:%M:%S %Y"))
        + _row(0, "Driver Version", scene.driver)
        + _row(0, "Attached GPUs", len(blocks[host.index]))
        + "\n".join(blocks[host.index])
        for host in scene.hosts
        if not scene.is_down(host)
    }
    return files, readings.proofs(_SEEN_IN_A_SNAPSHOT.get(story.fault, ()))


def _cells(series: Series, field: str, units: bool) -> list[str]:
    unit = _COLUMNS[field][1]
    shape = {"reasons": "0x%016X", "power": "%.2f"}.get(field, "%d")
    suffix = f" {unit}" if units and unit else ""
    blank = "[Unknown Error]" if series.lost else "[N/A]"
    values = series.values[field][: series.length]
    return [blank if value == BLANK else shape % value + suffix for value in values]


def _row(depth: int, name: str, value: object = None) -> str:
    label = "    " * depth + name
    return f"{label}\n" if value is None else f"{label:<42}: {value}\n"


def _block(readings: Readings, series: Series, at: int) -> str:
    gpu, model = series.gpu, readings.scene.model
    if series.lost:
        return (
            f"Unable to determine the device handle for GPU{gpu.index}: {gpu.bus_id.upper()}: "
            "Unknown Error\n"
        )
    now = {name: column[at] for name, column in series.values.items()}
    reasons = max(now["reasons"], 0)
    shown = {name: "N/A" if value == BLANK else value for name, value in now.items()}
    rows: list[tuple[int, str, object]] = [
        (0, f"GPU 0000{gpu.bus_id.upper()}", None), (1, "Product Name", model.name),
        (1, "GPU UUID", gpu.uuid), (1, "Minor Number", gpu.index),
        (1, "PCI", None), (2, "Bus Id", f"0000{gpu.bus_id.upper()}"), (2, "GPU Link Info", None),
        (3, "Link Width", None), (4, "Max", "16x"), (4, "Current", f"{now['width']}x"),
        (2, "Replays Since Reset", now["replays"]), (1, "Clocks Event Reasons", None),
        *((2, name, "Active" if reasons & bit else "Not Active") for name, bit in _REASONS.items()),
        (1, "FB Memory Usage", None), (2, "Total", f"{model.mebibytes} MiB"),
        (2, "Used", f"{now['memory']} MiB"),
        (1, "Utilization", None), (2, "Gpu", f"{now['util']} %"),
        (1, "ECC Errors", None), (2, "Volatile", None), (3, "DRAM Uncorrectable", shown["dbe"]),
        (2, "Aggregate", None), (3, "DRAM Uncorrectable", now["remapped"]),
        (1, "Remapped Rows", None), (2, "Uncorrectable Error", now["remapped"]),
        (2, "Pending", "Yes" if now["remap_pending"] else "No"),
        (2, "Remapping Failure Occurred", "No"), (1, "Temperature", None),
        (2, "GPU Current Temp", "N/A" if now["temp"] == BLANK else f"{now['temp']} C"),
        (1, "GPU Power Readings", None), (2, "Power Draw", f"{now['power']:.2f} W"),
        (2, "Current Power Limit", f"{model.watts:.2f} W"),
        (1, "Clocks", None), (2, "SM", f"{now['clock']} MHz"),
        (1, "Max Clocks", None), (2, "SM", f"{model.clock} MHz"),
    ]  # fmt: skip
    return "".join(_row(*row) for row in rows)
