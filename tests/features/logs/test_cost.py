"""Jitter is no slowdown, whichever file shows it."""

import pytest
from logs import answer, run, write

from gpu_forensics.features.logs.cost import is_missed


@pytest.mark.parametrize(
    ("added", "slow_steps", "steps", "seconds", "expected"),
    [
        # Healthy gloo jobs on a busy machine, each once taken for slow.
        (0.00016, 7, 47, 0.2, False),
        (0.0031, 20, 24, 0.1, False),
        (0.0043, 10, 48, 1.0, False),
        # Real delays: 20 ms in every step, and 0.27 s in 8 steps.
        (0.02, 48, 48, 1.1, True),
        (0.27, 8, 20, 5.2, True),
        (0.02, 8, 8, 0.2, True),
        (0.02, 8, 48, 1.0, False),
        (0.004, 5000, 5000, 120, True),
        (0.2, 10, 80, 160, False),
    ],
)
def test_what_someone_would_miss(added, slow_steps, steps, seconds, expected):
    assert is_missed(added, slow_steps, steps, seconds) == expected


def table(usual, late, when=lambda step: True, transfer=lambda step: 0.0002):
    rows = ["rank,step,op,duration"]
    for step in range(50):
        delay = late * when(step)
        for rank, own in enumerate((0, delay)):
            rows += [
                f"{rank},{step},forward,{usual + own}",
                f"{rank},{step},all_reduce,{transfer(step) + delay - own}",
                f"{rank},{step},step,{usual + delay + transfer(step)}",
            ]
    return {"t.csv": rows}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (table(0.0002, 0.000058), ("none", "nobody")),
        (table(0.01, 0.015, lambda step: step % 7 in (1, 3)), ("none", "nobody")),
        (table(0.0002, 0, transfer=lambda step: 0.0002 + 0.003 * (step > 25)), ("none", "nobody")),
        (table(0.0002, 0.02), ("slow_compute", "rank", 1)),
        (table(0.05, 0.03, lambda step: step > 35), ("slow_compute", "rank", 1)),
    ],
    ids=["microseconds", "now and then", "a busy spell", "always late", "late from a step on"],
)
def test_short_runs(tmp_path, files, expected):
    assert answer(run(tmp_path, files)) == expected


def log(before, after):
    times = [before] * 25 + [after] * 25
    steps = [f"step {n}/50 | loss 2.0 | step_time {t}s" for n, t in enumerate(times, 1)]
    return [*steps, "Training completed"]


@pytest.mark.parametrize(("seconds", "is_slow"), [(0.001, False), (0.1, True)])
def test_step_times_in_a_log(tmp_path, seconds, is_slow):
    notes = run(tmp_path / "rise", log(seconds, 2 * seconds)).notes
    assert any("Steps went from" in note for note in notes) == is_slow
    good = write(tmp_path / "good", {"job.log": log(seconds, seconds)})
    verdict = run(tmp_path / "run", log(2 * seconds, 2 * seconds), baseline=good)
    assert verdict.outcome == ("degraded" if is_slow else "healthy")
