"""Records of a host that runs ahead of its GPU."""

import json
import struct

import numpy as np
import pytest
from dumps import dump, saved
from logs import answer, run, steps, write

from gpu_forensics.features.pace.queued import even_out

START = 1_740_830_400  # when the log of `steps` begins
HEADER, OPERATION = struct.Struct("<8sIIIIIdd20x"), struct.Struct("<QddQQiiHBBB11x")


def probes(folder, seconds=lambda step: 1.0, late=lambda rank: 0.0):
    """Version 1 files: four ranks queue an all-reduce early in each step, and wait for the GPU."""
    for rank in range(4):
        identity = {"rank": rank, "world_size": 4, "host": "n1", "pid": 9 + rank, "backend": "nccl"}
        names = {"ops": ["all_reduce", "step"], "dtypes": [""], "metrics": []}
        groups = [{"name": "0", "ranks": [[0, 4, 1]]}]
        text = json.dumps({**identity, **names, "groups": groups}).encode()
        slot, records, clock = struct.pack("<II", 1, len(text)) + text, b"", START
        for step in range(40):
            called, end = clock + 0.1 + late(rank), clock + seconds(step)
            records += OPERATION.pack(2 * step + 1, called, end, step + 1, 64, -1, step, 0, 0, 0, 0)
            records += OPERATION.pack(2 * step + 2, clock, end, 0, 0, -1, step, 65535, 1, 0, 0)
            clock = end
        header = HEADER.pack(b"GFPROBE\0", 1, len(slot), 80, 0, 1, clock, START)
        write(folder, {f"rank{rank}.probe": header + 2 * slot + records})
    return folder


def says_what_would_tell(verdict):
    return any("could not be compared" in n and "Profiler traces" in n for n in verdict.notes)


@pytest.mark.parametrize("engine", ["rules", "both"])
@pytest.mark.parametrize("late", [0, 0.5], ids=["alike", "one rank reads its loss"])
def test_host_times_neither_clear_a_run_nor_accuse_a_rank(tmp_path, late, engine):
    verdict = run(probes(tmp_path, late=lambda rank: late * (rank == 2)), {}, engine=engine)
    assert (*answer(verdict), verdict.outcome) == ("unknown", "unclear", "unknown")
    assert "would not show a slow GPU" in verdict.summary
    assert says_what_would_tell(verdict)


@pytest.mark.parametrize(
    "log",
    [
        [*steps(40, 40), "Training completed"],
        [*(f"step {n} | loss 2.0" for n in range(1, 41)), "Done!"],
    ],
    ids=["stated", "sign-off"],
)
def test_a_log_may_still_show_the_finish(tmp_path, log):
    verdict = run(probes(tmp_path), log)
    assert verdict.outcome == "healthy"
    assert says_what_would_tell(verdict)


@pytest.mark.parametrize("log", [{}, ["Training completed"]], ids=["alone", "with a finish"])
def test_longer_steps_are_a_slowdown_with_no_culprit(tmp_path, log):
    verdict = run(probes(tmp_path, lambda step: 1.4 if step >= 20 else 1), log)
    assert (*answer(verdict), verdict.outcome) == ("slow_compute", "unclear", "degraded")
    assert "From step 20, steps take 1.4 s instead of 1 s" in verdict.summary


def test_a_baseline_shows_steps_that_were_always_longer(tmp_path):
    verdict = run(
        probes(tmp_path / "run", lambda step: 1.4), {}, baseline=probes(tmp_path / "good")
    )
    assert answer(verdict) == ("slow_compute", "unclear")


@pytest.mark.parametrize("cycle", [(0.1, 0.1, 0.1, 3.7), (0.1, 0.1, 1, 2.8)])
def test_a_wait_in_every_fourth_step_is_shared_among_the_four(cycle):
    even = even_out(np.array([*cycle * 5, *(1.4 * seconds for seconds in cycle * 5)]))
    assert even[3:20] == pytest.approx(1)
    assert even[23:] == pytest.approx(1.4)


def timed_dumps(slow=None):
    """Rank `slow` holds up its pair, and through its partner the other data-parallel group."""
    dumps = {rank: dump(rank, 80) for rank in range(8)}
    for rank, own in dumps.items():
        for index, entry in enumerate(own["entries"]):
            is_partner = slow is not None and rank // 2 == slow // 2
            waits = slow not in (None, rank) and is_partner == (index % 2 == 0)
            entry["duration_ms"] = 5 + 60 * waits
    return saved(dumps)


def test_dumps_without_the_gpus_times_clear_no_run(tmp_path):
    verdict = run(tmp_path, saved({rank: dump(rank, 80) for rank in range(8)}))
    assert answer(verdict) == ("unknown", "unclear")
    assert any("TORCH_NCCL_ENABLE_TIMING=1" in note for note in verdict.notes)


@pytest.mark.parametrize(
    ("slow", "expected"), [(None, ("none", "nobody")), (5, ("slow_compute", "rank", 5))]
)
def test_timed_dumps_name_the_rank_that_waits_least(tmp_path, slow, expected):
    assert answer(run(write(tmp_path, timed_dumps(slow)), {})) == expected
