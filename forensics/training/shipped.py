"""Rebuilds the shipped model and the base set that sites retrain with: `make model`.

Each part learns from the others' output on repositories that those had not seen, since that is
what it will meet. So the reader and the boosters are also fitted once for each fold.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from gpu_forensics.datasets.lines.upstream import upstream_messages
from gpu_forensics.datasets.lines.written import written_messages
from gpu_forensics.features.launch import launches_of
from gpu_forensics.models.boosters.fitting import fit_boosters
from gpu_forensics.models.model import Model
from gpu_forensics.models.reader.fitting import Line, fit_reader
from gpu_forensics.models.reader.reader import Reader
from gpu_forensics.models.scorer.fitting import fit_calibration, fit_weights
from gpu_forensics.models.scorer.weighing import Scorer
from gpu_forensics.models.storage.examples import Example, write_examples
from gpu_forensics.models.storage.folder import BASE_SET
from gpu_forensics.parsers.io.pool import Pool
from gpu_forensics.parsers.reading import usable_cores
from gpu_forensics.store.outputs import replacing
from gpu_forensics.training import material
from gpu_forensics.training.examples import evidence_from, example_from, labelled_launch
from gpu_forensics.training.lines import as_lines, lines_of
from gpu_forensics.training.material import FOLDS, Incident
from gpu_forensics.training.saving import save_model
from gpu_forensics.training.trials import Trial, trial_of

T = TypeVar("T")

SIMULATED = {"boosters": 2240, "scorer": 1120, "held_out": 1200}
_PULL = 4.0
# The signatures were written for the development jobs, and leaving folds out does not undo that.
# On repositories that were new to them, the rules missed about this many times as often.
_MISSES_ON_UNSEEN_JOBS = 2.0
_UPSTREAM_WEIGHT, _POOL_WEIGHT = 0.15, 0.3
_POOL_BYTES = 3 << 20
_ALL = FOLDS  # in place of a fold: none is left out


@dataclass
class Built:
    model: Model
    base: list[Example]
    figures: dict[str, Any]


def build(
    corpus: Path, made: Sequence[Path], simulated: dict[str, int] = SIMULATED, share: float = 1
) -> Built:
    """`share` trains on only that part of the repositories, for a learning curve."""

    def is_used(group: str) -> bool:
        return crc32(group[::-1].encode()) % 100 < 100 * share

    real = [each for each in material.real_incidents(corpus / "development") if is_used(each.group)]
    pool = [path for path in sorted(corpus.glob("pool/*/*")) if is_used(path.parent.name)]
    readers, varied = _fit_readers(real, pool, corpus / "upstream")
    labelled = [*real, *varied, *(each for root in made for each in material.made_incidents(root))]
    drawn = {name: material.simulated_incidents(name, n, real) for name, n in simulated.items()}

    taught = [*labelled, *drawn["boosters"]]
    base = _each(partial(_example, readers), taught)
    folds = [
        [e for each, e in zip(taught, base, strict=True) if _fold_of(each) != n or n == _ALL]
        for n in range(_ALL + 1)
    ]
    models = list(map(Model, readers, _each(fit_boosters, folds)))

    weighed = [*labelled, *drawn["scorer"]]
    trials = _each(partial(_trial, models), weighed)
    scorer, figures = fit_scorer(weighed, trials)
    sources = Counter(each.source for each in [*taught, *drawn["scorer"]] if each.is_as_found)
    model = replace(models[_ALL], scorer=scorer, trained_on=dict(sorted(sources.items())))
    held_out = _each(partial(_trial, [model] * len(models)), drawn["held_out"])
    figures["simulated, held out"] = _tally(held_out, [scorer] * len(held_out))
    return Built(model, base, figures)


def _each(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    # LightGBM's OpenMP can hang in a fork of a process that has used it.
    with Pool(work, usable_cores(), may_fork=False) as pool:
        return [future.result() for future in [pool.submit(item) for item in items]]


def _fold_of(incident: Incident) -> int:
    """Simulated incidents are drawn anew for each part, so none needs leaving out."""
    return _ALL if incident.source == "simulated" else incident.fold


def _fit_readers(
    real: list[Incident], pool: list[Path], upstream: Path
) -> tuple[list[Reader], list[Incident]]:
    """A reader without each fold and one with all; and the variations of the real jobs."""
    of_group: dict[str, set[Line]] = {}
    varied: list[Incident] = []
    for incident, (lines, own) in zip(real, _each(_read_labelled, real), strict=True):
        of_group.setdefault(incident.group, set()).update(lines)
        varied += own
    for path, lines in zip(pool, _each(_read_unlabelled, pool), strict=True):
        of_group.setdefault(path.parent.name, set()).update(lines)
    general = [
        *as_lines(written_messages(), 1),
        *as_lines(dict.fromkeys(upstream_messages(upstream)), _UPSTREAM_WEIGHT),
    ]
    folds = [general + _lines_outside(of_group, n) for n in range(_ALL + 1)]
    return _each(fit_reader, folds), varied


def _lines_outside(of_group: dict[str, set[Line]], fold: int) -> list[Line]:
    kept = (own for group, own in sorted(of_group.items()) if Incident("real", group).fold != fold)
    return [line for own in kept for line in sorted(own, key=repr)]


def _read_labelled(incident: Incident) -> tuple[set[Line], list[Incident]]:
    files, label = incident.files()
    evidence = evidence_from(files)
    launch = labelled_launch(evidence)
    is_alone = len(evidence.launches) == 1
    return lines_of(launch, label), list(material.variations(incident, launch, is_alone))


def _read_unlabelled(path: Path) -> set[Line]:
    if path.stat().st_size > _POOL_BYTES:
        return set()
    launch = launches_of(evidence_from({path.name: path.read_bytes()}))[-1]
    return {line._replace(weight=line.weight * _POOL_WEIGHT) for line in lines_of(launch, None)}


def _example(readers: list[Reader], incident: Incident) -> Example:
    example = example_from(*incident.launch(), readers[_fold_of(incident)])
    return replace(example, weight=incident.weight, source=incident.source)


def _trial(models: list[Model], incident: Incident) -> Trial:
    return trial_of(*incident.launch(), models[_fold_of(incident)], incident.weight)


def fit_scorer(incidents: list[Incident], trials: list[Trial]) -> tuple[Scorer, dict[str, Any]]:
    """The confidence is fitted on real jobs alone, each weighed by a scorer that never saw it."""
    pairs = list(zip(incidents, trials, strict=True))
    scorers = [
        Scorer(
            fit_weights(
                [t.contest for each, t in pairs if n == _ALL or each.fold != n], Scorer(), _PULL
            )
        )
        for n in range(_ALL + 1)
    ]
    real = [(each, trial) for each, trial in pairs if each.source == "real" and each.cut == 1]
    outcomes = [trial.outcome(scorers[each.fold]) for each, trial in real]
    calibration = fit_calibration(
        [outcome.standing for outcome in outcomes],
        [outcome.is_right for outcome in outcomes],
        [
            each.weight * (1 if outcome.is_right else _MISSES_ON_UNSEEN_JOBS)
            for (each, _), outcome in zip(real, outcomes, strict=True)
        ],
    )
    figures = {}
    for without in (None, *material.SWITCHED_OFF, "finish"):
        own = [(each, trial) for each, trial in real if each.without == without]
        name = f"real, out of fold{f', without the {without} signatures' if without else ''}"
        figures[name] = _tally((t for _, t in own), (scorers[each.fold] for each, _ in own))
    return replace(scorers[_ALL], calibration=calibration), figures


def _tally(trials: Iterable[Trial], scorers: Iterable[Scorer]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for trial, scorer in zip(trials, scorers, strict=True):
        outcome = trial.outcome(scorer)
        counts.update(
            jobs=1,
            recalled=int(trial.is_recalled),
            right=int(outcome.is_right),
            with_a_proof=int(bool(trial.proof)),
            cause_shown=int(outcome.shows_cause),
        )
    return dict(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, metavar="MODEL_DIR")
    parser.add_argument("corpus", type=Path, metavar="CORPUS_DIR")
    parser.add_argument("made", type=Path, nargs="*", metavar="CASES_DIR")
    parser.add_argument("--share", type=float, default=1, help="of the repositories to train on")
    args = parser.parse_args()
    built = build(args.corpus, args.made, share=args.share)
    save_model(built.model, args.out)
    with replacing(args.out / BASE_SET) as draft:
        write_examples(built.base, draft)
    print(json.dumps(built.figures, indent=1))


if __name__ == "__main__":
    # Under its own name, since the pool's children cannot import functions from `__main__`.
    import_module("gpu_forensics.training.shipped").main()
