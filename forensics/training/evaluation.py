"""Scoring verdicts on labelled cases, beside what simpler habits would have said."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from gpu_forensics.datasets.cases import find_cases
from gpu_forensics.datasets.labels import CaseLabel
from gpu_forensics.diagnosis import diagnose_evidence
from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest
from gpu_forensics.models.figures import (
    Answer,
    calibration_bins,
    calibration_error,
    wilson_interval,
)
from gpu_forensics.models.model import Model
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.faults import FAULTS
from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.loading import load_evidence
from gpu_forensics.reasoning.judging import Engine
from gpu_forensics.reasoning.narrative import torchrun_root_cause
from gpu_forensics.training.examples import labelled_launch
from gpu_forensics.training.grading import Grade, Guess, Named
from gpu_forensics.training.tool_answers import NO_ANSWER, read_answer
from gpu_forensics.training.trials import trial_of

_CONFIDENT = 0.8


def evaluate(
    root: Path,
    model: Model,
    vocabulary: Vocabulary,
    on_case: Callable[[int], None] = lambda _: None,
) -> dict[str, Any]:
    problems: list[str] = []
    guesses: defaultdict[str, list[Guess]] = defaultdict(list)
    ours: dict[str, Grade] = {}
    recalled: list[bool] = []
    faults_known = {*FAULTS, *model.faults}
    for number, (case, label) in enumerate(find_cases(root, problems)):
        on_case(number)
        if not faults_known.intersection(label.faults):
            problems.append(
                f"{case}: neither the rules nor the model know the fault {', '.join(label.faults)}"
            )
        try:
            evidence = load_evidence([case / "input"], vocabulary, Bounds())
        except InputError as error:
            problems.append(str(error))
            continue
        grades = _grades(evidence, label, model)
        ours[str(case)] = grades["both"]
        proposed = trial_of(labelled_launch(evidence), label, model).is_recalled
        recalled.append(proposed or grades["both"].is_right)
        for method, guess in (*grades.items(), *_habits(evidence, label).items()):
            guesses[method].append(guess)
    if not ours:
        raise InputError(f"{root}: no usable case ({problems[0]})")
    return _summary(ours, guesses) | {"recall": _share(recalled), "problems": problems}


def evaluate_answers(root: Path, folder: Path) -> dict[str, Any]:
    """Score another tool, whose answer for the case ROOT/A/B is the file FOLDER/A/B.json.

    An answer that is missing or invalid is wrong, and is listed among the problems.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of answers")
    problems: list[str] = []
    grades: dict[str, Grade] = {}
    for case, label in find_cases(root, problems):
        name = root.resolve().name if case == root else case.relative_to(root)
        try:
            answer = read_answer(folder / f"{name}.json")
        except InputError as error:
            problems.append(str(error))
            answer = NO_ANSWER
        grades[str(case)] = Grade(label, answer)
    if all(grade.verdict is NO_ANSWER for grade in grades.values()):
        raise InputError(f"{folder}: no usable answer ({problems[0]})")
    return _summary(grades, {"answers": list(grades.values())}) | {"problems": problems}


def _summary(by_case: dict[str, Grade], guesses: dict[str, list[Guess]]) -> dict[str, Any]:
    ours = list(by_case.values())
    answers = [
        Answer(grade.is_right, grade.verdict.confidence)
        for grade in ours
        if grade.verdict.confidence is not None
    ]
    confusion = Counter((grade.label.faults[0], grade.verdict.fault) for grade in ours)
    faults = sorted({grade.label.faults[0] for grade in ours})
    return {
        "cases": len(ours),
        "basis": dict(Counter(grade.label.basis or "not stated" for grade in ours)),
        "methods": {method: _figures(own) for method, own in guesses.items()},
        "by_fault": {
            f: _share([g.is_right for g in ours if g.label.faults[0] == f]) for f in faults
        },
        "confusion": {
            f: {said: n for (own, said), n in confusion.items() if own == f} for f in faults
        },
        "calibration_error": round(calibration_error(answers), 3) if answers else None,
        "confident": _share([answer.confidence >= _CONFIDENT for answer in answers]),
        "confident_and_wrong": _share(
            [not a.is_right for a in answers if a.confidence >= _CONFIDENT]
        ),
        "calibration": [
            {
                "confidence": round(b.confidence, 3),
                **_share(
                    [True] * round(b.right * b.cases) + [False] * round((1 - b.right) * b.cases)
                ),
            }
            for b in calibration_bins(answers)
        ],
        "wrong": [case for case, grade in by_case.items() if not grade.is_right],
        "harmful": {case: grade.harm for case, grade in by_case.items() if grade.harm},
    }


def _grades(evidence: Evidence, label: CaseLabel, model: Model) -> dict[str, Grade]:
    return {
        engine: Grade(
            label, diagnose_evidence(evidence, None if engine == "rules" else model, engine)
        )
        for engine in get_args(Engine)
    }


def _habits(evidence: Evidence, label: CaseLabel) -> dict[str, Guess]:
    launch = Launch(evidence.launches[-1], evidence)
    ranks = launch.rows.ranks
    errors = (e for e in launch.rows.events if e.signature.role in ("cause", "echo"))
    first, root = earliest(errors), torchrun_root_cause(launch)
    writer = Named(first.process.rank, first.process.host) if first else Named(None, None)
    named = {
        "always rank 0": Named(0, ranks[0].host if 0 in ranks else None),
        "first error line": None if writer == Named(None, None) else writer,
        "torchrun's Root Cause": None if root is None else Named(root, ranks[root].host),
    }
    return {name: Guess(label, bool(one), [one] if one else []) for name, one in named.items()}


def _share(flags: list[bool]) -> dict[str, Any]:
    low, high = wilson_interval(sum(flags), len(flags))
    return {"count": sum(flags), "of": len(flags), "interval": [round(low, 3), round(high, 3)]}


def _figures(guesses: list[Guess]) -> dict[str, Any]:
    with_culprit = [guess for guess in guesses if guess.has_culprit]
    grades = [guess for guess in guesses if isinstance(guess, Grade)]  # a habit names no fault
    return {
        "right": _share([grade.is_right for grade in grades]),
        "useful": _share([grade.is_useful for grade in grades]),
        "harmful": _share([bool(grade.harm) for grade in grades]),
        "top_1": _share([guess.who_is_right for guess in with_culprit]),
        "top_3": _share([guess.found(3) for guess in with_culprit]),
        "false_accusations": _share([not g.who_is_right for g in guesses if not g.has_culprit]),
    }
