"""Reading the numbers in an out-of-memory message."""

import re
from dataclasses import dataclass
from statistics import median

from gpu_forensics.remedies.situation import Situation

_SIZE = r"(\d{1,15}(?:\.\d+)?) ?(bytes|[KMGT]iB)"
_UNITS = {"bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}
_FIGURES = {  # in the wording of PyTorch 2.1 and later, and in the older one
    "requested": rf"(?:Tried|trying) to allocate {_SIZE}",
    "capacity": rf"total capac\w+ of {_SIZE}|{_SIZE} total capacity",
    "free": rf"of which {_SIZE} is free|{_SIZE} free",
    "own": rf"this process has {_SIZE}",
    "allocated": rf"{_SIZE} (?:is allocated by PyTorch|already allocated)",
    "unused": rf"{_SIZE} is reserved by PyTorch but unallocated",
    "reserved": rf"{_SIZE} reserved in total",
}
_PROCESS = re.compile(rf"Process (\d{{1,10}}) has {_SIZE}")
_DEVICE = re.compile(r"GPU (\d{1,3})\b")
_LOGGED_MEMORY = re.compile(
    r"(?i)\b(?:gpu[ _]?|max[ _]|peak[ _])?mem(?:ory)?[:= ]+(\d{1,9}(?:\.\d+)?)(?: ?[GM]i?B?\b)?"
)
_CONTEXT = 2 << 30  # what CUDA, NCCL and cuBLAS commonly hold outside PyTorch's allocator
_WORTH_BLAMING = 0.2  # of the capacity
_WORTH_RECLAIMING = 0.05
_GROWTH, _READINGS = 1.15, 8

Facts = dict[str, str]


@dataclass(frozen=True)
class _Message:
    figures: dict[str, float]
    others: dict[int, float]  # what each other process holds
    device: int | None

    @property
    def unused(self) -> float:
        figures = self.figures
        return figures.get("unused", figures.get("reserved", 0) - figures.get("allocated", 0))

    @property
    def foreign(self) -> float:
        """What is in use, and not by this process."""
        figures = self.figures
        if self.others or not {"capacity", "free"} <= figures.keys():
            return sum(self.others.values())
        own = figures.get("own") or figures.get("allocated", float("inf")) + self.unused + _CONTEXT
        return max(0, figures["capacity"] - figures["free"] - own)

    @property
    def is_crowded(self) -> bool:
        capacity = self.figures.get("capacity", float("inf"))
        would_fit = self.foreign + self.figures.get("free", 0) >= self.figures.get("requested", 0)
        return self.foreign >= _WORTH_BLAMING * capacity and would_fit

    @property
    def facts(self) -> Facts:
        sizes = {name: self.figures.get(name) for name in ("requested", "capacity", "free")}
        sizes |= {"held": self.figures.get("allocated"), "unused": self.unused}
        sizes["foreign"] = max(self.others.values(), default=self.foreign)
        facts = {name: _show(size) for name, size in sizes.items() if size and size > 0}
        if self.others:
            facts["process"] = f"process {max(self.others, key=self.others.__getitem__)}"
        return facts | ({} if self.device is None else {"device": f"GPU {self.device}"})


def _read(text: str) -> _Message:
    figures = {
        name: _bytes(*filter(None, found.groups()))
        for name, pattern in _FIGURES.items()
        if (found := re.search(pattern, text))
    }
    device = _DEVICE.search(text)
    message = _Message(
        figures,
        {int(pid): _bytes(number, unit) for pid, number, unit in _PROCESS.findall(text)},
        int(device[1]) if device else None,
    )
    if not figures.get("own") and message.others:
        # In a container it does not know its own pid, and lists itself among the others.
        reserved = figures.get("allocated", 0) + message.unused
        large = [pid for pid, size in message.others.items() if size >= 0.98 * reserved]
        message.others.pop(min(large or message.others, key=message.others.__getitem__))
    return message


def _bytes(number: str, unit: str) -> float:
    return float(number) * _UNITS[unit]


def _show(size: float) -> str:
    unit = "GiB" if size >= 1 << 30 else "MiB" if size >= 1 << 20 else "KiB"
    number = size / _UNITS[unit]
    return f"{number:,.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"


def _message(situation: Situation) -> _Message:
    messages = [_read(error.wording) for error in situation.errors] or [_read("")]
    return max(messages, key=lambda message: len(message.figures))


def sizes(situation: Situation) -> Facts:
    return _message(situation).facts


def held_by_another(situation: Situation) -> Facts | None:
    message = _message(situation)
    return message.facts if message.is_crowded and not shared_by_ranks(situation) else None


def shared_by_ranks(situation: Situation) -> Facts | None:
    """Another rank is among its GPU's processes, or several have crowded onto GPU 0."""
    message, rows = _message(situation), situation.launch.rows
    row = situation.errors[0].row if situation.errors else None
    if row is None or not message.is_crowded:
        return None
    pids = {p.pid for p in rows.ranks.values() if p.host == row.process.host}
    holders = {pid for pid, size in message.others.items() if size > _CONTEXT}
    strayed = message.device == 0 and bool(row.process.local_rank) and len(holders) > 1
    return message.facts if holders & (pids - {row.process.pid}) or strayed else None


def fragmented(situation: Situation) -> Facts | None:
    message = _message(situation)
    figures = message.figures
    enough = max(figures.get("requested", 0), _WORTH_RECLAIMING * figures.get("capacity", 0))
    return message.facts if "requested" in figures and message.unused > enough else None


def one_huge_request(situation: Situation) -> Facts | None:
    figures = _message(situation).figures
    is_huge = figures.get("requested", 0) > 0.5 * figures.get("capacity", float("inf"))
    return sizes(situation) if is_huge else None


def grew(situation: Situation) -> Facts | None:
    """The memory in its progress lines rose in every quarter of the run."""
    rows = (row for row in situation.launch.timeline.course.rows if row.phase == "training")
    found = [each for row in rows if (each := _LOGGED_MEMORY.search(row.text))][1:]
    if len(found) < _READINGS:
        return None
    part = len(found) // 4
    levels = [median(float(each[1]) for each in found[n * part :][:part]) for n in range(4)]
    if levels != sorted(set(levels)) or levels[-1] < _GROWTH * levels[0]:
        return None
    first, last = (each.string[each.start(1) : each.end()] for each in (found[0], found[-1]))
    return {"before": first, "after": last}
