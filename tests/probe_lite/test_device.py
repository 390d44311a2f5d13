"""The probe's NCCL path, on stand-in GPUs whose streams queue work and let the host run ahead."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from logs import answer

from gpu_forensics import diagnose
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.probe import read_probe
from probe_lite.reader import read

JOBS = Path(__file__).parent / "jobs"
STYLES = ["blocking", "overlapped"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    pytest.importorskip("torch")
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    out = tmp_path_factory.mktemp("stand-in")
    build = ["cc", "-shared", "-fPIC", "-o", out / "libcuda.so.1", JOBS / "cuda_stand_in.c"]
    subprocess.run(build, check=True)
    variables = {**os.environ, "LD_LIBRARY_PATH": str(out), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, JOBS / "on_stand_in.py", out]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return out


def parse(path):
    parsed = ParsedFile(path.name, "probe")
    read_probe(parsed, path.read_bytes())
    return parsed, parsed.traces.traces[0]


def during(runs, phase):
    records = read(next((runs / "manners").iterdir())).records
    (mark,) = (each for each in records if each.op == f"phase:{phase}")
    return [
        each for each in records if each.group and mark.entered <= each.entered <= mark.finished
    ]


@pytest.mark.parametrize("style", STYLES)
def test_a_healthy_run_raises_nothing(runs, style):
    verdict = diagnose(runs / f"{style}-healthy")
    assert (verdict.outcome, verdict.fault) == ("healthy", "none")


@pytest.mark.parametrize("style", STYLES)
def test_a_slower_gpu_is_named(runs, style):
    verdict = diagnose(runs / f"{style}-slow")
    assert answer(verdict) == ("slow_compute", "rank", 2)
    assert "by 0.45 s a step" in verdict.summary


@pytest.mark.parametrize("style", STYLES)
def test_a_gpu_stuck_in_a_kernel_is_named(runs, style):
    verdict = diagnose(runs / f"{style}-stuck")
    assert (answer(verdict), verdict.cause) == (
        ("hang_not_entered", "rank", 2),
        "hang.stuck_kernel",
    )
    assert "stuck in a kernel before all_reduce #48" in verdict.summary


def test_times_are_the_gpus_while_the_host_runs_ahead(runs):
    for rank, waited in ((0, 0.2), (2, 0.05)):
        (path,) = (runs / "blocking-slow").glob(f"rank{rank}.*")
        assert np.median([each.arrived - each.entered for each in read(path).records[80:]]) > 3
        trace = parse(path)[1]
        timings = trace.timings
        is_step, late = timings.op.codes == timings.op.names.index("step"), timings.step > 20
        assert not trace.is_host_timed
        assert np.median(timings.duration[late & ~is_step]) == pytest.approx(waited, abs=0.002)
        assert np.median(timings.duration[late & is_step]) == pytest.approx(1.5, abs=0.002)


def test_the_job_is_left_alone(runs):
    assert json.loads((runs / "seen.json").read_text()) == {
        "tensors alive": 0,
        "synchronised": 0,
        "queries in capture": 0,
        "devices": {"probe_lite device": 1, "probe_lite watch": 1},
    }
    text = read(next((runs / "manners").iterdir())).text
    assert [warning for warning in text["warnings"] if "nvml" not in warning] == []
    assert text["gpu"]["uuid"] == "GPU-01010101-0101-0101-0101-010101010101"


def test_a_finish_is_claimed_only_as_far_as_it_was_seen(runs):
    assert [each.finished > 0 for each in during(runs, "queued")] == [True, True, False]
    for phase, count in (("functional", 1), ("batch", 2)):
        assert [each.finished >= each.arrived > 0 for each in during(runs, phase)] == [True] * count
    assert [each.is_exact for each in during(runs, "hidden")] == [False]
    assert [(each.arrived, each.finished) for each in during(runs, "captured")] == [(-2, -1)]


def test_a_query_that_blocks_stops_neither_the_job_nor_the_heartbeat(runs):
    assert [each.finished > each.arrived > 0 for each in during(runs, "locked")] == [True, True]
    parsed, trace = parse(runs / "locked.probe")
    assert "driver stopped answering" in parsed.problems[0]
    assert (trace.unreached, trace.tail[-1].done) == (None, None)


def test_an_operation_that_ends_by_an_abort_has_failed(runs):
    assert [each.failed for each in during(runs, "aborted")] == [True]
