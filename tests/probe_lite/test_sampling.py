"""NIC counters from files, and NVML through the real binding and a stand-in library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from probe_lite.reader import read
from probe_lite.samplers.nic import nic_counters

NET_DEV = """\
Inter-|   Receive                                                |  Transmit
 face |bytes    packets errs drop fifo frame compressed multicast|bytes    packets errs drop fifo colls carrier compressed
    lo:    9000      10    0    0    0     0          0         0     9000      10    0    0    0     0       0          0
  eth0:     100       1    0    0    0     0          0         0       20       1    0    0    0     0       0          0
  eth1:       5       1    0    0    0     0          0         0        3       1    0    0    0     0       0          0
"""
# Stands in for what is asked of torch.cuda: which device this is.
ON_A_GPU = """
import sys, time
from types import SimpleNamespace as Stub
from probe_lite import api
probe = api.switch_on(sys.argv[1], requested=True)
probe._torch = Stub(cuda=Stub(get_device_properties=lambda _: Stub(uuid=sys.argv[2]), set_device=int))
probe._use_gpu(0)
text, deadline = probe.journal.text, time.time() + 20
while "lost" not in text["metrics"] and not text["warnings"] and time.time() < deadline:
    time.sleep(0.05)
time.sleep(0.1)
"""


def test_nic_counters_prefer_rdma_ports_and_leave_out_loopback(tmp_path):
    assert nic_counters(tmp_path) == []
    (tmp_path / "proc/net").mkdir(parents=True)
    (tmp_path / "proc/net/dev").write_text(NET_DEV)
    assert dict(nic_counters(tmp_path)) == {"nic_tx_bytes": 23, "nic_rx_bytes": 105}
    for device, sent in enumerate(["10", "1", "N/A (no PMA)"]):
        counters = tmp_path / f"sys/class/infiniband/mlx5_{device}/ports/1/counters"
        counters.mkdir(parents=True)
        (counters / "port_xmit_data").write_text(f"{sent}\n")
        (counters / "port_rcv_data").write_text("2\n")
    assert dict(nic_counters(tmp_path)) == {"nic_tx_bytes": 44, "nic_rx_bytes": 16}
    efa = tmp_path / "sys/class/infiniband/rdmap16s27/ports/1/hw_counters"
    efa.mkdir(parents=True)
    (efa / "tx_bytes").write_text("1\n")
    (efa / "rx_bytes").write_text("3\n")
    assert dict(nic_counters(tmp_path)) == {"nic_tx_bytes": 45, "nic_rx_bytes": 19}


@pytest.fixture
def sample(tmp_path):
    pytest.importorskip("pynvml")
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    source = Path(__file__).parent / "jobs" / "nvml_stand_in.c"
    library = tmp_path / "libnvidia-ml.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    variables = {"LD_LIBRARY_PATH": str(tmp_path), "RANK": "0", "PROBE_LITE_INTERVAL": "0.02"}

    def run(uuid):
        command = [sys.executable, "-c", ON_A_GPU, tmp_path, uuid]
        subprocess.run(command, env={**os.environ, **variables}, check=True)
        return read(next(tmp_path.glob("*.probe")))

    return run


def test_nvml_is_sampled_until_the_gpu_is_lost(sample):
    recording = sample("abc")
    assert recording.text["gpu"] == {"index": 5, "uuid": "GPU-abc", "bus_id": "0000:9b:00.0"}
    assert [value for _, metric, value in recording.samples if metric == "xid"] == [0, 79]
    assert {name: value for _, name, value in recording.samples if "nic" not in name} == {
        "sm_clock": 1755,
        "clock_events": 0x20,
        "temperature": 88,
        "power": 650.5,
        "utilisation": 99,
        "ecc_uncorrected": 2,
        "nvlink_crc_errors": 7,
        "nvlink_replays": 7,
        "nvlink_recoveries": 7,
        "nvlink_dl_crc_errors": 7,
        "nvlink_dl_replays": 7,
        "nvlink_dl_recoveries": 7,
        "nvlink_rx_errors": 7,
        "nvlink_symbol_errors": 7,
        "nvlink_integrity_errors": 7,
        "nvlink_recovery_events": 7,
        "nvlink_failed_recoveries": 7,
        "nvlink_tx_bytes": 7168,
        "nvlink_rx_bytes": 7168,
        "xid": 79,
        "lost": 1,
    }


def test_nvml_trouble_costs_one_warning(sample):
    recording = sample("unknown")
    (warning,) = recording.text["warnings"]
    assert warning.startswith("nvml is off")
    assert recording.state == 1
