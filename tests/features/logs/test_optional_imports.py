from logs import run, traceback


def test_a_caught_import_gives_way_to_the_one_that_ends_the_ranks(tmp_path):
    caught = [
        "ERROR:root:Unable to import wandb.",
        *traceback("ModuleNotFoundError: No module named 'wandb'"),
    ]
    fatal = "ModuleNotFoundError: No module named 'mymodel'"
    verdict = run(tmp_path, [*caught, *caught, *traceback(fatal, 0), *traceback(fatal, 1)])
    assert "mymodel" in verdict.error.message
