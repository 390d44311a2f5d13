from datetime import datetime, timedelta

import pytest
from history import attempt, store_of, true_attempts

from gpu_forensics.datasets.simulator.fleet.history import host_name, play_history
from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.repairs import read_repairs
from gpu_forensics.history.runs import Period
from gpu_forensics.store.store import Store


def run_on(day, hosts, fault="none", hour=0, **columns):
    start = datetime(2025, 1, 1) + timedelta(days=day, hours=hour)
    return attempt(start, start + timedelta(hours=1), hosts, fault, **columns)


QUIET = [run_on(day, [f"n{host}"], hour=host / 2) for day in range(30) for host in range(40)]


def offenders(folder, attempts, repaired=()):
    if not folder.exists():
        store_of(folder, attempts)
    return fleet_report(folder, Period(), read_repairs(repaired, None))["repeat_offenders"]


def named(folder, attempts, repaired=()):
    return {offender["host"] for offender in offenders(folder / "store", attempts, repaired)}


@pytest.mark.parametrize("seed", range(3))
def test_planted_lemons_are_found(tmp_path, seed):
    history = play_history(seed)
    lemons = set(map(host_name, history.direct_lemons + history.silent_lemons))
    found = named(tmp_path, true_attempts(history))
    assert len(found & lemons) >= 4 and len(found - lemons) <= 1


def test_fleets_without_lemons_name_hardly_anyone(tmp_path):
    histories = [play_history(seed, hosts=60, jobs=1200, direct=0, silent=0) for seed in range(20)]
    assert (
        sum(bool(named(tmp_path / str(n), true_attempts(h))) for n, h in enumerate(histories)) <= 2
    )


def test_busy_host_is_not_named_for_being_busy(tmp_path):
    busy = [
        run_on(n / 20, ["n0"], "gpu_lost" if n % 60 == 0 else "none", host="n0") for n in range(600)
    ]
    others = [run_on(n, [f"n{n}"], "gpu_lost", 21.5, host=f"n{n}") for n in range(1, 21)]
    assert not named(tmp_path, [*QUIET, *busy, *others])


@pytest.mark.parametrize(
    ("fault", "expected"), [("gpu_memory", {"n3"}), ("app_exception", set()), ("gpu_oom", set())]
)
def test_only_what_is_not_the_users_error_counts(tmp_path, fault, expected):
    assert (
        named(tmp_path, [*QUIET, *(run_on(day, ["n3"], fault, host="n3") for day in range(6))])
        == expected
    )


def test_jobs_that_failed_together_are_one_incident(tmp_path):
    together = [
        run_on(3, ["n3"], "node_down", n / 600, host="n3", account=str(n)) for n in range(8)
    ]
    assert not named(tmp_path, [*QUIET, *together])


def test_neighbours_of_a_silent_lemon_are_not_named(tmp_path):
    failures = [run_on(day, ["n3", f"n{4 + day % 3}"], "unknown") for day in range(20)]
    healthy = [
        run_on(day, [f"n{host}", f"n{host + 1}"], hour=9)
        for day in range(20)
        for host in range(4, 38, 2)
    ]
    assert named(tmp_path, [*QUIET, *healthy, *failures]) == {"n3"}
    assert not named(tmp_path, [], ["n3=2025-01-25"])


def test_repair_clears_only_what_came_before(tmp_path):
    failures = [run_on(day, ["n3"], "gpu_lost", host="n3") for day in range(0, 30, 2)]
    assert named(tmp_path, [*QUIET, *failures], ["n3=2025-01-10"]) == {"n3"}
    assert not named(tmp_path, [], ["n[2-4]=2025-01-29"])


def test_gpu_is_followed_by_its_uuid(tmp_path):
    moving = [
        run_on(day, [f"n{day}"], "gpu_memory", host=f"n{day}", gpu_uuid="GPU-a") for day in range(4)
    ]
    [found] = offenders(tmp_path / "store", [*QUIET, *moving])
    assert (found["host"], found["gpu_uuid"], found["incidents"]) == ("n3", "GPU-a", 4)
    assert not named(tmp_path, [], ["GPU-a=2025-01-04"])

    def seen(day, uuid):
        gpu = {"attempt": 0, "host": "n9", "gpu_index": 2, "gpu_uuid": uuid}
        Store(tmp_path / "store").save(
            {f"x{day}": {"attempts": [run_on(day, ["n9"])], "gpus": [gpu]}}
        )

    seen(10, "GPU-a")
    assert named(tmp_path, []) == {"n9"}
    seen(12, "GPU-b")
    assert not named(tmp_path, [])
