"""Which jobs ran where, and how each ended.

It is made hard for a search for bad hosts. Low-numbered hosts are busier, jobs sit on neighbouring
hosts, one account's code dies silently on hosts that it prefers, short test jobs keep to their own
hosts, outages end all jobs on a rack at once, and failed jobs are resubmitted.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

_START = datetime(2025, 1, 6)
_SIZES = (1, 1, 1, 2, 2, 2, 4, 4, 8, 8, 16, 32)
_ACCOUNTS = ("vision", "speech", "nlp", "robotics", "climate", "protein", "flaky")
_TEST_HOSTS, _RACK = 6, 16
_LOAD = 0.6
_MEAN_HOURS = 6.0
# Failures in an hour on one host. A good one has about 7 in 1,000 days.
_DIRECT, _SILENT = 1.5e-4, 1.5e-4
_LEMON_DIRECT, _LEMON_SILENT = 0.015, 0.05  # they end about 1 in 15 and 1 in 6 of their jobs
_OUTAGES_AN_HOUR = 1 / 250


@dataclass(frozen=True)
class Run:
    job_id: int
    account: str
    hosts: list[int]
    start: datetime
    end: datetime
    ending: str  # a fault, `none`, or `silent` for a hang that shows no culprit
    culprit: int  # a rank


@dataclass
class History:
    runs: list[Run]
    direct_lemons: list[int]
    silent_lemons: list[int]
    severity: float


def host_name(host: int) -> str:
    return f"gpu{host + 1:03}"


def play_history(
    seed: int,
    hosts: int = 200,
    jobs: int = 5000,
    direct: int = 3,
    silent: int = 2,
    severity: float = 1,
) -> History:
    """`direct` bad hosts log GPU errors, and `silent` ones only ever hang the job."""
    rng = Random(seed)
    lemons = rng.sample(range(_TEST_HOSTS, hosts), direct + silent)
    history = History([], lemons[:direct], lemons[direct:], severity)
    sizes = [size for size in _SIZES if size <= hosts // 4]
    gap = sum(sizes) / len(sizes) * _MEAN_HOURS / (hosts * _LOAD) * 0.7
    outages = [
        (rng.uniform(0, 2 * jobs * gap), rng.randrange(hosts) // _RACK)
        for _ in range(int(2 * jobs * gap * _OUTAGES_AN_HOUR))
    ]
    free_at, now = [0.0] * hosts, 0.0
    while len(history.runs) < jobs:
        now += rng.expovariate(1 / gap)
        is_test, account = rng.random() < 0.1, rng.choice(_ACCOUNTS)
        pool = range(_TEST_HOSTS) if is_test else range(_TEST_HOSTS, hosts)
        first = hosts // 2 if account == "flaky" else int(hosts * rng.random() ** 2)
        by_preference = sorted(pool, key=lambda h: (max(now, free_at[h]), (h - first) % hosts))
        own = sorted(by_preference[: 1 if is_test else rng.choice(sizes)])
        start = max(now, *(free_at[host] for host in own))
        planned = rng.expovariate(1 / (0.2 if is_test else _MEAN_HOURS)) + 0.05
        hours, ending, culprit = _ending(rng, history, own, account, planned)
        for at, rack in sorted(outages):
            if start + 0.01 < at < start + hours and any(host // _RACK == rack for host in own):
                hours, ending = at - start + rng.uniform(0, 0.02), "silent"
                break
        run = Run(
            100_000 + len(history.runs),
            account,
            own,
            _at(start),
            _at(start + hours),
            ending,
            culprit,
        )
        history.runs.append(run)
        while ending == "silent" and account == "flaky" and rng.random() < 0.4:
            began, hours = start + hours + 0.02, hours + 0.25
            history.runs.append(
                replace(
                    run,
                    job_id=100_000 + len(history.runs),
                    start=_at(began),
                    end=_at(start + hours),
                )
            )
        for host in own:
            free_at[host] = start + hours + 0.01
    del history.runs[jobs:]
    return history


def _at(hours: float) -> datetime:
    return _START + timedelta(seconds=round(hours * 3600))


def _ending(
    rng: Random, history: History, hosts: list[int], account: str, planned: float
) -> tuple[float, str, int]:
    anyone, chance = rng.randrange(8 * len(hosts)), rng.random()
    endings = [
        (
            planned,
            "none" if chance < 0.85 else "time_limit" if chance < 0.93 else "preempted",
            anyone,
        )
    ]
    if rng.random() < 0.2:
        endings.append(
            (planned * rng.random() ** 3, rng.choice(("app_exception", "gpu_oom")), anyone)
        )
    if rng.random() < (0.15 if account == "flaky" else 0.015):
        endings.append((planned * rng.random(), "silent", anyone))
    for place, host in enumerate(hosts):
        is_direct, is_silent = host in history.direct_lemons, host in history.silent_lemons
        gpu = host % 8 if is_direct else rng.randrange(8)
        if not is_silent:
            hours = rng.expovariate(_LEMON_DIRECT * history.severity if is_direct else _DIRECT)
            endings.append((hours, rng.choice(("gpu_memory", "gpu_lost")), 8 * place + gpu))
        endings.append(
            (
                rng.expovariate(_LEMON_SILENT * history.severity if is_silent else _SILENT),
                "silent",
                anyone,
            )
        )
    hours, ending, culprit = min(endings)
    return max(hours, 0.02), ending, culprit
