import math

from logs import OOM, init, timeout, timeouts, traceback, write

from gpu_forensics import extract_features


def rows(folder, files):
    return extract_features(write(folder, files)).to_pylist()


def test_one_row_for_each_rank_and_nothing_grows_with_the_job(tmp_path):
    for size in (8, 256):
        table = rows(
            tmp_path,
            {"job.log": [*init(size), *traceback(OOM, 1), *timeouts([0, *range(2, size)])]},
        )
        assert [row["rank"] for row in table] == list(range(size))
        assert [row["rank"] for row in table if row["cause.gpu_oom"]] == [1]
        assert (
            max(value for row in table for value in row.values() if isinstance(value, float)) <= 3
        )


def test_went_silent_differs_from_never_collected(tmp_path):
    files = {
        "rank0.log": ["world_size=4", *timeout(0)],
        "rank1.log": timeout(1),
        "rank2.log": ["loading"],
    }
    silent = [row["went_silent"] for row in rows(tmp_path, files)]
    assert silent[:3] == [0, 0, 1]
    assert math.isnan(silent[3])


def test_ranks_that_look_alike_keep_what_their_hosts_show(tmp_path):
    lines = [*init(8), *traceback(OOM, 1), *timeouts([0, *range(2, 8)])]
    table = rows(tmp_path, {"job.log": lines})
    assert [row["host.cause.gpu_oom"] for row in table] == [0.25] * 4 + [0] * 4
    assert [row["peers_with_same_cause"] for row in table] == [0, 1 / 8, *[0] * 6]
