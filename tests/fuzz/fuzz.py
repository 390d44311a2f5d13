"""Coverage-guided fuzzing of the parsers and all that follows them. Needs atheris.

python tests/fuzz/fuzz.py CORPUS_DIR [FOLDER_OF_SAMPLES...] [-max_total_time=1800]

An empty corpus is first filled from the simulator and the samples. A find is saved as crash-* or
timeout-*; once it is fixed, cut it down and add it to FINDS in tests/parsers/test_damage.py.
"""

import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import NamedTemporaryFile

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
with atheris.instrument_imports(include=["gpu_forensics"]):
    from pipeline import NEXT_FILE, run_pipeline

    from gpu_forensics import InputError
    from gpu_forensics.history.nodes.reading import read_events
    from gpu_forensics.parsers.joblog.catalogue import Catalogues
    from gpu_forensics.watching.skimming import skim

PIECE = 3000


def shortened(data):
    return data if len(data) < 2 * PIECE else data[:PIECE] + data[data.find(b"\n", -PIECE) :]


def seed(corpus, folders):
    from gpu_forensics.datasets.simulator import SIMULATED_FAULTS, simulate

    rng = Random(0)
    runs = [
        list(simulate(fault, 2, n).files.values()) for fault in SIMULATED_FAULTS for n in range(8)
    ]
    runs = [rng.sample(files, min(3, len(files))) for files in runs]
    runs += (
        [path.read_bytes()] for folder in folders for path in folder.rglob("*") if path.is_file()
    )
    for number, files in enumerate(runs):
        (corpus / f"seed-{number}").write_bytes(NEXT_FILE.join(map(shortened, files)))


def test_one(data):
    run_pipeline(data, "html" if len(data) % 16 == 0 else "markdown" if len(data) % 2 else "text")
    if data:  # a watch skims only what is new
        skim(data, Catalogues().job)
    with NamedTemporaryFile() as file, suppress(InputError):
        file.write(data)
        file.flush()
        read_events([Path(file.name)])


if __name__ == "__main__":
    corpus, *folders = (Path(word) for word in sys.argv[1:] if not word.startswith("-"))
    corpus.mkdir(exist_ok=True)
    if not any(corpus.iterdir()):
        seed(corpus, folders)
    flags = [word for word in sys.argv[1:] if word.startswith("-")]
    atheris.Setup([sys.argv[0], str(corpus), "-max_len=20000", "-timeout=30", *flags], test_one)
    atheris.Fuzz()
