import pytest
from logs import LAUNCH, OOM, answer, run, steps, summary, traceback

from gpu_forensics import InputError

FAILED = [LAUNCH, *steps(3), *traceback(OOM, 1), *summary(1, 1)]
NEXT_DAY = [line.replace("03-01", "03-02") for line in steps(100)]


def test_another_jobs_finish_clears_nothing(tmp_path):
    verdict = run(tmp_path, {"train.log": FAILED, "eval.log": NEXT_DAY})
    assert answer(verdict) == ("gpu_oom", "rank", 1)
    assert [(job.files, job.outcome) for job in verdict.other_jobs] == [(["eval.log"], "healthy")]


def test_output_and_error_are_one_job(tmp_path):
    verdict = run(tmp_path, {"run.o1234": steps(3), "run.e1234": traceback(OOM, 1)})
    assert (verdict.fault, verdict.job.last_step, verdict.other_jobs) == ("gpu_oom", 3, [])


def test_tasks_of_an_array_are_jobs_of_their_own(tmp_path):
    verdict = run(tmp_path, {"slurm-15_1.out": FAILED, "slurm-15_2.out": steps(100)})
    assert (verdict.job.job_id, verdict.other_jobs[0].job_id) == ("15_1", "15_2")


def test_copy_is_no_second_witness(tmp_path):
    verdict = run(tmp_path, {"job.log": FAILED, "job (1).log": FAILED})
    assert answer(verdict) == ("gpu_oom", "rank", 1)
    problems = {file.file: file.problems for file in verdict.inputs}
    assert problems["job (1).log"] == ["a copy of job.log, so it was not counted again"]


def test_log_that_begins_again_with_no_banner(tmp_path):
    opening = ["Reading the settings of this experiment", "Building the model and its optimizer"]
    verdict = run(tmp_path, [*opening, *traceback(OOM), *opening, *traceback("KeyError: 'x'")])
    assert [attempt.fault for attempt in verdict.attempts] == ["gpu_oom", "app_exception"]


def test_errors_before_the_output_are_one_launch(tmp_path):
    errors = [LAUNCH, *traceback(OOM, 1), *summary(1, 1)]
    output = ["> initializing torch distributed ...", "step 1/100 | loss 2.0", "All done"]
    verdict = run(tmp_path, [*errors, *output])
    assert (*answer(verdict), len(verdict.attempts)) == ("gpu_oom", "rank", 1, 1)


def test_year_is_not_taken_from_another_jobs_log(tmp_path):
    later = [line.replace("2025-03-01", "2031-09-09") for line in steps(100)]
    files = {"a/node0.log": FAILED, "a/node1.log": summary(5, 1)[:4], "slurm-99.out": later}
    assert [job.files for job in run(tmp_path, files).other_jobs] == [["slurm-99.out"]]


def test_uncaught_error_above_every_step_is_not_cleared_by_them(tmp_path):
    output = [f"step {n}/100 | loss 2.0" for n in range(1, 101)]
    errors = traceback("OSError: [Errno 28] No space left on device")
    assert run(tmp_path, [*errors, *output]).fault == "storage"


def test_another_job_id_begins_a_launch(tmp_path):
    stop = "slurmstepd: error: *** JOB {} ON n1 CANCELLED AT 2025-03-0{}T12:00:09{} ***"
    lines = [stop.format(11, 1, ""), "step 4/9 loss 1.0", stop.format(12, 2, " DUE TO TIME LIMIT")]
    verdict = run(tmp_path, lines)
    assert [attempt.fault for attempt in verdict.attempts] == ["cancelled", "time_limit"]
    assert "-j 12 " in verdict.actions[1].command


def test_a_tree_of_unrelated_logs_points_to_the_scan(tmp_path):
    logs = {f"{name}/{name}.log": [f"loading {name}"] for name in "abcdefgh"}
    assert "gpu-forensics scan" in " ".join(run(tmp_path / "a", logs | {"x.log": FAILED}).notes)
    nodes = {f"n{number}/task.log": FAILED[: number + 1] for number in range(9)}
    assert "gpu-forensics scan" not in " ".join(run(tmp_path / "b", nodes).notes)


def test_a_job_is_chosen_by_number_and_a_wrong_one_gets_the_list(tmp_path):
    logs = {"slurm-881.out": FAILED, "slurm-990.out": NEXT_DAY}
    assert run(tmp_path, logs, job=990).outcome == "healthy"
    with pytest.raises(InputError, match="job ids: 881, 990"):
        run(tmp_path, logs, job="5")
