"""The probe in real torchrun jobs, over loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import probe_lite
from gpu_forensics import diagnose
from probe_lite.reader import read

torch = pytest.importorskip("torch")
JOBS = Path(__file__).parent / "jobs"
AUTOSTART = Path(probe_lite.__file__).resolve().parent / "autostart"
ENVIRONMENT = {
    **os.environ,
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "OMP_NUM_THREADS": "1",
}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def torchrun(*arguments, ranks=2):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    return [*launcher, "--master-addr=127.0.0.1", f"--master-port={port}", *map(str, arguments)]


def run(command):
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def recordings(folder):
    return [read(path) for path in sorted(folder.glob("*.probe"))]


def operations(recording, phase):
    (mark,) = (each for each in recording.records if each.op == f"phase:{phase}")
    return [
        each
        for each in recording.records
        if each.group and mark.entered <= each.entered <= mark.finished
    ]


@pytest.fixture(scope="module", params=["gloo", pytest.param("nccl", marks=needs_gpu)])
def trained(request, tmp_path_factory):
    """The output without and with the probe, and what the probe recorded."""
    out, job = tmp_path_factory.mktemp("probe"), (JOBS / "training.py", request.param)
    ranks = 2 if request.param == "gloo" else min(2, torch.cuda.device_count())
    plain = run(torchrun(*job, ranks=ranks))
    probed = run(torchrun("-m", "probe_lite", "--out", out, *job, ranks=ranks))
    return plain, probed, recordings(out)


@pytest.fixture
def pair(trained):
    if len(trained[2]) == 1:
        pytest.skip("needs two GPUs")
    return trained[2]


def test_results_are_unchanged_with_ddp_fsdp_and_compile(trained):
    plain, probed, _ = trained
    assert "weights 0" in plain.stdout
    assert sorted(plain.stdout.splitlines()) == sorted(probed.stdout.splitlines())


def test_each_rank_says_who_it_is(pair):
    for rank, recording in enumerate(pair):
        text = recording.text
        assert (text["rank"], text["local_rank"], text["world_size"]) == (rank, rank, 2)
        assert text["groups"][0] == {"name": "0", "ranks": [[0, 2, 1]]}
        assert (recording.state, text["warnings"], text["stack"]) == (1, [], None)
        if text["backend"] == "nccl":
            assert text["gpu"]["uuid"].startswith("GPU-")
            assert "sm_clock" in text["metrics"]


def test_every_operation_finishes(trained):
    for recording in trained[2]:
        assert all(each.finished >= each.entered and not each.failed for each in recording.records)


def test_under_nccl_arrivals_are_the_gpus(trained):
    for recording in trained[2]:
        timed = [each for each in operations(recording, "ddp") if each.arrived]
        assert bool(timed) == (recording.text["backend"] == "nccl")
        assert all(each.entered - 0.05 <= each.arrived <= each.finished for each in timed)


@needs_gpu
def test_on_a_real_gpu_the_host_runs_ahead_and_a_capture_works(tmp_path):
    run(torchrun("-m", "probe_lite", "--out", tmp_path, JOBS / "on_gpu.py", ranks=1))
    (recording,) = recordings(tmp_path)
    assert [each.arrived - each.entered > 0.2 for each in operations(recording, "behind")] == [
        True
    ] * 2
    assert [each.arrived for each in operations(recording, "captured")] == [-2]


def test_a_caught_timeout_in_a_job_that_finishes_is_no_hang(tmp_path):
    run(torchrun("-m", "probe_lite", "--out", tmp_path, JOBS / "recovers.py"))
    assert [each.failed for each in recordings(tmp_path)[0].records] == [True, False]
    assert diagnose(tmp_path).outcome == "healthy"


def test_ranks_agree_on_trace_ids(pair):
    first, second = (
        [each[:5] for each in recording.records if each.group == "0" and each.peer < 0]
        for recording in pair
    )
    differences = [
        (ours, theirs) for ours, theirs in zip(first, second, strict=True) if ours != theirs
    ]
    assert [ours[0] for ours, _ in differences] == ["scatter"]  # only its root has inputs
    assert [seq for _, _, seq, _, _ in first] == list(range(1, len(first) + 1))
    assert [each[:3] for each in operations(pair[1], "side")] == [("all_reduce", "1", 1)]


@pytest.mark.parametrize(
    ("phase", "op", "steps"),
    [
        ("ddp", "all_reduce", [0, 1, 2]),
        ("fsdp", "all_gather", [3, 4, 5]),
        ("fsdp", "reduce_scatter", [3, 4, 5]),
        ("compiled", "all_reduce", [6, 7, 8]),
        ("whole graph", "all_reduce", [9]),
        ("functional", "reduce_scatter", [9]),
    ],
)
def test_sees_what_libraries_issue(pair, phase, op, steps):
    assert [each.step for each in operations(pair[0], phase) if each.op == op] == steps


def test_sizes_are_the_inputs(pair):
    assert [(each.op, each.size, each.dtype) for each in operations(pair[1], "plain")] == [
        ("all_to_all", 16, "float32"),
        ("scatter", 16, "float32"),
        ("reduce_scatter", 32, "float32"),
        ("all_reduce", 32, "int64"),
        ("barrier", 0, ""),
    ]


def test_transfers_count_by_peer_and_direction(pair):
    assert [(each.op, each.peer, each.seq) for each in operations(pair[1], "transfers")] == [
        ("recv", 0, 1),
        ("recv", 0, 2),
        ("send", 0, 1),
        ("recv", 0, 3),
    ]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        with contextlib.suppress(ValueError, IndexError):  # the file is still being made
            if condition():
                return
        time.sleep(0.2)
    pytest.fail("the job never got there")


def stands_in(recording, function):
    stack = recording.text["stack"]
    return stack and stack["frames"][0][2] == function


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    """A hung job under sitecustomize: rank 0's file once stopped, and both once killed."""
    out = tmp_path_factory.mktemp("probe")
    variables = {
        "PYTHONPATH": str(AUTOSTART),
        "PROBE_LITE_OUT": str(out),
        "PROBE_LITE_STALL": "0.6",
        "PROBE_LITE_INTERVAL": "0.2",
        "PROBE_LITE_HOST": "node7",
    }
    job = subprocess.Popen(torchrun(JOBS / "stalls.py"), env={**ENVIRONMENT, **variables})

    def hung():
        waiting, late = recordings(out)
        return len(waiting.records) == 6 and waiting.text["stack"] and stands_in(late, "load_batch")

    try:
        wait_until(hung)
        waiting, late = (each.text["pid"] for each in recordings(out))
        os.kill(waiting, signal.SIGSTOP)
        time.sleep(0.8)
        stopped = recordings(out)
        os.kill(waiting, signal.SIGKILL)
        os.kill(late, signal.SIGKILL)
    finally:
        job.terminate()
        job.wait(60)
    return stopped, recordings(out), sorted(path.name for path in out.iterdir())


