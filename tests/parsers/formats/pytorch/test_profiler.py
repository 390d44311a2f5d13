import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import answer, run
from pipeline import NEXT_FILE, run_pipeline
from profiles import as_files, job, slow_mm

from gpu_forensics import diagnose

SLOW = ("slow_compute", "rank", 1)
# Sleeps stand in for work, since they take as long on a busy machine.
SCRIPT = """
import time, torch, torch.distributed as dist
from torch.profiler import profile, record_function, schedule, tensorboard_trace_handler

torch.set_num_threads(1)
dist.init_process_group("gloo")
is_slow = dist.get_rank() == 1

class Data(torch.utils.data.Dataset):
    def __len__(self): return 99
    def __getitem__(self, n):
        time.sleep(0.4 if is_slow and fault == "loader" else 0)
        return torch.ones(8)

class Model(torch.nn.Linear):
    def forward(self, x):
        with record_function("encoder"):
            time.sleep(0.7 if is_slow and fault in ("compute", "unscheduled") else 0.3)
        return super().forward(x)

model = torch.nn.parallel.DistributedDataParallel(Model(8, 8))
optimizer = torch.optim.SGD(model.parameters(), 0.1)
for fault in ("healthy", "compute", "loader", "unscheduled"):
    plan = None if fault == "unscheduled" else schedule(wait=0, warmup=1, active=5, repeat=1)
    save = tensorboard_trace_handler(fault, use_gzip=fault == "compute")
    more = fault == "loader"
    with profile(schedule=plan, on_trace_ready=save, record_shapes=more, with_stack=more) as profiler:
        for _, batch in zip(range(6), torch.utils.data.DataLoader(Data())):
            model(batch).sum().backward()
            optimizer.step()
            profiler.step()
dist.destroy_process_group()
"""


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("profiled")
    (folder / "train.py").write_text(SCRIPT)
    command = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=3", "train.py"]
    subprocess.run([sys.executable, *command], cwd=folder, timeout=300, check=True)
    return folder


def test_real_job(real):
    assert answer(diagnose(real / "healthy")) == ("none", "nobody")
    for name in ("compute", "unscheduled"):
        verdict = diagnose(real / name)
        assert answer(verdict) == SLOW
        assert "compute, in DistributedDataParallel.forward > encoder" in verdict.summary
    verdict = diagnose(real / "loader")
    assert (answer(verdict), verdict.cause) == (SLOW, "slow.data_loader")
    assert [file.format for file in verdict.inputs] == ["pytorch-profiler"] * 3
    assert "cannot compare ranks" in diagnose(min((real / "loader").iterdir())).summary


def problems(verdict):
    return [problem for file in verdict.inputs for problem in file.problems]


@pytest.mark.parametrize(
    "written",
    [
        lambda trace: gzip.compress(json.dumps(trace).encode()),
        lambda trace: json.dumps(trace, indent=2).replace("\n", "\r\n"),
        lambda trace: json.dumps(dict(reversed(trace.items())), separators=(",", ":")),
        lambda trace: json.dumps({"schemaVersion": 1, "distributedInfo": 0, "pad": [1] * 10**5} | trace),
        lambda trace: json.dumps(trace).replace("user_annotation", "Operator").replace("cpu_op", "Operator").replace('"kernel"', '"Kernel"'),
        lambda trace: json.dumps(trace).replace("ncclDevKernel_AllReduce_Sum_f32_RING_LL", "void rcclGenericKernel<1, false>"),
    ],
    ids=["gzip", "CRLF", "header last", "long header", "old categories", "AMD"],
)  # fmt: skip
def test_shapes_of_a_file(tmp_path, written):
    files = {f"t{9 - n}": written(trace) for n, trace in enumerate(job(kernel=slow_mm(1)))}
    verdict = run(tmp_path, files)
    assert (answer(verdict), problems(verdict)) == (SLOW, [])


def test_rank_comes_from_the_name_where_the_trace_has_none(tmp_path):
    texts = [json.dumps({"traceEvents": t["traceEvents"]}) for t in job(kernel=slow_mm(1))]
    assert answer(run(tmp_path / "a", {f"rank{n}.json": t for n, t in enumerate(texts)})) == SLOW
    assert "rank_N" in run(tmp_path / "b", dict(zip("abcd", texts, strict=True))).summary


