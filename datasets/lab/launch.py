"""Starts one torchrun for each host, and leaves none of their processes behind."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .network import INTERFACE, Network
from .scenarios import RANKS

TORCHRUN = [sys.executable, "-m", "torch.distributed.run"]
SETTINGS = {"OMP_NUM_THREADS": "1", "PROBE_LITE_INTERVAL": "0.2", "PROBE_LITE_STALL": "2"}


def _placement(network: Network | None, node: int) -> list[str]:
    if network is None:
        # Port 0 is any free one, so that labs can run side by side.
        local = "--rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1"
        return [*TORCHRUN, f"--nproc-per-node={RANKS}", *local.split()]
    enter = ["ip", "netns", "exec", network.namespace(node)]
    place = [f"--nnodes={RANKS}", f"--node-rank={node}", f"--master-addr={network.address(0)}"]
    return [*enter, *TORCHRUN, *place, "--nproc-per-node=1", "--master-port=29500"]


@contextmanager
def torchrun(
    network: Network | None, node: int, host: str, plan: str, inputs: Path
) -> Iterator[subprocess.Popen[bytes]]:
    script = Path(__file__).with_name("train.py")
    job = ["-m", "probe_lite", "--out", str(inputs / "probe"), str(script)]
    settings = {
        **SETTINGS,
        "GLOO_SOCKET_IFNAME": INTERFACE if network else "lo",
        "PROBE_LITE_HOST": host,
        "LAB_PLAN": plan,
    }
    with (inputs / f"{host}.log").open("wb") as log:
        agent = subprocess.Popen(
            [*_placement(network, node), *job],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            env=os.environ | settings,
            start_new_session=True,
        )
    try:
        yield agent
    finally:
        if agent.poll() is None:
            _kill_tree(agent.pid)
        agent.wait()


def _kill_tree(pid: int) -> None:
    """torchrun gives each worker a session of its own, so killing its group would miss them."""
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)  # no new children while we look
        for child in _children(pid):
            _kill_tree(child)
        os.kill(pid, signal.SIGKILL)


def _children(parent: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == parent:
                found.append(int(stat.parent.name))
    return found
