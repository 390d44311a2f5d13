import pytest

from gpu_forensics.parsers.joblog.catalogue import Catalogues
from gpu_forensics.watching.activity import Activity
from gpu_forensics.watching.pace import LEAST_PATIENCE, Pace


class Job:
    """Writes a real log, and looks at it on a clock of its own."""

    def __init__(self, folder, stall_after=None):
        self.log, self.now, self.step, self.warnings = folder / "job.log", 1000.0, 0, []
        self.log.touch()
        self.pace = Pace(self.now, stall_after)
        self.activity = Activity([folder], Catalogues().job, self.pace, self.warnings.append)

    def say(self, text, after=1.0):
        self.now += after
        with self.log.open("a", newline="") as file:
            file.write(text)
        self.activity.look(self.now)

    def train(self, steps, seconds=1.0):
        for _ in range(steps):
            self.step += 1
            self.say(f"step {self.step}/9000 | loss 2.0\n", seconds)

    def stalls_in(self, seconds):
        return self.pace.is_stalled(self.now + seconds)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def test_quick_steps_that_stop_are_a_stall_within_a_minute(job):
    job.train(12)
    assert (job.stalls_in(LEAST_PATIENCE - 1), job.stalls_in(50)) == (False, True)


def test_slow_steps_get_more_patience(job):
    job.train(12, seconds=60)
    assert (job.stalls_in(300), job.stalls_in(900)) == (False, True)


def test_start_up_may_be_silent_for_long(job):
    job.say("building the model\n")
    assert (job.stalls_in(900), job.stalls_in(4000)) == (False, True)


def test_the_first_round_step_may_bring_a_checkpoint_and_a_like_one_not(job):
    job.train(100)
    assert not job.stalls_in(600)
    job.train(200)
    assert job.stalls_in(50)


def test_an_announced_pause_is_waited_for_and_then_learnt(job):
    job.train(12)
    job.say("saving checkpoint to /ckpt\n")
    assert not job.stalls_in(600)
    job.train(1, seconds=200)
    job.train(12)
    assert (job.stalls_in(250), job.stalls_in(700)) == (False, True)


@pytest.mark.parametrize("line", ["monitor: alive\n", "step 12/9000 | loss 2.0\n"])
def test_chatter_and_a_repeated_step_hide_no_stall(job, line):
    job.train(12)
    for _ in range(10):
        job.say(line, after=5)
    assert job.stalls_in(0)


def test_a_bar_with_no_line_ends_is_progress(job):
    for step in range(1, 80):
        job.say(f"\r {step}%|#| {step}/100 [00:{step % 60:02}<01:00,  1.00it/s]")
    assert (job.stalls_in(1), job.stalls_in(50)) == (False, True)


def test_a_half_written_line_waits_for_its_end(job):
    job.train(12)
    job.say("step 13/90", after=30)
    assert job.pace.idle(job.now) == 30
    job.say("00 | loss 2.0\n")
    assert job.pace.idle(job.now) == 0


@pytest.mark.parametrize("change", ["rename", "truncate", "rewrite longer", "delete"])
def test_steps_are_followed_through(job, change):
    job.train(12)
    if change == "rename":
        job.log.rename(job.log.with_suffix(".log.1"))
    elif change == "delete":
        job.log.unlink()
    else:
        job.log.write_text("" if change == "truncate" else "a new start\n" * 200)
    job.say("", after=30)
    assert job.pace.idle(job.now) == 30
    job.train(1)
    assert job.pace.idle(job.now) == 0


def test_the_watchers_own_words_are_not_the_jobs(job):
    job.train(12)
    job.activity.ignore("Why: job.log:3  step 3/9000 | loss 2.0\n")
    job.say("Why: job.log:3  step 3/9000 | loss 2.0\n", after=50)
    assert job.stalls_in(0)


def test_a_checkpoints_bytes_are_no_steps(job):
    job.train(12)
    job.log.with_name("model.pt").write_bytes(b"PK\x03\x04\0\0 5%| step 99 loss 1.0\n")
    job.say("", after=50)
    assert job.stalls_in(0)


def test_a_slowdown_must_last_and_cost_time(job):
    job.train(30)
    job.train(1, seconds=30)
    job.train(10, seconds=1.5)
    assert job.pace.slowing.slowdown is None
    job.train(150, seconds=1.5)
    assert job.pace.slowing.slowdown == (1, 1.5)
    job.train(3)
    assert job.pace.slowing.slowdown is None


def test_a_path_that_vanishes_costs_one_warning(tmp_path):
    log, warnings = tmp_path / "job.log", []
    log.write_text("step 1/9 | loss 2.0\n")
    activity = Activity([log], Catalogues().job, Pace(0), warnings.append)
    activity.look(1)
    log.unlink()
    activity.look(2)
    activity.look(3)
    assert warnings == [f"{log}: No such file or directory; the watch goes on"]


def test_lines_that_count_only_epochs_are_progress_within_one(job):
    for batch in range(1, 20):
        job.say(f"Train Epoch: 1 [{64 * batch}/60000 (1%)]\tLoss: 0.5\n")
    assert (job.stalls_in(1), job.stalls_in(50)) == (False, True)
