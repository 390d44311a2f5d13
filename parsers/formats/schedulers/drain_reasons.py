"""The fault that a node's drain reason names. Slurm writes some, and health checks and people more.

NHC: check_hw_ib:  No IB port is ACTIVE (LinkUp 400 Gb/sec).
"""

import re
from typing import NamedTuple

from gpu_forensics.parsers.formats.nvidia.xids import describe_xid

_NAMED, _LOST, _NOTE = 0.85, 0.9, 0.3  # a reason is second-hand, so the kernel's own line wins
_XID = re.compile(r"(?i)(?<![a-z])xid(?: \(PCI:[\w:.]+\))?(?:[ _]errors?)?[\W_]{0,3}(\d{1,3})\b")
_PLANNED = re.compile(r"(?i)maint|upgrad|updat|install|reserv|benchmark|reboot (?:asap|req|iss)")
_BROKE = re.compile(r"(?i)f[ae]ll(?:en)? off|fail|uncorrect|lost|missing")
_UNREACHABLE = re.compile(r"(?i)not responding|unexpectedly re")  # sinfo -R cuts at 20 letters
_BAD = r"(?:down|err|fail|flap|inactive|degraded|fault)"
_FAULTS = [
    (re.compile(pattern, re.IGNORECASE), fault, words)
    for pattern, fault, words in (
        (
            r"f[ae]ll(?:en)? off|gres/gpu count re|gpus?\W*\d* (?:is )?(?:lost|missing)"
            r"|(?:lost|missing) gpu",
            "gpu_lost",
            "a lost GPU",
        ),
        (
            r"(?:gpu|hbm|nvidia|dcgm).*(?<![a-z])(?:ecc|dbe|ras\b|umc\b|bad.pages)"
            r"|\b(?:ecc|ras)\b.*gpu|row.?remap|remapped.rows",
            "gpu_memory",
            "a fault in a GPU's memory",
        ),
        (rf"(?:nvlink|nvswitch|xgmi).*{_BAD}", "gpu_nvlink", "a fault in a link between its GPUs"),
        (
            rf"check_hw_(?:ib|eth)|(?:\bib\d?\b|infiniband|mlx5|\bhca\b|\befa\b|\bnic\b).*{_BAD}",
            "net_link",
            "a network link",
        ),
        (r"check_fs_|SlurmdSpoolDir is f|disk (?:is )?full", "storage", "a file system"),
    )
]


class Meaning(NamedTuple):
    fault: str | None
    strength: float
    says: str


def meaning_of_reason(reason: str, is_down: bool) -> Meaning:
    """A drain lets the jobs on a node run on, so with no fault in its reason it is only a note."""
    if _UNREACHABLE.search(reason):
        did = "stopped answering Slurm" if "espond" in reason else "rebooted, as Slurm recorded"
        return Meaning("node_down", _LOST, did)
    done = "was set down in Slurm" if is_down else "was drained in Slurm"
    if code := _XID.search(reason):
        xid = describe_xid(int(code[1]))
        if xid.kind == "hardware" and xid.fault:
            return Meaning(xid.fault, min(xid.strength, _NAMED), f"{done} for Xid {code[1]}")
    is_only_work = _PLANNED.search(reason) and not _BROKE.search(reason)  # "IB down for upgrade"
    for pattern, fault, words in () if is_only_work else _FAULTS:
        if pattern.search(reason[:300]):
            return Meaning(fault, _NAMED, f"{done} for {words}")
    done += f' with the reason "{reason[:120]}"' if reason else ""
    return Meaning("node_down", _NAMED, done) if is_down else Meaning(None, _NOTE, done)


def is_planned(reason: str) -> bool:
    """Whether the reason is work that was meant to happen, and names no fault."""
    return bool(_PLANNED.search(reason)) and meaning_of_reason(reason, False).fault is None
