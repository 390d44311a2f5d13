import gzip
import json
from datetime import datetime

import pytest

from gpu_forensics import InputError
from gpu_forensics.history.nodes.events import DAY_ZERO
from gpu_forensics.history.nodes.reading import read_events
from gpu_forensics.history.nodes.spells import spells_by_name
from gpu_forensics.parsers.formats.schedulers.drain_reasons import is_planned

SACCTMGR = [
    ("Cluster", "NodeName", "TimeStart", "TimeEnd", "State", "Reason", "User"),
    ("lab", "", "2025-01-01T00:00:00", "Unknown", "", "Cluster Registered TRES", ""),
    ("lab", "n1", "2025-03-01T10:00:00", "2025-03-01T11:00:00", "DRNG", "Xid 79", "root(0)"),
    ("lab", "n1", "2025-03-01T11:00:00", "2025-03-02T09:00:00", "DOWN*", "Not responding", ""),
    ("lab", "n2", "2025-03-03T10:00:00", "2025-03-03T11:00:00", "DRAIN", "bad fan, left", ""),
    ("lab", "n2", "2025-03-03T11:00:00", "Unknown", "DRAIN*", "bad fan, left", "root(0)"),
    ("lab", "n3", "2025-03-03T10:00:00", "Unknown", "DRAIN", "kernel upgrade", "root(0)"),
    ("lab", "n4", "2025-03-03T10:00:00", "Unknown", "IDLE~", "Powered down", "root(0)"),
]
WIDTHS = (10, -15, 19, 19, 6, 30, 10)


def aligned(rows):
    def line(cells):
        pairs = zip(cells, WIDTHS, strict=True)
        return "".join((c.rjust(w) if w > 0 else c.ljust(-w)) + " " for c, w in pairs) + "\n"

    return "".join(map(line, [rows[0], ["-" * abs(width) for width in WIDTHS], *rows[1:]]))


def parsable(rows, ending=""):
    return "".join("|".join(row) + ending + "\n" for row in rows)


