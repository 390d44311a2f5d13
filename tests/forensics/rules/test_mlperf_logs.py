import json

from logs import run, traceback

LIMIT = (
    "slurmstepd: error: *** STEP 5.2 ON n1 CANCELLED AT 2025-04-21T14:07:43 DUE TO TIME LIMIT ***"
)


def mllog(key, value=None, **metadata):
    record = {"namespace": "", "time_ms": 1745262449083, "key": key, "value": value}
    return f":::MLLOG {json.dumps(record | {'metadata': metadata})}"


EPOCHS = [mllog("run_start"), *(mllog("epoch_start", epoch_num=n) for n in range(1, 25))]
SUCCESS = mllog("run_stop", status="success")
CRASH = traceback("torch.distributed.DistBackendError: NCCL error: invalid usage")


def test_epochs_are_progress(tmp_path):
    verdict = run(tmp_path, [*EPOCHS, LIMIT])
    assert verdict.fault == "time_limit"
    assert "epoch 24" in verdict.summary


def test_losses_are_progress(tmp_path):
    losses = [mllog("train_loss", 1.3 - n / 100, samples_count=90 * n) for n in range(30)]
    assert run(tmp_path, [*losses, LIMIT]).cause != "stop.time_limit.no_step"


def test_what_each_rank_logs_after_the_result_begins_no_launch(tmp_path):
    verdict = run(tmp_path, [*EPOCHS, SUCCESS, *[mllog("status", "success")] * 8])
    assert [attempt.outcome for attempt in verdict.attempts] == ["healthy"]


def test_a_crash_after_the_result_does_not_fail_the_run(tmp_path):
    exits = "srun: error: n1: tasks 1-7: Exited with exit code 134"
    verdict = run(tmp_path, [*EPOCHS, SUCCESS, *CRASH, exits])
    assert (verdict.outcome, verdict.restart.advice) == ("degraded", "no")
    assert verdict.actions[0].kind == "none"
    assert run(tmp_path / "early", [*EPOCHS, *CRASH, exits]).outcome == "failed"
