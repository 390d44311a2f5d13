"""What the environment tells the probe, and how the probe answers on stderr."""

from __future__ import annotations

import contextlib
import math
import os
import socket
import sys


def complain(text: str) -> None:
    # Not warnings.warn, which `-W error` would turn into the job's exception.
    with contextlib.suppress(Exception):
        sys.stderr.write(f"probe_lite: {text}\n")


def seconds(name: str, default: float) -> float:
    """A positive duration from the variable `name`."""
    text = os.environ.get(name)
    if not text:
        return default
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    complain(f"{name}={text} is not a positive number; using {default:g}")
    return default


def integer(*names: str) -> int | None:
    """The value of the first of these variables that holds a number."""
    for name in names:
        with contextlib.suppress(KeyError, ValueError):
            return int(os.environ[name])
    return None


def host() -> str:
    return os.environ.get("PROBE_LITE_HOST") or socket.gethostname()
