import json
from datetime import datetime, timedelta

import pytest
import yaml
from command import cli
from history import attempt, store_of
from recipes import EXAMPLES, tool

from gpu_forensics.history.fleet import fleet_report
from gpu_forensics.history.nodes.events import Event
from gpu_forensics.history.runs import Period
from gpu_forensics.reports.prometheus import MOST_SERIES, render_metrics

ALERTS = EXAMPLES / "prometheus-alerts.yaml"
UNTIMED = {"attempt": 0, "outcome": "failed", "fault": "gpu_oom", "confidence": 0.9, "hosts": []}


def day(number, node, fault="none", **columns):
    start = datetime(2025, 3, 1) + timedelta(days=number)
    return attempt(start, start + timedelta(hours=2), [node], fault, **columns)


def samples(text):
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {name.removeprefix("gpu_forensics_"): float(value) for name, value in pairs}


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """The report of a fleet that has one of every trouble."""
    switch = {"locus_kind": "switch", "locus_name": "leaf3"}
    runs = [day(number % 20, f"n{number % 30}") for number in range(120)]
    runs += [day(number, "bad", "gpu_ecc", host="bad", fingerprint="ecc") for number in range(2, 9)]
    runs += [day(number, f"n{number}", "net_link", **switch) for number in (4, 9)]
    runs += [day(21, "dead", "gpu_lost", host="dead")]
    events = [
        Event("mended", datetime(2025, 3, 17), "drain"),
        Event("mended", datetime(2025, 3, 18), "repair"),
        Event("mended", datetime(2025, 3, 19), "drain"),
        Event("back", datetime(2025, 3, 20), "repair"),
    ]
    store = store_of(tmp_path_factory.mktemp("fleet") / "store", runs)
    return fleet_report(store, Period.parse("2025-03-02", None), {}, events)


def test_figures_are_in_seconds_and_pass_promtool(troubled):
    text = render_metrics(troubled, 1.7e9, knows_drains=True)
    found = samples(text)
    assert found["failures"] == 10
    assert found['fault_lost_gpu_seconds{fault="gpu_ecc"}'] == 7 * 2 * 8 * 3600
    assert found["report_timestamp_seconds"] == 1.7e9
    assert found['out_of_service{host="mended"}'] == found['dead_gpu{host="dead"}'] == 1
    tool("promtool", "check", "metrics", stdin=text)


def test_what_is_unknown_is_left_out(tmp_path):
    done = cli("fleet", store_of(tmp_path / "store", [UNTIMED]), "-o", tmp_path / "fleet.prom")
    assert (done.returncode, done.stdout) == (0, "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fleet.prom", "store"]
    found = samples((tmp_path / "fleet.prom").read_text())
    assert found['fault_runs{fault="gpu_oom"}'] == 1
    assert not [name for name in found if "gpu_seconds" in name or "out_of_service" in name]


def test_labels_stay_text_and_series_are_few_and_distinct(troubled):
    hosts = ['a"} 1\nup{b="\\', "x" * 500, "x" * 501, "\udcff", *(f"n{n}" for n in range(5000))]
    report = troubled | {"probation": [{"host": host} for host in hosts]}
    text = render_metrics(report, 0, knows_drains=True)
    listed = [line for line in text.splitlines() if line.startswith("gpu_forensics_probation")]
    assert len(listed) == len(set(listed)) == MOST_SERIES
    assert listed[0] == r'gpu_forensics_probation{host="a\"} 1\\nup{b=\"\\"} 1'
    assert samples(text)['list_entries{list="probation"}'] == len(hosts)
    tool("promtool", "check", "metrics", stdin=text)


def evaluate(folder, report, expected, hours=1):
    """Has Prometheus's engine check each query's value, with this report scraped all along."""
    series = [
        {"series": f"gpu_forensics_{name}", "values": f"{value:f}+0x{12 * hours}"}
        for name, value in samples(render_metrics(report, 0, knows_drains=True)).items()
    ]
    queries = [
        {"expr": query, "eval_time": f"{hours}h", "exp_samples": [{"labels": "{}", "value": value}]}
        for query, value in expected.items()
    ]
    test = {"interval": "5m", "input_series": series, "promql_expr_test": queries}
    plan = {"rule_files": [str(ALERTS)], "evaluation_interval": "5m", "tests": [test]}
    (folder / "test.yaml").write_text(yaml.safe_dump(plan))
    tool("promtool", "test", "rules", folder / "test.yaml")


def firing(*names):
    rules = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
    query = 'count(ALERTS{{alertname="{}",alertstate="firing"}}) > bool 0 or vector(0)'
    return {query.format(rule["alert"]): int(rule["alert"] in names) for rule in rules}


def test_each_trouble_fires_its_alert(tmp_path, troubled):
    tool("promtool", "check", "rules", ALERTS)
    loops = [{"loss": "crash_loops", "gpu_hours_lost": 200, "share": 0.1}]
    evaluate(tmp_path, troubled | {"goodput": loops}, dict.fromkeys(firing(), 1), hours=37)


def test_a_sound_fleet_fires_none(tmp_path):
    report = fleet_report(store_of(tmp_path / "store", [day(1, "n1")]), Period(), {})
    evaluate(tmp_path, report, firing())


def test_a_drained_host_is_not_reported_again(tmp_path, troubled):
    report = troubled | {"out_of_service": [{"host": "dead"}, {"host": "bad"}]}
    others = ("RepairDidNotHold", "SwitchKeepsFailingJobs", "NewFailureIsSpreading")
    evaluate(tmp_path, report, firing(*others))


def test_every_panel_of_the_dashboard_has_data_and_its_labels(tmp_path, troubled):
    panels = json.loads((EXAMPLES / "grafana-dashboard.json").read_bytes())["panels"]
    queries = {}
    for target in (target for panel in panels for target in panel["targets"]):
        queries[f"count({target['expr']}) > bool 0"] = 1
        if label := target.get("legendFormat", "").partition("}}")[0].removeprefix("{{"):
            labelled = f'({target["expr"]}) and on ({label}) {{{label}=~".+",__name__=~"gpu.+"}}'
            queries[f"count({labelled}) > bool 0"] = 1
    assert len(queries) > len(panels)
    evaluate(tmp_path, troubled, queries)
