import subprocess
import sys

from logs import OOM_RUN, answer, run, steps

from gpu_forensics.parsers import reading
from gpu_forensics.parsers.text import blocks


def test_stretches_on_several_cores_and_small_blocks_give_the_same_verdict(tmp_path, monkeypatch):
    lines = [*steps(3000, 9000)[:50] * 60, *OOM_RUN]
    whole = run(tmp_path, lines)
    monkeypatch.setattr(reading, "STRETCH_BYTES", 20_000)
    monkeypatch.setattr(reading, "usable_cores", lambda: 3)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 150)
    split = run(tmp_path, lines)
    assert answer(split) == answer(whole) == ("gpu_oom", "rank", 5)
    assert split.evidence == whole.evidence


def test_progress_is_reported_up_to_the_total(tmp_path):
    seen = []
    run(tmp_path, OOM_RUN, on_progress=lambda done, total: seen.append((done, total)))
    size = (tmp_path / "job.log").stat().st_size
    assert seen[-1] == (size, size)


# A Dask worker is such a process: a daemon, with threads. The script has no `__main__` guard.
SCRIPT = """
import multiprocessing, os, sys, threading
from gpu_forensics import diagnose
from gpu_forensics.parsers import reading

print("started")
multiprocessing.current_process().daemon = True
threading.Thread(target=threading.Event().wait, daemon=True).start()
reading.STRETCH_BYTES, reading.usable_cores = 20_000, lambda: 3
log, rules = sys.argv[1:]
descriptor = f"/dev/fd/{os.open(rules, os.O_RDONLY)}"
verdict = diagnose(log, descriptor, rules=[rules])
assert "unreadable" not in {file.format for file in verdict.inputs}
assert os.times().children_user
print(verdict.fault)
"""


def test_a_script_with_threads_reads_in_other_processes_by_the_sites_rules(tmp_path):
    lines = [*steps(3000, 9000)[:50] * 60, "[rank5]: the coolant has run out"]
    (tmp_path / "job.log").write_text("\n".join(lines) + "\n")
    (tmp_path / "rules.yaml").write_text(
        '- {id: site.coolant, literals: ["the coolant has run \\x6fut"], fault: cooling}\n'
    )
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [
        sys.executable,
        *(tmp_path / name for name in ("script.py", "job.log", "rules.yaml")),
    ]
    assert subprocess.check_output(command, text=True) == "started\ncooling\n"
