"""Dumps, RAS reports, stacks and timings, and labels checked against their content."""

import csv
import json
import pickle
import re
from collections import Counter
from functools import cache

import pytest

from gpu_forensics.datasets.simulator import simulate


@cache
def incidents(fault, layout=None):
    return [simulate(fault, 8, seed, layout=layout) for seed in range(150)]


def dumps_of(incident):
    found = {}
    for name, content in incident.files.items():
        if content.startswith((b"\x80\x02", b'{"version"')) and content.endswith((b"u.", b"]}")):
            load = json.loads if name.endswith(".json") else pickle.loads
            found[int(re.findall(r"\d+", name)[-1])] = load(content)
    return found


@pytest.mark.parametrize(
    ("fault", "kind", "least", "most"),
    [
        ("hang_not_entered", "dumps", 0.2, 0.5),
        ("hang_not_entered", "ras", 0.02, 0.16),
        ("hang_not_entered", "stacks", 0.02, 0.16),
        ("slow_compute", "timings", 0.65, 0.9),
        ("slow_compute", "probe", 0.03, 0.2),
        ("none", "timings", 0.15, 0.35),
    ],
)
def test_each_source_comes_at_its_rate(fault, kind, least, most):
    assert least < sum(kind in i.label.needs for i in incidents(fault)) / 150 < most


def test_a_rank_that_never_entered_has_nothing_pending():
    checked = 0
    for incident in incidents("hang_not_entered"):
        for rank, dump in dumps_of(incident).items():
            entries = dump.get("entries", [])
            assert len(entries) <= 60
            if rank in incident.label.ranks:
                assert all(entry["retired"] for entry in entries)
                checked += 1
    assert checked > 10


def test_the_blamed_straggler_spends_the_least_time_in_collectives():
    blamed = [i for i in incidents("slow_compute", "ddp") if i.label.blame == "rank"]
    assert len(blamed) > 80
    for incident in (i for i in blamed if not i.is_subtle):
        waited = Counter()
        for name, content in incident.files.items():
            if re.search("timings|step_times|ops.csv", name):
                rows = list(csv.DictReader(content.decode().splitlines()))
                # Warm-up and checkpoints make others wait as well.
                for rank in {row["rank"] for row in rows}:
                    own = [r for r in rows if r["rank"] == rank and r["op"] != "step"]
                    times = Counter()
                    for row in own:
                        if row["op"] in ("all_reduce", "send_recv"):
                            times[row["step"]] += float(row["duration"])
                    waited[int(rank)] = sum(sorted(times.values())[:-2])
        assert [min(waited, key=waited.get)] == incident.label.ranks


def test_imbalance_is_the_fault_of_the_job():
    blames = {i.label.blame for i in incidents("slow_compute") if "timings" in i.label.needs}
    assert blames == {"rank", "job"}


def test_the_dumps_of_a_slow_run_show_no_hang():
    dumped = [i for i in incidents("slow_compute") if "dumps" in i.label.needs]
    assert dumped
    assert not any(fault.startswith("hang") for i in dumped for fault in i.label.faults)


def test_a_slow_link_is_placed_only_where_groups_tell_hosts_apart():
    def blames(ranks):
        return {simulate("slow_network", ranks, seed).label.blame for seed in range(30)}

    assert "host" not in blames(2)
    assert "host" in blames(32)


def test_a_bare_sigkill_is_a_crash_first_and_subtle():
    bare = [
        incident
        for incident in incidents("host_oom")
        if incident.label.needs == ["logs"]
        and b"exitcode  : -9" in (text := b"".join(incident.files.values()))
        and not re.search(rb"(?i)oom|memory|bad_alloc|killed by", text)
    ]
    assert bare
    assert all(i.label.faults[:2] == ["process_crash", "host_oom"] and i.is_subtle for i in bare)


def test_restarts_and_second_faults_turn_up():
    texts = [b"".join(i.files.values()) for i in incidents("cuda_error") + incidents("gpu_memory")]
    assert any(b"will restart worker group" in text for text in texts)
    assert any(b"Thread-7" in text for text in texts)


def test_healthy_runs_are_never_subtle():
    assert not any(incident.is_subtle for incident in incidents("none"))
