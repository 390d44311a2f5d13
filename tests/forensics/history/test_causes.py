import csv
import io
import json
from datetime import datetime, timedelta

from command import cli
from history import attempt, scan, store_of, table
from logs import init, nccl, steps, timeouts, traceback, write

from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.runs import Period
from gpu_forensics.reports.fleet import fleet_csv, render_fleet
from gpu_forensics.reports.pages.fleet import render_fleet_page


def day(number, fault="none", fingerprint=None, hosts=("n1",), hours=1, setup=None, **columns):
    start = datetime(2025, 3, 1) + timedelta(days=number)
    columns |= {"fingerprint": fingerprint, "setup": setup and json.dumps(setup)}
    return attempt(start, start + timedelta(hours=hours), list(hosts), fault, **columns)


def undated(fault, fingerprint):
    row = {"attempt": 0, "outcome": "failed", "confidence": 0.9, "hosts": []}
    return row | {"fault": fault, "fingerprint": fingerprint}


def report_of(folder, runs, since=None):
    return fleet_report(store_of(folder, runs), Period.parse(since, None), {})


def shared(report):
    return [[(t["name"], t["value"]) for t in row["shared"]] for row in report["causes"]]


def test_from_logs_to_causes_in_every_format(tmp_path):
    def start(network):
        return [nccl(0, f"NCCL INFO Using network {network}"), *init(8)]

    logs = [[*start("Plugged"), *steps(5), *timeouts(range(8))]] * 4
    logs += [[*start("IB"), *steps(100)]] * 4
    logs += [[*steps(5), *traceback(f"ValueError: batch {n} is empty")] for n in (3, 71)]
    root = write(tmp_path / "logs", {f"slurm-{100 + n}.out": log for n, log in enumerate(logs)})
    store = tmp_path / "store"
    scan(root, store)
    hang, error = json.loads(cli("fleet", store, "--format", "json").stdout)["causes"]
    assert (hang["count"], error["count"]) == (4, 2)
    assert [(t["value"], t["jobs"], t["healthy_jobs"]) for t in hang["shared"]] == [
        ("Plugged", 4, 0)
    ]
    assert error["message"] == "ValueError: batch 71 is empty"
    assert error["code_line"] == "train.py:9 in <module>: main()"

    verdict = json.loads(table(store, "verdicts").set_index("job_id").loc["109", "verdict"])
    assert (error["fingerprint"], error["fix"]) == (
        verdict["fingerprint"],
        verdict["actions"][0]["text"],
    )
    for name in ("jobs", "attempts"):
        row = table(store, name).set_index("job_id").loc["109"]
        assert (row["fingerprint"], row["cause"]) == (verdict["fingerprint"], verdict["cause"])

    report = fleet_report(store, Period(), {})
    for text in (render_fleet(report), render_fleet_page(report), fleet_csv(report, None)):
        assert text.index("network Plugged: 4 of 4") < text.lower().index("faults")
    rows = csv.DictReader(io.StringIO(cli("fleet", store, "--table", "causes").stdout))
    assert [row["fingerprint"] for row in rows] == [hang["fingerprint"], error["fingerprint"]]


def test_totals_agree_with_undated_runs_and_old_rows(tmp_path):
    runs = [day(1), day(2, "gpu_oom", "a", hours=3), day(3, "time_limit", "t"), day(4, "storage")]
    runs += [undated("gpu_oom", "a"), *(undated("app_exception", f"e{n}") for n in range(11))]
    report = report_of(tmp_path, runs)
    assert report["failures"] == sum(row["count"] for row in report["causes"]) == 14
    assert sum(row["gpu_hours"] or 0 for row in report["causes"]) == report["gpu_hours_lost"] == 32
    for name in ("faults", "trend", "mtbf"):
        rows = csv.DictReader(io.StringIO(fleet_csv(report, name)))
        assert sum(int(row["failures"]) for row in rows) == 14
    assert [row["fingerprint"] for row in report["causes"][:2]] == ["a", None]
    text = render_fleet(report)
    assert "undated" in text and "at least 24.0 GPU-hours" in text
    assert "3 more cause(s) have the other 3 failure(s)" in text


def test_new_since(tmp_path):
    runs = [day(1, "gpu_oom", "old"), undated("gpu_oom", "maybe"), day(1, "storage")]
    runs += [day(20, "gpu_oom", name) for name in ("old", "new", "maybe")]
    runs += [day(20, "storage", "once unnamed")]
    report = report_of(tmp_path, runs, "2025-03-10")
    rows = {row["fingerprint"]: row for row in report["causes"]}
    marks = {name: row["is_new"] for name, row in rows.items()}
    assert marks == {"old": False, "new": True, "maybe": None, "once unnamed": None}
    assert (rows["old"]["count"], rows["old"]["first"][:10]) == (1, "2025-03-02")
    assert render_fleet(report).count("NEW") == 1
    for since in (None, "2025-01-01"):
        causes = fleet_report(tmp_path, Period.parse(since, None), {})["causes"]
        assert {row["is_new"] for row in causes} == {None}


