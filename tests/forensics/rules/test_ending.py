import pytest
from logs import PEER_CLOSED, answer, init, nccl, run, steps, summary, traceback

CANCELLED = "slurmstepd: error: *** STEP 1.0 ON node0 CANCELLED AT 2025-03-01T12:00:06{} ***"


def test_log_that_just_stops_is_unknown(tmp_path):
    verdict = run(tmp_path, [*init(4), *steps(5)])
    assert (verdict.outcome, verdict.fault, verdict.blame) == ("unknown", "unknown", "unclear")


@pytest.mark.parametrize(
    "ending",
    [
        steps(100),
        [*steps(5), "Training completed."],
        [*steps(5), "Job 'submit_1' succeeded"],
        ["[TRAIN] epoch: 9, iter: 800/800, loss: 0.1"],
    ],
)
def test_harmless_alarms_do_not_spoil_a_finished_run(tmp_path, ending):
    noise = [
        nccl(0, "x.cc:1 NCCL WARN Failed to open libibverbs.so[.1]"),
        "[W socket.cpp:697] [c10d] The client socket cannot be initialized to connect to [localhost]:29500",
        "+ echo CUDA out of memory",
        "Exception ignored in: <function X.__del__ at 0x7f>",
        *traceback("AttributeError: x"),
    ]
    assert answer(run(tmp_path, [*noise, *ending])) == ("none", "nobody")


def test_caught_exception_followed_by_progress_is_only_a_note(tmp_path):
    verdict = run(tmp_path, [*steps(2), *traceback("KeyError: 'x'"), *steps(100, first=3)])
    assert verdict.outcome == "healthy"
    assert "KeyError" in verdict.notes[0]


@pytest.mark.parametrize(
    ("why", "fault"),
    [("", "cancelled"), (" DUE TO PREEMPTION", "preempted"), (" DUE TO TIME LIMIT", "time_limit")],
)
def test_errors_after_a_stop_are_its_echoes_and_its_node_is_innocent(tmp_path, why, fault):
    verdict = run(
        tmp_path,
        [
            *steps(5),
            CANCELLED.format(why),
            *traceback(PEER_CLOSED, 1),
            *traceback("KeyError: 'x'", 2),
        ],
    )
    assert (verdict.outcome, *answer(verdict), verdict.suspects) == ("stopped", fault, "job", [])


def test_cancel_after_a_failed_task_is_cleanup(tmp_path):
    lines = [
        *steps(5),
        *summary(1, -11),
        "srun: error: node0: task 0: Exited with exit code 1",
        CANCELLED.format("").replace("12:00:06", "12:16:05"),
    ]
    assert answer(run(tmp_path, lines)) == ("process_crash", "rank", 1)


def test_sigterm_with_no_failure_is_a_stop(tmp_path):
    assert (
        run(
            tmp_path,
            [
                *steps(5),
                "[ERROR] [launch.py:321:sigkill_handler] ['python'] exits with return code = -15",
            ],
        ).fault
        == "cancelled"
    )


def test_job_cancelled_while_it_could_not_find_its_master(tmp_path):
    retry = "[W socket.cpp:697] [c10d] The IPv4 network addresses of (n[1-2], 29500) cannot be retrieved (gai error: -2 - Name or service not known)."
    assert answer(run(tmp_path, [retry] * 9 + [CANCELLED.format("")])) == ("net_setup", "job")


def test_a_log_that_is_cut_in_the_middle_of_a_list_did_not_finish(tmp_path):
    lines = [*(f"step {n} loss 2.{n}" for n in range(1, 30)), "Test accuracy and results:"]
    assert run(tmp_path / "a", [*lines, "scores [0.91, 0.93]"]).outcome == "healthy"
    assert run(tmp_path / "b", [*lines, "scores [0.91, 0.93,"]).outcome == "unknown"


def test_an_interrupt_takes_the_loggers_threads_with_it(tmp_path):
    thread = [
        "Exception in thread Thread-15:",
        "Traceback (most recent call last):",
        '  File "/lib/python3.7/threading.py", line 926, in _bootstrap_inner',
        '  File "/lib/python3.7/threading.py", line 870, in run',
        '  File "/site-packages/wandb/sdk/wandb_run.py", line 198, in check_status',
        "Exception: The wandb backend process has shutdown",
    ]
    assert run(tmp_path, [*steps(5), *thread, *traceback("KeyboardInterrupt")]).fault == "cancelled"