def test_only_ranks_get_files(stalled):
    _, killed, names = stalled
    assert names == [f"rank{rank}.node7.{killed[rank].text['pid']}.probe" for rank in (0, 1)]


def test_the_last_operation_survives_sigstop_and_sigkill(stalled):
    for waiting, late in stalled[:2]:
        last = waiting.records[-1]
        assert (last.op, last.group, last.seq, last.finished) == ("all_reduce", "0", 2, 0)
        assert (waiting.state, late.records[-1].op) == (0, "barrier")


def test_a_frozen_rank_stops_beating_and_a_stalled_one_shows_its_line(stalled):
    frozen, late = stalled[0]
    assert late.heartbeat > frozen.heartbeat + 0.2
    file, line, _ = late.text["stack"]["frames"][0]
    assert "time.sleep" in Path(file).read_text().splitlines()[line - 1]
    assert len(late.text["groups"]) == 4  # it entered only one of them


def test_timeouts_never_look_completed(stalled):
    _, *timed_out, never_waited, _ = stalled[1][0].records
    assert [(each.op, each.failed) for each in timed_out] == [
        ("all_reduce", True),
        ("all_reduce", True),
        ("recv", True),
    ]
    assert (never_waited.finished, never_waited.failed) == (-1, False)


def test_an_unwritable_folder_costs_one_warning(tmp_path):
    (tmp_path / "file").touch()
    script = tmp_path / "train.py"
    script.write_text(
        "import torch, torch.distributed as dist, probe_lite\n"
        "dist.init_process_group('gloo', store=dist.HashStore(), rank=0, world_size=1)\n"
        "dist.all_reduce(torch.ones(1)); probe_lite.step(); dist.destroy_process_group()\n"
    )
    done = run([sys.executable, "-m", "probe_lite", "--out", tmp_path / "file" / "out", script])
    assert done.stderr.count("probe_lite:") == done.stderr.count("cannot write") == 1


def test_selftest():
    lines = run([sys.executable, "-m", "probe_lite", "--selftest"]).stdout.splitlines()
    working = {line[:18].strip() for line in lines if line.endswith(" ok")}
    assert working >= {"collectives", "waits", "functional waits", "steps"}
