import csv
import io
import json
from datetime import datetime, timedelta

import pytest
from command import cli
from history import attempt, store_of

from gpu_forensics import InputError
from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.ledger import ledger_report
from gpu_forensics.history.repairs import read_repairs
from gpu_forensics.history.runs import Period
from gpu_forensics.reports.fleet import render_fleet
from gpu_forensics.reports.ledger import render_ledger


def day(number, hours, fault="none", **columns):
    start = datetime(2025, 3, number)
    return attempt(start, start + timedelta(hours=hours), ["n1"], fault, **columns)


@pytest.fixture
def store(tmp_path):
    runs = [
        day(1, 10),
        day(2, 5, "gpu_lost", host="n1"),
        day(3, 2, "unknown", line="=cmd|' /C calc'!A0 pump 12 failed"),
        day(4, 3, "unknown", line="=cmd|' /C calc'!A0 pump 7 failed"),
        {"attempt": 0, "outcome": "failed", "fault": "gpu_oom", "confidence": 0.9, "hosts": []},
    ]
    return store_of(tmp_path / "store", runs)


def test_faults_trend_mtbf_and_groups(store):
    report = json.loads(cli("fleet", store, "--format", "json").stdout)
    assert [(f["fault"], f["count"], f["gpu_hours_lost"]) for f in report["faults"]] == [
        ("unknown", 2, 40),
        ("gpu_lost", 1, 40),
        ("gpu_oom", 1, None),
    ]
    assert [row["failures"] for row in report["trend"]] == [0, 1, 1, 1]
    assert (report["mtbf"][0]["mtbf_hours"], report["mtbf"][0]["infrastructure_mtbf_hours"]) == (
        6.7,
        20,
    )
    assert [group["jobs"] for group in report["unexplained"]] == [["2", "3"]]
    assert fleet_report(store, Period.parse("2025-03-02", "2025-03-03"), {})["runs"] == 1


def test_csv_cells_are_no_formulas(store):
    [row] = csv.DictReader(io.StringIO(cli("fleet", store, "--table", "unexplained").stdout))
    assert row["line"].startswith("'=cmd")


@pytest.mark.parametrize(
    "runs",
    [
        [],
        [
            {
                "attempt": 0,
                "outcome": "failed",
                "fault": "unknown",
                "confidence": 0.3,
                "hosts": ["n1"],
            }
        ],
    ],
)
def test_stores_with_nothing_known_still_report(tmp_path, runs):
    store = store_of(tmp_path, runs)
    assert "No host or GPU" in render_fleet(fleet_report(store, Period(), {}))
    assert ("unknown  " in render_ledger(ledger_report(store, Period(), None))) == bool(runs)


def test_repairs_from_a_file(tmp_path):
    (tmp_path / "r.csv").write_text("Node,Date,Note\nn1,2025-03-01 10:00,fan\nn2,soon,\n")
    with pytest.raises(InputError, match=r"r\.csv:3: expected a host"):
        read_repairs([], tmp_path / "r.csv")


@pytest.mark.parametrize("date", ["2025-03-14", "14.03.2025", "3/14/2025", "14 Mar 2025", "45730"])
def test_repair_dates_as_spreadsheets_write_them(date):
    assert read_repairs([f"n1={date}"], None) == {"n1": [datetime(2025, 3, 15)]}


def test_ambiguous_repair_date_is_refused():
    with pytest.raises(InputError, match="day or month first"):
        read_repairs(["n1=03/04/2025"], None)
