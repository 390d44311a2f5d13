"""The post-mortem of one run."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from gpu_forensics.features.launch import launches_of
from gpu_forensics.features.liveness import Present
from gpu_forensics.features.vectors.candidates import build_vectors
from gpu_forensics.models.boosters.library import ModelError
from gpu_forensics.models.model import Model
from gpu_forensics.models.reader.launch import Readings
from gpu_forensics.models.storage.folder import load_model, shipped_reader
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.parsers.formats.telemetry.names import check_columns
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.garbage import collector_paused
from gpu_forensics.parsers.io.sources import find_sources
from gpu_forensics.parsers.joblog.catalogue import Catalogues
from gpu_forensics.parsers.loading import load_evidence, load_sources
from gpu_forensics.parsers.reading import OnProgress
from gpu_forensics.parsers.surroundings import find_surroundings, rereadable
from gpu_forensics.reasoning.assembly import assemble
from gpu_forensics.reasoning.changes import changes_since_baseline
from gpu_forensics.reasoning.judging import Engine, judge
from gpu_forensics.reasoning.launches import decide
from gpu_forensics.reasoning.silence import unless_it_signed_off
from gpu_forensics.remedies.catalogue import site_causes
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.reports.case import Case
from gpu_forensics.verdict import Verdict

if TYPE_CHECKING:
    import pyarrow

PathLike = str | os.PathLike[str]

_NO_CHANGES = "What both runs' logs print shows no difference from the baseline."


@dataclass(frozen=True)
class Inquiry:
    vocabulary: Vocabulary
    bounds: Bounds
    engine: Engine = "both"
    model: PathLike | None = None
    baseline: PathLike | None = None
    on_progress: OnProgress | None = None
    explain: bool = False
    present: Present | None = None  # default: now, with the files' own times


def diagnose(
    *paths: PathLike,
    engine: Engine = "both",
    model: PathLike | None = None,
    baseline: PathLike | None = None,
    rules: PathLike | Sequence[PathLike] = (),
    columns: Mapping[str, str] | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    timezone: str | None = None,
    job: str | None = None,
    redact: bool = False,
    on_progress: OnProgress | None = None,
    explain: bool = False,
) -> Verdict:
    """Say what happened to the run that left these files, folders or archives.

    `engine` may be "rules" or "model" to use one alone. `model` is a model's folder, and `rules`
    one or more files of a site's signatures and causes. `baseline` is a good run of the same job.
    `columns` maps a site's column names to metrics.
    `since` and `until` set the job's time, `timezone` the zone of its logs, and `job` picks one of
    the scheduler's records. `redact` replaces user names, paths, addresses and tokens.
    `on_progress` gets the bytes read and the total. `explain` fills in `hypotheses`.
    Raises InputError when a path is missing or nothing is readable.
    """
    bounds = Bounds.parse(since, until, timezone, job)
    vocabulary = vocabulary_of(rules, columns)
    inquiry = Inquiry(vocabulary, bounds, engine, model, baseline, on_progress, explain)
    with collector_paused():  # until the evidence is gone again
        return investigate(paths, inquiry, with_surroundings=redact).as_told(redact)[0]


def investigate(
    paths: Sequence[PathLike], inquiry: Inquiry, with_surroundings: bool = False
) -> Case:
    engine, vocabulary = inquiry.engine, inquiry.vocabulary
    if engine not in get_args(Engine):
        raise InputError(f"engine must be one of {', '.join(get_args(Engine))}, not {engine!r}")
    trained, notes = _model_for(engine, inquiry.model)
    causes = causes_of(vocabulary)
    found = find_sources(paths)
    good = find_sources([inquiry.baseline]) if inquiry.baseline else []
    is_reread = with_surroundings or inquiry.baseline
    with (
        collector_paused(),
        rereadable(found) if is_reread else nullcontext(found) as sources,
        rereadable(good) if good else nullcontext(good) as good_sources,
    ):
        evidence = load_sources(
            os.fspath(paths[0]), sources, vocabulary, inquiry.bounds, inquiry.on_progress
        )
        good_run = (
            load_sources(os.fspath(inquiry.baseline), good_sources, vocabulary, Bounds())
            if inquiry.baseline
            else None
        )
        present = inquiry.present or Present(time.time(), max(each.modified for each in found))
        launches = [
            judge(each, trained, engine) for each in launches_of(evidence, good_run, present)
        ]
        if present.watched:
            launches = unless_it_signed_off(launches, evidence, trained, engine)
        judged = decide(launches)[0]
        changes = changes_since_baseline(judged.launch, sources, good_sources)
        verdict = assemble(evidence.files, launches, inquiry.explain, causes, changes)
        case = Case(verdict, judged, evidence)
        case.verdict.notes += notes + vocabulary.signatures.notes
        if good_run and not changes and verdict.outcome != "healthy":
            verdict.notes.append(_NO_CHANGES)
        if with_surroundings:
            cited = (Quote(c.file, c.line, c.text) for c in case.verdict.evidence)
            case.surroundings = find_surroundings(sources, cited)
    return case


def diagnose_evidence(evidence: Evidence, model: Model | None, engine: Engine) -> Verdict:
    return assemble(evidence.files, [judge(each, model, engine) for each in launches_of(evidence)])


def extract_features(
    *paths: PathLike,
    rules: PathLike | Sequence[PathLike] = (),
    columns: Mapping[str, str] | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    timezone: str | None = None,
    job: str | None = None,
    on_progress: OnProgress | None = None,
) -> "pyarrow.Table":
    """One row for each launch and candidate: who it is, then its features."""
    from gpu_forensics.features.vectors.table import vector_table

    bounds = Bounds.parse(since, until, timezone, job)
    evidence = load_evidence(paths, vocabulary_of(rules, columns), bounds, on_progress)
    return vector_table(
        [
            (launch, build_vectors(launch, Readings(launch, shipped_reader()).vectors)[1])
            for launch in launches_of(evidence)
        ]
    )


def vocabulary_of(
    rules: PathLike | Sequence[PathLike], columns: Mapping[str, str] | None
) -> Vocabulary:
    site_rules = [rules] if isinstance(rules, str | os.PathLike) else rules
    return Vocabulary(Catalogues(site_rules), check_columns(columns or {}))


def causes_of(vocabulary: Vocabulary) -> tuple[Cause, ...]:
    signatures = vocabulary.signatures
    return site_causes(signatures.causes, signatures.ids) if signatures.causes else ()


def _model_for(engine: Engine, folder: PathLike | None) -> tuple[Model | None, list[str]]:
    if engine == "rules":
        return None, []
    try:
        return require_model(folder), []
    except InputError as error:
        if folder or engine == "model":
            raise
        return None, [f"Only the rules were used: {error}"]


def require_model(folder: PathLike | None) -> Model:
    try:
        return load_model(Path(folder) if folder else None)
    except ModelError as error:
        raise InputError(
            f"{os.fspath(folder or 'the shipped model')}: not a usable model: {error}"
        ) from None
