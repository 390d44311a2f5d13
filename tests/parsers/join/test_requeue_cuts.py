import pytest

from gpu_forensics import diagnose

FAILURE = """\
0: Traceback (most recent call last):
0:   File "train.py", line 37, in load_batch
0: OSError: 503 Server Error: Service Unavailable for url: https://data.example/shard
srun: error: node01: task 0: Exited with exit code 1
"""
BANNER = "slurmstepd-node01: error: *** {} ON node01 CANCELLED AT 2025-03-01T18:45:51 DUE TO JOB REQUEUE ***\n"
JOB, STEP = BANNER.format("JOB 7000003"), BANNER.format("STEP 7000003.0")


def steps(minute, *numbers):
    return "".join(f"0: 2025-03-01 18:{minute}:{n:02} step {n} loss 0.5\n" for n in numbers)


def verdict_of(folder, text):
    (folder / "slurm-7000003.out").write_text(text)
    return diagnose(folder, engine="rules")


@pytest.mark.parametrize(
    ("first", "second"),
    [(steps(45, 8, 9, 10, 11), steps(46, 10, 11)), ("", "")],
    ids=["resumes a step back", "fails before any step"],
)
def test_a_script_that_requeues_after_a_failure_shows_its_crash_loop(tmp_path, first, second):
    verdict = verdict_of(tmp_path, first + FAILURE + JOB + second + FAILURE)
    assert [launch.fault for launch in verdict.attempts] == ["app_exception"] * 2
    assert verdict.restart.advice == "no" and "crash loop" in verdict.restart.reason


@pytest.mark.parametrize("banners", [JOB + STEP, STEP + JOB])
def test_tasks_that_outlive_the_requeue_begin_no_launch(tmp_path, banners):
    assert len(verdict_of(tmp_path, steps(45, 8, 9) + FAILURE + banners + FAILURE).attempts) == 1
