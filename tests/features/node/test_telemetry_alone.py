import pytest
from logs import run
from nodes import overheats, readings, wide_csv


def on_gpu_2(values, since=10):
    return lambda gpu, sample: values if gpu == 2 and sample >= since else {}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (overheats, "gpu_throttle"),
        (on_gpu_2({"CLOCKS_EVENT_REASONS": 0x88}), "gpu_throttle"),
        (on_gpu_2({"XID_ERRORS": 79}), "gpu_lost"),
        (on_gpu_2({"ECC_DBE_VOL_TOTAL": 2}), "gpu_memory"),
        (on_gpu_2({"SM_CLOCK": 1755, "GPU_TEMP": 61, "POWER_USAGE": 688.25}), "gpu_lost"),
        (
            on_gpu_2(dict.fromkeys(["SM_CLOCK", "GPU_TEMP", "GPU_UTIL", "POWER_USAGE"], "N/A")),
            "gpu_lost",
        ),
    ],
    ids=["hot", "brake", "xid", "ecc", "frozen", "vanished"],
)
def test_fault_is_found_on_its_gpu(tmp_path, change, fault):
    verdict = run(tmp_path, {"gpus.csv": wide_csv(readings(change))})
    assert (
        verdict.fault,
        verdict.blame,
        verdict.suspects[0].host,
        verdict.suspects[0].gpu.index,
    ) == (fault, "gpu", "node1", 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda gpu, sample: {},
        on_gpu_2({"XID_ERRORS": 79, "ECC_DBE_VOL_TOTAL": 3}, since=0),
        on_gpu_2({"CLOCKS_EVENT_REASONS": 0x7FFFFFFFFFFFFFF0, "ECC_DBE_VOL_TOTAL": 0x7FFFFFF2}),
        on_gpu_2({"SM_CLOCK": 345, "GPU_UTIL": 0}),
        on_gpu_2({"SM_CLOCK": 1400}),
        lambda gpu, sample: overheats(gpu, sample) if sample == 9 else {},
    ],
    ids=["power cap", "old values", "blanks", "idle", "works harder", "one dip"],
)
def test_ordinary_readings_raise_nothing(tmp_path, change):
    assert run(tmp_path, {"gpus.csv": wide_csv(readings(change))}).outcome == "healthy"


def test_two_nvlink_snapshots_are_compared_by_their_change(tmp_path):
    def snapshot(*counts):
        return [
            line
            for gpu, count in enumerate(counts)
            for line in (f"GPU {gpu}: V100 (UUID: GPU-{gpu})", f"\t Link 0: CRC Errors: {count}")
        ]

    verdict = run(tmp_path, {"a.txt": snapshot(90_000, 4000), "b.txt": snapshot(90_000, 0)})
    assert (verdict.fault, verdict.suspects[0].gpu.index) == ("gpu_nvlink", 1)
