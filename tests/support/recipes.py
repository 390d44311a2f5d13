"""Running the files in examples/, and the tools that check them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
BIN = Path(sys.executable).parent


def tool(name, *arguments, stdin=None, cwd=None):
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    command = [name, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def stand_ins(folder, **programs):
    """A folder of shell scripts, for the commands of a Slurm that is not there."""
    folder.mkdir()
    own = {name: f'exec {BIN / name} "$@"' for name in ("python", "gpu-forensics")}
    for name, body in (own | programs).items():
        (folder / name).write_text(f"#!/bin/bash\n{body}\n")
        (folder / name).chmod(0o755)
    return folder


def environment(programs, **variables):
    path = f"{programs}:{os.environ['PATH']}"
    return os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()}


def run(command, cwd, env):
    return subprocess.run(
        command, cwd=cwd, env=env, text=True, timeout=120, check=False, capture_output=True
    )
