"""Starts Slurm's daemons and runs its commands. For use under `isolation`, which ends them."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gpu_forensics.datasets.lab.runner import LabError

from . import config
from .config import MUNGE_SOCKET, NODES, STATE, WORK
from .isolation import PATH, is_isolated

START_LIMIT = 120.0
# Nothing of the caller's is passed on: its SLURM_* and SBATCH_* would change the jobs.
ENVIRONMENT = {"PATH": PATH, "LANG": "C.UTF-8", "SLURM_CONF": str(STATE / "slurm.conf")}


def run(*command: str, cwd: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise LabError(f"{' '.join(command)}: {done.stderr.strip()}")
    return done.stdout


class Cluster:
    def __init__(self, logs: Path, settings: str = config.SLURM) -> None:
        self._logs, self._settings = logs, settings
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, prepare: Callable[[], None] = lambda: None) -> None:
        """`prepare` may add to the lab's files before any daemon runs."""
        self._logs.mkdir(exist_ok=True)
        _furnish(self._settings)
        prepare()
        munge = [f"--{name}-file={STATE}/munge.{name}" for name in ("key", "pid", "seed")]
        self._spawn("munged", "munged", "-F", "-f", f"--socket={MUNGE_SOCKET}", *munge)
        database = ["--no-defaults", "--user=root", f"--datadir={STATE}/db"]
        run("mariadb-install-db", *database)
        listen = ["--bind-address=127.0.0.1", f"--socket={STATE}/db.socket"]
        self._spawn("mariadbd", "mariadbd", *database, *listen, "--skip-grant-tables")
        self._await("munged", MUNGE_SOCKET.exists)
        self._await("mariadbd", (STATE / "db.socket").exists)
        self._spawn("slurmdbd", "slurmdbd", "-D")
        self._await("slurmdbd", lambda: bool(run("sacctmgr", "list", "cluster")))
        self._spawn("slurmctld", "slurmctld", "-D", "-i")
        for node in NODES:
            slurmd = f"echo {node} >/proc/sys/kernel/hostname; exec slurmd -D -N {node}"
            self._spawn(node, "unshare", "--uts", "sh", "-c", slurmd)
        idle = ["sinfo", "--noheader", "--partition=train", "--states=idle", "--format=%D"]
        self._await("the nodes", lambda: run(*idle).strip() == str(len(NODES)))

    def freeze(self, node: str) -> None:
        """Stop all that runs on a node. As when it loses power, its peers hear nothing more."""
        host = Path(f"/proc/{self._daemons[node].pid}/ns/uts").readlink()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "ns/uts").readlink() == host:
                    os.kill(int(process.name), signal.SIGSTOP)

    def claim(self, node: str) -> None:
        """Preempt every job on a node."""
        urgent = ["--partition=urgent", f"--nodelist={node}", "--exclusive"]
        run("sbatch", *urgent, "--wrap=sleep 20", cwd=WORK)

    def _spawn(self, name: str, *command: str) -> None:
        with (self._logs / f"{name}.log").open("wb") as log:
            self._daemons[name] = subprocess.Popen(
                command, cwd=STATE, env=ENVIRONMENT, stdout=log, stderr=subprocess.STDOUT
            )

    def _await(self, what: str, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_LIMIT
        while time.monotonic() < deadline:
            for name, daemon in self._daemons.items():
                if daemon.poll() is not None:
                    raise LabError(f"{name} exited; see {self._logs / name}.log")
            with suppress(LabError):
                if ready():
                    return
            time.sleep(0.5)
        raise LabError(f"{what} did not start; see {self._logs}")


def _furnish(settings: str) -> None:
    if not is_isolated():
        raise LabError(f"not in the lab's namespaces; run python -m {__package__}")
    socket.sethostname(config.HEAD)
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # for getaddrinfo's AI_ADDRCONFIG
    run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", str(STATE.parent))
    WORK.mkdir(parents=True)
    files = {
        "hosts": config.HOSTS,
        "slurm.conf": settings,
        "slurmdbd.conf": config.SLURMDBD,
        "munge.key": os.urandom(64).hex(),
    }
    for name, text in files.items():
        (STATE / name).touch(0o644 if name in ("hosts", "slurm.conf") else 0o600)
        (STATE / name).write_text(text, "utf-8")
    run("mount", "--bind", str(STATE / "hosts"), "/etc/hosts")
