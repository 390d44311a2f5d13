"""The post-mortem of one run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from gpu_forensics.assembly import assemble
from gpu_forensics.features.launch import Launch
from gpu_forensics.judging import Engine, judge
from gpu_forensics.models.booster import ModelError
from gpu_forensics.models.model import Model, load_model
from gpu_forensics.parsers.catalogue import load_catalogue
from gpu_forensics.parsers.errors import InputError
from gpu_forensics.parsers.evidence import Evidence
from gpu_forensics.parsers.loading import load_evidence
from gpu_forensics.parsers.reading import OnProgress
from gpu_forensics.verdict import Verdict

if TYPE_CHECKING:
    import pyarrow

PathLike = str | os.PathLike[str]


def diagnose(
    *paths: PathLike,
    engine: Engine = "both",
    model: PathLike | None = None,
    rules: PathLike | Sequence[PathLike] = (),
    on_progress: OnProgress | None = None,
) -> Verdict:
    """Say what happened to the run that left these files, folders or archives.

    `engine` may be "rules" or "model" to use one alone. `model` is a model's folder, and `rules`
    one or more files of a site's signatures. `on_progress` gets the bytes read and the total.
    Raises InputError when a path is missing or nothing is readable.
    """
    if engine not in get_args(Engine):
        raise InputError(f"engine must be one of {', '.join(get_args(Engine))}, not {engine!r}")
    trained, notes = _model_for(engine, model)
    verdict = diagnose_evidence(_load(paths, rules, on_progress), trained, engine)
    verdict.notes += notes
    return verdict


def diagnose_evidence(evidence: Evidence, model: Model | None, engine: Engine) -> Verdict:
    return assemble(evidence.files, [judge(Launch(a), model, engine) for a in evidence.attempts])


def extract_features(
    *paths: PathLike,
    rules: PathLike | Sequence[PathLike] = (),
    on_progress: OnProgress | None = None,
) -> "pyarrow.Table":
    """One row for each launch and candidate: who it is, then its features."""
    from gpu_forensics.features.table import vector_table

    return vector_table([Launch(a) for a in _load(paths, rules, on_progress).attempts])


def _load(
    paths: Sequence[PathLike], rules: PathLike | Sequence[PathLike], on_progress: OnProgress | None
) -> Evidence:
    site_rules = [rules] if isinstance(rules, str | os.PathLike) else rules
    return load_evidence(paths, load_catalogue(site_rules), on_progress)


def _model_for(engine: Engine, folder: PathLike | None) -> tuple[Model | None, list[str]]:
    if engine == "rules":
        return None, []
    try:
        return load_model(Path(folder) if folder else None), []
    except ModelError as error:
        if folder or engine == "model":
            raise InputError(
                f"{os.fspath(folder or 'the shipped model')}: not a usable model: {error}"
            ) from None
        return None, [f"Only the rules were used. {error}"]
