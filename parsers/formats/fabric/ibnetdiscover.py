"""ibnetdiscover, whole or with --ports: the leaf switch of each host's adapters.

Switch  65 "S-2c5e"      # "MF0;leaf-04:MQM9701/U1" enhanced port 0 lid 73 lmc 0
[1]     "H-e09d"[1](e09d)    # "dgx01 mlx5_5" lid 647 4xNDR
CA   134  1 0x7cfe 4x EDR - SW  1719 10 0x9003 ( 'o0001 HCA-1' - 'leaf-01' )
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gpu_forensics.parsers.evidence.node import HostGroup
from gpu_forensics.parsers.formats.format import Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.text.hosts import short_host

_SWITCH = re.compile(r'Switch\s+\d+ "S-([0-9a-f]+)"\s+# "(.*)" \w+ port \d+ lid (\d+)')
_ITS_HOST = re.compile(r'\[(\d+)\](?:\[ext \d+\])?\s+"H-\w+"\[(\d+)\]\S*\s+# "(.*)" lid (\d+)')
_PORT_ROW = re.compile(
    r"CA\s+(\d+)\s+(\d+) 0x\w+ .{1,20}? - SW\s+(\d+)\s+(\d+) 0x(\w+) \( '(.*)' - '(.*)' \)"
)
_START = re.compile(rb'(?m)^Switch\s+\d+ "S-[0-9a-f]+"|^(?:CA|SW) +\d+ +\d+ 0x[0-9a-f]{16} \d+x ')
# Until a host sets it, the description is the vendor's.
_HOST_AND_ADAPTER = re.compile(r"([\w.-]+)(?: +(HCA-\d+|[a-z]\w+))?")
_MANAGED = re.compile(r"MF\d+;([^:]+):.*")


class _Cable(NamedTuple):
    line: Line
    guid: str
    switch: str
    description: str
    ends: tuple[str, str]  # each as LID:PORT


def _cables(lines: list[Line]) -> Iterator[_Cable]:
    switch = None
    for line in lines:
        if line.text.startswith(("Switch", "Ca", "Rt")):
            switch = _SWITCH.match(line.text)
        elif switch and (port := _ITS_HOST.match(line.text)):
            ends = f"{port[4]}:{port[2]}", f"{switch[3]}:{port[1]}"
            yield _Cable(line, switch[1], switch[2], port[3], ends)
        elif row := _PORT_ROW.match(line.text):
            ends = f"{row[1]}:{row[2]}", f"{row[3]}:{row[4]}"
            yield _Cable(line, row[5], row[7], row[6], ends)


def _fits(head: bytes) -> bool:
    return any(word in head for word in (b'"S-', b"CA ", b"SW ")) and bool(_START.search(head))


def _read(lines: list[Line], file: Reading) -> bool:
    cables = list(_cables(lines))
    guids = defaultdict(set)
    for cable in cables:
        guids[cable.switch].add(cable.guid)
    for cable in cables:
        if named := _HOST_AND_ADAPTER.fullmatch(cable.description.strip()):
            # Unmanaged switches all bear their model's name.
            is_named = len(guids[cable.switch]) == 1 and " " not in cable.switch
            name = _MANAGED.sub(r"\1", cable.switch) if is_named else f"0x{cable.guid}"
            quote, host = cable.line.quote(file.parsed.name), short_host(named[1])
            file.parsed.node.groups.append(
                HostGroup(quote, "switch", name, [host], adapter=named[2], ends=cable.ends)
            )
    if cables and not file.parsed.node.groups:
        file.parsed.problems.append("no adapter's description names its host")
    return bool(cables)


IBNETDISCOVER = TextFormat("ibnetdiscover", "node", (b'"S-', b" - SW "), _read, fits=_fits)
