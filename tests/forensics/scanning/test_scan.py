import json
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from command import cli
from history import SACCT, by_id, scan, table
from logs import ECC, OOM_RUN, init, steps, traceback, write
from nodes import NOON, overheats, prometheus, readings, xid

from gpu_forensics import InputError, diagnose
from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.runs import Period
from gpu_forensics.scanning.examining import Settings

LOST = [*init(8), *steps(5), *traceback("RuntimeError: CUDA error: unspecified launch failure", 6)]
FIXTURES = Path(__file__).parents[2] / "fixtures"


def record(
    job, state="FAILED", start="12:00:00", end="12:30:00", hosts="node[0-1]", day="2025-03-01"
):
    return f"{job}|lab|{state}|1:0|{day}T{start}|{day}T{end}|{hosts}|gres/gpu=8"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "logs", {"slurm-101.out": OOM_RUN, "slurm-102.out": steps(100)})


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def test_one_row_for_each_job_and_the_verdict_of_diagnose(root, store):
    write(root, {"slurm-103.out": b"\x7fELF\0\0", "sacct.txt": [SACCT, record(101), record(103)]})
    result = cli("scan", root, "-o", store)
    assert result.returncode == 0 and "1 with errors" in result.stderr
    jobs = table(store).set_index("job_id")
    assert jobs.loc["101", ["outcome", "fault", "blame", "rank", "host", "gpu_hours"]].tolist() == [
        "failed",
        "gpu_oom",
        "rank",
        5,
        "node1",
        4,
    ]
    assert pd.isna(jobs.loc["102", "gpu_hours"])
    assert "nothing readable" in jobs.loc["103", "error"] and jobs.loc["103", "gpu_hours"] == 4
    stored = json.loads(table(store, "verdicts").set_index("job_id").loc["102", "verdict"])
    assert stored == diagnose(root / "slurm-102.out").to_dict()
    assert duckdb.sql(
        f"SELECT count(*) FROM '{store}/gpus/*.parquet' WHERE job_id = '101'"
    ).fetchall() == [(8,)]


@pytest.mark.parametrize("with_sacct", [True, False])
def test_kernel_log_is_joined_by_host_and_time(tmp_path, store, with_sacct):
    files = {
        "slurm-101.out": LOST,
        "slurm-102.out": [line.replace("03-01", "03-09") for line in LOST],
        "slurm-103.out": [line.replace("node", "other") for line in LOST],
        "site/syslog": [xid(79)],
    }
    if with_sacct:
        files["site/acct"] = [
            SACCT,
            record(101, end="12:00:20"),
            record(102, day="2025-03-09"),
            record(103, hosts="other[0-1]"),
        ]
    scan(write(tmp_path / "logs", files), store)
    assert by_id(store, "fault") == {"101": "gpu_lost", "102": "cuda_error", "103": "cuda_error"}


def test_telemetry_is_joined_across_zones_and_files_and_is_quoted(tmp_path, store):
    rows = readings(overheats)
    halves = {f"dcgm/{n}.json": prometheus(rows[40 * n : 40 * n + 40], NOON - 3600) for n in (0, 1)}
    files = {
        "slurm-101.out": [*init(8), *steps(600, 600)],
        "acct": [SACCT, record(101, "COMPLETED", end="12:10:00")],
    }
    root = write(tmp_path / "logs", files | halves)
    scan(root, store, Settings(timezone="Europe/Berlin"))
    verdict = json.loads(table(store, "verdicts")["verdict"][0])
    assert (verdict["fault"], verdict["suspects"][0]["rank"]) == ("gpu_throttle", 6)
    cited = verdict["evidence"][0]
    assert "GPU-node1-2" in cited["text"] and cited["text"] in (root / cited["file"]).read_text()


def test_rescan_redoes_only_what_changed(root, store, tmp_path):
    assert scan(root, store).examined == 2
    assert scan(root, store).examined == 0
    write(root, {"slurm-102.out": LOST, "acct": [SACCT, record(900, hosts="x1")]})
    assert scan(root, store, logs_only=True).examined == 1
    write(root, {"syslog": [xid(79), xid(79, at="Jun  1 12:00:00")]})
    scan(root, store, logs_only=True)
    assert by_id(store, "fault")["102"] == "gpu_lost"
    write(root, {"syslog.2": [xid(79, at="Jul  1 12:00:00")]})
    assert scan(root, store, logs_only=True).examined == 0
    rules = (
        write(tmp_path, {"site.yaml": "- {id: own, literal: coolant, fault: coolant_leak}"})
        / "site.yaml"
    )
    assert scan(root, store, Settings(rules=(str(rules),)), logs_only=True).examined == 2


