"""A log that is appended to while someone mends the script, with no launcher to part the tries."""

from logs import run


def raised(line, error):
    frame = f'  File "train.py", line {line}, in <module>'
    return ["Traceback (most recent call last):", frame, "    main()", error]


FIRST = raised(253, "NameError: name 'device' is not defined")
UNCOMPILED = ['  File "train.py", line 32', "    optim=3", "    ^", "SyntaxError: invalid syntax"]


def test_a_statement_that_has_moved_begins_a_launch(tmp_path):
    verdict = run(tmp_path, [*FIRST, *raised(256, "KeyError: 'text'")])
    assert (verdict.error.type, len(verdict.attempts)) == ("KeyError", 2)


def test_errors_of_one_version_are_one_launch(tmp_path):
    assert len(run(tmp_path, [*FIRST, *raised(253, "KeyError: 'text'")]).attempts) == 1


def test_a_script_that_no_longer_compiles_begins_a_launch(tmp_path):
    assert run(tmp_path, [*FIRST, *UNCOMPILED]).cause == "python.syntax"


def test_two_processes_may_write_their_syntax_errors_at_once(tmp_path):
    doubled = [line for line in UNCOMPILED[:3] for _ in range(2)]
    ending = "SyntaxErrorSyntaxError: : invalid syntaxinvalid syntax"
    assert run(tmp_path, [*FIRST, *doubled, ending]).evidence[0].text == ending


def test_the_tasks_of_one_step_may_load_different_versions(tmp_path):
    ended = "srun: error: n1: task 3: Exited with exit code 1"
    assert len(run(tmp_path, [*FIRST, ended, *UNCOMPILED]).attempts) == 1