@pytest.fixture
def spells(tmp_path):
    def read(*texts):
        files = [tmp_path / f"events{number}" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [
            (name, spell.troubles[0].time if spell.troubles else None, spell.returned, spell.reason)
            for name, own in spells_by_name(read_events(files)).items()
            for spell in own
        ]

    return read


def march(day, hour=0):
    return datetime(2025, 3, day, hour)


@pytest.mark.parametrize(
    "text", [aligned(SACCTMGR), parsable(SACCTMGR), parsable(SACCTMGR, "|")], ids=["", "-P", "-p"]
)
def test_sacctmgr_rows_that_touch_are_one_spell(spells, text):
    assert spells(text) == [
        ("n1", march(1, 10), march(2, 9), "Xid 79"),
        ("n2", march(3, 10), None, "bad fan, left"),
    ]


@pytest.mark.parametrize(
    "text",
    [aligned(SACCTMGR[:1]), parsable(SACCTMGR[:1]), "REASON    USER    TIMESTAMP    NODELIST\n"],
)
def test_a_quiet_period_has_no_events(spells, text):
    assert spells(text) == []


def test_controller_log_across_a_rotation(spells):
    older = """\
[2025-03-01T10:00:00.000] update_node: node n1 reason set to: NHC: GPU 3 is missing
[2025-03-01T10:00:00.000] update_node: node n1 state set to DRAINING
[2025-03-01T11:00:00.000] error: Nodes n[2-3] not responding, setting DOWN
[2025-03-01T11:00:00.000] update_node: node n4 reason set to: maintenance
[2025-03-01T11:00:00.000] update_node: node n4 state set to DRAINED
[2025-03-01T12:00:00.000] error: Nodes n4 not responding, setting DOWN
[2025-03-01T12:00:00.000] error: Nodes n5 not responding
[2025-03-01T13:00:00.000] drain_nodes: node n6 state set to DRAIN
"""
    newer = """\
[2025-03-02T09:00:00.000] update_node: node n1 state set to IDLE
[2025-03-02T09:00:00.000] node_did_resp: node n2 returned to service
[2025-03-02T09:00:00.000] update_node: node n4 state set to IDLE
"""
    assert spells(newer, gzip.compress(older.encode())) == [
        ("n1", march(1, 10), march(2, 9), "NHC: GPU 3 is missing"),
        ("n2", march(1, 11), march(2, 9), "not responding"),
        ("n3", march(1, 11), None, "not responding"),
        ("n6", march(1, 13), None, None),
    ]


def test_listings_of_one_drain_are_one_spell(spells):
    sinfo = "REASON  USER  TIMESTAMP  NODELIST\nXid 79   root   2025-03-01T10:00:00 n[1-2]\n"
    scontrol = (
        "NodeName=n1 Arch=x86_64 CoresPerSocket=8\n   CPUAlloc=0\n   State=IDLE+DRAIN\n"
        "   Reason=Xid 79 [root@2025-03-01T10:00:00]\n"
    )
    assert spells(sinfo, scontrol) == [(n, march(1, 10), None, "Xid 79") for n in ("n1", "n2")]


def test_csv_with_bare_days(spells):
    text = "Node;Date;Event;Note\nn1;01.03.2025;Drain;ECC\nn1;01.03.2025;Repaired;\n"
    assert spells(text) == [("n1", march(1), march(2), "ECC")]


def test_faults_with_no_returns_are_separate_spells(spells):
    text = "node,date\nn1,2025-03-01 10:00\nn1,2025-03-01 11:00\nn1,2025-03-09 10:00\n"
    assert [start for _, start, _, _ in spells(text)] == [march(1, 10), march(9, 10)]


def trace(*events):
    keys = ("event_time", "event_type", "fault_type")
    return json.dumps([{"node_id": "a", **dict(zip(keys, e, strict=True))} for e in events])


def test_a_host_is_back_when_its_last_fault_ends(spells):
    fan, nic = {"Class": "Fan"}, {"Class": "NIC", "Desc": "Lost"}
    text = trace(
        (1, "fault_start", fan),
        (2, "fault_start", nic),
        (3, "fault_end", fan),
        (4, "fault_end", nic),
    )
    assert spells(text) == [("a", DAY_ZERO.replace(day=2), DAY_ZERO.replace(day=5), "Fan")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header with the columns host and time"),
        ("host,time\nn1,soon\n", ":2: expected a time"),
        ("host,time\nn1,03/04/2025\n", ":2: 03/04/2025 may be day or month first"),
        ("host,time,event\nn1,2025-03-01,poked\n", ":2: the event 'poked' is none of"),
        ("host,time\n$(reboot),2025-03-01\n", ":2: expected a host"),
        ("host,start,end\nn1,2025-03-05,2025-03-01\n", ":2: it ends at 2025-03-01, before"),
        (aligned([SACCTMGR[0], ("lab", "a-very-long-na+", *SACCTMGR[2][2:])]), ":3: .* with -P"),
        ('[{"node_id": "a"}]', "missing required field `event_time`"),
        ('[{"node_id": "a"', "not a list of faults"),
        (trace((1, "fault_start", ""), ("2025-03-01", "fault_end", "")), "event 1: expected every"),
    ],
)
def test_bad_files_are_named(spells, text, message):
    with pytest.raises(InputError, match=f"events0.*{message}"):
        spells(text)


def test_a_file_with_no_events_is_warned_of(tmp_path):
    log, warnings = tmp_path / "slurmd.log", []
    log.write_text("[2025-03-01T10:00:00.000] launch task StepId=1.0\n")
    assert read_events([log], warnings.append) == []
    assert "slurmd.log: holds no drain" in warnings[0]


def test_a_fault_that_asks_for_maintenance_is_no_planned_work():
    assert not is_planned("GPU fell off the bus - needs maintenance")
    assert is_planned("IB down for firmware upgrade")