def test_a_version_is_shared_only_against_healthy_jobs_that_log_another(tmp_path):
    def versions(nccl):
        return {"version": {"NCCL": nccl, "Python": "3.11"}}

    failed = [day(n, "cuda_error", "a", setup=versions("2.21.5")) for n in range(4)]
    others = [day(n, setup=versions("2.20.3")) for n in range(6)]
    assert shared(report_of(tmp_path / "a", failed + others)) == [[("NCCL", "2.21.5")]]
    assert shared(report_of(tmp_path / "b", failed + [day(n) for n in range(30)])) == [[]]
    assert shared(report_of(tmp_path / "c", failed[:1] + others * 9)) == [[]]


def test_small_groups_of_hangs_are_compared_together(tmp_path):
    logged = {"transport": {"network": "IB"}}
    tuned = logged | {"setting": {"NCCL_ALGO": "Tree"}}
    runs = [day(n, "hang_in_transfer", f"h{n}", setup=tuned) for n in range(5)]
    runs += [day(9, "hang_in_transfer", "other", setup=logged)]
    report = report_of(tmp_path, runs + [day(n, setup=logged) for n in range(8)])
    assert shared(report) == [[("NCCL_ALGO", "Tree")]] * 5 + [[]]
    assert "NCCL_ALGO=Tree: 5 of 6 jobs that hung, against 0 of 8" in render_fleet(report)


def test_a_host_and_a_switch_but_not_all_the_hosts_of_large_jobs(tmp_path):
    runs = [day(n, hosts=[f"n{n % 20}"], switches=[f"s{n % 5}"]) for n in range(100)]
    runs += [day(n, "net_link", "a", ["n3", f"n{n + 5}"], switches=["s3"]) for n in range(5)]
    runs += [day(n, "gpu_oom", "b", [f"n{h}" for h in range(10)], hours=0.1) for n in range(5)]
    assert shared(report_of(tmp_path, runs)) == [[("host", "n3"), ("switch", "s3")], []]


def test_words_from_a_log_stay_text(tmp_path):
    message = "=1+1 <script>alert(1)</script> \x1b[2J /home/maria/run.py"
    report = report_of(tmp_path, [day(1, "app_exception", "a", message=message)])
    assert "\x1b" not in render_fleet(report)
    assert "<script>alert" not in render_fleet_page(report)
    assert "'=1+1" in fleet_csv(report, "causes")
    assert "maria" not in cli("fleet", tmp_path, "--redact").stdout


def test_a_few_tries_at_one_bug_name_no_host(tmp_path):
    healthy = [day(n, hosts=[f"n{n % 20}"]) for n in range(200)]
    tries = [day(n, "app_exception", "bug", hosts=["n3"]) for n in range(4)]
    missing_mount = [day(n, "app_exception", "mount", hosts=["n4"]) for n in range(8)]
    report = report_of(tmp_path, [*healthy, *tries, *missing_mount])
    assert shared(report) == [[("host", "n4")], []]


def test_a_log_that_just_stops_is_only_a_possible_failure(tmp_path):
    logs = {"slurm-1.out": steps(5), "slurm-2.out": [*steps(5), *traceback("KeyError: 'x'")]}
    scan(write(tmp_path / "logs", logs), tmp_path / "store")
    report = fleet_report(tmp_path / "store", Period(), {})
    assert [row["is_confirmed"] for row in report["causes"]] == [True, False]
    assert "1 only fell silent" in render_fleet(report)
    assert "1 possible failure" in render_fleet(report)


def test_jobs_that_only_sacct_calls_failed_are_grouped_by_their_unknown_line(tmp_path):
    errors = {1: "ERROR volume token was revoked", 2: "ERROR no seat of the licence is free"}
    errors[3] = errors[1]
    logs = {f"slurm-10{job}.out": [*steps(5), line] for job, line in errors.items()}
    accounts = {101: "vision", 102: "vision", 103: "speech"}
    rows = [f"{job}|{account}|FAILED|1:0" for job, account in accounts.items()]
    logs["sacct.txt"] = ["JobID|Account|State|ExitCode", *rows]
    scan(write(tmp_path / "logs", logs), tmp_path / "store")
    causes = fleet_report(tmp_path / "store", Period(), {})["causes"]
    assert sorted(sorted(row["jobs"]) for row in causes) == [["101", "103"], ["102"]]


def test_a_hardware_cause_lists_the_accused_hosts(tmp_path):
    runs = [day(n, "gpu_memory", "ecc", hosts=[h], host=h) for n, h in enumerate("aab")]
    assert "On:    a (2), b (1)" in render_fleet(report_of(tmp_path, runs))
