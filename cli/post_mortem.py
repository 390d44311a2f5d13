"""The commands that read one run."""

import atexit
import gc
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gpu_forensics.cli.terminal import emit, reading_progress, wants_colour
from gpu_forensics.parsers.io.errors import InputError


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    html = "html"


_BY_ENDING = {".json": Format.json, ".md": Format.markdown, ".html": Format.html}


class Engine(StrEnum):
    both = "both"
    rules = "rules"
    model = "model"


Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...",
        readable=False,
        help="Files, folders or archives of one run; - for standard input.",
    ),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")
]
Model = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Use this model instead of the shipped one.")
]
Redact = Annotated[
    bool, typer.Option("--redact", help="Replace user names, paths, addresses and tokens.")
]
Rules = Annotated[
    list[Path] | None,
    typer.Option(
        "--rules", metavar="FILE", help="The site's own signatures, in YAML. May be repeated."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=METRIC",
        help="What a column of telemetry or timings holds. May be repeated.",
    ),
]
Since = Annotated[
    str | None, typer.Option(metavar="TIME", help="When the job began, as 2025-03-01T12:00.")
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="When the job ended.")]
Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="Of the job's logs: Europe/Berlin or +02:00.")
]
Job = Annotated[
    str | None, typer.Option(metavar="ID", help="Which job is meant, where the files hold several.")
]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--column {pair}: expected NAME=METRIC, such as t_core=temperature")
    return {name: metric for name, _, metric in (pair.rpartition("=") for pair in pairs or ())}


def diagnose(
    paths: Paths,
    layout: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of -o, else text.")
    ] = None,
    output: Output = None,
    model: Model = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="GOOD_RUN", help="A run of the same job at its usual speed."),
    ] = None,
    rules: Rules = None,
    column: Columns = None,
    since: Since = None,
    until: Until = None,
    timezone: Timezone = None,
    job: Job = None,
    engine: Annotated[Engine, typer.Option(help="Use the rules or the model alone.")] = Engine.both,
    redact: Redact = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show every hypothesis, with the cues of its score.")
    ] = False,
    exit_code: Annotated[
        bool,
        typer.Option(
            "--exit-code",
            help=(
                "Exit with the action's status: 0 none, 10 resubmit, 11 drain, 12 reset, 13 "
                "fix_code, 14 fix_config, 15 investigate."
            ),
        ),
    ] = False,
) -> None:
    """Say what happened to a run, who caused it, and what to do."""
    gc.disable()  # the process is short, and collecting at import and at exit would only slow it
    atexit.register(gc.freeze)
    from gpu_forensics import diagnosis
    from gpu_forensics.parsers.evidence.bounds import Bounds
    from gpu_forensics.remedies.actions import EXIT_CODES
    from gpu_forensics.reports.rendering import render
    from gpu_forensics.store.outputs import check_target

    if output:
        check_target(output, paths)
    layout = layout or _BY_ENDING.get(output.suffix if output else "", Format.text)
    vocabulary = diagnosis.vocabulary_of(rules or (), column_map(column))
    bounds = Bounds.parse(since, until, timezone, job)
    with reading_progress() as on_progress:
        inquiry = diagnosis.Inquiry(
            vocabulary,
            bounds,
            engine.value,
            model,
            baseline,
            on_progress,
            explain or layout == Format.html,
        )
        case = diagnosis.investigate(
            paths, inquiry, with_surroundings=redact or layout == Format.html
        )
    emit(render(case, layout, redact, colour=not output and wants_colour()), output)
    if exit_code:
        raise typer.Exit(EXIT_CODES[case.verdict.actions[0].kind])


def features(
    paths: Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The Parquet file to write.")
    ],
    rules: Rules = None,
    column: Columns = None,
    since: Since = None,
    until: Until = None,
    timezone: Timezone = None,
    job: Job = None,
) -> None:
    """Write the vector of each rank to Parquet."""
    import pyarrow.parquet

    from gpu_forensics.diagnosis import extract_features
    from gpu_forensics.store.outputs import check_target, replacing

    check_target(output, paths)
    with reading_progress() as on_progress:
        table = extract_features(
            *paths,
            rules=rules or (),
            columns=column_map(column),
            since=since,
            until=until,
            timezone=timezone,
            job=job,
            on_progress=on_progress,
        )
    with replacing(output) as draft:
        pyarrow.parquet.write_table(table, draft)
    typer.echo(f"Wrote {table.num_rows} rows of {table.num_columns} columns to {output}", err=True)
