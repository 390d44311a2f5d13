import pytest
from logs import ECC, LAUNCH, OOM, init, run, steps, summary, traceback

STOP = "slurmstepd: error: *** JOB 15 ON node0 CANCELLED AT 2025-03-01T12:01:41{} ***"
BUSY = "requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: http://data.example.org/a"
ILLEGAL = "RuntimeError: CUDA error: an illegal memory access was encountered"


def launch(error, last, rank=5, first=1, hour=12):
    lines = [
        LAUNCH,
        *init(8),
        *steps(last, first=first),
        *traceback(error, rank),
        *summary(rank, 1),
    ]
    return [line.replace(" 12:", f" {hour}:").replace("_12:", f"_{hour}:") for line in lines]


def advice(verdict):
    return verdict.restart.advice, verdict.restart.exclude


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (steps(100), ("no", None)),
        (steps(5), ("no", None)),
        ([*steps(99), STOP.format("")], ("no", None)),
        ([*steps(99), STOP.format(" DUE TO TIME LIMIT")], ("yes", None)),
        ([*steps(99), STOP.format(" DUE TO PREEMPTION")], ("yes", None)),
        (launch("KeyError: 'labels'", 5), ("no", None)),
        (launch(BUSY, 5), ("yes", None)),
        (launch(ECC, 5), ("elsewhere", "node1")),
    ],
    ids=["finished", "running", "cancelled", "limit", "preempted", "bug", "503", "ECC"],
)
def test_one_launch(tmp_path, lines, expected):
    verdict = run(tmp_path, lines)
    assert advice(verdict) == expected and verdict.restart.reason


@pytest.mark.parametrize("in_one_file", [True, False])
def test_the_same_failure_with_no_progress_is_a_crash_loop(tmp_path, in_one_file):
    first, second = launch(BUSY, 5), launch(BUSY, 5, rank=2, hour=13)
    files = [*first, *second] if in_one_file else {"slurm-1.out": first, "slurm-2.out": second}
    restart = run(tmp_path, files).restart
    assert restart.advice == "no" and "crash loop" in restart.reason


def test_a_job_that_follows_at_once_is_no_neighbour(tmp_path):
    first = [*steps(5), *traceback(BUSY)]
    files = {
        "slurm-1.out": first,
        "slurm-2.out": [line.replace("12:00", "12:10") for line in first],
    }
    assert "crash loop" in run(tmp_path, files).restart.reason


def test_progress_between_is_no_crash_loop(tmp_path):
    lines = [*launch(BUSY, 5), *launch(BUSY, 60, first=5, hour=13)]
    assert advice(run(tmp_path, lines)) == ("yes", None)


def test_a_broken_gpu_is_avoided_however_often_it_fails(tmp_path):
    assert advice(run(tmp_path, [*launch(ECC, 5), *launch(ECC, 5, hour=13)])) == (
        "elsewhere",
        "node1",
    )


@pytest.mark.parametrize(
    ("last", "rank", "expected", "cause"),
    [
        (40, 5, ("elsewhere", "node1"), "gpu.same_fault_again"),
        (3, 5, ("elsewhere", "node1"), "gpu.same_fault_again"),
        (20, 5, ("no", None), "cuda.bad_access"),
        (40, 6, ("no", None), "cuda.bad_access"),
    ],
    ids=["later step", "earlier step", "same data", "other GPU"],
)
def test_the_same_fault_on_one_gpu(tmp_path, last, rank, expected, cause):
    verdict = run(tmp_path, [*launch(ILLEGAL, 20), *launch(ILLEGAL, last, rank, hour=13)])
    assert (advice(verdict), verdict.cause) == (expected, cause)


def fingerprint(tmp_path, error, rank=5, script="train.py"):
    lines = [line.replace("train.py", script) for line in launch(error, 5, rank)]
    return run(tmp_path / str(len(list(tmp_path.iterdir()))), lines).fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (OOM, OOM.replace("2.00 GiB", "20.00 MiB").replace("GPU 1", "GPU 7")),
        (OOM, OOM.replace("2.00 GiB", "200.00 GiB")),
        ("ValueError: bad row 17 in /a/b/part-001.csv", "ValueError: bad row 9 in /c/part-913.csv"),
        ("ValueError: node0 sent 0x7f3a at 12:01:02", "ValueError: node1 sent 0x11bc at 09:10:59"),
    ],
)
def test_a_fingerprint_ignores_numbers_hosts_and_folders(tmp_path, one, other):
    first = fingerprint(tmp_path, one, 5, "/home/a/train.py")
    assert first and first == fingerprint(tmp_path, other, 2, "/scratch/run7/train.py")


def test_other_failures_have_other_fingerprints(tmp_path):
    errors = ["KeyError: 'labels'", "KeyError: 'image'", "ValueError: 'labels'", OOM, ECC]
    names = [fingerprint(tmp_path, error) for error in errors]
    names.append(fingerprint(tmp_path, errors[0], script="other.py"))
    names += (fingerprint(tmp_path, errors[0], script=f"{kind}_t5.py") for kind in ("soft", "hard"))
    assert len(set(names)) == len(names)


def test_other_missing_files_have_other_fingerprints(tmp_path):
    missing = "FileNotFoundError: [Errno 2] No such file or directory: 'data/{}.csv'"
    train, later, val = (
        fingerprint(tmp_path, missing.format(name)) for name in ("train_01", "train_77", "val_01")
    )
    assert train == later != val


def test_a_bare_message_is_told_apart_by_its_statement(tmp_path):
    lines = launch("IndexError: list index out of range", 5, 5)
    other = [line.replace("main()", "name = sys.argv[1]") for line in lines]
    assert run(tmp_path / "a", lines).fingerprint != run(tmp_path / "b", other).fingerprint


def test_memory_that_runs_out_in_the_optimizer_is_another_failure(tmp_path):
    lines = launch(OOM, 0, 5)
    other = [line.replace("in <module>", "in initialize_optimizer_states") for line in lines]
    assert run(tmp_path / "b", other).cause == "cuda.oom.optimizer"
    assert run(tmp_path / "a", lines).fingerprint != run(tmp_path / "b", other).fingerprint


def test_logs_that_stop_at_other_lines_have_other_fingerprints(tmp_path):
    first, again, other = (
        run(tmp_path / str(number), [LAUNCH, last]).fingerprint
        for number, last in enumerate(["reading shard 3", "reading shard 9", "building the model"])
    )
    assert first == again != other


def test_a_healthy_run_has_no_fingerprint_cause_or_error(tmp_path):
    verdict = run(tmp_path, steps(100))
    assert (verdict.fingerprint, verdict.cause, verdict.error) == (None, None, None)
