from logs import ECC, LAUNCH, OOM, answer, run, steps, summary, traceback, worker_failed

FAILED = [LAUNCH, *steps(3), *traceback(OOM, 1), *summary(1, 1)]


def later(lines):
    return [line.replace(" 12:", " 14:").replace("_12:", "_14:") for line in lines]


def test_last_launch_decides_and_all_are_listed(tmp_path):
    verdict = run(
        tmp_path,
        [*FAILED, *later([LAUNCH, *steps(3), *traceback("KeyError: 'x'", 2), *summary(2, 1)])],
    )
    assert answer(verdict) == ("app_exception", "rank", 2)
    assert [attempt.fault for attempt in verdict.attempts] == ["gpu_oom", "app_exception"]


def test_relaunch_by_hand_that_finishes_is_healthy(tmp_path):
    assert run(tmp_path, [*FAILED, *later([LAUNCH, *steps(100)])]).outcome == "healthy"


def test_restart_that_finishes_is_degraded_with_the_fault_it_survived(tmp_path):
    lines = [LAUNCH, *steps(3), *traceback(OOM, 1), worker_failed(1, 1), *later(steps(100))]
    verdict = run(tmp_path, lines)
    assert (verdict.outcome, verdict.fault) == ("degraded", "gpu_oom")


def test_launch_that_trips_over_a_broken_gpu_gives_the_earlier_verdict(tmp_path):
    broke = [LAUNCH, *steps(3), *traceback(ECC, 3), *summary(3, 1)]
    tripped = later(
        [LAUNCH, *traceback("RuntimeError: CUDA error: invalid device ordinal", 3), *summary(3, 1)]
    )
    assert answer(run(tmp_path, [*broke, *tripped])) == ("gpu_memory", "rank", 3)


def test_files_of_different_slurm_jobs_are_different_launches(tmp_path):
    verdict = run(tmp_path, {"slurm-100.out": FAILED, "slurm-101.out": later(steps(100))})
    assert [attempt.outcome for attempt in verdict.attempts] == ["failed", "healthy"]


def test_nodes_logs_one_after_the_other_are_one_launch(tmp_path):
    verdict = run(tmp_path, [*FAILED, LAUNCH, *steps(3), *summary(4, -6)])
    assert len(verdict.attempts) == 1
    assert answer(verdict) == ("gpu_oom", "rank", 1)


def test_rank_file_appended_to_by_several_runs(tmp_path):
    lines = [*traceback(OOM), *traceback("ValueError: bad shape")]
    assert answer(run(tmp_path, {f"workerlog.{n}": lines for n in range(4)})) == (
        "app_exception",
        "job",
    )


def test_requeued_job_that_finishes_is_not_stopped(tmp_path):
    banner = (
        "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 2025-03-01T12:00:06 DUE TO PREEMPTION ***"
    )
    verdict = run(tmp_path, [*steps(5), banner, *later(steps(100))])
    assert (verdict.outcome, verdict.fault, verdict.actions[0].kind) == (
        "degraded",
        "preempted",
        "none",
    )


def test_training_after_a_summary_is_a_new_launch_without_any_banner(tmp_path):
    again = [f"step {n}/100 loss 1.0" for n in range(1, 101)]
    assert [a.outcome for a in run(tmp_path, [*FAILED, *again]).attempts] == ["failed", "healthy"]


def test_restart_that_only_standard_output_shows(tmp_path):
    files = {
        "job.err": [*traceback(OOM, 1), worker_failed(1, 1)],
        "job.out": [*steps(3), *later(steps(100))],
    }
    verdict = run(tmp_path, files)
    assert (verdict.outcome, *answer(verdict)) == ("degraded", "gpu_oom", "rank", 1)


def test_training_after_an_mpi_launchers_last_word_is_a_new_launch(tmp_path):
    failed = [*traceback("KeyError: 'x'"), "=   PID 4242 RUNNING AT n2", "=   EXIT CODE: 1"]
    verdict = run(tmp_path, [*failed, *steps(100)])
    assert [a.outcome for a in verdict.attempts] == ["failed", "healthy"]


def test_hint_that_follows_each_cuda_error_begins_no_launch(tmp_path):
    failure = [
        "init.py:928: UserWarning: Unable to call reset_parameters() with error CUDA error",
        "CUDA kernel errors might be asynchronously reported at some other API call.",
        "For debugging consider passing CUDA_LAUNCH_BLOCKING=1",
    ]
    illegal = "RuntimeError: CUDA error: an illegal memory access was encountered"
    lines = [*failure, *traceback(illegal, 6), *summary(6, 1), *failure, *traceback(illegal, 2)]
    verdict = run(tmp_path, lines)
    assert (len(verdict.attempts), "crash loop" in verdict.restart.reason) == (1, False)


def test_an_error_that_every_rank_opens_with_begins_no_launch(tmp_path):
    lines = [*["/bin/sh: line 0: type: git: not found"] * 12, *traceback(OOM)]
    assert [attempt.fault for attempt in run(tmp_path, lines).attempts] == ["gpu_oom"]
