"""The commands that read a cluster's history."""

import json
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gpu_forensics.cli.post_mortem import (
    Columns,
    Model,
    Output,
    Redact,
    Rules,
    Timezone,
    column_map,
)
from gpu_forensics.cli.terminal import emit, progress, tell


class Format(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"


class FleetFormat(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    html = "html"
    prometheus = "prometheus"


class Table(StrEnum):
    repeat_offenders = "repeat_offenders"
    dead_gpus = "dead_gpus"
    out_of_service = "out_of_service"
    probation = "probation"
    failed_repairs = "failed_repairs"
    recurring_switches = "recurring_switches"
    faults = "faults"
    causes = "causes"
    goodput = "goodput"
    trend = "trend"
    mtbf = "mtbf"
    unexplained = "unexplained"


StorePath = Annotated[Path, typer.Argument(metavar="STORE", help="What `scan` wrote.")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="From then on, as 2025-03-01.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to just before then.")]


def scan(
    root: Annotated[str, typer.Argument(metavar="ROOT", help="A folder or an fsspec URL.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="STORE", help="A new folder, or an earlier scan's."),
    ] = None,
    pattern: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB",
            help="What one job's files are, as 'runs/{job}/**'. May be repeated; "
            "'auto' finds the other jobs as usual.",
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="List the jobs and what is left out, and write nothing."),
    ] = False,
    cluster_files: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="Telemetry, kernel logs or sacct kept elsewhere. May be repeated."
        ),
    ] = None,
    logs_only: Annotated[
        bool, typer.Option("--logs-only", help="Leave out jobs that only sacct lists.")
    ] = False,
    model: Model = None,
    rules: Rules = None,
    column: Columns = None,
    timezone: Timezone = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.001, help="For each job.")
    ] = 600,
    memory_limit: Annotated[int, typer.Option(metavar="MIB", min=256, help="For each job.")] = 4096,
) -> None:
    """Diagnose every job in a tree of logs. Run it again to resume or to update."""
    from gpu_forensics.scanning import scan as scanning
    from gpu_forensics.scanning.accounting import listing_of
    from gpu_forensics.scanning.examining import Settings
    from gpu_forensics.scanning.progression import Options

    settings = Settings(
        str(model.absolute()) if model else None,
        tuple(str(path.absolute()) for path in rules or ()),
        tuple(column_map(column).items()),
        timezone,
        time_limit,
        memory_limit,
    )
    if dry_run:
        options = Options(pattern or (), cluster_files or (), warn=tell)
        emit(listing_of(scanning.dry_run(root, settings, options)), None)
        return
    if output is None:
        raise typer.BadParameter("name a store, or give --dry-run", param_hint="'--output' / '-o'")
    with progress(lambda done, total: f"Scanned {done:,} of {total:,} jobs") as on_progress:
        options = Options(
            pattern or (), cluster_files or (), logs_only, workers, scheduler, tell, on_progress
        )
        tally = scanning.scan(root, output, settings, options)
    tell(
        f"Found {tally.found:,} jobs: {tally.examined - tally.errors:,} diagnosed, "
        f"{tally.unchanged:,} "
        f"unchanged, {tally.errors:,} with errors. {output} holds {tally.stored:,}."
    )
    tell(tally.files)


def fleet(
    store: StorePath,
    layout: Annotated[
        FleetFormat | None,
        typer.Option("--format", help="Default: by the ending of -o, else text."),
    ] = None,
    output: Output = None,
    table: Annotated[Table | None, typer.Option(help="Write this table alone, as CSV.")] = None,
    since: Since = None,
    until: Until = None,
    repaired: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=DATE", help="When a host, GPU or switch was repaired. May be repeated."
        ),
    ] = None,
    repairs: Annotated[
        Path | None, typer.Option(metavar="CSV", help="The same, from the columns host and date.")
    ] = None,
    events: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Drains, faults and repairs: from sacctmgr show event, slurmctld.log, scontrol "
            "or sinfo, or as CSV or JSON. May be repeated.",
        ),
    ] = None,
    redact: Redact = False,
) -> None:
    """Say what failed across a scan, what it cost, and which hosts keep failing."""
    from gpu_forensics.history.fleet import fleet_report
    from gpu_forensics.history.nodes.reading import read_events
    from gpu_forensics.history.repairs import read_repairs
    from gpu_forensics.history.runs import Period
    from gpu_forensics.reports.fleet import fleet_csv, render_fleet
    from gpu_forensics.reports.redaction import Redactor, redacted, texts_in

    _check(output, store, repairs, *events or ())
    report = fleet_report(
        store,
        Period.parse(since, until),
        read_repairs(repaired or (), repairs),
        read_events(events or (), tell),
    )
    chosen = layout or ("csv" if table else _ending(output))
    if redact:
        report = redacted(report, Redactor(texts_in(report)))
    if chosen == "html":
        from gpu_forensics.reports.pages.fleet import render_fleet_page

        emit(render_fleet_page(report), output)
    elif chosen in ("prometheus", "prom"):
        from gpu_forensics.reports.prometheus import render_metrics

        emit(render_metrics(report, time.time(), knows_drains=bool(events)), output)
    elif chosen == "csv":
        emit(fleet_csv(report, table), output)
    else:
        emit(
            json.dumps(report, indent=2) + "\n" if chosen == "json" else render_fleet(report),
            output,
        )


def ledger(
    store: StorePath,
    budgets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Projects and their shares, in YAML.")
    ] = None,
    layout: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of -o, else text.")
    ] = None,
    output: Output = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Say where each project's GPU-hours went, and how it stands against its share."""
    from gpu_forensics.history.budgets import read_budgets
    from gpu_forensics.history.ledger import ledger_report
    from gpu_forensics.history.runs import Period
    from gpu_forensics.reports.ledger import render_ledger
    from gpu_forensics.reports.tables import as_csv

    _check(output, store, budgets)
    report = ledger_report(
        store, Period.parse(since, until), read_budgets(budgets) if budgets else None
    )
    chosen = layout or _ending(output)
    if chosen == "csv":
        emit(as_csv([*report["projects"], report["total"]]), output)
    else:
        emit(
            json.dumps(report, indent=2) + "\n" if chosen == "json" else render_ledger(report),
            output,
        )


def _ending(output: Path | None) -> str:
    return output.suffix.removeprefix(".") if output else ""


def _check(output: Path | None, store: Path, *given: Path | None) -> None:
    from gpu_forensics.store.outputs import check_target
    from gpu_forensics.store.tables import MARKER, SCHEMAS

    if output:
        check_target(
            output, [store / MARKER, *(store / name for name in SCHEMAS), *filter(None, given)]
        )
