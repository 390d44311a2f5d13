"""Simulated probe files, whose hosts run ahead of their GPUs."""

from functools import cache

from logs import run

from gpu_forensics.datasets.simulator import simulate


@cache
def probed(fault):
    incidents = (simulate(fault, 4, seed, layout="ddp") for seed in range(80))
    return [incident for incident in incidents if "probe" in incident.label.needs]


def test_labels_ask_for_no_culprit():
    assert probed("slow_compute")
    assert {incident.label.blame for incident in probed("slow_compute")} <= {"unclear", "nobody"}


def test_the_files_show_a_slowdown_where_the_label_says_so_and_never_health(tmp_path):
    seen = set()
    for number, incident in enumerate(probed("slow_compute") + probed("slow_network")):
        files = {name: data for name, data in incident.files.items() if name.endswith(".probe")}
        verdict = run(tmp_path / str(number), files)
        assert verdict.fault in incident.label.faults
        assert verdict.blame == "unclear"
        seen.add(verdict.outcome)
    assert seen == {"degraded", "unknown"}
