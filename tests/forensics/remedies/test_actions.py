import pytest
from cases import CASES, label_of, verdict_of
from logs import ECC, init, run, steps, traceback

CANCELLED = "slurmstepd: error: *** JOB 15 ON node0 CANCELLED AT 2025-03-01T12:01:41{} ***"
HUNG_UP = "torch.distributed.elastic.multiprocessing.api.SignalException: Process 12 got signal: 1"


@pytest.mark.parametrize(
    "lines",
    [
        [*steps(99), CANCELLED.format("")],
        [*steps(5), *traceback("KeyboardInterrupt")],
        [*steps(100), CANCELLED.format(" DUE TO TIME LIMIT")],
    ],
    ids=["scancel", "Ctrl-C", "finished before its limit"],
)
def test_what_was_stopped_or_finished_is_not_resubmitted(tmp_path, lines):
    assert [action.kind for action in run(tmp_path, lines).actions] == ["none"]


def test_hangup_is_not_a_persons_wish(tmp_path):
    verdict = run(tmp_path, [*steps(5), *traceback(HUNG_UP)])
    assert (verdict.fault, verdict.actions[0].kind) == ("cancelled", "fix_config")


def test_array_task_is_resubmitted_alone(tmp_path):
    lines = [*steps(99), CANCELLED.format(" DUE TO TIME LIMIT")]
    verdict = run(tmp_path, {"slurm-15_3.out": lines})
    assert verdict.actions[0].command == "sbatch --array=3 ..."


def test_first_node_of_a_cancelled_step_is_not_accused(tmp_path):
    verdict = run(tmp_path, [*init(8), *steps(5), CANCELLED.format(" DUE TO NODE FAILURE")])
    assert verdict.cause == "slurm.unnamed_node_failure"
    assert (verdict.fault, verdict.blame) == ("node_down", "unclear")
    assert verdict.actions[0].kind == "investigate"


def test_sure_hardware_fault_drains_its_host(tmp_path):
    first = run(tmp_path, [*init(8), *steps(5), *traceback(ECC, 5)]).actions[0]
    assert (first.kind, first.command) == ("drain", "sbatch --exclude=node1 ...")


def test_no_command_needs_the_scheduler_to_remember_the_job():
    stopped = [name for name in CASES if label_of(name).faults[0] in ("preempted", "time_limit")]
    commands = [action.command or "" for name in stopped for action in verdict_of(name).actions]
    assert commands
    assert not any("scontrol requeue" in command for command in commands)
