"""Failures that are one incident, and so say no more about a host than one failure does."""

from typing import Any

import pandas as pd
from scipy.stats import poisson

_TOGETHER = pd.Timedelta(minutes=3)
_RETRIED_WITHIN = pd.Timedelta(minutes=10)
_BY_CHANCE = 0.01
_MOST_BLAMED_IN_ONE = 2


def independent_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Leaves one failure of each incident, and none of an outage. `is_sign` marks the failures."""
    signs = runs[runs["is_sign"] & runs["end"].notna()]
    span = (runs["end"].max() - runs["start"].min()) / _TOGETHER if len(signs) else 0
    usual = len(signs) / span if span > 0 else 0
    dropped = _retries(signs)
    for group in _simultaneous(signs.drop(index=list(dropped))):
        is_outage = len(group) > 1 and poisson.sf(len(group) - 2, usual) < _BY_CHANCE
        is_widespread = len({run.host for run in group if run.is_blamed}) > _MOST_BLAMED_IN_ONE
        counted: set[str] = set()
        for run in sorted(group, key=lambda run: not run.is_blamed):
            involved = {run.host} if run.is_blamed else set(run.hosts)
            if involved & counted or (is_outage and (is_widespread or not run.is_blamed)):
                dropped.add(run.Index)
            counted |= involved
    return runs.drop(index=list(dropped)).reset_index(drop=True)


def _simultaneous(signs: pd.DataFrame) -> list[list[Any]]:
    groups: list[list[Any]] = []
    for run in signs.itertuples():
        if groups and run.end - groups[-1][0].end <= _TOGETHER:
            groups[-1].append(run)
        else:
            groups.append([run])
    return groups


def _retries(signs: pd.DataFrame) -> set[int]:
    """The same work, put straight back on the same hosts, to fail in the same way."""
    last_end: dict[object, pd.Timestamp] = {}
    retries = set()
    for run in signs.itertuples():
        owner = run.account if isinstance(run.account, str) else run.job_id
        key = owner, tuple(run.hosts), run.fault
        if key in last_end and run.start - last_end[key] <= _RETRIED_WITHIN:
            retries.add(run.Index)
        last_end[key] = run.end
    return retries
