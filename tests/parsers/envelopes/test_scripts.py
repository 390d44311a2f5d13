import pytest
from logs import OOM_RUN, run

SCRIPT = ["#!/bin/bash", "#SBATCH --job-name=prepare", "cat $0", 'echo "------------"']


def format_of(tmp_path, lines):
    verdict = run(tmp_path, {"slurm-5.out": [*SCRIPT, *lines], "z.log": OOM_RUN})
    return verdict.inputs[0].format


@pytest.mark.parametrize(
    "ending",
    [
        ["python prepare.py", "-" * 12],
        ["python prepare.py" + "-" * 12],
        ["python prepare.py 2007" + "=" * 12],
    ],
)
def test_output_under_a_script_and_its_rule_is_a_log(tmp_path, ending):
    assert format_of(tmp_path, [*ending, "longest input = 1417"]) != "source"


@pytest.mark.parametrize("line", ["echo ====start========", "wait  # training--------"])
def test_a_rule_in_a_statement_or_a_comment_is_code(tmp_path, line):
    assert format_of(tmp_path, [line, "python prepare.py"]) == "source"
