"""The baseline for speed: ripgrep counting the lines that hold one of 200 literals."""

import os
import subprocess
from pathlib import Path

from gpu_forensics.parsers.joblog.catalogue import built_in_signatures


def write_literals(path: Path) -> Path:
    own = [s.literals[0] for s in built_in_signatures()]
    own += [literal for s in built_in_signatures() for literal in s.literals[1:]]
    path.write_text("\n".join(list(dict.fromkeys(own))[:200]) + "\n")
    return path


def ripgrep_seconds(literals: Path, *paths: Path) -> float:
    """Its CPU, start-up included. It reads every file, as a diagnosis does."""
    command = ["rg", "-c", "-F", "--no-ignore", "--text", "-f", literals, *paths]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    process.returncode = 0
    return usage.ru_utime + usage.ru_stime
