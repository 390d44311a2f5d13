import json
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml
from history import by_id, scan
from logs import OOM_RUN, init, steps, timeouts, write
from typer.testing import CliRunner

from gpu_forensics import InputError
from gpu_forensics.cli.app import app
from gpu_forensics.datasets.incidents import IncidentStore
from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.runs import Period
from gpu_forensics.scanning.examining import Settings
from gpu_forensics.store.store import Store

FINISHED = [*steps(100), "Training complete."]


def lease(number):
    return f"OSError: storage lease {number} of /fs/run{number}/a.pt expired"


def raising(error):
    return ["Traceback (most recent call last):", '  File "train.py", line 9, in <module>', error]


LOGS = {
    "101": OOM_RUN,
    **{f"20{n}": [*steps(3 + n), *raising(lease(n))] for n in range(3)},
    "301": [f"recovered from {lease(9)}", *FINISHED],
    "302": [f'echo "{lease(9)}"', *FINISHED],
    **{f"40{n}": ["loading the tables", f"wrote {n + 5} scores to the board"] for n in range(2)},
    "501": [*init(4), *steps(9), *timeouts(range(4))],
}


@pytest.fixture
def store(tmp_path):
    write(tmp_path / "logs", {f"slurm-{job}.out": lines for job, lines in LOGS.items()})
    scan(tmp_path / "logs", tmp_path / "store")
    return tmp_path / "store"


def label(*arguments):
    return CliRunner().invoke(app, ["label", *map(str, arguments)], catch_exceptions=False).output


def labels(folder):
    return sorted((r.label.faults[0], r.label.ranks) for r in IncidentStore(folder).records([]))


def group(store, job):
    return by_id(store, "fingerprint")[job]


def rescan(store, rules):
    scan(store.parent / "logs", store, Settings(rules=(str(rules),)))
    return by_id(store, "fault")


def test_a_job_is_confirmed_corrected_and_removed(store):
    job = "--store", store, "--job", 101
    label(*job, "--confirm")
    assert labels(store / "incidents") == [("gpu_oom", [5])]
    assert "Already recorded" in label(*job, "--confirm")
    with pytest.raises(InputError, match="1 of 1 jobs"):
        label(*job, "--fault", "gpu_memory", "--rank", 2)
    label(*job, "--fault", "gpu_memory", "--rank", 2, "--replace")
    assert labels(store / "incidents") == [("gpu_memory", [2])]
    label(*job, "--remove")
    assert labels(store / "incidents") == []


def test_a_groups_draft_counts_its_matches_and_changes_the_verdicts(store):
    name = group(store, "200")
    said = label("--store", store, "--group", name, "--new-fault", "lease_lost")
    assert labels(store / "incidents") == [("lease_lost", [])] * 3
    assert "match 4 of the 9 stored jobs: 3 of the group's 3, 0 other(s) and 1 healthy" in said
    assert "Warning: 1 healthy job(s) print this line too (301)" in said
    faults = rescan(store, store / "incidents" / "drafts" / f"{name}.yaml")
    assert [faults[job] for job in ("200", "201", "202", "101")] == [*["lease_lost"] * 3, "gpu_oom"]
    label("--store", store, "--job", 200, "--confirm", "--incidents", store.parent / "fresh")
    assert labels(store.parent / "fresh") == [("lease_lost", [])]


def test_an_unexplained_group_of_fleet_is_taught_as_finished(store, tmp_path):
    groups = fleet_report(store, Period(), {})["unexplained"]
    [name] = [each["group"] for each in groups if each["jobs"] == ["400", "401"]]
    label("--store", store, "--group", name, "--fault", "none", "--draft", tmp_path / "d.yaml")
    faults = rescan(store, tmp_path / "d.yaml")
    assert (faults["400"], faults["401"]) == ("none", "none")


def test_a_timeout_gives_labels_and_no_draft(store):
    said = label("--store", store, "--group", group(store, "501"), "--fault", "storage")
    assert "only follows a failure" in said
    assert labels(store / "incidents") == [("storage", [])]
    assert not (store / "incidents" / "drafts").exists()


def test_purged_jobs_are_left_out_and_a_dry_run_writes_nothing(store, tmp_path):
    (tmp_path / "logs" / "slurm-201.out").unlink()
    said = label("--store", store, "--group", group(store, "200"), "--confirm", "--dry-run")
    assert said.count("Would record") == 2
    assert "job 201: Left out" in said
    assert "3 of the group's 3" in said
    assert "The logs of 1 job(s) are gone" in said
    assert not (store / "incidents").exists()


