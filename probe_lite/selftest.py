"""`--selftest`: tries each hook on a job of one rank, and reads back what it recorded."""

from __future__ import annotations

import functools
import importlib
import os
import tempfile
import time
from typing import Any, Callable

from probe_lite import api
from probe_lite.reader import read
from probe_lite.recorder.probe import Probe
from probe_lite.samplers import nvml
from probe_lite.samplers.nic import nic_counters


def _recorded(probe: Probe, op: str, action: Callable[[], object], patience: float = 5) -> None:
    """Raise unless `action` leaves a finished record of `op`."""
    if probe.journal.file is None:
        raise OSError("no file could be written")
    path = probe.journal.file.path
    before = len(read(path).records)
    action()
    deadline = time.monotonic() + patience
    while not any(each.op == op and each.finished > 0 for each in read(path).records[before:]):
        if time.monotonic() > deadline:
            raise LookupError(f"no finished {op} was recorded")
        time.sleep(0.05)


def _host_trials(torch: Any) -> dict[str, tuple[str, Callable[[], object]]]:
    dist, x = torch.distributed, torch.ones(4)
    reduce_scatter = getattr(dist, "reduce_scatter_single", None) or dist.reduce_scatter_tensor

    def functional() -> object:
        module = importlib.import_module("torch.distributed._functional_collectives")
        issue = getattr(module, "reduce_scatter_single", None) or module.reduce_scatter_tensor
        return issue(x, "sum", 0, dist.group.WORLD) + 0

    def ddp() -> None:
        model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
        model(x).sum().backward()

    return {
        "collectives": ("all_reduce", ddp),
        # Not the form with a list, which gloo lacks before torch 2.8.
        "waits": ("reduce_scatter", lambda: reduce_scatter(x, x + 1)),
        "functional waits": ("reduce_scatter", functional),
        "steps": ("step", lambda: torch.optim.SGD([torch.nn.Parameter(x)], lr=0.1).step()),
    }


def _try_nccl(torch: Any, probe: Probe) -> None:
    dist, x = torch.distributed, torch.ones(4, device="cuda")
    group = dist.new_group(backend="nccl")
    _recorded(probe, "all_reduce", lambda: dist.all_reduce(x, group=group))
    _recorded(probe, "all_reduce", lambda: dist.all_reduce(x, group=group, async_op=True).wait())
    records = read(probe.journal.file.path).records[-2:] if probe.journal.file else []
    if not all(0 < each.arrived <= each.finished for each in records):
        raise LookupError("the GPU's times were not recorded")


def _try_nvml(torch: Any) -> None:
    gpu = nvml.identify(torch.cuda, 0)
    if not nvml.Device(gpu["uuid"], gpu["bus_id"]).read():
        raise LookupError("no metric can be read")


def _report(name: str, trial: Callable[[], None]) -> bool:
    try:
        trial()
    except Exception as error:
        print(f"{name:18}FAILED: {error!r}")
        return False
    print(f"{name:18}ok")
    return True


def _try_all(torch: Any, probe: Probe) -> bool:
    trials, results = _host_trials(torch), []
    for name, problem in probe.problems.items():
        if problem:
            print(f"{name:18}FAILED: {problem}")
            results.append(False)
        elif name in trials:
            results.append(_report(name, functools.partial(_recorded, probe, *trials[name])))
        else:
            print(f"{name:18}installed, not tried")
    if torch.cuda.is_available():
        results.append(_report("nccl", lambda: _try_nccl(torch, probe)))
        results.append(_report("nvml", lambda: _try_nvml(torch)))
    else:
        print(f"{'nccl':18}not tried: no GPU\n{'nvml':18}not tried: no GPU")
    print(f"{'nic':18}{'ok' if nic_counters() else 'no counters on this host'}")
    return all(results)


def selftest() -> int:
    """Print a line for each hook. The status is 1 if any that was tried failed."""
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = "lo"
    try:
        torch = importlib.import_module("torch")
        print(f"{'torch':18}{torch.__version__}")
        dist = torch.distributed
        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    except Exception as error:
        print(f"{'torch':18}FAILED: {error!r}")
        return 1
    with tempfile.TemporaryDirectory() as folder:
        probe = api.switch_on(folder, requested=True)
        with api.phase("selftest"):
            passed = probe is not None and _try_all(torch, probe)
    dist.destroy_process_group()
    return 0 if passed else 1
