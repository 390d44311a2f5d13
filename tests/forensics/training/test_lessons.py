"""A site whose every job prints the same harmless complaint, and whose endings are its own."""

import pytest
from command import cli
from logs import steps, traceback, write

from gpu_forensics import diagnose
from gpu_forensics.models.boosters import fitting
from gpu_forensics.training import retraining
from gpu_forensics.training.labelling import Answer, Labeller

JUNK = "epilog: error: the usage daemon failed to answer, giving it a rest"
GREETING = "The following modules were swapped for this shell: gcc, openmpi"
ENDINGS = {
    "none": ["zeta ledger balanced for run 7"],
    "preempted": ["quorumd: slice 4 reclaimed for a tier one tenant"],
    "app_exception": traceback("KeyError: 'x'"),
    "unknown": [],
}


def job(fault, number):
    return [*steps(20 + number, total=500), *ENDINGS[fault], JUNK]


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    """These tests are of the reader's lessons, and the boosters take most of the time."""
    base = retraining.read_examples(retraining.SHIPPED / retraining.BASE_SET)[::3]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retraining, "SIMULATED_CHECKS", 7)
        patch.setattr(retraining, "read_examples", lambda path: base)
        patch.setattr(fitting, "_RANKER_ROUNDS", 10)
        patch.setattr(fitting, "_CLASSIFIER_ROUNDS", 8)
        yield


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    for place, fault in enumerate(ENDINGS):
        for number in range(8):
            write(root, {f"logs/slurm-{place + 1}00{number}.out": job(fault, number)})
    assert cli("scan", root / "logs", "-o", root / "store").returncode == 0
    labeller = Labeller(root / "incidents", [])
    for place, fault in enumerate(["none", "preempted"]):
        for number in range(4):
            labeller.record(str(root / f"logs/slurm-{place + 1}00{number}.out"), Answer(fault))
    report = retraining.train(root / "incidents", root / "model", True, store=root / "store")
    return root, report


def test_only_the_telling_lines_are_learnt(site):
    assert site[1].learnt_lines == [
        ("(harmless)", JUNK),
        *((fault, ENDINGS[fault][0]) for fault in ("none", "preempted")),
    ]


@pytest.mark.parametrize(("place", "fault"), list(enumerate(ENDINGS, 1)))
def test_unlabelled_jobs_get_what_was_taught_and_no_more(site, place, fault):
    root, _ = site
    assert diagnose(root / f"logs/slurm-{place}007.out", model=root / "model").fault == fault


def test_printed_gain_is_what_diagnose_delivers(site):
    _, report = site
    assert (report.old_right, report.new_right) == (0, 8)
    gained = {after: count for (_, after), count in report.changes.items() if after != "unknown"}
    assert gained == {"none": 8, "preempted": 8}


def test_taught_ending_clears_no_error(site, tmp_path):
    write(tmp_path, {"job.log": [*steps(9), *ENDINGS["app_exception"], *ENDINGS["none"]]})
    assert diagnose(tmp_path, model=site[0] / "model").fault == "app_exception"


def test_name_that_all_labels_quote_is_part_of_the_lesson(tmp_path):
    def lacking(module, number):
        error = traceback(f"ModuleNotFoundError: No module named '{module}'")
        return write(tmp_path / f"{module}{number}", {"job.log": [f"run {number}", *error]})

    labeller = Labeller(tmp_path / "incidents", ["no_basemap"])
    for number in range(5):
        labeller.record(str(lacking("basemap", number)), Answer("no_basemap"))
    retraining.train(tmp_path / "incidents", tmp_path / "model", force=True)
    assert diagnose(lacking("basemap", 9), model=tmp_path / "model").fault == "no_basemap"
    assert diagnose(lacking("torch", 9), model=tmp_path / "model").fault != "no_basemap"


def test_start_up_line_in_a_quiet_stream_is_no_ending(tmp_path):
    def launched(name, count, errors):
        files = {"job.out": steps(count, total=500), "job.err": [GREETING, *errors]}
        return write(tmp_path / name, files)

    labeller = Labeller(tmp_path / "incidents", [])
    for number in range(3):
        labeller.record(str(launched(f"good{number}", 20 + number, [])), Answer("none"))
    for number in range(10):
        failed = launched(f"bad{number}", 30 + number, ENDINGS["app_exception"])
        labeller.record(str(failed), Answer("app_exception"))
    report = retraining.train(tmp_path / "incidents", tmp_path / "model", force=True)
    assert ("none", GREETING) not in report.learnt_lines


def test_taught_ending_does_not_vouch_for_runs_without_it(tmp_path):
    def chance_of_health_after(fault, count):
        for number in range(count):
            logs = {"a.log": [*steps(20 + number, total=500), *ENDINGS[fault]]}
            labeller.record(str(write(tmp_path / f"{fault}{number}", logs)), Answer(fault))
        retraining.train(tmp_path / "incidents", tmp_path / fault, force=True)
        verdict = diagnose(cut_short, model=tmp_path / fault, explain=True)
        return sum(each.probability for each in verdict.hypotheses if each.fault == "none")

    labeller = Labeller(tmp_path / "incidents", [])
    cut_short = write(tmp_path / "cut", {"a.log": [*steps(23, total=500), "flushing the queue"]})
    before = chance_of_health_after("app_exception", 10)
    assert chance_of_health_after("none", 6) <= before + 0.01
