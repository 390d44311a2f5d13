"""What the pod or node in a line's prefix or envelope says about where it was written."""

import re
from collections import defaultdict

from gpu_forensics.parsers.evidence.rows import LaunchRows
from gpu_forensics.parsers.text.hosts import is_loopback, short_host

_LAUNCHER = re.compile(r"-launcher(?:-|$)")  # as the MPI operator names it


class Pods:
    def __init__(
        self, launch: LaunchRows, torn: dict[str | None, str | None], has_labels: bool
    ) -> None:
        self.relays: set[str] = set()  # pods and nodes that may pass on the lines of other hosts
        hosts: defaultdict[str, set[str]] = defaultdict(set)
        pods = set()
        for origin in (output.origin for output in launch.outputs):
            if (origin.pod or origin.node) and (carrier := origin.carrier):
                pods.add(origin.pod)
                host = None if origin.label else torn.get(origin.host, origin.host)
                hosts[carrier].update(filter(None, [host]))
                if origin.task is not None or _LAUNCHER.search(carrier):
                    self.relays.add(carrier)
        self.relays |= {carrier for carrier, own in hosts.items() if len(own) > 1}
        # With the host's network, or a host name of its own, a pod's lines do not use its name.
        self.of_host = {
            host: pod for pod in sorted(hosts.keys() & pods - self.relays) for host in hosts[pod]
        }
        if len(hosts) == 1:  # a lone one parts no lines from others, so any other name is better
            named = {short_host(e.fields["host"]) for e in launch.events if "host" in e.fields}
            others = {host for host in named if not is_loopback(host)} - hosts.keys()
            if has_labels or others or not pods & hosts.keys():
                self.relays |= hosts.keys()
