import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from command import cli
from logs import OOM_RUN, steps, write

from gpu_forensics import InputError, diagnose
from gpu_forensics.training.evaluation import evaluate_answers

MANUAL = (Path(__file__).parents[3] / "docs/score-your-tool.md").read_text()
OOM = {"faults": ["gpu_oom"], "proof": ["out of memory"], "do": ["fix_code"], "fix": "batch"}


def case(folder, lines, **label):
    write(folder, {"input/job.log": lines, "label.json": json.dumps(label)})


def counts(result):
    return [result["methods"]["answers"][key]["count"] for key in ("right", "useful", "harmful")]


def score(tmp_path, answer, **label):
    case(tmp_path / "cases/one", OOM_RUN, **label)
    write(tmp_path / "answers", {"one.json": json.dumps(answer)})
    return evaluate_answers(tmp_path / "cases", tmp_path / "answers")


def test_the_tool_in_the_manual_is_scored(tmp_path):
    cases, answers = tmp_path / "cases", tmp_path / "answers"
    case(cases / "a+b/oom.1", OOM_RUN, blame="job", **OOM)
    case(cases / "a+b/healthy", steps(100), faults=["none"], blame="nobody")
    script = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    subprocess.run([sys.executable, "-c", script, cases, answers], check=True)
    report = cli("evaluate", cases, "--answers", answers).stdout
    assert re.search(r"answers +1/2 \S+ +1/2 \S+ +0/2", report)
    assert "Calibration" not in report
    assert "no --model" in cli("evaluate", cases, "--answers", answers, "--model", "m").stderr


def test_our_own_verdict_is_an_answer(tmp_path):
    verdict = diagnose(write(tmp_path / "run", {"job.log": OOM_RUN}), engine="rules").to_dict()
    result = score(tmp_path, verdict, faults=["gpu_oom"], blame="rank", ranks=[5])
    assert counts(result) == [1, 1, 0]
    assert result["calibration_error"] == pytest.approx(1 - verdict["confidence"], abs=0.001)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [1, 1, 0]),
        ({"suspects": [{"host": "n3"}]}, [0, 0, 0]),
        ({"summary": "step\n" * 1000 + "out of memory"}, [1, 0, 0]),
        ({"fault": "none"}, [0, 0, 1]),
        ({"actions": [{"kind": "resubmit"}]}, [1, 0, 1]),
    ],
)
def test_an_answer_is_graded_as_a_verdict_is(tmp_path, changes, expected):
    answer = {
        "fault": "gpu_oom",
        "blame": "gpu",
        "suspects": [{"host": "N2.example.org", "gpu": {"bus_id": "00000000:4C:00.0"}}],
        "summary": "It ran out of memory.",
        "actions": [{"kind": "fix_code", "text": "Lower the batch size."}],
    }
    result = score(
        tmp_path, answer | changes, blame="gpu", hosts=["n2"], gpus=["0000:4c:00.0"], **OOM
    )
    assert counts(result) == expected


def test_a_missing_or_invalid_answer_is_wrong_even_where_unknown_is_right(tmp_path):
    cases, answers = tmp_path / "cases", tmp_path / "answers"
    for name in ("given", "invalid", "missing"):
        case(cases / name, steps(3), faults=["unknown"], blame="unclear")
    with pytest.raises(InputError, match="no such folder"):
        evaluate_answers(cases, answers)
    answer = {"fault": "unknown", "blame": "unclear"}
    write(answers, {"invalid.json": json.dumps(answer)})
    with pytest.raises(InputError, match="no usable answer"):
        evaluate_answers(cases, answers)
    write(answers, {"given.json": json.dumps(answer | {"actions": [{"kind": "investigate"}]})})
    result = evaluate_answers(cases, answers)
    assert (result["cases"], counts(result)) == (3, [1, 1, 0])
    assert "invalid.json: actions: Field required" in result["problems"][0]
    assert "missing.json" in result["problems"][1]
    assert counts(evaluate_answers(cases / "given", answers)) == [1, 1, 0]
