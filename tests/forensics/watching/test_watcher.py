import os
import time

import pytest
from logs import LAUNCH, OOM, answer, summary, traceback

from gpu_forensics.watching.watcher import Request, Watcher

REQUEUE = (
    "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-03-01T12:30:00 DUE TO JOB REQUEUE ***"
)


class Job:
    def __init__(self, folder):
        self.log, self.now, self.step, self.warnings = folder / "job.log", time.time(), 0, []
        self.watcher = Watcher(Request([folder]), self.now, self.warnings.append)
        self.reports = []

    def say(self, *lines, after=1.0):
        self.now += after
        with self.log.open("a") as file:
            file.writelines(f"{line}\n" for line in lines)
        self.reports += self.watcher.look(self.now)

    def train(self, steps, seconds=1.0, ranks=(0,)):
        for _ in range(steps):
            self.step += 1
            self.say(
                *(f"[rank{r}]: step {self.step}/9000 | loss 2.0" for r in ranks), after=seconds
            )

    @property
    def kinds(self):
        return [report.kind for report in self.reports]


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def test_a_stall_a_recovery_and_the_end(job):
    job.train(12)
    job.say(after=45)
    job.say(after=45)
    job.train(3)
    job.say("Training completed")
    job.say(after=25)
    assert not job.watcher.is_over
    job.say(after=6)
    assert job.kinds == ["start", "stalled", "running", "ended"]
    start, stalled, _, ended = (report.verdict for report in job.reports)
    assert start.cause == "unknown.running"
    assert (*answer(stalled), stalled.cause) == ("hang_not_entered", "unclear", "hang.under_way")
    assert "step 12/" in stalled.evidence[0].text
    assert (ended.outcome, job.watcher.is_over) == ("healthy", True)


def test_the_rank_whose_steps_end_first_is_named(job):
    job.train(12, ranks=range(4))
    job.train(1, ranks=(0, 1, 3))
    job.say(after=45)
    assert answer(job.reports[-1].verdict) == ("hang_not_entered", "rank", 2)


def test_one_ranks_error_is_a_stall_until_the_launcher_ends(job):
    job.say(LAUNCH)
    job.train(12, ranks=range(4))
    job.say(*traceback(OOM, 2))
    job.say(after=11)
    job.say(after=40)
    assert job.kinds == ["start", "stalled"]
    assert answer(job.reports[-1].verdict) == ("gpu_oom", "rank", 2)
    job.say(*summary(2, 1))
    job.say(after=11)
    assert job.watcher.is_over


@pytest.mark.parametrize("is_truncated", [False, True])
def test_a_requeued_job_is_followed_into_its_next_launch(job, is_truncated):
    job.train(12)
    job.say(REQUEUE)
    job.say(after=11)
    job.say(after=7200)
    assert not job.watcher.is_over
    if is_truncated:
        job.log.write_text("")
    job.step = 9
    job.train(30)
    job.say(after=45)
    assert job.kinds == ["start", "ended", "running", "stalled"]


def test_a_slowdown_is_reported_once_though_the_log_has_no_times(job):
    job.train(20)
    job.train(60, seconds=3)
    assert job.kinds == ["start", "slowdown"]
    verdict = job.reports[-1].verdict
    assert (verdict.state, verdict.outcome, verdict.fault) == (
        "running",
        "degraded",
        "slow_compute",
    )


def test_a_log_that_was_stale_before_the_watch_is_stalled_at_once(tmp_path):
    log = tmp_path / "slurm-8.out"
    log.write_text("".join(f"2025-03-01 12:00:{n:02} step {n}/900 | loss 2.0\n" for n in range(33)))
    os.utime(log, (time.time() - 600,) * 2)
    (tmp_path / "slurm-7.out").write_text("\n".join([LAUNCH, *traceback(OOM, 2), *summary(2, 1)]))
    job = Job(tmp_path)
    (report,) = job.watcher.look(job.now)
    assert (report.kind, report.verdict.job.job_id) == ("stalled", "8")
    assert "10 minutes" in report.verdict.summary


def test_an_old_crash_on_the_node_is_not_the_cause_of_an_undated_logs_stall(job):
    stamp = time.strftime("%FT%T+0000", time.gmtime(job.now - 17_000))
    crash = "python3[163]: segfault at 7f ip 00007fa8 sp 00007fff error 6 in libpython3.11.so.1.0[1b+23]"
    job.log.with_name("kernel.log").write_text(f"{stamp} n1 kernel: {crash}\n")
    job.train(12)
    job.say(after=45)
    assert job.reports[-1].verdict.fault == "hang_not_entered"


@pytest.mark.parametrize(
    ("last", "kind"), [("SMOKE_TEST_OK", "ended"), ("waiting for the next shard", "stalled")]
)
def test_silence_after_a_farewell_in_the_jobs_own_words_is_its_end(job, last, kind):
    for step in range(12):
        job.say(f"step {step} loss 2.0")
    job.say(last)
    job.say(after=1000)
    assert job.kinds == ["start", kind]
