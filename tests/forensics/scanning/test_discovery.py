import gzip
import io
import os
import tarfile

import pytest
from history import SACCT
from logs import OOM_RUN, steps, write
from nodes import readings, wide_csv, xid

from gpu_forensics import InputError
from gpu_forensics.scanning.discovery import discover
from gpu_forensics.scanning.listing import Tree
from gpu_forensics.scanning.patterns import discover_by_pattern

LOG = steps(3)


def jobs(found):
    return {job.job_id or job.path: len(job.files) for job in found.jobs}


def packed(name, lines):
    data, text = io.BytesIO(), "\n".join(lines).encode()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
    return data.getvalue()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["slurm-7.out", "slurm-7.err", "slurm-8.out"], {"7": 2, "8": 1}),
        (["a/slurm-70_1.out", "a/slurm-70_2.out", "a/slurm-70_2.err"], {"70_1": 1, "70_2": 2}),
        (
            ["llama-123456.out", "nccl-123456-n1.log", "train.o4242", "train.e4242"],
            {"123456": 2, "4242": 2},
        ),
        (
            ["out/t-1111.out", "out/t-2222.out", "err/t-1111.err", "err/t-2222.err"],
            {"1111": 2, "2222": 2},
        ),
        (
            ["run_20250301_120000_5555.out", "run_20250301_130000.log"],
            {"5555": 1, "run_20250301_130000": 1},
        ),
        (["l/gpt.2391001.o", "l/gpt.2391001.e", "l/gpt.2391002.o"], {"2391001": 2, "2391002": 1}),
        (["l/small_2048.out", "l/large_2048.out"], {"l/small_2048": 1, "l/large_2048": 1}),
        (["l/a_2025-03-01.log", "l/a_2025-03-02.log"], {"l/a_2025-03-01": 1, "l/a_2025-03-02": 1}),
        (
            ["l/a-noderank0.out", "l/a-noderank1.out", "l/b-noderank0.out", "l/b-noderank1.out"],
            {"l/a-*": 2, "l/b-*": 2},
        ),
        (
            ["x/job-7.log", *(f"x/logs/n{n}/7_abcdefg{n}/attempt_0/0/stdout.log" for n in (1, 2))],
            {"7": 3},
        ),
        (["log/workerlog.0", "log/workerlog.1"], {"log": 2}),
        (
            ["a-node0/t.log", "a-node1/t.log", "b-node0/t.log", "b-node1/t.log"],
            {"a-*/t": 2, "b-*/t": 2},
        ),
        (
            ["errors/a.log", "errors/b.log", "outputs/a.log", "outputs/b.log"],
            {"outputs/a": 2, "outputs/b": 2},
        ),
        (["x/train.log", "x/nccl.log", "x/wandb/run-1/files/output.log"], {"x": 3}),
        (["t-master-0.log", "t-worker-0.log", "u-worker-0.log"], {"t-*": 2, "u-worker-0": 1}),
        (["5555_0_log.out", "5555_1_log.out", "5555_1_log.err"], {"5555": 3}),
        (
            ["2025/03/job-12/a.log", "2025/03/job-12/b.log", "2025/04/123456/a.log"],
            {"12": 2, "123456": 1},
        ),
        (
            [
                "exp/slurm-9.out",
                "exp/dmesg.txt",
                "exp/checkpoints/1000/a",
                "exp/checkpoints/2000/a",
            ],
            {"9": 4},
        ),
        (
            [
                "al/x/rank0.log",
                "al/x/rank1.log",
                "al/y/logs/node0/out.log",
                "al/y/logs/node1/out.log",
            ],
            {"al/x": 2, "al/y": 2},
        ),
        (["al/logs/x/train.log", "al/logs/y/train.log"], {"al/logs/x": 1, "al/logs/y": 1}),
        (["big/0.out", "big/1000.out", "big/1001.out"], {"big": 3}),
        (
            ["al/slurm-9.out", "al/exp0/logs/t.log", "al/exp1/logs/t.log"],
            {"9": 1, "al/exp0": 1, "al/exp1": 1},
        ),
        (["a.log", "b.out", "b.err"], {"a": 1, "b": 2}),
        (
            ["east/slurm-5.out", "east/slurm-6.out", "west/slurm-5.out", "west/slurm-7.out"],
            {"5": 1, "6": 1, "7": 1, "west/slurm-5": 1},
        ),
    ],
)
def test_layouts(tmp_path, names, expected):
    assert jobs(discover(Tree(str(write(tmp_path, dict.fromkeys(names, LOG)))), {})) == expected


