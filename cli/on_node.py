"""The command that runs on a node of the cluster."""

from pathlib import Path
from typing import Annotated

import typer


def collect(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="A folder that all nodes may share."),
    ],
    hung: Annotated[
        bool, typer.Option("--hung", help="Also save the stacks and dumps of a job that hangs.")
    ] = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0.1, help="For each step.")] = 20,
    ras_port: Annotated[
        int | None, typer.Option(metavar="PORT", help="Default: by NCCL_RAS_ADDR, else 28028.")
    ] = None,
) -> None:
    """Save this node's kernel log and the state of its GPUs and network."""
    from probe_lite.collect import main

    options = ["-o", str(output), "--timeout", str(timeout), *["--hung"] * hung]
    raise typer.Exit(main([*options, *(["--ras-port", str(ras_port)] if ras_port else [])]))