def test_only_the_groups_own_draft_is_replaced(store, tmp_path):
    rules = tmp_path / "site.yaml"
    rules.write_text(own := "- {id: mine, literals: [abc], role: harmless}\n")
    command = "--store", store, "--group", group(store, "200"), "--replace", "--draft"
    with pytest.raises(InputError, match="was kept"):
        label(*command, rules, "--fault", "storage")
    assert rules.read_text() == own
    for fault in ("storage", "launch_config"):
        label(*command, tmp_path / "draft.yaml", "--fault", fault)
        assert yaml.safe_load((tmp_path / "draft.yaml").read_text())[0]["fault"] == fault


def test_bad_requests_store_nothing(store):
    for arguments, message in [
        (["--job", 999, "--confirm"], "job 999 is not in"),
        (["--job", 400, "--confirm"], "no fault to confirm"),
        (["--job", 101], "give a PATH, --job or --group with"),
        (["--job", 101, "--group", "abc", "--confirm"], "give a PATH, --job or --group with"),
        (["--job", 101, "--confirm", "--rank", 1], "takes the verdict as it is"),
        (["--job", 101, "--fault", "gpu_omm"], "Did you mean gpu_oom"),
        (["--job", 101, "--confirm", "--draft", "d.yaml"], "needs a --group"),
        (["--group", "0123456789ab", "--confirm"], "no verdict is in group"),
        (["--group", "../x", "--confirm"], "not a fingerprint"),
    ]:
        with pytest.raises(InputError, match=message):
            label("--store", store, *arguments)
    assert not (store / "incidents").exists()
    with pytest.raises(InputError, match="need --store"):
        label("--job", 101, "--confirm")


def test_a_fingerprint_of_an_earlier_launch_labels_nothing(tmp_path):
    launches = [
        {"attempt": 0, "fault": "storage", "fingerprint": "aaaa"},
        {"attempt": 1, "fault": "gpu_oom", "fingerprint": "bbbb"},
    ]
    verdicts = [{"verdict": json.dumps({"fingerprint": "bbbb"})}]
    rows = {"jobs": [{"fault": "gpu_oom"}], "attempts": launches, "verdicts": verdicts}
    Store.create(tmp_path / "store").save({"7": rows})
    with pytest.raises(InputError, match="such as 7, failed so only in a launch"):
        label("--store", tmp_path / "store", "--group", "aaaa", "--confirm")


def test_a_store_of_version_1_says_how_to_get_fingerprints(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "fixtures" / "store-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    store = next(tmp_path.rglob("gpu-forensics-store.json")).parent
    with pytest.raises(InputError, match="when it is scanned again"):
        label("--store", store, "--group", "0123456789ab", "--confirm")


def test_several_paths_are_several_runs_and_a_bad_one_stops_no_other(tmp_path):
    runs = [write(tmp_path / job, {"job.log": LOGS[job]}) for job in ("200", "201")]
    incidents = "--incidents", tmp_path / "incidents"
    with pytest.raises(InputError, match="1 of 3 paths"):
        label(runs[0], tmp_path / "absent", runs[1], "--fault", "storage", *incidents)
    assert labels(tmp_path / "incidents") == [("storage", [])] * 2
    shutil.rmtree(runs[0])
    label(*runs, "--remove", *incidents)
    assert labels(tmp_path / "incidents") == []


def test_train_reads_the_incidents_in_the_store(store, tmp_path):
    label("--store", store, "--job", 101, "--confirm")
    command = ["train", "--store", str(store), "-o", str(tmp_path / "model")]
    with pytest.raises(InputError, match="1 usable incident"):
        CliRunner().invoke(app, command, catch_exceptions=False)


def test_a_job_in_an_archive_is_scanned_once_and_can_be_labelled(tmp_path):
    write(tmp_path / "plain", {f"slurm-{job}.out": lines for job, lines in LOGS.items()})
    shutil.make_archive(str(tmp_path / "logs" / "old"), "zip", tmp_path / "plain")
    scan(tmp_path / "logs", tmp_path / "store")
    assert scan(tmp_path / "logs", tmp_path / "store").examined == 0
    label("--store", tmp_path / "store", "--job", min(LOGS), "--fault", "storage")
    assert labels(tmp_path / "store" / "incidents") == [("storage", [])]
