"""Scans that are killed, crowded, short of disk or on Dask all end as an undisturbed one does."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pandas as pd
import psutil
import pytest
from history import scan, table

from gpu_forensics.datasets.simulator.fleet.history import play_history
from gpu_forensics.datasets.simulator.fleet.writer import write_history
from gpu_forensics.scanning import progression

JOBS = 120
# The command, saving after every few jobs and killing itself before its Nth rename.
DYING = """
import os, sys
from gpu_forensics.cli.app import main
from gpu_forensics.scanning import progression
progression._UNSAVED_JOBS, left, replace = 20, int(sys.argv.pop(1)), os.replace
def dying(*arguments):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
    replace(*arguments)
os.replace = dying
main()
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_history(play_history(0, hosts=24, jobs=JOBS), folder / "logs")
    scan(folder / "logs", folder / "store", workers=2)
    return folder


def command(site, store, renames=0):
    return [
        sys.executable,
        "-P",
        "-c",
        DYING,
        str(renames),
        "scan",
        site / "logs",
        "-o",
        store,
        "--workers",
        "1",
    ]


def assert_undisturbed(site, store):
    for name in ("jobs", "attempts", "gpus", "verdicts"):
        pd.testing.assert_frame_equal(table(store, name), table(site / "store", name))


@pytest.mark.parametrize("renames", [1, 4, 14, 17])
def test_killed_and_resumed(site, tmp_path, renames):
    assert subprocess.run(command(site, tmp_path, renames), check=False).returncode == -9
    if renames > 6:
        assert table(tmp_path)["job_id"].is_unique
    was_saved = renames > 11  # six renames make the store, and five make each save
    assert bool(scan(site / "logs", tmp_path).unchanged) == was_saved
    assert_undisturbed(site, tmp_path)
    assert not list(tmp_path.glob("*/.*"))


def test_two_scans_at_once(site, tmp_path):
    scans = [subprocess.Popen(command(site, tmp_path)) for _ in range(2)]
    assert [each.wait() for each in scans] == [0, 0]
    assert_undisturbed(site, tmp_path)


def test_full_disk_leaves_the_store_readable(site, tmp_path):
    size = max(path.stat().st_size for path in site.glob("store/*/*.parquet")) * 3 // 4
    result = subprocess.run(
        command(site, tmp_path),
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert result.returncode == 2 and "cannot write" in result.stderr
    assert 0 < len(table(tmp_path)) == len(table(tmp_path, "verdicts")) < JOBS
    scan(site / "logs", tmp_path)
    assert_undisturbed(site, tmp_path)


def test_dask_with_a_worker_killed(site, tmp_path, monkeypatch):
    monkeypatch.setattr(progression, "_UNSAVED_JOBS", 20)
    dask = Path(sys.executable).with_name("dask")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [
            subprocess.Popen([dask, "worker", address, *options], stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]

        def kill_one(done, _total):
            if done >= 40 and workers[0].poll() is None:
                children.extend(psutil.Process(workers[0].pid).children())
                workers[0].kill()
                workers[0].wait()

        children = []
        try:
            while len(cluster.scheduler.workers) < 2:
                assert all(worker.poll() is None for worker in workers)
                time.sleep(0.1)
            scan(site / "logs", tmp_path, scheduler=address, on_progress=kill_one)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert children, "the worker was killed while it held jobs"
    assert_undisturbed(site, tmp_path)
