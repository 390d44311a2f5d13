"""The commands that teach and test the model."""

import json
import shlex
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpu_forensics.cli.post_mortem import Rules
from gpu_forensics.cli.terminal import emit, progress, tell
from gpu_forensics.parsers.io.errors import InputError

if TYPE_CHECKING:
    from gpu_forensics.training.labelling import Answer, Labeller
    from gpu_forensics.training.scanned_jobs import Group, ScannedJobs

_INCIDENTS = "incidents"  # their folder in a scan's store
_Incidents = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help=f"The site's store of incidents. With --store: STORE/{_INCIDENTS}."
    ),
]


class Format(StrEnum):
    text = "text"
    json = "json"


def label(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Each is one run's file or folder, or an incident's id."
        ),
    ] = None,
    incidents: _Incidents = None,
    job: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A job in --store. May be repeated.")
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="FINGERPRINT", help="All the jobs of a group that `fleet` lists."),
    ] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="The scan's verdict is right.")
    ] = False,
    draft: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where a group's draft signature goes.")
    ] = None,
    fault: Annotated[str | None, typer.Option(metavar="NAME", help="The confirmed fault.")] = None,
    rank: Annotated[
        list[int] | None, typer.Option(metavar="N", help="A culprit. May be repeated.")
    ] = None,
    host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A culprit. May be repeated.")
    ] = None,
    new_fault: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Declare a fault type of the site's own."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Correct an earlier label.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the incident.")] = False,
    show: Annotated[bool, typer.Option("--list", help="List the stored incidents.")] = False,
    tickets: Annotated[Path | None, typer.Option(metavar="CSV", help="Import many labels.")] = None,
    store: Annotated[
        Path | None,
        typer.Option("--store", metavar="STORE", help="A scan, to find the jobs in."),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="WORDS=FAULT", help="What the tickets call a fault."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check everything and store nothing.")
    ] = False,
) -> None:
    """Record the confirmed answer for runs, or for a scan's jobs."""
    from gpu_forensics.reports.plain import printable
    from gpu_forensics.training.feedback import label_paths
    from gpu_forensics.training.labelling import Answer, Labeller
    from gpu_forensics.training.tickets import import_tickets

    is_answered = bool(fault or new_fault or rank or host or remove)
    _check_scan_options(store, bool(job), group is not None, confirm, is_answered)
    if draft and (group is None or remove):
        raise InputError("--draft needs a --group to label")
    if bad := [pair for pair in words or () if "=" not in pair]:
        raise InputError(f"--map {bad[0]}: expected WORDS=FAULT, such as 'bad hbm=gpu_memory'")
    incidents = incidents or (store / _INCIDENTS if store else None)
    if incidents is None:
        raise InputError("give --incidents DIR, or --store to keep them in a scan's store")
    fault = fault or (new_fault[0] if new_fault and len(new_fault) == 1 else None)
    answer = Answer(fault, rank or [], host or []) if fault and not remove else None
    is_one_kind = [bool(paths), bool(job), group is not None, bool(tickets)].count(True) == 1
    if not (show or (is_one_kind and (not remove if tickets else answer or remove or confirm))):
        raise InputError(
            "give a PATH, --job or --group with --fault, --confirm or --remove, or else --tickets "
            "or --list"
        )
    labeller = Labeller(incidents, new_fault or [], replace, dry_run)
    for hint in labeller.hints:
        tell(hint)
    if show:
        emit("".join(f"{printable(line)}\n" for line in labeller.listing()), None)
    elif tickets:
        meanings = {word: name for word, _, name in (pair.rpartition("=") for pair in words or ())}
        taken = _report(import_tickets(tickets, labeller, meanings, store))
        _require_all(taken, "rows", f"{tickets}: ")
    elif paths and len(paths) == 1:
        done = labeller.record(paths[0], answer) if answer else labeller.remove(paths[0])
        typer.echo(printable(done))
    elif paths:
        _require_all(_report(label_paths(paths, answer, labeller)), "paths")
    elif store:
        file = None if dry_run else draft or incidents / "drafts" / f"{group}.yaml"
        _label_scanned(store, job or [], group, answer, labeller, remove, file, replace)


def _check_scan_options(
    store: Path | None, has_job: bool, has_group: bool, confirm: bool, is_answered: bool
) -> None:
    if (has_job or has_group) and not store:
        raise InputError("--job and --group need --store, the scan that holds the jobs")
    if confirm and not (has_job or has_group):
        raise InputError("--confirm needs a --job or a --group, whose verdict it confirms")
    if confirm and is_answered:
        raise InputError(
            "--confirm takes the verdict as it is, with no --fault, --rank, --host or --remove"
        )


def _label_scanned(
    store: Path,
    ids: list[str],
    group_name: str | None,
    answer: "Answer | None",
    labeller: "Labeller",
    remove: bool,
    draft_file: Path | None,
    replace: bool,
) -> None:
    from gpu_forensics.training import feedback
    from gpu_forensics.training.scanned_jobs import ScannedJobs

    scanned = ScannedJobs(store)
    group = None if group_name is None else scanned.group(group_name)
    jobs = group.jobs if group else [scanned.job(job_id) for job_id in dict.fromkeys(ids)]
    if remove:
        taken = _report(feedback.unlabel_jobs(jobs, scanned, labeller))
    else:
        answers = feedback.answers_for(jobs, answer, scanned, labeller)
        for note in group.notes if group else ():
            tell(note)
        taken = _report(feedback.label_jobs(jobs, answers, scanned, labeller, bool(group)))
        if group and any(taken):
            _offer_draft(group, answers, scanned, draft_file, replace)
    _require_all(taken, "jobs")


