"""The incidents that the shipped model is trained on, and the variations of the real ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Literal
from zlib import crc32

from gpu_forensics.datasets.cases import find_cases
from gpu_forensics.datasets.labels import CaseLabel
from gpu_forensics.datasets.simulator import LAUNCHERS, LAYOUTS, SIMULATED_FAULTS, simulate
from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.joblog.catalogue import Catalogues, signatures_by_file
from gpu_forensics.reasoning.judging import judge
from gpu_forensics.training.examples import evidence_from, labelled_launch

Source = Literal["real", "injected", "written", "simulated"]

FOLDS = 5
SWITCHED_OFF = ("nccl", "slurm", "cuda")  # files of signatures that the reader learns to do without
_NEEDED_TO_SCAN = "nccl.last_error"
# Every held-out incident has a size that training never saw, and its layout or launcher too.
_UNSEEN_LAYOUT, _UNSEEN_LAUNCHER = "fsdp", "mpirun"
_SIZES, _UNSEEN_SIZES = (2, 4, 4, 8, 8, 8, 16, 16, 32, 32, 64), (6, 12, 24, 48)
_SIMULATED_WEIGHT, _WRITTEN_WEIGHT = 0.15, 0.7  # against a real job's
_CUT_WEIGHT, _SWITCHED_OFF_WEIGHT = 0.05, 0.4
_CUTS = 2
_CUT_SHORT = CaseLabel(faults=["unknown"], blame="unclear")


@dataclass(frozen=True)
class Incident:
    """It holds no files, so that it is cheap to send to a worker."""

    source: Source
    group: str  # a repository; those of one group are never split between folds
    folder: Path | None = None
    label: CaseLabel | None = None
    seed: tuple[str, int] = ("", 0)  # of a simulation
    weight: float = 1.0
    cut: float = 1.0  # the share of each file that is kept
    without: str | None = None  # the signatures that are switched off

    @property
    def fold(self) -> int:
        return crc32(self.group.encode()) % FOLDS

    @property
    def is_as_found(self) -> bool:
        return self.cut == 1 and self.without is None

    def files(self) -> tuple[dict[str, bytes], CaseLabel]:
        if not (self.folder and self.label):
            return _simulated(*self.seed)
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        files = {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}
        if self.cut == 1:
            return files, self.label
        kept = {name: data[: int(self.cut * len(data))] for name, data in files.items()}
        return {name: data[: data.rfind(b"\n") + 1] for name, data in kept.items()}, _CUT_SHORT

    def launch(self) -> tuple[Launch, CaseLabel]:
        files, label = self.files()
        vocabulary = Vocabulary(Catalogues(without=ids_in(self.without) if self.without else ()))
        return labelled_launch(evidence_from(files, vocabulary)), label


def ids_in(source: str) -> set[str]:
    """The signatures of one file, or with "finish" all those of a finish."""
    by_file = signatures_by_file()
    if source == "finish":
        return {each.id for own in by_file.values() for each in own if each.role == "finish"}
    return {each.id for each in by_file[source]} - {_NEEDED_TO_SCAN}


def real_incidents(split: Path) -> list[Incident]:
    cases = find_cases(split, [])
    return [Incident("real", case.parent.name, case / "input", label) for case, label in cases]


def made_incidents(root: Path) -> list[Incident]:
    """Runs with injected faults, and model-written ones."""
    return [
        Incident("injected", case.name, case / "input", label)
        if label.basis == "injected"
        else Incident("written", case.name, case / "input", label, weight=_WRITTEN_WEIGHT)
        for case, label in find_cases(root, [])
    ]


def simulated_incidents(split: str, count: int, real: list[Incident]) -> list[Incident]:
    """Faults are simulated in equal shares, and weighted half-way towards the real jobs' shares."""
    seen = Counter(each.label.faults[0] for each in real if each.label)
    kinds = len(SIMULATED_FAULTS)
    rates = [(1 + kinds * seen[fault] / max(1, len(real))) / 2 for fault in SIMULATED_FAULTS]
    return [
        Incident("simulated", f"{n}", seed=(split, n), weight=_SIMULATED_WEIGHT * rates[n % kinds])
        for n in range(count)
    ]


def _simulated(split: str, number: int) -> tuple[dict[str, bytes], CaseLabel]:
    rng = Random(f"{split}/{number}")
    layout = rng.choice([name for name in LAYOUTS if name != _UNSEEN_LAYOUT])
    launcher = rng.choice([name for name in LAUNCHERS if name != _UNSEEN_LAUNCHER])
    ranks = rng.choice(_UNSEEN_SIZES if split == "held_out" else _SIZES)
    if split == "held_out":
        layout, launcher = (
            (layout, _UNSEEN_LAUNCHER) if rng.random() < 0.25 else (_UNSEEN_LAYOUT, launcher)
        )
    fault = SIMULATED_FAULTS[number % len(SIMULATED_FAULTS)]
    incident = simulate(fault, ranks, rng.getrandbits(32), layout=layout, launcher=launcher)
    return incident.files, CaseLabel(**incident.label.model_dump())


def variations(incident: Incident, launch: Launch, is_alone: bool) -> Iterator[Incident]:
    """The rules were written for these very jobs, and miss more on others.

    So each job is also shown as if the signatures that it rests on were missing, and a run that
    went well is also shown cut short. `is_alone`: its files hold no other launch.
    """
    fault = incident.label.faults[0] if incident.label else None
    if is_alone and fault in ("none", "time_limit", "unknown") and not launch.has_failed:
        rng = Random(str(incident.folder and incident.folder.parent.name))
        for _ in range(_CUTS):
            yield replace(incident, cut=rng.uniform(0.15, 0.8), weight=_CUT_WEIGHT)
    pieces = incident.label.proof or [""] if incident.label else []
    shown = judge(launch, None, "rules").best.proofs[:1]
    proofs = [proof for proof in shown if any(piece in proof.quote.text for piece in pieces)]
    rested_on = {
        event.signature.id
        for event in launch.rows.events
        if event.signature.role != "fact" and any(event.quote == proof.quote for proof in proofs)
    }
    for source in ("finish",) if fault == "none" else SWITCHED_OFF:
        if rested_on & ids_in(source):
            yield replace(incident, without=source, weight=_SWITCHED_OFF_WEIGHT)
