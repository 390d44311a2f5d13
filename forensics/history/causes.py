"""A fleet's failures, grouped by fingerprint, with the costliest first."""

from typing import Any

import pandas as pd

from gpu_forensics.features.logs.templates import template_name
from gpu_forensics.history.runs import Period, ended_in, known_hours
from gpu_forensics.history.traits import Tally, shared_traits, trait_row
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.store.tables import Row

# In these, one trouble shows as several fingerprints, each of too few jobs to tell what they share.
_POOLED_FAMILIES = ("hang", "network", "gpu")
_MORE_THAN_TRIES = 5
_EXAMPLES = 5


def cause_rows(everything: pd.DataFrame, period: Period) -> list[Row]:
    """Every failure of the period is in one group. The whole store gives their past."""
    ever = everything[everything["has_failed"]]
    ever = ever.assign(group=_group_keys(ever))
    failed = ended_in(ever, period)
    comparison = _Comparison(failed, everything[everything["outcome"] == "healthy"])
    first_seen = ever.groupby("group")["end"].min()
    is_new = _novelty(everything, ever, period)
    known = failed["gpu_hours"].dropna()
    modest_hours = known.quantile(0.25, interpolation="lower") if len(known) else 0
    ranked = []
    for key, own in failed.groupby("group"):
        row = _describe(own) | {
            "first": _time(first_seen[key]),
            "last": _time(own["end"].max()),
            "is_new": is_new.get(key),
            "shared": comparison.shared_by(own),
            "jobs": own["job_id"].drop_duplicates().tolist()[-_EXAMPLES:],
        }
        costs = -own["gpu_hours"].fillna(modest_hours).sum(), -own["gpu_hours"].sum(), -len(own)
        ranked.append(((not row["is_confirmed"], *costs, key), row))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def _group_keys(failed: pd.DataFrame) -> list[str]:
    """Rows from before fingerprints were stored are grouped by their fault and line."""
    rows = zip(*(failed[name].fillna("") for name in ("fingerprint", "fault", "line")), strict=True)
    return [own or f"{fault} {template_name(line) or ''}" for own, fault, line in rows]


def _describe(own: pd.DataFrame) -> Row:
    """In the words of the latest run that has the group's commonest cause."""
    causes = own["cause"].dropna()
    typical = own[own["cause"] == causes.mode().iloc[0]] if len(causes) else own
    latest = {k: v for k, v in typical.iloc[-1].items() if isinstance(v, str)}
    return {
        "fingerprint": latest.get("fingerprint"),
        "fault": latest["fault"],
        "cause": latest.get("cause"),
        "count": len(own),
        "is_confirmed": not own["is_unconfirmed"].all(),
        "gpu_hours": known_hours(own["gpu_hours"], 4),  # so that many small groups add up
        "runs_with_unknown_hours": int(own["gpu_hours"].isna().sum()),
        "accused_hosts": {h: int(n) for h, n in own["host"].value_counts()[:_EXAMPLES].items()},
        "message": latest.get("message") or latest.get("line"),
        "code_line": latest.get("code_line"),
        "fix": latest.get("fix"),
    }


def _time(moment: Any) -> str | None:
    return None if pd.isna(moment) else str(moment.isoformat())


def _novelty(everything: pd.DataFrame, ever: pd.DataFrame, period: Period) -> dict[str, bool]:
    """Whether each group began within the period. One of which that cannot be told is left out."""
    if period.since is None or not (everything["end"] < period.since).any():
        return {}
    maybe_before = ever[~(ever["end"] >= period.since)]
    unnamed = set(maybe_before.loc[maybe_before["fingerprint"].isna(), "fault"])
    is_unsure = ever["group"].isin(maybe_before["group"]) | (
        ever["fingerprint"].notna() & ever["fault"].isin(unnamed)
    )
    old = ever.loc[ever["end"] < period.since, "group"]
    return dict.fromkeys(ever.loc[~is_unsure, "group"], True) | dict.fromkeys(old, False)


class _Comparison:
    def __init__(self, failed: pd.DataFrame, healthy: pd.DataFrame) -> None:
        self._healthy = Tally(healthy)
        families = failed["fault"].map(family_of)
        pools = {name: Tally(failed[families == name]) for name in _POOLED_FAMILIES}
        self._pools = {
            name: (pool, shared_traits(pool, self._healthy)) for name, pool in pools.items()
        }

    def shared_by(self, runs: pd.DataFrame) -> list[Row]:
        """Its family's traits that the group bears out, and then its own."""
        family = family_of(runs["fault"].iloc[0])
        pool, pooled = self._pools.get(family, (None, []))
        if len(runs) == 1 and not pooled:
            return []
        own, rows = Tally(runs), {}
        if pool and pool.jobs > own.jobs:
            for trait in filter(own.nearly_all_have, pooled):
                rows[trait] = trait_row(trait, pool, self._healthy, family)
        # A few tries at one bug often land on one host, and that is no lead.
        may_be_tries = family == "job" and own.jobs < _MORE_THAN_TRIES
        for trait in shared_traits(own, self._healthy, with_places=not may_be_tries):
            rows.setdefault(trait, trait_row(trait, own, self._healthy, None))
        return list(rows.values())
