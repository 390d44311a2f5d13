"""Rebuilds the shipped model from simulated incidents: `make model`."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

from gpu_forensics.datasets.simulator import SIMULATED_FAULTS, simulate
from gpu_forensics.models.examples import Example
from gpu_forensics.outputs import write_text
from gpu_forensics.parsers.reading import usable_cores
from gpu_forensics.training.examples import evidence_from, example_from

_TRAINING, _CALIBRATION = 5000, 1500
_SIZES = (2, 4, 4, 8, 8, 8, 16, 16, 24, 32, 64)


def simulated_example(seed: int) -> Example:
    fault = SIMULATED_FAULTS[seed % len(SIMULATED_FAULTS)]
    incident = simulate(fault, Random(seed).choice(_SIZES), seed)
    return example_from(evidence_from(incident.files), incident.label)


def build(folder: Path, training: int = _TRAINING, calibration: int = _CALIBRATION) -> None:
    from gpu_forensics.models.fitting import fit_model

    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        examples = list(pool.map(simulated_example, range(training + calibration), chunksize=50))
    model = fit_model(examples[:training], examples[training:])
    model.manifest.trained_on = {"simulated": training}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in model.files().items():
        write_text(folder / name, text)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
