import zipfile
from pathlib import Path

import pytest
from command import cli
from logs import OOM_RUN, answer, steps, write

from gpu_forensics import InputError
from gpu_forensics.datasets.incidents import IncidentStore
from gpu_forensics.diagnosis import diagnose_evidence
from gpu_forensics.training.examples import evidence_from
from gpu_forensics.training.labelling import Answer, Labeller

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def run(tmp_path):
    return str(write(tmp_path / "run", {"job.log": OOM_RUN}))


def labels(folder):
    return [
        (r.label.faults[0], r.label.ranks, r.label.hosts) for r in IncidentStore(folder).records([])
    ]


def test_record_correct_and_remove(tmp_path, run):
    store = tmp_path / "incidents"
    cli("label", run, "--fault", "gpu_oom", "--rank", 5, "--rank", 6, "--incidents", store)
    assert labels(store) == [("gpu_oom", [5, 6], [])]
    again = cli("label", run, "--fault", "gpu_lost", "--incidents", store)
    assert (again.returncode, "--replace" in again.stderr) == (2, True)
    Labeller(store, [], replace=True).record(run, Answer("gpu_lost", hosts=["node1.example.org"]))
    assert labels(store) == [("gpu_lost", [], ["node1"])]
    Labeller(store, []).remove(run)
    assert labels(store) == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Answer("gpu_omm"), r"Did you mean gpu_oom\?.*--new-fault gpu_omm"),
        (Answer("gpu_oom", [8]), "no rank 8; it has ranks 0-7"),
        (Answer("gpu_oom", hosts=["node7"]), "no host node7"),
        (Answer("none", [1]), "healthy run has no culprit"),
    ],
)
def test_bad_answers_store_nothing(tmp_path, run, given, message):
    with pytest.raises(InputError, match=message):
        Labeller(tmp_path / "incidents", []).record(run, given)
    assert not (tmp_path / "incidents").exists()


def test_excerpt_of_a_large_log_gives_the_same_verdict(tmp_path):
    noise = [f"sample {n} was read from the shuffled cache" for n in range(80_000)]
    run = write(tmp_path / "run", {"job.log": [*OOM_RUN[:18], *noise, *OOM_RUN[18:]]})
    Labeller(tmp_path / "incidents", []).record(str(run), Answer("gpu_oom", [5]))
    store = IncidentStore(tmp_path / "incidents")
    files = store.read(store.ids()[0]).files
    assert len(files["job.log"]) < 100_000
    assert answer(diagnose_evidence(evidence_from(files), None, "rules")) == ("gpu_oom", "rank", 5)


def test_interrupted_label_leaves_the_store_whole(tmp_path, run, monkeypatch):
    Labeller(tmp_path / "incidents", []).record(run, Answer("gpu_oom", [5]))
    labeller = Labeller(tmp_path / "incidents", [], replace=True)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(zipfile.ZipFile, "writestr", interrupt)
    with pytest.raises(KeyboardInterrupt):
        labeller.record(run, Answer("gpu_lost", [5]))
    assert labels(tmp_path / "incidents") == [("gpu_oom", [5], [])]
    assert len(list((tmp_path / "incidents").iterdir())) == 1


def test_tickets_with_a_dry_run_a_map_and_a_bad_row(tmp_path, run):
    rows = [
        "Tickets, March",
        "Path;Root cause;Node",
        "run;Bad HBM;node1",
        "gone;gpu_oom;",
        "ok;none;",
    ]
    write(tmp_path, {"tickets.csv": rows, "ok/job.log": steps(100)})
    store = tmp_path / "incidents"
    command = [
        "label",
        "--tickets",
        tmp_path / "tickets.csv",
        "--map",
        "bad hbm=gpu_memory",
        "--incidents",
        store,
    ]
    assert cli(*command, "--dry-run").stdout.count("Would record") == 2
    assert not store.exists()
    done = cli(*command)
    assert (done.returncode, "line 4" in done.stderr) == (2, True)
    assert sorted(labels(store)) == [("gpu_memory", [], ["node1"]), ("none", [], [])]


def test_store_of_format_1_still_opens():
    store = IncidentStore(FIXTURES / "incidents-v1")
    assert labels(store.folder) == [("gpu_oom", [5], [])]
    files = store.read(store.ids()[0]).files
    assert answer(diagnose_evidence(evidence_from(files), None, "rules")) == ("gpu_oom", "rank", 5)
