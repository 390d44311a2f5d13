"""The active check under a real torchrun, and its schedule of pairs."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probe_lite.check.measure import index_on_host
from probe_lite.check.pairing import schedule

TORCHRUN = "-m torch.distributed.run --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1"
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
KEYS = [
    "gpu_forensics_check",
    "rank",
    "world_size",
    "host",
    "gpu",
    "model",
    "matmul_seconds",
    "pairs",
]

# Rank 2 says hello, then never turns up for a pair.
ABSENT = """
import os, sys
from probe_lite.check import command, rounds
if os.environ["RANK"] == "2":
    rounds._run_pair = lambda *args: {"error": None}
sys.exit(command.main())
"""

# Rank 0 has a GPU, as far as its peer can tell.
MIXED = """
import os, sys
from probe_lite.check import command, measure
class Device(measure.Device):
    def __init__(self):
        super().__init__()
        self.backend = "NCCL" if os.environ["RANK"] == "0" else "Gloo"
command.Device = Device
sys.exit(command.main())
"""


def check(folder, ranks, *job, **env):
    pytest.importorskip("torch")
    launch = [sys.executable, *TORCHRUN.split(), f"--nproc-per-node={ranks}"]
    done = subprocess.run(
        [*launch, *job, "--out", "out", "--seconds", "0.3"],
        cwd=folder,
        env=os.environ | LOOPBACK | env,
        capture_output=True,
        text=True,
        timeout=180,
    )
    files = sorted((folder / "out").iterdir())
    assert [f.name for f in files] == [f"check_rank{r}.json" for r in range(ranks)], done.stderr
    return done, [json.loads(f.read_text()) for f in files]


def assert_all_measured(done, reports):
    assert done.returncode == 0, done.stderr
    for rank, report in enumerate(reports):
        assert list(report) == KEYS
        assert (report["rank"], report["world_size"]) == (rank, len(reports))
        assert len(report["matmul_seconds"]) >= 3
        assert {pair["peer"] for pair in report["pairs"]} == set(range(len(reports))) - {rank}
        for pair in report["pairs"]:
            assert pair["error"] is None
            assert pair["bytes"] > 0
            assert len(pair["seconds"]) >= 3
            assert min(pair["seconds"]) > 0


def test_three_ranks_on_gloo(tmp_path):
    done, reports = check(
        tmp_path, 3, "-m", "probe_lite.check", PROBE_LITE_HOST="n7", CUDA_VISIBLE_DEVICES=""
    )
    assert_all_measured(done, reports)
    assert {(r["host"], r["gpu"], r["model"]) for r in reports} == {("n7", None, "cpu")}


def test_an_absent_rank_costs_only_its_own_pairs(tmp_path):
    (tmp_path / "absent.py").write_text(ABSENT)
    done, reports = check(tmp_path, 3, "absent.py", "--timeout", "1.5", CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 1
    for rank in (0, 1):
        errors = {pair["peer"]: pair["error"] for pair in reports[rank]["pairs"]}
        assert errors == {1 - rank: None, 2: "TimeoutError: the peer did not arrive"}


def test_a_rank_without_a_gpu_among_ranks_with_one_is_named(tmp_path):
    (tmp_path / "mixed.py").write_text(MIXED)
    done, reports = check(tmp_path, 2, "mixed.py", CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 1
    assert "the peer cannot use a GPU" in reports[0]["pairs"][0]["error"]
    assert "this rank cannot use a GPU" in reports[1]["pairs"][0]["error"]
    assert "its CPU and gloo are measured" in done.stderr


def test_a_gpus_index_is_nvidia_smis(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert index_on_host("GPU-bb") is None
    tool = tmp_path / "nvidia-smi"
    tool.write_text(
        "#!/bin/sh\necho 'GPU 0: NVIDIA H100 (UUID: GPU-aa)'\necho 'GPU 5: NVIDIA H100 (UUID: GPU-bb)'"
    )
    tool.chmod(0o755)
    assert [index_on_host(uuid) for uuid in ("GPU-bb", "GPU-cc", None)] == [5, None, None]


def test_on_gpus_with_nccl(tmp_path):
    gpus = pytest.importorskip("torch").cuda.device_count()
    if not gpus:
        pytest.skip("needs a GPU")
    done, reports = check(tmp_path, min(gpus, 4), "-m", "probe_lite.check")
    assert_all_measured(done, reports)
    assert len({report["gpu"]["index"] for report in reports}) == len(reports)
    for report in reports:
        assert report["gpu"]["uuid"].startswith("GPU-")
        assert report["gpu"]["bus_id"].endswith(".0")


@pytest.mark.parametrize(
    ("extra", "complaint"), [([], "torchrun:"), (["--seconds", "0"], "more than 0")]
)
def test_bad_usage(tmp_path, extra, complaint):
    command = [sys.executable, "-m", "probe_lite.check", "--out", "out", *extra]
    env = {key: value for key, value in os.environ.items() if key != "RANK"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 2
    assert complaint in done.stderr


def peers_of(rank, rounds):
    return [pairs[rank] for pairs in rounds if rank in pairs]


@given(st.lists(st.sampled_from("abcde"), min_size=1, max_size=40))
def test_every_rank_meets_three_different_peers(hosts):
    rounds = schedule(hosts)
    assert len(rounds) <= 6
    assert all(pairs[peer] == rank != peer for pairs in rounds for rank, peer in pairs.items())
    for rank in range(len(hosts)):
        peers = peers_of(rank, rounds)
        assert len(set(peers)) == len(peers) >= min(3, len(hosts) - 1)


@pytest.mark.parametrize(("count", "each"), [(2, 8), (3, 8), (4, 1), (4, 8), (5, 4), (16, 8)])
def test_peers_are_on_other_hosts(count, each):
    hosts = [f"n{rank // each}" for rank in range(count * each)]
    rounds = schedule(hosts)
    for rank, host in enumerate(hosts):
        assert sum(hosts[peer] != host for peer in peers_of(rank, rounds)) >= 3
