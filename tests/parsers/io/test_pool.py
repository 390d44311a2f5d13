import operator
import os
import signal
import time

import psutil
import pytest

from gpu_forensics.parsers.io.children import StoppedError, report_progress
from gpu_forensics.parsers.io.pool import Pool

pytestmark = pytest.mark.parametrize("may_fork", [True, False])


def test_work_runs_in_children_that_are_gone_afterwards(may_fork):
    with Pool(operator.call, 3, may_fork=may_fork) as pool:
        pids = {pool.submit(os.getpid).result() for _ in range(3)}
    assert len(pids - {os.getpid()}) == 3
    assert not any(map(psutil.pid_exists, pids))


def test_an_error_is_raised_in_the_caller_and_the_child_goes_on(may_fork):
    with Pool(int, 1, may_fork=may_fork) as pool:
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit("x").result()
        assert pool.submit("7").result() == 7


def test_progress_is_summed_over_the_children(may_fork):
    with Pool(report_progress, 2, may_fork=may_fork) as pool:
        for future in [pool.submit(amount) for amount in range(10)]:
            future.result()
        assert pool.progress == 45


def test_a_dead_child_is_an_error_and_not_a_hang(may_fork):
    with Pool(signal.raise_signal, 2, may_fork=may_fork) as pool:
        assert pool.submit(signal.SIGCONT).result() is None
        with pytest.raises(StoppedError, match="died"):
            pool.submit(signal.SIGKILL).result()


def test_leaving_early_kills_the_busy_children(may_fork):
    with Pool(time.sleep, 2, may_fork=may_fork) as pool:
        futures = [pool.submit(3600) for _ in range(5)]
        while pool._idle.qsize():
            time.sleep(0.01)
    assert all(isinstance(future.exception(), StoppedError) for future in futures[:2])
    assert all(future.cancelled() for future in futures[2:])
