"""Runs another program within a deadline and a size limit."""

from __future__ import annotations

import os
import selectors
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from probe_lite.collect.files import save
from probe_lite.collect.steps import Outcome, time_left

MAX_OUTPUT = 8 << 20
_POLL = 0.05


def save_first(
    path: Path, commands: Sequence[Sequence[str]], deadline: float, is_log: bool = False
) -> Outcome:
    """Saves the output of the first command that works, or else every one's complaint.

    A log keeps its end if it is too long, and an empty one could not be read.
    """
    tried: list[Outcome] = []
    kept = b""
    for command in commands:
        outcome, output = run_tool(command, deadline, is_log)
        if is_log and outcome.status == "ok" and not output:
            outcome = Outcome("failed", f"{outcome.detail}: no entries that this user may read")
        tried.append(outcome)
        kept = output if outcome.status == "ok" and output else kept + output
        if (outcome.status == "ok" and output) or outcome.status == "timeout":
            break
    if kept:
        save(path, kept)
    present = [outcome for outcome in tried if outcome.status != "missing"] or tried
    return Outcome(present[-1].status, "; ".join(outcome.detail for outcome in present))


def save_if_offered(
    path: Path, command: Sequence[str], deadline: float, keep_end: bool = False
) -> Outcome:
    """For what many sound nodes lack: a refusal leaves no file, and is no failure."""
    outcome, output = run_tool(command, deadline, keep_end)
    if outcome.status == "failed" or (outcome.status == "ok" and not output):
        return Outcome("missing", outcome.detail)
    if output:
        save(path, output)
    return outcome


def run_tool(
    command: Sequence[str], deadline: float, keep_end: bool = False
) -> tuple[Outcome, bytes]:
    program = shutil.which(command[0])
    if program is None:
        return Outcome("missing", f"{command[0]} is not on PATH"), b""
    label = " ".join(command)
    try:
        child = subprocess.Popen(
            [program, *command[1:]],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C"},
            start_new_session=True,
        )
    except OSError as error:
        return Outcome("failed", f"{label}: {error.strerror}"), b""
    output, was_cut = _read(child, deadline, keep_end)
    if was_cut:
        label += f" (cut to its {'last' if keep_end else 'first'} {MAX_OUTPUT >> 20} MiB)"
    try:
        status = child.wait(time_left(deadline))
    except subprocess.TimeoutExpired:
        # No wait follows: a process that is stuck in the driver outlives SIGKILL.
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        return Outcome("timeout", f"{label}: no answer in time"), output
    if status == 0:
        return Outcome("ok", label), output
    message = output.strip().partition(b"\n")[0][:200].decode(errors="replace")
    return Outcome("failed", f"{label}: exit status {status}: {message}".rstrip(": ")), output


def _read(child: subprocess.Popen[bytes], deadline: float, keep_end: bool) -> tuple[bytes, bool]:
    assert child.stdout is not None
    output, was_cut = bytearray(), False
    with child.stdout as pipe, selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while time_left(deadline):
            # A grandchild may hold the pipe open, so the end of the file may never come.
            has_exited = child.poll() is not None
            if not selector.select(0 if has_exited else _POLL):
                if has_exited:
                    break
                continue
            block = os.read(pipe.fileno(), 1 << 16)
            if not block:
                break
            output += block
            if len(output) > MAX_OUTPUT:
                was_cut = True
                del output[slice(-MAX_OUTPUT) if keep_end else slice(MAX_OUTPUT, None)]
    if was_cut and b"\n" in output:  # half a line could be misread
        output = output.partition(b"\n")[2] if keep_end else output[: output.rfind(b"\n") + 1]
    return bytes(output), was_cut