def test_purged_logs_and_records_lose_nothing(root, store):
    write(root, {"slurm-102.err": traceback(ECC, 1), "acct": [SACCT, record(101), record(102)]})
    scan(root, store)
    before = table(store)
    (root / "slurm-101.out").unlink()
    (root / "slurm-102.err").unlink()
    assert scan(root, store).examined == 0
    pd.testing.assert_frame_equal(table(store), before)
    (root / "acct").unlink()
    write(root, {"slurm-102.out": OOM_RUN})
    scan(root, store)
    assert by_id(store, "gpu_hours") == {"101": 4, "102": 4}


def test_requeued_and_unlogged_runs_keep_their_hours(root, store):
    runs = [
        record(102, "NODE_FAIL", "08:00:00", "10:00:00", "n7"),
        record(102, "COMPLETED"),
        record(500, "COMPLETED", hosts="n9"),
    ]
    scan(write(root, {"acct": [SACCT, *runs], "acct.copy": [SACCT, *runs]}), store)
    attempts = table(store, "attempts").query("job_id == '102'")
    assert attempts[["fault", "gpu_hours"]].to_numpy().tolist() == [["node_down", 16], ["none", 4]]
    assert by_id(store, "outcome") == {"101": "failed", "102": "degraded", "500": "healthy"}


def test_folder_takes_the_schedulers_id_once_it_is_known(tmp_path, store):
    root = write(tmp_path / "logs", {"llama/train.log": OOM_RUN})
    scan(root, store)
    assert by_id(store, "fault") == {"llama": "gpu_oom"}
    scan(write(root, {"acct": [SACCT, record(777)]}), store)
    assert by_id(store, "fault") == {"777": "gpu_oom"}
    assert scan(root, store).examined == 0


def test_folder_that_is_used_again_keeps_both_jobs(tmp_path, store):
    root = write(tmp_path / "logs", {"run/slurm-5.out": OOM_RUN})
    scan(root, store)
    (root / "run/slurm-5.out").unlink()
    scan(write(root, {"run/slurm-6.out": steps(100)}), store)
    assert by_id(store, "fault") == {"5": "gpu_oom", "6": "none"}


def test_telemetry_of_another_utc_day_is_joined(tmp_path, store):
    idle = readings(lambda gpu, sample: {"GPU_UTIL": 0}, samples=60)
    files = {
        "acct": [SACCT, record(101, "COMPLETED", "19:00:00", "19:30:00", "node1")],
        "dcgm.json": prometheus(idle, NOON + 15 * 3600),
    }
    scan(write(tmp_path / "logs", files), store, Settings(timezone="-08:00"))
    assert by_id(store, "idle_gpu_hours") == {"101": 2}


def test_new_rules_do_not_erase_what_a_rotated_log_proved(tmp_path, store):
    root = write(tmp_path / "logs", {"slurm-101.out": LOST, "syslog": [xid(79)]})
    scan(root, store)
    (root / "syslog").unlink()
    scan(root, store, Settings(timezone="UTC"))
    assert by_id(store, "fault") == {"101": "gpu_lost"}


def test_folder_is_split_by_the_schedulers_ids_and_its_old_row_goes(tmp_path, store):
    root = write(tmp_path / "logs", {"al/t_8101_x.log": OOM_RUN, "al/t_8102_x.log": steps(100)})
    assert scan(root, store).stored == 1
    scan(write(root, {"acct": [SACCT, record(8101), record(8102, "COMPLETED")]}), store)
    assert by_id(store, "fault") == {"8101": "gpu_oom", "8102": "none"}


def test_archive_of_many_jobs_is_not_taken_for_one(root, store, tmp_path):
    packed = shutil.make_archive(tmp_path / "old/march", "gztar", root)
    scan(tmp_path / "old", store)
    assert by_id(store, "fault") == {"101": "gpu_oom", "102": "none"}
    scan(f"tar://::{packed}", tmp_path / "inside")
    assert by_id(tmp_path / "inside", "fault") == {"101": "gpu_oom", "102": "none"}