def _report(outcomes: Iterable[tuple[bool, str]]) -> list[bool]:
    from gpu_forensics.reports.plain import printable

    taken = []
    for is_taken, message in outcomes:
        taken.append(is_taken)
        typer.echo(printable(message), err=not is_taken)
    return taken


def _require_all(taken: list[bool], what: str, place: str = "") -> None:
    if not all(taken):
        raise InputError(f"{place}{taken.count(False)} of {len(taken)} {what} were not taken")


def _offer_draft(
    group: "Group",
    answers: "list[Answer]",
    scanned: "ScannedJobs",
    file: Path | None,
    replace: bool,
) -> None:
    from gpu_forensics.reports.plain import printable
    from gpu_forensics.training.drafting import draft_signature

    try:
        with progress(lambda done, total: f"Searched {done:,} of {total:,} jobs") as on_progress:
            draft = draft_signature(group, answers, scanned, on_progress)
    except InputError as reason:
        typer.echo(printable(f"No signature was drafted for this group: {reason}."))
        return
    lines = ["", "A draft signature:", "", *draft.as_yaml().splitlines(), "", *draft.findings]
    typer.echo("\n".join(map(printable, lines)))
    if file and not draft.save(file, replace):
        raise InputError(
            f"{file}: holds other text, and was kept. The labels are stored. Give another --draft, "
            "or --replace if it is this group's earlier draft"
        )
    if file:
        flag = f"--rules {shlex.quote(str(file))}"
        typer.echo(printable(f"Wrote the draft. Read it, then scan again with {flag}"))


def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL_DIR", help="Where the model goes.")
    ],
    incidents: _Incidents = None,
    force: Annotated[
        bool, typer.Option("--force", help="Write the model even if it is worse.")
    ] = False,
    store: Annotated[
        Path | None,
        typer.Option("--store", metavar="STORE", help="A scan, to judge lines against its jobs."),
    ] = None,
) -> None:
    """Train a model on the site's incidents and the shipped base set."""
    from gpu_forensics.reports.plain import printable
    from gpu_forensics.training import retraining

    if store and not incidents and (store / _INCIDENTS).is_dir():
        incidents = store / _INCIDENTS
    report = retraining.train(incidents, output, force, tell, store)
    if count := report.incidents:
        typer.echo(
            f"Site incidents, cross-validated: old model {report.old_right}/{count}, new "
            f"{report.new_right}/{count}"
        )
        typer.echo(f"Log lines learnt: {len(report.learnt_lines)}")
        for fault, line in report.learnt_lines:
            typer.echo(printable(f"  {fault}: {line}"))
    for source in report.still_wrong:
        typer.echo(printable(f"Still wrong, with no line that tells it from other jobs: {source}"))
    if report.learnt_lines and not store:
        tell("These lines were not checked against your other jobs. Give --store to do that.")
    if store:
        typer.echo(
            f"In a sample of {report.compared:,} of the store's jobs, "
            f"verdicts that change: {report.changes.total()}"
        )
        for (before, after), jobs in report.changes.most_common():
            typer.echo(printable(f"  {before} to {after}: {jobs}"))
    typer.echo(
        f"Held-out simulated incidents: old model {report.old_base:.1%}, new {report.new_base:.1%}"
    )
    if report.forgotten:
        tell(f"Only the old model knows {', '.join(report.forgotten)}.")
    if not report.is_saved:
        tell("The new model is worse, so it was not written. --force writes it anyway.")
        raise typer.Exit(1)
    typer.echo(f"Wrote the model. Use it with: gpu-forensics diagnose --model {output} PATH")


def evaluate(
    cases: Annotated[
        Path, typer.Argument(metavar="CASES_DIR", help="Folders with input/ and label.json.")
    ],
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score this model instead of the shipped one."),
    ] = None,
    rules: Rules = None,
    layout: Annotated[Format, typer.Option("--format")] = Format.text,
    answers: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score another tool: a JSON file for each case."),
    ] = None,
) -> None:
    """Score the verdicts on labelled cases, beside simpler habits."""
    from gpu_forensics.diagnosis import require_model, vocabulary_of
    from gpu_forensics.reports.evaluation import render_evaluation
    from gpu_forensics.training import evaluation

    def on_case(done: int) -> None:
        if done and done % 200 == 0:
            tell(f"{done:,} cases scored")

    if answers and (model or rules):
        raise InputError("--answers scores another tool's files, and takes no --model or --rules")
    if answers:
        result = evaluation.evaluate_answers(cases, answers)
    else:
        result = evaluation.evaluate(
            cases, require_model(model), vocabulary_of(rules or (), None), on_case
        )
    emit(
        json.dumps(result, indent=2) + "\n" if layout == Format.json else render_evaluation(result),
        None,
    )


def simulate(
    fault: Annotated[str, typer.Option(metavar="NAME", help="The fault to play.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")
    ],
    ranks: Annotated[int, typer.Option(metavar="N", help="From 2 to 4,096.")] = 16,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same case.")] = 0,
    layout: Annotated[
        str | None, typer.Option(metavar="NAME", help="The kind of parallelism.")
    ] = None,
    launcher: Annotated[
        str | None, typer.Option(metavar="NAME", help="What starts the job.")
    ] = None,
) -> None:
    """Write one simulated, labelled case."""
    from gpu_forensics.training.simulating import write_case

    written = write_case(fault, ranks, seed, output, layout, launcher)
    tell(f"Wrote {output}: its files show {written.faults[0]}, with blame {written.blame}")
