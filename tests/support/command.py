import subprocess
import sys
from pathlib import Path


def cli(*arguments, stdin=None):
    command = [Path(sys.executable).with_name("gpu-forensics"), *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=300, check=False
    )
