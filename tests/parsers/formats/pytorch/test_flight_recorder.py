import pickle

import pytest
from dumps import START_NS, dump, saved, stalled_by
from logs import answer, run


@pytest.mark.parametrize("as_json", [False, True])
def test_victims_are_followed_across_groups_to_the_one_culprit(tmp_path, as_json):
    verdict = run(tmp_path, saved(stalled_by(5), as_json))
    assert (answer(verdict), len(verdict.suspects)) == (("hang_not_entered", "rank", 5), 1)
    assert verdict.wait_chain[0] == "rank 4 waits for rank 5 in all_reduce #21 of group 3"
    assert "ranks 0, 2, 6 wait for rank 4" in verdict.wait_chain[1]
    assert "model.py:41 in forward" in verdict.summary


def test_several_culprits(tmp_path):
    assert [suspect.rank for suspect in run(tmp_path, saved(stalled_by(1, 6))).suspects] == [1, 6]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: pickle.dumps(dump(5, 90, start_ns=START_NS - 10**14), 2),
    ],
    ids=["missing", "cut", "stale"],
)
def test_culprit_without_a_usable_dump(tmp_path, spoil):
    files = saved(stalled_by(5))
    assert answer(run(tmp_path, files | {"trace_5": spoil(files["trace_5"])})) == (
        "hang_not_entered",
        "rank",
        5,
    )


def test_victim_without_a_dump_is_not_accused(tmp_path):
    dumps = stalled_by(5)
    del dumps[2]
    assert [suspect.rank for suspect in run(tmp_path, saved(dumps)).suspects] == [5]


def test_wrapped_buffers(tmp_path):
    dumps = {r: d | {"entries": d["entries"][-1 - r % 3 :]} for r, d in stalled_by(5).items()}
    assert answer(run(tmp_path, saved(dumps))) == ("hang_not_entered", "rank", 5)


@pytest.mark.parametrize(
    "odd",
    [{"profiling_name": "nccl:broadcast"}, {"input_sizes": [[9]]}, {"input_dtypes": ["Half"]}],
)
@pytest.mark.parametrize("issued", [41, 42], ids=["in a pair", "in a group of four"])
def test_mismatch(tmp_path, odd, issued):
    dumps = {r: dump(r, issued, stuck=True, **(odd if r == 3 else {})) for r in range(8)}
    assert answer(run(tmp_path, saved(dumps))) == ("hang_inconsistent", "rank", 3)


def test_rank_stuck_in_what_its_peers_finished(tmp_path):
    dumps = {r: dump(r, 41 if r == 2 else 42, stuck=True) for r in range(8)}
    verdict = run(tmp_path, saved(dumps))
    assert (*answer(verdict), verdict.cause) == (
        "hang_not_entered",
        "rank",
        2,
        "hang.stalled_device",
    )


def test_too_few_dumps_ask_for_the_rest(tmp_path):
    dumps = {rank: each for rank, each in stalled_by(5).items() if rank < 3}
    assert run(tmp_path, saved(dumps)).cause == "hang.dumps_missing"


def test_deadlock_from_collectives_in_another_order(tmp_path):
    dumps = stalled_by(5)
    dumps[5] = dump(5, 41, stuck=True, process_group=("6", ""), collective_seq_id=21)
    dumps[4] = dump(4, 41, stuck=True)
    dumps[7] = dump(7, 41, stuck=True)
    dumps[6] = dump(6, 41, stuck=True, process_group=("5", ""), collective_seq_id=21)
    verdict = run(tmp_path, saved(dumps))
    assert verdict.fault == "hang_inconsistent"
    assert len(verdict.wait_chain) >= 2


def test_all_entered_all_finished_and_one_late(tmp_path):
    assert answer(run(tmp_path, saved({r: dump(r, 42, stuck=True) for r in range(8)}))) == (
        "hang_in_transfer",
        "unclear",
    )
    # These are the hosts' times, which clear no run and accuse no rank.
    assert run(tmp_path, saved({r: dump(r, 42) for r in range(8)})).outcome == "unknown"
    assert answer(
        run(tmp_path, saved({r: dump(r, 42, late_ns=5 * 10**7 * (r == 6)) for r in range(8)}))
    ) == ("unknown", "unclear")


def test_pickle_that_asks_for_a_class_is_refused_and_never_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    files = saved(stalled_by(5)) | {"trace_0": pickle.dumps({"pg_config": Payload()}, 2)}
    verdict = run(tmp_path, files)
    assert not (tmp_path / "ran").exists()
    assert "was not loaded" in verdict.inputs[0].problems[0]
    assert answer(verdict) == ("hang_not_entered", "rank", 5)


def test_dumps_of_one_host_alone_accuse_no_one(tmp_path):
    waiting = {"process_group": ("0", ""), "collective_seq_id": 1}
    verdict = run(tmp_path, saved({r: dump(r, 42, stuck=True, **waiting) for r in range(2)}))
    assert (verdict.blame, verdict.suspects) == ("unclear", [])
    assert any("dump of ranks 2-7" in line for line in verdict.missing)


def pipeline(*last_operations):
    def own(rank, name, stuck):
        pair = {"profiling_name": f"nccl:{name}", "is_p2p": True, "process_group": ("0", "")}
        return dump(rank, 41, stuck=stuck, **pair)

    return saved({r: own(r, *last) for r, last in enumerate(last_operations)})


def test_pipeline_is_followed_to_the_rank_that_owes_a_send(tmp_path):
    files = pipeline(
        ("recv 0<-1", True), ("recv 1<-2", True), ("recv 2<-1", False), ("recv 3<-2", True)
    )
    verdict = run(tmp_path, files)
    assert answer(verdict) == ("hang_not_entered", "rank", 2)
    assert "never issued the send" in verdict.summary
    assert "rank 0 waits in recv from rank 1 of group 0" in verdict.wait_chain


def test_two_ranks_that_send_to_each_other(tmp_path):
    verdict = run(tmp_path, pipeline(("send 0->1", True), ("send 1->0", True), ("recv 2<-1", True)))
    assert answer(verdict) == ("hang_inconsistent", "job")
    assert "ranks 0-1" in verdict.summary
