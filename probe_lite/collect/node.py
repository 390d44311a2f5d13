"""The state of the node. Every command here only reads: none loads or resets a GPU."""

from __future__ import annotations

import resource
from functools import partial
from pathlib import Path

from probe_lite.collect.files import save
from probe_lite.collect.steps import Outcome, Step
from probe_lite.collect.tools import save_first, save_if_offered
from probe_lite.collect.vendors import has_only_other_gpus

# Only ids that DCGM 3 knows, since one unknown id fails the whole command. No profiling fields:
# watching them takes the counters from a running profiler.
_DCGM_FIELDS = (
    *(100, 101, 112),  # clocks, and why they are held down
    *(140, 150, 155, 203, 252),  # temperatures, power, utilisation, memory in use
    *(230, 240, 241),  # last Xid, power and thermal violations
    *(202, 237, 238),  # PCIe replays, generation, width
    *(310, 311, 393, 394, 395, 396),  # ECC and row remaps
    *(409, 419, 429, 439),  # NVLink errors
)
# From Hopper on, NVLink's errors are in these. Each set is asked for alone, as DCGM may lack it.
_NEWER_DCGM_FIELDS = {"dcgmi-nvlink4": (497, 498, 499), "dcgmi-nvlink5": (*range(1204, 1215), 1219)}
_ROCM_SMI_READINGS = (
    *("--showtemp", "--showpower", "--showuse", "--showclocks"),
    *("--showreplaycount", "--showrasinfo", "all"),
)
_JOURNAL = ["journalctl", "-k", "-q", "-o", "short-iso", "--no-pager"]  # -q: no "No entries" line
_KERNEL_LOG = [["dmesg"], _JOURNAL]
# It holds the Xid that led to a reboot. An old one would only accuse a GPU that has worked since.
_PREVIOUS_BOOT = [*_JOURNAL, "-b", "-1", "--since=-7d"]
_DMON = ["dcgmi", "dmon", "-c", "1", "-e"]
_NVIDIA_REPORTS = {
    "nvidia-smi-q": [["nvidia-smi", "-q"]],
    "nvidia-smi-L": [["nvidia-smi", "-L"]],
    "nvidia-smi-nvlink": [["nvidia-smi", "nvlink", "-e"]],
    "dcgmi-health": [["dcgmi", "health", "-c"]],
    "dcgmi-dmon": [[*_DMON, ",".join(map(str, _DCGM_FIELDS))]],
}
# amd-smi gets no options, since one that its release lacks fails the whole command.
_AMD_REPORTS = {
    "amd-list": [["amd-smi", "list"], ["rocm-smi", "--showbus"]],
    "amd-metric": [["amd-smi", "metric"], ["rocm-smi", *_ROCM_SMI_READINGS]],
    "amd-bad-pages": [["amd-smi", "bad-pages"], ["rocm-smi", "--showpagesinfo"]],
    "amd-xgmi": [["amd-smi", "xgmi"]],
}
_HOST_REPORTS = {
    "infiniband": [["ibstat"], ["ibv_devinfo"]],
    "lspci": [["lspci", "-vvv"]],
    "df": [["df", "-h"]],
}
_REPORTS = {"NVIDIA": _NVIDIA_REPORTS, "AMD": _AMD_REPORTS, "": _HOST_REPORTS}
_FABRIC_MANAGER_LOG = Path("/var/log/fabricmanager.log")
_FABRIC_MANAGER_TAIL = 1 << 20
_LIMITS = (
    ("core file size", "blocks, -c", resource.RLIMIT_CORE, 1024),
    ("file size", "blocks, -f", resource.RLIMIT_FSIZE, 1024),
    ("max locked memory", "kbytes, -l", resource.RLIMIT_MEMLOCK, 1024),
    ("open files", "-n", resource.RLIMIT_NOFILE, 1),
    ("stack size", "kbytes, -s", resource.RLIMIT_STACK, 1024),
    ("max user processes", "-u", resource.RLIMIT_NPROC, 1),
    ("virtual memory", "kbytes, -v", resource.RLIMIT_AS, 1024),
)


def start_node_steps(folder: Path, timeout: float) -> list[Step]:
    kernel_log = partial(save_first, folder / "kernel.log", _KERNEL_LOG, is_log=True)
    earlier_log = partial(
        save_if_offered, folder / "kernel-previous-boot.log", _PREVIOUS_BOOT, keep_end=True
    )
    steps = [
        Step("kernel", kernel_log, timeout),
        Step("kernel-previous-boot", earlier_log, timeout),
        *(
            Step(name, partial(_save_report, folder / f"{name}.txt", commands, vendor), timeout)
            for vendor, reports in _REPORTS.items()
            for name, commands in reports.items()
        ),
        Step("fabricmanager", lambda _: _save_fabric_manager_log(folder), timeout),
        Step("ulimit", lambda _: _save_limits(folder), timeout),
    ]
    dmon = next(step for step in steps if step.name == "dcgmi-dmon")
    return steps + [
        Step(name, partial(_save_newer_fields, folder / f"{name}.txt", fields, dmon), timeout)
        for name, fields in _NEWER_DCGM_FIELDS.items()
    ]


def _save_newer_fields(path: Path, fields: tuple[int, ...], dmon: Step, deadline: float) -> Outcome:
    # DCGM may give no NVLink 5 counts while ECC counts are watched (NVIDIA/DCGM issue 265).
    if dmon.wait().status != "ok":
        return Outcome("missing", "dcgmi dmon gave nothing")
    return save_if_offered(path, [*_DMON, ",".join(map(str, fields))], deadline)


def _save_report(path: Path, commands: list[list[str]], vendor: str, deadline: float) -> Outcome:
    if vendor and has_only_other_gpus(vendor):
        return Outcome("missing", f"this node's GPUs are not {vendor}'s")
    return save_first(path, commands, deadline)


def _save_fabric_manager_log(folder: Path) -> Outcome:
    if not _FABRIC_MANAGER_LOG.exists():
        return Outcome("missing", f"there is no {_FABRIC_MANAGER_LOG}")
    with _FABRIC_MANAGER_LOG.open("rb") as log:
        if log.seek(max(0, _FABRIC_MANAGER_LOG.stat().st_size - _FABRIC_MANAGER_TAIL)):
            log.readline(_FABRIC_MANAGER_TAIL)
        save(folder / _FABRIC_MANAGER_LOG.name, log.read(_FABRIC_MANAGER_TAIL))
    return Outcome("ok", str(_FABRIC_MANAGER_LOG))


def _save_limits(folder: Path) -> Outcome:
    """In the layout of bash's `ulimit -a`; a container may have no bash."""
    lines = []
    for name, unit, which, scale in _LIMITS:
        soft = resource.getrlimit(which)[0]
        value = "unlimited" if soft == resource.RLIM_INFINITY else soft // scale
        lines.append(f"{name:<24}{f'({unit})':>16} {value}\n")
    save(folder / "ulimit.txt", "".join(lines).encode())
    return Outcome("ok")
