"""Logs as people save them give the same verdict, and no damage raises an exception."""

import gzip
import json
import os
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import OOM_RUN, answer, write
from pipeline import NEXT_FILE, run_pipeline

from gpu_forensics import diagnose
from gpu_forensics.datasets.simulator import SIMULATED_FAULTS, simulate


def each_line(change):
    return lambda data: b"".join(
        change(line) + b"\n" for line in data.removesuffix(b"\n").split(b"\n")
    )


def as_text(data):
    return data.decode(errors="replace")


SAVED = {
    "crlf": each_line(lambda line: line + b"\r"),
    "utf-16": lambda data: as_text(data).replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda data: as_text(data).encode("utf-16-be"),
    "mark": lambda data: b"\xef\xbb\xbf" + data,
    "nuls": lambda data: b"\0" * 70_000 + data.replace(b"\n", b"\n" + b"\0" * 4096, 3),
    "colours": each_line(lambda line: b"\x1b[0;31m" + line + b"\x1b[0m"),
    "tput": each_line(lambda line: b"\x1b]0;title\x07\x1b[1m\x1b(B\x1b[m" + line),
    "cut gzip": lambda data: gzip.compress(data)[:-8],
}
WRAPPED = {
    "docker": each_line(
        lambda line: json.dumps({"log": as_text(line) + "\n", "stream": "stderr"}).encode()
    ),
    "journal": each_line(lambda line: b"Mar  1 12:00:00 login1 train.sh[77]: " + line),
    "cri": each_line(lambda line: b"2025-03-01T12:00:00.000000001Z stderr F " + line),
}


@cache
def incident(fault):
    return simulate(fault, 8, 1, launcher="srun").files


def is_text(name):
    return name.endswith((".out", ".err", ".log", ".txt", ".csv", ".json", ".prom"))


@pytest.mark.parametrize("fault", SIMULATED_FAULTS[::3])
def test_saved_in_any_way(tmp_path, fault):
    files = incident(fault)
    expected = answer(diagnose(write(tmp_path / "plain", files), engine="rules"))
    for way, save in SAVED.items():
        saved = {
            name: save(data) if data and is_text(name) else data for name, data in files.items()
        }
        assert answer(diagnose(write(tmp_path / way, saved), engine="rules")) == expected, way


@pytest.mark.parametrize("way", WRAPPED)
@pytest.mark.parametrize(
    "name", ["job.log", "-rf", "a b\n'c'.*", os.fsdecode(b"caf\xe9"), "é" * 120]
)
def test_container_wrappers_and_odd_names(tmp_path, way, name):
    verdict = diagnose(write(tmp_path, {name: WRAPPED[way]("\n".join(OOM_RUN).encode())}))
    assert answer(verdict) == ("gpu_oom", "rank", 5)
    verdict.model_dump_json()


ODD = [
    b"",
    b"0",
    b"-1",
    b"9" * 25,
    b"1e999",
    b"nan",
    b"\xc2\xb2",
    b"\xff",
    b"\n",
    b"null",
    b'"\\ud800"',
    b"\x1b[",
    b"\r",
]


@settings(max_examples=120)
@given(
    st.sampled_from(SIMULATED_FAULTS),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(ODD)),
        min_size=1,
        max_size=30,
    ),
)
def test_damage_raises_nothing(fault, edits):
    data = NEXT_FILE.join(part[-8000:] for part in list(incident(fault).values())[:6])
    for place, length, odd in edits:
        at = int(place * len(data))
        data = data[:at] + odd + data[at + length :]
    run_pipeline(data)


FINDS = {
    "time past the calendar": b"W0301 12:00:00.1 19 api.py:1] Received 15 death signal"
    + NEXT_FILE
    + b"timestamp,gpu,temp\n1740830400,0,1\n1740830401,0,1\n1e18,0,1\n",
    "time of many digits": b"timestamp,gpu,temp\n2025-03-01 12:00:00,0,1\n2025-03-01 12:"
    + b"9" * 40
    + b",0,1\n",
    "number of many digits": b"Communicators...\n#0-0 (a) MISMATCH\n  Rank "
    + b"9" * 5000
    + b" has x -- GPU 0 managed by process 1 on node n\n",
    "local rank past any node's": b"Root Cause (first observed failure):\n  host      : n1\n  rank      : 9999999999 (local_rank: 9999999999)\n  exitcode  : 1 (pid: 5)\n",
    "infinite times": b"timestamp,gpu,temp\n1740830400,0,1\n1740830401,0,1\n1740830402,0,1\n1e999,0,1\n1e999,0,1\n",
    "step of no length": b"rank,step,op,duration\n"
    + b"".join(b"%d,%d,step,0\n" % (n % 2, n // 2) for n in range(20)),
    "more ranks than the log states": b"world_size=2\nstep 1 loss 1"
    + NEXT_FILE
    + b'{"pg_config": {}}'
    + NEXT_FILE
    + b"rank,step,op,duration\n3,1,step,1\n",
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FINDS)
def test_what_fuzzing_found(name):
    run_pipeline(FINDS[name], "html")
