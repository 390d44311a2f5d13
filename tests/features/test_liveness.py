import os
import time

import pytest
from logs import OOM_RUN, answer, run, steps, write

from gpu_forensics import diagnose


def job_of(folder, seconds_ago, written_ago=None, extra=None):
    """A step every two seconds, on this machine's clock."""
    last = time.time() - seconds_ago
    stamps = (time.strftime("%F %T", time.localtime(last - 2 * (40 - n))) for n in range(41))
    lines = [f"{stamp} step {n}/900 | loss 2.0" for n, stamp in enumerate(stamps)]
    write(folder, {"slurm-123.out": lines, **(extra or {})})
    written = time.time() - (seconds_ago if written_ago is None else written_ago)
    os.utime(folder / "slurm-123.out", (written, written))
    return diagnose(folder)


def test_a_job_that_logs_steps_now_is_running(tmp_path):
    verdict = job_of(tmp_path, 5)
    assert (verdict.state, verdict.cause) == ("running", "unknown.running")
    assert (verdict.actions[0].kind, verdict.restart.advice) == ("investigate", "no")


def test_a_stale_log_is_stalled_but_may_be_of_a_dead_job(tmp_path):
    verdict = job_of(tmp_path, 1200)
    assert (verdict.state, verdict.fault) == ("stalled", "unknown")
    assert (verdict.cause, "20 minutes" in verdict.summary) == ("unknown.fell_silent", True)


def test_a_stale_log_of_a_job_that_the_scheduler_lists_is_a_hang(tmp_path):
    verdict = job_of(
        tmp_path, 1200, extra={"sacct.txt": ["JobID|State|ExitCode", "123|RUNNING|0:0"]}
    )
    assert (verdict.state, *answer(verdict)) == ("stalled", "hang_not_entered", "unclear")


@pytest.mark.parametrize("seconds_ago", [7200, 5 * 86400], ids=["another zone", "a copy"])
def test_a_files_own_time_proves_no_life(tmp_path, seconds_ago):
    assert job_of(tmp_path, seconds_ago, written_ago=0).state is None


@pytest.mark.parametrize(
    ("lines", "state"), [(OOM_RUN, "ended"), (steps(100), "ended"), (steps(5), None)]
)
def test_old_logs(tmp_path, lines, state):
    assert run(tmp_path, lines).state == state


@pytest.mark.parametrize("last", ["Iter: 28900 T", "  (0): BasicBlock("])
def test_a_log_that_is_cut_on_a_new_kind_of_line_has_not_finished(tmp_path, last):
    lines = [f"Iter: {100 * n} Time(100 iters): 0.36s Loss: 0.12 lr:0.004" for n in range(1, 40)]
    assert run(tmp_path, [*lines, last]).outcome == "unknown"


def test_a_farewell_before_all_the_steps_is_no_finish(tmp_path):
    lines = [f"INFO step {n} loss 1.99" for n in range(1, 12)]
    assert run(tmp_path, ["Download finished successfully", *lines]).outcome == "unknown"
