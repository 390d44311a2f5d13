"""The post-mortem of one run."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from gpu_forensics.assembly import assemble
from gpu_forensics.features.launch import launches_of
from gpu_forensics.judging import Engine, judge
from gpu_forensics.models.booster import ModelError
from gpu_forensics.models.model import Model, load_model
from gpu_forensics.parsers.bounds import Bounds
from gpu_forensics.parsers.catalogue import Catalogues
from gpu_forensics.parsers.errors import InputError
from gpu_forensics.parsers.evidence import Evidence
from gpu_forensics.parsers.formats import Vocabulary
from gpu_forensics.parsers.loading import load_evidence
from gpu_forensics.parsers.reading import OnProgress
from gpu_forensics.parsers.telemetry.names import check_columns
from gpu_forensics.verdict import Verdict

if TYPE_CHECKING:
    import pyarrow

PathLike = str | os.PathLike[str]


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
    on_progress: OnProgress | None = None,
) -> Verdict:
    """Say what happened to the run that left these files, folders or archives.

    `engine` may be "rules" or "model" to use one alone. `model` is a model's folder, and `rules`
    one or more files of a site's signatures. `baseline` is a good run of the same job.
    `columns` maps a site's column names to metrics.
    `since` and `until` set the job's time, `timezone` the zone of its logs, and `job` picks one of
    the scheduler's records. `on_progress` gets the bytes read and the total.
    Raises InputError when a path is missing or nothing is readable.
    """
    if engine not in get_args(Engine):
        raise InputError(f"engine must be one of {', '.join(get_args(Engine))}, not {engine!r}")
    trained, notes = _model_for(engine, model)
    evidence = load_evidence(
        paths, vocabulary_of(rules, columns), Bounds.parse(since, until, timezone, job), on_progress
    )
    good_run = (
        load_evidence([baseline], vocabulary_of(rules, columns), Bounds()) if baseline else None
    )
    verdict = diagnose_evidence(evidence, trained, engine, good_run)
    verdict.notes += notes
    return verdict


def diagnose_evidence(
    evidence: Evidence, model: Model | None, engine: Engine, good_run: Evidence | None = None
) -> Verdict:
    return assemble(
        evidence.files, [judge(each, model, engine) for each in launches_of(evidence, good_run)]
    )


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
    from gpu_forensics.features.table import vector_table

    bounds = Bounds.parse(since, until, timezone, job)
    return vector_table(
        launches_of(load_evidence(paths, vocabulary_of(rules, columns), bounds, on_progress))
    )


def vocabulary_of(
    rules: PathLike | Sequence[PathLike], columns: Mapping[str, str] | None
) -> Vocabulary:
    site_rules = [rules] if isinstance(rules, str | os.PathLike) else rules
    return Vocabulary(Catalogues(site_rules), check_columns(columns or {}))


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