def test_bare_exit_is_unexplained(tmp_path, store):
    scan(
        write(
            tmp_path / "logs",
            {"slurm-7.out": [*steps(5), "srun: error: n1: task 1: Exited with exit code 1"]},
        ),
        store,
    )
    assert fleet_report(store, Period(), {})["unexplained_failures"] == 1


def test_jobs_past_a_limit_become_rows_and_the_scan_goes_on(root, store):
    line = "[rank0]: ValueError: bad\n" + "\n".join(traceback("KeyError: 1")) + "\n"
    write(root, {"slurm-100.out": line * 400_000})
    scan(root, store, Settings(seconds=0.7))
    assert by_id(store, "error")["100"] == "past the time limit of 0.7 s"
    assert by_id(store, "fault")["101"] == "gpu_oom"
    assert scan(root, store, Settings(seconds=0.7)).examined == 0
    scan(root, store, Settings(mebibytes=50))
    assert by_id(store, "error")["100"] == "past the memory limit of 50 MiB"


def test_url(root, store, tmp_path):
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as archive:
        for path in root.iterdir():
            archive.write(path, f"logs/{path.name}")
    scan(f"file://{root}", store)
    assert by_id(store, "fault") == {"101": "gpu_oom", "102": "none"}
    assert scan(f"file://{root}", store).examined == 0
    scan(f"zip://logs::{tmp_path}/site.zip", tmp_path / "zipped")
    assert by_id(tmp_path / "zipped", "fault") == by_id(store, "fault")


def test_store_inside_the_tree_and_odd_names(root):
    write(root, {os.fsdecode(b"caf\xe9\n/train.log"): OOM_RUN})
    assert scan(root, root / "store").stored == 3
    assert scan(root, root / "store").examined == 0


def test_tickets_find_their_jobs_by_id_or_by_host_and_time(root, store, tmp_path):
    scan(
        write(
            root, {"acct": [SACCT, record(101), record(102, "COMPLETED", "12:31:00", "14:00:00")]}
        ),
        store,
    )
    rows = [
        "job,host,time,fault",
        "102,,,none",
        ",node0,2025-03-01 12:50,gpu_pcie",
        ",node0,2025-04-01 12:50,gpu_pcie",
    ]
    tickets = write(tmp_path, {"t.csv": rows}) / "t.csv"
    result = cli("label", "--tickets", tickets, "--store", store, "--incidents", tmp_path / "inc")
    assert "line 4: no job in the store ran on node0" in result.stderr
    listed = cli("label", "--list", "--incidents", tmp_path / "inc").stdout
    assert f"gpu_pcie, node0  {root}/slurm-101" in listed and "none, no culprit" in listed


def test_bad_stores_and_roots(root, store, tmp_path):
    with pytest.raises(InputError, match="neither empty nor a scan store"):
        scan(root, root)
    with pytest.raises(InputError, match="No such file"):
        scan(tmp_path / "nowhere", store)
    with pytest.raises(InputError, match="cannot be listed"):
        scan("nosuch://bucket", store)
    scan(root, store)
    (store / "attempts/part-00.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"part-00\.parquet: cannot be read"):
        fleet_report(store, Period(), {})
    (store / "gpu-forensics-store.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="newer release"):
        scan(root, store)


def test_store_of_format_1_opens_and_takes_more_jobs(root, store, tmp_path):
    with tarfile.open(FIXTURES / "store-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.move(tmp_path / "store-v1", store)
    before = table(store)
    assert fleet_report(store, Period(), {})["jobs"] == len(before) == 30
    assert scan(root, store).stored == 32
    kept = table(store).query("job_id.str.len() > 3").reset_index(drop=True)
    pd.testing.assert_frame_equal(kept[before.columns], before, check_dtype=False)
    every = duckdb.sql(f"SELECT * FROM '{store}/jobs/*.parquet'").df()
    assert every.dropna(subset="fingerprint")["job_id"].tolist() == ["101"]


def test_sacct_json_names_a_jobs_output(tmp_path, store):
    fixture = Path(__file__).parents[2] / "fixtures/sacct-json/requeued.json"
    document = json.loads(fixture.read_text("utf-8"))
    for job in document["jobs"]:
        job["stdout_expanded"] = "/home/kim/first.log"
    files = {"first.log": steps(5), "sacct.json": [json.dumps(document)]}
    scan(write(tmp_path / "logs", files), store)
    paths = by_id(store, "path")
    assert paths[str(document["jobs"][0]["job_id"])].endswith("first")
