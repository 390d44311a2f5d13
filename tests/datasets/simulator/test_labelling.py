"""Labels are checked against the text of the files, not against the clues that produced them."""

import itertools
import re

import pytest

from gpu_forensics.datasets.simulator import simulate


def incidents(fault, count=60, ranks=16, **choices):
    """Incidents that have job logs and nothing else."""
    every = (simulate(fault, ranks, seed, **choices) for seed in itertools.count())
    for incident in itertools.islice((i for i in every if i.label.needs == ["logs"]), count):
        yield incident.label, b"\n".join(incident.files.values()).decode()


@pytest.mark.parametrize(
    ("fault", "proof"),
    [
        ("gpu_memory", "uncorrectable ECC"),
        ("gpu_oom", "out of memory|ALLOC_FAILED|CUDA calloc"),
        ("time_limit", "TIME LIMIT|walltime|TERM_RUNLIMIT"),
        ("preempted", "(?i)preempt"),
    ],
)
def test_a_fault_comes_first_only_when_the_files_show_it(fault, proof):
    texts = [text for label, text in incidents(fault, 200) if label.faults[0] == fault]
    assert 130 < len(texts) < 200
    assert all(re.search(proof, text) for text in texts)


def test_the_labelled_rank_and_host_are_the_ones_that_failed():
    checked = 0
    for label, text in incidents("gpu_memory", launcher="deepspeed"):
        for host, rank in re.findall(r"^(\S+): \[rank(\d+)\]:.*uncorrectable ECC", text, re.M):
            assert (label.hosts, label.ranks) == ([host], [int(rank)])
            checked += 1
    assert checked > 20


def test_the_failed_node_is_the_one_that_slurm_names():
    named = [
        (label, match[1])
        for label, text in incidents("node_down", 12, launcher="srun")
        if (match := re.search(r"Node failure on (\S+)", text))
    ]
    assert named
    assert all(label.blame == "host" and label.hosts == [host] for label, host in named)


def test_a_rank_that_never_entered_reports_no_timeout():
    for label, text in incidents("hang_not_entered"):
        waiting = {int(rank) for rank in re.findall(r"\[rank(\d+)\]:.*Watchdog caught", text)}
        # An earlier launch in the same file has timeouts of its own.
        if text.count("Config: world_size") == 1:
            assert not waiting & set(label.ranks)


def test_two_ranks_that_disagree_cannot_be_told_apart():
    labels = [
        label for label, text in incidents("hang_inconsistent", ranks=2) if "preamble" not in text
    ]
    assert labels
    assert all(label.blame == "unclear" and label.may_accuse for label in labels)


def test_healthy_runs_raise_false_alarms():
    healthy = [text for label, text in incidents("none") if label.blame == "nobody"]
    assert len(healthy) > 45
    assert sum("Traceback" in text for text in healthy) > 5


def test_a_label_that_blames_a_rank_names_it():
    labels = [simulate("hang_in_transfer", 16, seed).label for seed in range(40)]
    blaming = [label for label in labels if label.blame == "rank"]
    assert blaming and all(label.ranks for label in blaming)