def test_cluster_files_and_archives_are_told_by_content(tmp_path):
    files = {
        "old/a.tar.gz": packed("train.log", OOM_RUN),
        "old/job-44.tgz": packed("train.log", OOM_RUN),
        "old/b.tar.gz": packed("kern.log", [xid(79)]),
        "x/README.txt": "Kept for a year.",
        "x/node1/one.log.gz": gzip.compress(xid(79).encode()),
        "x/two.csv": wide_csv(readings()),
        "three.txt": [
            SACCT,
            "7|a|FAILED|1:0|2025-03-01T12:00:00|2025-03-01T13:00:00|n1|gres/gpu=8",
        ],
    }
    found = discover(Tree(str(write(tmp_path, files))), {})
    assert jobs(found) == {"old/a": 1, "44": 1}
    assert len(found.cluster_files) == 4


def test_job_folders_without_a_log(tmp_path):
    timings = ["rank,step,op,duration", "0,1,step,1.0", "1,1,step,1.0"]
    files = {
        "run-1/a.log": LOG,
        "run-2/dmesg": [xid(79)],
        "timed/t.csv": timings,
        "kernel/n1": [xid(79)],
    }
    found = discover(Tree(str(write(tmp_path, files))), {})
    assert set(jobs(found)) == {"run-1", "run-2", "timed"}


def test_links_within_the_tree_make_no_second_job(tmp_path):
    write(tmp_path, {"run/train.log": LOG})
    (tmp_path / "latest").symlink_to("run")
    (tmp_path / "run/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert jobs(discover(Tree(str(tmp_path)), {})) == {"run": 1}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("runs/{job}/**", {"a": 2, "b": 1}),
        ("runs/*", {"runs/a": 2, "runs/b": 1}),
        ("*_{job}.log", {"1": 2, "2": 1}),
        ("%x_%j.log", {"1": 2, "2": 1}),
    ],
)
def test_patterns(tmp_path, pattern, expected):
    write(
        tmp_path, dict.fromkeys(["runs/a/h1/x_1.log", "runs/a/h2/y_1.log", "runs/b/x_2.log"], LOG)
    )
    assert jobs(discover_by_pattern(Tree(str(tmp_path)), pattern, {})) == expected


def test_unknown_placeholder_is_refused(tmp_path):
    with pytest.raises(InputError, match="placeholder"):
        discover_by_pattern(Tree(str(tmp_path)), "{id}.log", {})


def on_day(day):
    return [f"2026-11-{day:02} 10:00:0{n} {line}" for n, line in enumerate(LOG)]


@pytest.mark.parametrize("other", ["train.log", "experiment/train.log"])
def test_a_run_of_another_day_is_not_the_job_beside_it(tmp_path, other):
    write(tmp_path, {"old/lm.410101.o": on_day(3), f"old/{other}": on_day(11)})
    assert sorted(jobs(discover(Tree(str(tmp_path)), {})).values()) == [1, 1]


def test_the_root_may_be_one_jobs_folder(tmp_path):
    ranks = {f"logs/n1/none_ab12cd34/attempt_0/{rank}/stderr.log": LOG for rank in range(2)}
    write(tmp_path, {"slurm-7.out": LOG, **ranks})
    assert jobs(discover(Tree(str(tmp_path)), {})) == {"7": 3}


def test_auto_gives_a_patterns_job_its_other_stream(tmp_path):
    write(tmp_path, {"lm.410102.o": LOG, "lm.410102.e": OOM_RUN})
    found = discover_by_pattern(Tree(str(tmp_path)), ["%x.%j.o", "typo/*", "auto"], {})
    assert (jobs(found), found.idle_patterns) == ({"410102": 2}, ["typo/*"])
