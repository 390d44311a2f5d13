"""The command that follows a running job."""

import signal
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpu_forensics.cli.post_mortem import Model, Redact, Rules, Timezone
from gpu_forensics.cli.terminal import emit, tell, wants_colour
from gpu_forensics.parsers.io.errors import InputError

if TYPE_CHECKING:
    from gpu_forensics.verdict import Verdict


class Format(StrEnum):
    text = "text"
    json = "json"


def watch(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="One job's logs and folders."),
    ],
    interval: Annotated[
        float, typer.Option(metavar="S", min=0.01, max=3600, help="Seconds between looks.")
    ] = 2,
    stall_after: Annotated[
        float | None,
        typer.Option(
            metavar="S", min=0.01, help="Seconds without a step. Default: by the run's own pace."
        ),
    ] = None,
    exit_on_stall: Annotated[
        bool, typer.Option("--exit-on-stall", help="Exit with status 3 at the first stall.")
    ] = False,
    command: Annotated[
        str | None,
        typer.Option(
            "--exec", metavar="CMD", help="Run this at a stall, with the verdict as its input."
        ),
    ] = None,
    webhook: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="GPU_FORENSICS_WEBHOOK",
            help="Post the verdict here at each change. Slack takes it as it is.",
        ),
    ] = None,
    layout: Annotated[Format, typer.Option("--format")] = Format.text,
    rules: Rules = None,
    model: Model = None,
    timezone: Timezone = None,
    redact: Redact = False,
) -> None:
    """Follow a running job, and give the verdict when it stalls, slows or ends."""
    from gpu_forensics.diagnosis import require_model
    from gpu_forensics.watching.loop import Watch
    from gpu_forensics.watching.watcher import Request

    for path in paths:
        if str(path) == "-" or path.is_fifo():
            raise InputError(f"{path}: watch needs files or folders, which it can read again")
        if not path.absolute().parent.is_dir():
            raise InputError(f"{path}: no such file or folder, nor is there one above it")
    if model:
        require_model(model)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))

    def show(verdict: "Verdict") -> str:
        text = _rendered(verdict, layout)
        emit(text, None)
        return text

    request = Request(paths, interval, stall_after, rules or [], model, timezone, redact)
    raise typer.Exit(Watch(request, show, tell, command, webhook).run(exit_on_stall))


def _rendered(verdict: "Verdict", layout: Format) -> str:
    from gpu_forensics.reports.plain import printable
    from gpu_forensics.reports.text import render_text
    from gpu_forensics.watching.notifying import as_line

    if layout == Format.json:
        return as_line(verdict)
    heading = f"[{time.strftime('%H:%M:%S')}] {verdict.state}"
    if verdict.state == "running" and verdict.outcome == "unknown":
        return f"{heading}: {printable(verdict.summary.replace(chr(10), ' '))}\n"
    return f"{heading}\n{render_text(verdict, wants_colour())}\n"
