"""Node-side files, and labels checked against their text."""

import csv
import json
import re
from functools import cache

import pytest

from gpu_forensics.datasets.simulator import simulate

_KNOW_RANKS = {"logs", "dumps", "ras", "stacks"}


@cache
def incidents(fault):
    return [simulate(fault, 8, seed) for seed in range(200)]


def text_of(incident):
    return b"\n".join(incident.files.values()).decode(errors="replace")


@pytest.mark.parametrize(("fault", "rate"), [("none", 0.25), ("gpu_lost", 0.5)])
def test_each_source_comes_at_its_rate(fault, rate):
    for kind, scale in (("kernel", 1), ("telemetry", 1), ("sacct", 0.65)):  # not all use Slurm
        share = sum(kind in incident.label.needs for incident in incidents(fault)) / 200
        assert share == pytest.approx(rate * scale, abs=0.12)


def test_without_a_job_log_a_gpu_is_blamed_and_no_rank():
    labels = [i.label for i in incidents("gpu_lost") if not _KNOW_RANKS & set(i.label.needs)]
    assert not any(label.ranks for label in labels)
    assert any(label.blame == "gpu" and label.gpus and label.hosts for label in labels)


def test_the_labelled_host_is_the_one_whose_gpu_fell_off_the_bus():
    checked = 0
    for incident in incidents("gpu_lost"):
        if incident.label.blame == "gpu" and "telemetry" not in incident.label.needs:
            assert any(
                incident.label.hosts[0] in name + line and "fallen off" in line
                for name, content in incident.files.items()
                for line in content.decode(errors="replace").splitlines()
            )
            checked += 1
    assert checked


def test_xids_of_other_jobs_accuse_no_one():
    alarming = [i for i in incidents("none") if re.search(r"Xid \S+ (79|48),", text_of(i))]
    assert alarming
    assert not any(incident.label.hosts for incident in alarming)


@pytest.mark.parametrize(
    ("fault", "kinds"), [("gpu_throttle", {"telemetry"}), ("gpu_pcie", {"kernel", "telemetry"})]
)
def test_faults_that_only_a_node_can_show(fault, kinds):
    shown = [incident.label for incident in incidents(fault) if incident.label.faults[0] == fault]
    assert len(shown) > 50
    assert all(kinds & set(label.needs) for label in shown)


def test_the_throttled_gpu_has_the_lowest_clock_under_load():
    tables = [i for i in incidents("gpu_throttle") if "gpu_metrics.csv" in i.files]
    assert tables
    for incident in tables:
        rows = csv.DictReader(incident.files["gpu_metrics.csv"].decode().splitlines())
        busy = [row for row in rows if int(row["DCGM_FI_DEV_GPU_UTIL"])]
        slowest = min(busy, key=lambda row: int(row["DCGM_FI_DEV_SM_CLOCK"]))
        assert incident.label.hosts == [slowest["host"]]
        assert incident.label.gpus in ([], [int(slowest["gpu"])])


def test_throttling_shows_in_step_times():
    paces = [re.findall(r"([\d.]+)s/step", text_of(i)) for i in incidents("gpu_throttle")]
    ratios = [float(found[-1]) / float(found[0]) for found in paces if found]
    assert sum(ratio > 1.15 for ratio in ratios) > 0.8 * len(ratios) > 0


def test_prometheus_output_is_json_and_small():
    texts = [text for i in incidents("gpu_lost") if (text := i.files.get("query_range.json"))]
    assert texts
    for text in texts:
        assert all(0 < len(s["values"]) <= 40 for s in json.loads(text)["data"]["result"])