def test_cut_trace_is_noted_and_its_rank_not_accused(tmp_path):
    files = as_files(job(kernel=slow_mm(1)))
    files["0.pt.trace.json"] = files["0.pt.trace.json"][:-3000]
    verdict = run(tmp_path, files)
    assert [suspect.rank for suspect in verdict.suspects] == [1]
    assert "the trace is cut short, so its times were not compared" in problems(verdict)


def test_damaged_events_are_left_out(tmp_path):
    files = as_files(job(kernel=slow_mm(1)))
    text = files["1.pt.trace.json"].replace('"dur": 50.0', '"dur": N/A', 1)
    files["1.pt.trace.json"] = text.replace('"dur": 50.0', '"dur": "N/A"', 1)
    verdict = run(tmp_path, files)
    assert (answer(verdict), problems(verdict)) == (SLOW, ["damaged events were left out: 2"])


def test_profiler_traces_merged_into_one_file(tmp_path):
    events = [
        event | {"pid": f"rank {rank}: {event['pid']}"}
        for rank, trace in enumerate(job(kernel=slow_mm(1)))
        for event in trace["traceEvents"]
    ]
    verdict = run(tmp_path, {"all.json": json.dumps({"traceEvents": events})})
    assert answer(verdict) == SLOW and "forward > aten::mm" in verdict.summary


def timeline(spent, collective="grads-all-reduce"):
    """Four ranks' own timers, with each rank as a process."""
    events, now = [], 0
    for step in range(8):
        end = now + max(sum(spent(rank).values()) for rank in range(4)) + 5000
        for rank in range(4):
            at = now
            for name, took in [*spent(rank).items(), (collective, None)]:
                took = took or end - at
                events.append({"name": name, "ph": "X", "pid": rank, "tid": 0, "ts": at, "dur": took, "args": {"step": step}})  # fmt: skip
                at += took
        now = end
    return events


def slow_in(name):
    return lambda rank: (
        {"get_batch": 1000, "forward": 90000} | ({name: 150000} if rank == 1 else {})
    )


def test_chrome_trace_of_a_sites_own_timers(tmp_path):
    verdict = run(tmp_path, {"t.json": json.dumps(timeline(slow_in("forward")))})
    assert answer(verdict) == SLOW and "in forward" in verdict.summary
    assert verdict.inputs[0].format == "chrome-trace"


def test_begin_and_end_events_in_an_open_array(tmp_path):
    pairs = [
        json.dumps(event | {"ph": phase, "ts": event["ts"] + offset, "dur": 0})
        for event in timeline(slow_in("get_batch"))
        for phase, offset in (("B", 0), ("E", event["dur"]))
    ]
    verdict = run(tmp_path, {"t.json": "[\n" + ",\n".join(pairs) + ",\n"})
    assert (answer(verdict), verdict.cause, problems(verdict)) == (SLOW, "slow.data_loader", [])


def test_stages_whose_bubbles_are_blank(tmp_path):
    events = timeline(lambda rank: {"forward": 150000 if rank > 1 else 90000}, "forward-send")
    for event in (e for e in events if e["name"] == "forward-send"):
        event["ts"], event["dur"] = event["ts"] + event["dur"] - 500, 500
    events += (
        {"ph": "M", "name": "process_name", "pid": n, "args": {"name": f"PP rank {n // 2}, DP rank [{n % 2}]"}}
        for n in range(4)
    )  # fmt: skip
    verdict = run(tmp_path, {"t.json": json.dumps(events)})
    assert verdict.cause == "slow.unbalanced_stages" and "stage 1" in verdict.summary


ODD = [None, "", "N/A", "B", "E", "M", "step", "gloo:x", "rank 9", -1, 0, 1e300, 10**30, [], {}]
ODD += [{"step": "x"}, {"step": 3}, {"rank": 2}, {"Collective name": "a", "Group size": 10**30}]
KEYS = ["ph", "cat", "name", "pid", "tid", "ts", "dur", "args"]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 999), st.sampled_from(KEYS), st.sampled_from(ODD))), st.integers(1, 60))  # fmt: skip
def test_odd_values_still_give_a_report(changes, kept):
    traces = job(ranks=2, steps=2, kernel=slow_mm(1))
    del traces[0]["traceEvents"][kept:]
    events = traces[0]["traceEvents"] + traces[1]["traceEvents"]
    for place, key, value in changes:
        events[place % len(events)][key] = value
    run_pipeline(NEXT_FILE.join(json.dumps(trace).encode() for trace in traces), "html")
