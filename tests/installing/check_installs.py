"""Installs the last commit as a wheel and from a git URL, and uses each outside the checkout.

It takes minutes and a package index, so `make test-installs` runs it, and `make test` does not.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
FIXTURES = CHECKOUT / "tests/fixtures"  # those named v1 were written by the first release
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "GPU_FORENSICS_WEBHOOK")
}


class Install:
    """A fresh venv, in a folder that also holds copies of all that its commands read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        shutil.copytree(CHECKOUT / "examples/failed-run", folder / "logs/failed-run")
        for name in ("probe-v1", "incidents-v1"):
            shutil.copytree(FIXTURES / name, folder / name)
        shutil.unpack_archive(FIXTURES / "store-v1.tar.xz", folder)
        shutil.unpack_archive(FIXTURES / "model-v1.tar.xz", folder / "model-v1")
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)

    def start(self, tool: str, *arguments: str, stderr: int | None = None) -> subprocess.Popen:
        print(f"{self.folder.name}: {tool} {' '.join(arguments)}", flush=True)
        return subprocess.Popen(
            [self.folder / "venv/bin" / tool, *arguments],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )

    def run(self, tool: str, *arguments: str) -> str:
        with self.start(tool, *arguments) as process:
            output = process.communicate()[0]
        assert process.returncode == 0, f"status {process.returncode}\n{output}"
        return output

    def report(self, *arguments: str) -> dict:
        return json.loads(self.run("gpu-forensics", *arguments, "--format", "json"))


def check_verdict(verdict: dict, fault: str, rank: int) -> None:
    assert (verdict["fault"], verdict["suspects"][0]["rank"]) == (fault, rank), verdict
    # A model that does not load costs only a note, and the rules answer alone.
    assert not [note for note in verdict["notes"] if "model" in note], verdict["notes"]


def check_diagnose(install: Install) -> None:
    check_verdict(install.report("diagnose", "logs"), "gpu_oom", 10)
    check_verdict(install.report("diagnose", "logs", "--model", "model-v1"), "gpu_oom", 10)
    check_verdict(install.report("diagnose", "probe-v1"), "slow_compute", 3)


def check_scan(install: Install) -> None:
    install.run("gpu-forensics", "scan", "logs", "-o", "store", "--workers", "1")
    assert "gpu_oom" in install.run("gpu-forensics", "fleet", "store", "--table", "faults")
    old_jobs = install.report("fleet", "store-v1")["jobs"]
    install.run("gpu-forensics", "scan", "logs", "-o", "store-v1", "--workers", "1")
    assert (old_jobs, install.report("fleet", "store-v1")["jobs"]) == (30, 31)


def check_watch(install: Install) -> None:
    changes = install.run("gpu-forensics", "watch", "logs", "--interval", "0.1", "--format", "json")
    assert '"gpu_oom"' in changes.splitlines()[-1], changes


def check_old_incidents(install: Install) -> None:
    """The store holds too few to train on, but they are counted only once they are read."""
    command = "gpu-forensics", "train", "-o", "model", "--incidents", "incidents-v1"
    with install.start(*command, stderr=subprocess.STDOUT) as process:
        output = process.communicate()[0]
    assert "1 usable incident" in output, output


def check_training(install: Install) -> None:
    install.run("gpu-forensics", "train", "-o", "model")
    check_verdict(install.report("diagnose", "logs", "--model", "model"), "gpu_oom", 10)


def check_training_starts(install: Install) -> None:
    with install.start(
        "gpu-forensics", "train", "-o", "model", stderr=subprocess.STDOUT
    ) as process:
        first_line = process.stdout.readline()
        process.terminate()
    assert first_line.startswith("Training on"), first_line


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wheel, git = Install(Path(scratch, "wheel")), Install(Path(scratch, "git"))
        commit = subprocess.check_output(["git", "-C", CHECKOUT, "rev-parse", "HEAD"], text=True)
        url = f"git+{CHECKOUT.as_uri()}@{commit.strip()}"
        wheel.run("pip", "wheel", "--quiet", "--no-deps", url)
        (built,) = wheel.folder.glob("*.whl")
        for install, source in ((wheel, built.name), (git, url)):
            install.run("pip", "install", "--quiet", "--no-compile", source)
            for check in (check_diagnose, check_scan, check_watch, check_old_incidents):
                check(install)
        check_training(wheel)
        check_training_starts(git)
    print("Both installs work.")


if __name__ == "__main__":
    main()
