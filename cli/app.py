"""The gpu-forensics command. Each command imports its work late, to keep --help quick."""

import os
import sys
from typing import Annotated

import typer

from gpu_forensics.cli import history, learning, on_node, post_mortem, watching
from gpu_forensics.cli.terminal import tell
from gpu_forensics.parsers.io.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(post_mortem.diagnose)
app.command()(post_mortem.features)
app.command()(watching.watch)
app.command()(on_node.collect)
app.command()(history.scan)
app.command()(history.fleet)
app.command()(history.ledger)
app.command()(learning.label)
app.command()(learning.train)
app.command()(learning.evaluate)
app.command()(learning.simulate)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gpu-forensics {version('gpu-forensics')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the cause of a failed distributed GPU training run, from the files it left."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would only burn CPU
    try:
        app()
    except InputError as error:
        tell(f"gpu-forensics: {error}")
        sys.exit(2)
    except MemoryError:
        tell("gpu-forensics: out of memory; give it fewer files, or a larger machine")
        sys.exit(2)
