"""Hosts, cables and a switch, made of network namespaces, veth pairs and a bridge.

Every interface is created inside the lab's namespaces, so the machine's own are never touched,
and no route leads out. Removing the namespaces removes everything.
"""

import subprocess
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

INTERFACE = "eth0"


class NetworkError(RuntimeError):
    """`ip` or `tc` is missing, or refused."""


@dataclass(frozen=True)
class Network:
    name: str

    @property
    def switch(self) -> str:
        return f"{self.name}-switch"

    def namespace(self, host: int) -> str:
        return f"{self.name}-{host}"

    def address(self, host: int) -> str:
        return f"198.18.0.{host + 1}"  # reserved for network tests by RFC 2544

    def cut(self, host: int) -> None:
        # At the switch's end, so that the host's packets vanish instead of being refused.
        _run(f"ip -n {self.switch} link set dev port{host} down")

    def throttle(self, host: int, bits_per_second: int) -> None:
        # A deep queue delays packets without dropping them, which keeps step times steady.
        limit = f"root tbf rate {bits_per_second}bit burst 32kb limit 8mb"
        _run(f"tc -n {self.namespace(host)} qdisc add dev {INTERFACE} {limit}")


def _run(command: str) -> None:
    try:
        done = subprocess.run(command.split(), capture_output=True, text=True, check=False)
    except OSError as error:
        raise NetworkError(f"{command}: {error.strerror} (install iproute2)") from error
    if done.returncode:
        raise NetworkError(f"{command}: {done.stderr.strip()}")


@contextmanager
def _namespace(name: str) -> Iterator[None]:
    _run(f"ip netns add {name}")
    try:
        yield
    finally:
        _run(f"ip netns delete {name}")


@contextmanager
def make_network(hosts: int) -> Iterator[Network]:
    network = Network(f"gflab-{uuid.uuid4().hex[:8]}")
    switch = f"ip -n {network.switch} link"
    with ExitStack() as stack:
        stack.enter_context(_namespace(network.switch))
        _run(f"{switch} add name switch up type bridge")
        for host in range(hosts):
            inside = network.namespace(host)
            stack.enter_context(_namespace(inside))
            _run(f"{switch} add name port{host} type veth peer name {INTERFACE} netns {inside}")
            _run(f"{switch} set dev port{host} master switch up")
            _run(f"ip -n {inside} address add {network.address(host)}/24 dev {INTERFACE}")
            _run(f"ip -n {inside} link set dev {INTERFACE} up")
            _run(f"ip -n {inside} link set dev lo up")
        yield network


def why_no_namespaces() -> str | None:
    """Found by trying: being root in a container proves nothing, and kernels may lack tbf."""
    try:
        with make_network(1) as network:
            network.throttle(0, 10**6)
    except NetworkError as error:
        return f"needs root, iproute2, and a kernel with veth, bridge and tbf: {error}"
    return None


def can_make_namespaces() -> bool:
    return why_no_namespaces() is None
