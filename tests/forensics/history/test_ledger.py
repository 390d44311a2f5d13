"""The example is the one that docs/fleet-and-ledger.md works out."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from command import cli
from history import SACCT, scan
from logs import ECC, OOM, steps, traceback, write

from gpu_forensics import InputError
from gpu_forensics.history.budgets import Budgets, read_budgets
from gpu_forensics.history.ledger import PARTS, ledger_report
from gpu_forensics.history.runs import Period

MANUAL = (Path(__file__).parents[3] / "docs/fleet-and-ledger.md").read_text()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder, noon = tmp_path_factory.mktemp("ledger"), datetime(2025, 3, 1, 12)
    jobs = [
        ("vision", "COMPLETED", 10, "a1"),
        ("vision", "FAILED", 5, "b[1-2]"),
        ("asr", "FAILED", 2, "c1"),
        ("tts", "PREEMPTED", 3, "d1"),
        ("product", "FAILED", 5, "e1"),
    ]
    records = [
        f"{1001 + n}|{account}|{state}|0:0|{noon.isoformat()}|{(noon + timedelta(hours=hours)).isoformat()}|{hosts}|gres/gpu={16 if '[' in hosts else 8}"
        for n, (account, state, hours, hosts) in enumerate(jobs)
    ]
    readings = [
        f"{noon + timedelta(minutes=minute)},a1,{gpu},{0 if (gpu < 4 and 60 <= minute < 180) or 300 <= minute < 305 else 97}"
        for minute in range(-30, 660)
        for gpu in range(8)
    ]
    files = {
        "slurm-1001.out": steps(100),
        "slurm-1002.out": traceback(ECC, 9),
        "slurm-1003.out": traceback(OOM, 1),
        "slurm-1004.out": steps(10),
        "sacct.txt": [SACCT, *records],
        "gpus.csv": ["timestamp,host,gpu,DCGM_FI_DEV_GPU_UTIL", *readings],
    }
    scan(write(folder / "logs", files), folder / "store")
    return folder / "store"


def test_the_worked_example(store, tmp_path):
    budgets = (
        write(tmp_path, {"b.yaml": re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]}) / "b.yaml"
    )
    report = json.loads(cli("ledger", store, "--budgets", budgets, "--format", "json").stdout)
    assert [report["total"][part] for part in (*PARTS, "allocated")] == [72, 80, 16, 24, 8, 40, 240]
    worked = re.findall(
        r"\| ([\w/]+) \| (\d+) \| (\d+) \| .*? = ([\d.]+) \| .*? = ([\d.]+) \|", MANUAL
    )
    assert len(worked) == 4
    assert worked == [
        (
            p["project"],
            f"{p['allocated']:.0f}",
            f"{p['budget']:.0f}",
            f"{p['standing']:.2f}",
            f"{p['standing_after_refunds']:.2f}",
        )
        for p in report["projects"]
    ]


def test_without_budgets_it_groups_by_account_and_unknown_stays_unknown(store):
    rows = {row["project"]: row for row in ledger_report(store, Period(), None)["projects"]}
    assert set(rows) == {"vision", "asr", "tts", "product"}
    assert (rows["vision"]["idle"], rows["asr"]["idle"]) == (8, None)


@pytest.mark.parametrize("checkpoint_hours", [None, 0, 1, 4])
@pytest.mark.parametrize("cut", ["2025-03-01 11:00", "2025-03-01 14:30", "2025-03-01 16:45"])
def test_parts_and_periods_add_up(store, checkpoint_hours, cut):
    budgets = Budgets(projects={"vision": {}}, checkpoint_hours=checkpoint_hours)
    whole, before, after = (
        ledger_report(store, Period.parse(*ends), budgets)["total"]
        for ends in ((None, None), (None, cut), (cut, None))
    )
    assert whole["infrastructure"] == 16 * (5 if checkpoint_hours is None else checkpoint_hours)
    for total in (whole, before, after):
        assert sum(total[part] or 0 for part in PARTS) == pytest.approx(total["allocated"])
    for part in PARTS:
        assert (before[part] or 0) + (after[part] or 0) == pytest.approx(whole[part])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("projects: {a: {share: -1}}", "projects.a.share"),
        ("projects: {a: {shares: 1}}", "projects.a.shares"),
        ("projects: {a: {}, b: {accounts: [a]}}", "in both a and b"),
        ("projects: &p {a: {projects: *p}}", "aliases"),
        ("projects: {a: , a: }", "a stands twice"),
        ("[1", "not valid YAML"),
        ("", "expected a mapping"),
    ],
)
def test_bad_budgets(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_budgets(write(tmp_path, {"b.yaml": text}) / "b.yaml")
