"""Starting, marking and ending, in processes that need no torch."""

import os
import subprocess
import sys

import pytest

from probe_lite.reader import read


def python(folder, *arguments, **variables):
    command, environment = [sys.executable, *arguments], {**os.environ, **variables}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def probed(folder, source, *arguments, **variables):
    (folder / "train.py").write_text(source)
    done = python(folder, "-m", "probe_lite", "train.py", *arguments, RANK="3", **variables)
    (path,) = (folder / "probe").glob("rank3.*.probe")
    return done, read(path)


def test_marks_do_nothing_while_the_probe_is_off(tmp_path):
    done = python(tmp_path, "-c", "import probe_lite as p\nwith p.phase('x'): p.step()")
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, "", [])


def test_the_script_runs_as_it_would_alone(tmp_path):
    source = "import sys; print(__name__, sys.argv[1:], sys.path[0], 'torch' in sys.modules)"
    done, _ = probed(tmp_path, source, "--out", "x", "-m")
    assert done.stdout == f"__main__ ['--out', 'x', '-m'] {tmp_path} False\n"


@pytest.mark.parametrize(
    ("source", "status", "state"),
    [("pass", 0, 1), ("raise SystemExit", 0, 1), ("raise SystemExit(7)", 7, 2), ("1 / 0", 1, 2)],
)
def test_the_ending_is_kept(tmp_path, source, status, state):
    done, recording = probed(tmp_path, source)
    assert (done.returncode, recording.state) == (status, state)


def test_a_forked_child_leaves_the_file_alone(tmp_path):
    source = (
        "import os, probe_lite\nif not os.fork(): probe_lite.step()\nelse: os.wait(); os._exit(0)"
    )
    _, recording = probed(tmp_path, source)
    assert (recording.state, recording.records) == (0, [])


def test_the_stack_is_cleared_when_progress_resumes(tmp_path):
    source = """
import os, pathlib, time, probe_lite, probe_lite.reader
(path,) = pathlib.Path("probe").iterdir()
stack = lambda: probe_lite.reader.read(path).text["stack"]
deadline = time.time() + 20
while not stack(): assert time.time() < deadline
while stack(): probe_lite.step(); assert time.time() < deadline
"""
    done, _ = probed(tmp_path, source, PROBE_LITE_STALL="0.3")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_full_disk_costs_one_warning_and_leaves_no_file(tmp_path):
    source = (
        "import resource, probe_lite; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))\n"
        "probe_lite.start('out'); probe_lite.step(); probe_lite.step()"
    )
    done = python(tmp_path, "-c", source)
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert list((tmp_path / "out").iterdir()) == []


def test_a_bad_setting_falls_back(tmp_path):
    done, _ = probed(tmp_path, "pass", PROBE_LITE_INTERVAL="fast")
    assert (done.returncode, done.stderr.count("using 1")) == (0, 1)


def test_sitecustomize_runs_the_one_it_hides(tmp_path):
    folder = python(tmp_path, "-m", "probe_lite", "--sitecustomize").stdout.strip()
    (tmp_path / "sitecustomize.py").write_text("print('chained')")
    source = "import sys; print('probe_lite.recorder.probe' in sys.modules)"
    path = os.pathsep.join([folder, str(tmp_path)])
    for out, started in (("out", True), ("", False)):
        done = python(tmp_path, "-c", source, PYTHONPATH=path, PROBE_LITE_OUT=out, RANK="0")
        assert (done.stdout, done.stderr) == (f"chained\n{started}\n", "")
    assert not (tmp_path / "out").exists()  # a rank's helper processes inherit RANK


SAVES_AT_THE_END = """
import atexit, multiprocessing, pickle, sys, threading

class State:
    pass

def save(who):
    print(who, type(pickle.loads(pickle.dumps(State()))).__name__, flush=True)

def save_late():
    threading.main_thread().join()
    save("thread")

if __name__ == "__main__":
    print(sys.argv, __file__, __spec__ and __spec__.name, sys.path[0], flush=True)
    child = multiprocessing.get_context("spawn").Process(target=save, args=("child",))
    child.start()
    child.join()
    atexit.register(save, "exit")
    threading.Thread(target=save_late).start()
    raise ValueError("the end")
"""


@pytest.mark.parametrize("form", [["train.py"], ["-m", "train"], ["app"]])
def test_main_stays_the_scripts_to_the_very_end(tmp_path, form):
    (tmp_path / "train.py").write_text(SAVES_AT_THE_END)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__main__.py").write_text(SAVES_AT_THE_END.replace("child.", "# child."))
    alone, probed = (python(tmp_path, *way, *form, "-x") for way in ([], ["-m", "probe_lite"]))
    assert alone.stdout.endswith("thread State\nexit State\n")
    assert (probed.stdout, probed.stderr, probed.returncode) == (alone.stdout, alone.stderr, 1)


@pytest.mark.parametrize("source", ["def (", "raise KeyboardInterrupt", "raise SystemExit('why')"])
def test_other_endings_read_as_they_do_without_the_probe(tmp_path, source):
    done, _ = probed(tmp_path, source)
    alone = python(tmp_path, "train.py")
    assert (done.returncode, done.stderr) == (alone.returncode, alone.stderr)


def test_an_old_torch_costs_one_warning(tmp_path):
    (tmp_path / "torch.py").write_text("__version__ = '2.3.1+cu121'")
    done, recording = probed(tmp_path, "import torch, probe_lite; probe_lite.step()")
    warning = "no collective is recorded: it needs torch 2.4 or later, not 2.3.1+cu121"
    assert (done.returncode, done.stderr) == (0, f"probe_lite: {warning}\n")
    assert [each.op for each in recording.records] == ["step"]
