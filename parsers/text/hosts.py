"""Host names, addresses and lists."""

import re
from functools import lru_cache
from typing import Any

from gpu_forensics.parsers.io import limits

# As pdsh and clush label a host's lines.
HOST_PREFIX = re.compile(r"(?!kernel:|NVRM:|hca_id:|kern:)([A-Za-z0-9][\w.-]*):(?: |$)")
_IPV4 = re.compile(r"(?:::ffff:)?(\d{1,3}(?:\.\d{1,3}){3})")
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]*")


def is_address(name: str) -> bool:
    return ":" in name or bool(_IPV4.fullmatch(name))


@lru_cache(maxsize=4096)
def short_host(name: str) -> str:
    """The name by which one host is known whether a line gives its domain or not."""
    name = name.strip("[]").partition("%")[0]
    if address := _IPV4.fullmatch(name):
        return address[1]
    return name if ":" in name else name.partition(".")[0]


def is_loopback(name: str) -> bool:
    return name in ("localhost", "::1", "0.0.0.0") or name.startswith("127.")


def is_plain_name(name: str) -> bool:
    """Whether the name is safe to put in a command."""
    return bool(_NAME.fullmatch(name))


def expand_hosts(text: str) -> list[str]:
    """The hosts of a Slurm list such as `n[001-003,007],gpu5`; none if it is not such a list."""
    if "[" not in text:
        return [short_host(name) for name in text.split(",") if is_plain_name(name)]
    if not re.fullmatch(r"[\w.,\[\]-]+", text) or _claimed_size(text) > limits.HOSTS_IN_RANGE:
        return []
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

    try:
        return [short_host(name) for name in NodeSet(text, resolver=RESOLVER_NOGROUP)]
    except (NodeSetException, ValueError):
        return []


class Ranges:
    """Expands the lists of one file or launch, until together they claim more than any job has."""

    def __init__(self, text_bytes: int = 0) -> None:
        self._hosts_left = limits.HOSTS_IN_RANGE + 8 * text_bytes
        self._numbers_left = limits.WORLD_SIZE
        self._hosts: dict[str, list[str]] = {}
        self.problem: str | None = None

    def hosts(self, text: str) -> list[str]:
        if text not in self._hosts:
            size = _claimed_size(text)
            is_believed = size <= min(self._hosts_left, limits.HOSTS_IN_RANGE)
            self._hosts_left -= size * is_believed
            self._hosts[text] = expand_hosts(text) if is_believed else self._refuse(text)
        return self._hosts[text]

    def numbers(self, text: str) -> list[int]:
        size = _claimed_size(f"[{text.strip('[]')}]")
        if size > self._numbers_left:
            return self._refuse(text)
        self._numbers_left -= size
        return expand_numbers(text)

    def _refuse(self, text: str) -> list[Any]:
        self.problem = (
            self.problem or f"more hosts or tasks than any job has were left out: {text[:60]}"
        )
        return []


def fold_hosts(hosts: list[str]) -> str:
    """Hosts in Slurm's list form."""
    if len(hosts) < 3 or any(is_address(host) or not is_plain_name(host) for host in hosts):
        return ",".join(hosts)
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet

    folded = NodeSet.fromlist(hosts, resolver=RESOLVER_NOGROUP)
    folded.fold_axis = [-1]
    return str(folded)


def _claimed_size(text: str) -> int:
    total = 0
    for item in re.findall(r"(?:[^,\[]|\[[^\[\]]*\])+", text):
        size = 1
        for inside in re.findall(r"\[([^\]]*)\]", item):
            spans = re.findall(r"(\d{1,18})(?:-(\d{1,18}))?", inside)
            size *= sum(abs(int(high or low) - int(low)) + 1 for low, high in spans)
        total += size
    return total


def expand_numbers(text: str) -> list[int]:
    """The numbers in `0-2,5` or `[1, 5]`."""
    numbers: list[int] = []
    for low, high in re.findall(r"(\d{1,7})(?:-(\d{1,7}))?", text):
        numbers += range(int(low), min(int(high or low), limits.WORLD_SIZE) + 1)
        if len(numbers) > limits.WORLD_SIZE:
            return []
    return numbers


def names_in_path(path: str) -> set[str]:
    """The pieces of a path, one of which may be the name of the host that the file is from."""
    marks = [-1, *(mark.start() for mark in re.finditer("[/!._-]", path)), len(path)][-40:]
    pieces = {path[start + 1 : end] for start in marks for end in marks if end > start + 1}
    return {piece for piece in pieces if "/" not in piece and "!" not in piece}
