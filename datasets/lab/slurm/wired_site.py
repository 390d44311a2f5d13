"""The lab's cluster as a site would set it up: the tool installed, an epilog, and a plain user."""

import json
import shlex
import shutil
import sys
import sysconfig
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from gpu_forensics.datasets.lab.runner import LabError

from . import config
from .cluster import Cluster, run
from .config import STATE, WORK
from .isolation import PATH
from .job import Submitted

USER = 65534  # nobody
TOOL = STATE / "tool"
BIN, EXAMPLES = TOOL / "bin", TOOL / "examples"
WAIT_LIMIT, POLL = 400.0, 2.0

# A requeued job waits until its credential has expired, by default for two minutes.
_SETTINGS = config.SLURM.replace("AuthInfo=", "AuthInfo=cred_expire=20,") + f"Epilog={BIN}/epilog\n"
_AS_USER = [
    *["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"],
    *["env", f"PATH={BIN}:{PATH}", f"GPU_FORENSICS_BIN={BIN}"],
    *["OMP_NUM_THREADS=1", "GLOO_SOCKET_IFNAME=lo"],
]


def start_site(out: Path, examples: Path) -> Cluster:
    cluster = Cluster(out / "daemons", _SETTINGS)
    cluster.start(prepare=lambda: _install(examples, out / "daemons/epilog.log"))
    return cluster


def as_user(*command: str, cwd: Path) -> str:
    return run(*_AS_USER, *command, cwd=cwd)


def folder_of(name: str) -> Path:
    folder = WORK / name
    folder.mkdir()
    shutil.chown(folder, USER, USER)
    return folder


def sbatch(folder: Path, *arguments: str, quirk: str = "", steps: int = 3600) -> Submitted:
    shutil.copy(Path(__file__).with_name("train.py"), folder)
    plan = {"quirk": quirk, "rank": 0, "task": 0, "steps": steps, "gloo": False, "farewell": True}
    (folder / "plan.json").write_text(json.dumps(plan), "utf-8")
    return Submitted(as_user("sbatch", "--parsable", *arguments, cwd=folder).strip(), folder)


def wait_until(what: str, is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + WAIT_LIMIT
    while not is_so():
        if time.monotonic() > deadline:
            raise LabError(f"waited {WAIT_LIMIT:.0f} s for {what}")
        time.sleep(POLL)


def _install(examples: Path, errors: Path) -> None:
    """The lab's own Python may be in root's home, so the user gets it at a path of the lab's."""
    shutil.copytree(examples, EXAMPLES)
    for package in ("gpu_forensics", "probe_lite"):
        shutil.copytree(str(files(package)), TOOL / "packages" / package)
    for name, source in {"python": sys.base_prefix, "site": sysconfig.get_path("platlib")}.items():
        (TOOL / name).mkdir()
        run("mount", "--bind", "-o", "ro", source, str(TOOL / name))
    version = f"python{sysconfig.get_python_version()}"
    own = TOOL / "venv/lib" / version / "site-packages"
    own.mkdir(parents=True)
    (own / "lab.pth").write_text(f"{TOOL}/packages\n{TOOL}/site\n", "utf-8")
    (TOOL / "venv/pyvenv.cfg").write_text(f"home = {TOOL}/python/bin\n", "utf-8")
    (TOOL / "venv/bin").mkdir()
    (TOOL / "venv/bin/python").symlink_to(TOOL / "python/bin" / version)
    main = "import sys; from gpu_forensics.cli.app import main; sys.exit(main())"
    programs = {
        "python": f'LD_LIBRARY_PATH={TOOL}/python/lib exec {TOOL}/venv/bin/python "$@"',
        "gpu-forensics": f'exec {BIN}/python -c "{main}" "$@"',
        "torchrun": f'exec {BIN}/python -m torch.distributed.run "$@"',
        "epilog": f"GPU_FORENSICS_BIN={BIN} GPU_FORENSICS_EVIDENCE={STATE}/evidence "
        f"GPU_FORENSICS_ERRORS={shlex.quote(str(errors))} exec {EXAMPLES}/slurm-epilog.sh",
    }
    BIN.mkdir()
    for name, line in programs.items():
        (BIN / name).write_text(f"#!/bin/sh\n{line}\n", "utf-8")
        (BIN / name).chmod(0o755)
    run(f"{BIN}/python", "-m", "compileall", "-q", f"{TOOL}/packages")
