"""The fleet's report: what failed, what it cost, and who keeps failing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gpu_forensics.history.causes import cause_rows
from gpu_forensics.history.goodput import goodput_rows
from gpu_forensics.history.nodes.events import Event
from gpu_forensics.history.nodes.history import NodeHistory
from gpu_forensics.history.offenders import Repairs, repeat_offenders
from gpu_forensics.history.runs import Period, ended_in, known_hours, load_runs
from gpu_forensics.history.unexplained import group_of
from gpu_forensics.parsers.text.hosts import fold_hosts, is_address, is_plain_name
from gpu_forensics.store.store import Store
from gpu_forensics.store.tables import Row

_SIZES = {"1-8": 8, "9-32": 32, "33-128": 128, "129-512": 512, "513-2048": 2048, "2049+": 2**40}
_GROUPS, _EXAMPLES = 50, 5


def fleet_report(
    folder: Path, period: Period, repairs: Repairs, events: Sequence[Event] = ()
) -> dict[str, Any]:
    store, everything = Store(folder), load_runs(folder)
    runs = ended_in(everything, period)
    runs["lost"] = runs["gpu_hours"].where(runs["has_failed"] | (runs["ending"] == "preempted"), 0)
    pieces = [
        piece.filter(piece["gpu_uuid"].is_valid()).to_pandas() for piece in store.pieces("gpus")
    ]
    nodes = NodeHistory(everything, period, repairs, events)
    held = nodes.repairs_that_held()
    offenders = repeat_offenders(runs, pd.concat(pieces), held) if len(runs) and pieces else []
    hosts = sorted(
        {o["host"] for o in offenders if is_plain_name(o["host"]) and not is_address(o["host"])}
    )
    known = {host for own in everything["hosts"] for host in own} | {
        *everything["host"],
        *everything["gpu_uuid"],
        *everything["locus_name"],
    }
    known |= {uuid for piece in pieces for uuid in piece["gpu_uuid"].unique()}
    return {
        "schema_version": 1,
        **period.describe(runs),
        "jobs": int(runs["job_id"].nunique()),
        "unreadable_jobs": int(runs.loc[runs["confidence"].isna(), "job_id"].nunique()),
        **_totals(runs),
        "causes": cause_rows(everything, period),
        "repeat_offenders": offenders,
        "exclude": fold_hosts(hosts),
        **nodes.tables(store),
        "faults": _faults(runs),
        "goodput": goodput_rows(runs),
        "trend": _trend(runs),
        "undated": _totals(runs[runs["end"].isna()]),
        "mtbf": _mtbf(runs[_is_timed(runs)]),
        "untimed": _totals(runs[~_is_timed(runs)]),
        "unexplained": _unexplained(runs),
        "notes": [
            *_left_out(everything, runs, period),
            *(
                f"{name} has a repair date but is not in the store."
                for name in repairs
                if name not in known
            ),
            *nodes.notes(),
        ],
    }


def _totals(runs: pd.DataFrame) -> Row:
    return {
        "runs": len(runs),
        "failures": int(runs["has_failed"].sum()),
        "infrastructure_failures": int((runs["ending"] == "infrastructure").sum()),
        "unexplained_failures": int(runs["is_unexplained"].sum()),
        "unconfirmed_failures": int(runs["is_unconfirmed"].sum()),
        "gpu_hours": known_hours(runs["gpu_hours"]),
        "gpu_hours_lost": known_hours(runs["lost"].where(runs["gpu_hours"].notna())),
    }


def _faults(runs: pd.DataFrame) -> list[Row]:
    troubled = runs[
        (runs["fault"] != "none") & ((runs["ending"] != "unknown") | runs["has_failed"])
    ]
    rows = [
        {
            "fault": fault,
            "count": len(own),
            "failures": int(own["has_failed"].sum()),
            "gpu_hours_lost": known_hours(own["lost"]),
            "runs_with_unknown_hours": int(own["gpu_hours"].isna().sum()),
        }
        for fault, own in troubled.groupby("fault")
    ]
    return sorted(rows, key=lambda row: (-(row["gpu_hours_lost"] or 0), -row["count"]))


def _trend(runs: pd.DataFrame) -> list[Row]:
    dated = runs[runs["end"].notna()]
    days = (dated["end"].max() - dated["end"].min()).days if len(dated) else 0
    periods = dated["end"].dt.to_period("D" if days <= 21 else "W" if days <= 26 * 7 else "M")
    groups = dict(list(dated.groupby(periods)))
    every = pd.period_range(periods.min(), periods.max()) if len(dated) else ()
    return [
        {"from": f"{period.start_time:%Y-%m-%d}", **_totals(groups.get(period, dated[:0]))}
        for period in every
    ]


def _is_timed(runs: pd.DataFrame) -> pd.Series:
    return runs["hours"].notna() & runs["confidence"].notna() & (runs["gpus"] > 0)


def _mtbf(timed: pd.DataFrame) -> list[Row]:
    """Hours that jobs of a size ran, over their failures. Finished runs add their hours too."""
    rows = []
    for size, own in timed.groupby(
        pd.cut(timed["gpus"], [0, *_SIZES.values()], labels=list(_SIZES)), observed=True
    ):
        hours, failures = float(own["hours"].sum()), int(own["has_failed"].sum())
        broken = int((own["ending"] == "infrastructure").sum())
        rows.append(
            {
                "gpus": size,
                "runs": len(own),
                "hours": round(hours, 1),
                "failures": failures,
                "mtbf_hours": round(hours / failures, 1) if failures else None,
                "infrastructure_failures": broken,
                "infrastructure_mtbf_hours": round(hours / broken, 1) if broken else None,
            }
        )
    return rows


def _unexplained(runs: pd.DataFrame) -> list[Row]:
    failed = runs[runs["is_unexplained"]]
    lines = failed["line"].fillna("")
    groups = [own for _, own in failed.groupby(lines.map(group_of))]
    groups.sort(key=lambda own: (-len(own), -own["gpu_hours"].sum()))
    return [
        {
            "group": group_of(lines[own.index[-1]]),
            "count": len(own),
            "gpu_hours_lost": known_hours(own["gpu_hours"]),
            "line": lines[own.index[-1]] or None,
            "jobs": own["job_id"].tolist()[-_EXAMPLES:],
        }
        for own in groups[:_GROUPS]
    ]


def _left_out(everything: pd.DataFrame, runs: pd.DataFrame, period: Period) -> list[str]:
    counts = {
        "have no date, and are left out of this period": period.is_bounded
        * everything["end"].isna().sum(),
        "have unknown GPU-hours; scan with the output of sacct": runs["gpu_hours"].isna().sum(),
        "have GPU-hours from their logs alone, a lower bound": (runs["hours_from"] == "logs").sum(),
        "failed, and were stored with no fingerprint; scan again to group them better": (
            runs["has_failed"] & runs["fingerprint"].isna()
        ).sum(),
        "name no host, and count for or against none": (runs["hosts"].map(len) == 0).sum(),
    }
    return [f"{count:,} run(s) {what}." for what, count in counts.items() if count]
