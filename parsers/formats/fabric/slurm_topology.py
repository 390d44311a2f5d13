"""Slurm's topology.conf, topology.yaml and `scontrol show topology`.

SwitchName=leaf07 Nodes=gpu[045-052]
BlockName=rack12 Nodes=tray[01-18]
"""

import re
from collections.abc import Iterator

import yaml

from gpu_forensics.parsers.evidence.node import HostGroup, Quote
from gpu_forensics.parsers.formats.format import Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.io.yaml_file import Loader, refusal_of
from gpu_forensics.parsers.text.hosts import Ranges

_CONF_LINE = re.compile(rb"(?im)^[ \t]*(?:Switch|Block)Name *=")
_YAML_LINE = re.compile(rb"(?m)^ *- +topology: *\S+.*\n(?:.*\n){0,8}? +(?:tree|block|flat):")
_SETTING = re.compile(r'(\w+) *= *("[^"]*"|\S*)')


def _is_conf(head: bytes) -> bool:
    lower = head.lower()
    return (b"switchname" in lower or b"blockname" in lower) and bool(_CONF_LINE.search(head))


def _read_conf(lines: list[Line], file: Reading) -> bool:
    ranges, before = Ranges(len(file.data)), len(file.parsed.node.groups)
    for line, text in _statements(lines):
        if not text.lower().startswith(("switchname", "blockname")):
            continue
        settings = {key.lower(): value.strip('"') for key, value in _SETTING.findall(text)}
        if name := settings.get("switchname") or settings.get("blockname"):
            keys = {"switch" if "switchname" in settings else "block": name, **settings}
            _add(file, ranges, line.quote(file.parsed.name), keys)
    return len(file.parsed.node.groups) > before


def _statements(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Without comments, and with the lines that a backslash continues."""
    first, text = None, ""
    for line in lines:
        if first is None and "=" not in line.text:
            continue
        first, text = first or line, text + line.text.partition("#")[0].strip()
        if text.endswith("\\"):
            text = text[:-1]
        else:
            yield first, text
            first, text = None, ""


def _read_yaml(lines: list[Line], file: Reading) -> bool:
    text = "\n".join(line.text for line in lines)
    try:
        refusal = refusal_of(text.encode())
        root = None if refusal else yaml.compose(text, Loader)
    except yaml.YAMLError as error:
        refusal = f"not valid YAML: {' '.join(str(error).split())}"
    if refusal:
        file.parsed.problems.append(refusal)
        return True
    ranges = Ranges(len(file.data))
    for number, keys in _entries(root):
        _add(file, ranges, lines[number].quote(file.parsed.name), keys)
    return True


def _entries(node: yaml.Node | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each switch or block, with its line. Read as nodes, so that a host named 010 stays text."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _entries(item)
    elif isinstance(node, yaml.MappingNode):
        texts = {str(k.value): v.value for k, v in node.value if isinstance(v, yaml.ScalarNode)}
        if node.start_mark and (texts.get("switch") or texts.get("block")):
            yield node.start_mark.line, {**texts, "switches": texts.get("children", "")}
        for _, value in node.value:
            yield from _entries(value)


def _add(file: Reading, ranges: Ranges, quote: Quote, keys: dict[str, str]) -> None:
    lists = [keys.get(key, "").replace("(null)", "") for key in ("nodes", "switches")]
    hosts, switches = (ranges.hosts(text) if text else [] for text in lists)
    if any(lists) and not (hosts or switches) and len(file.parsed.problems) < 3:
        why = ranges.problem or f"{''.join(lists)[:60]!r} is no host list"
        file.parsed.problems.append(f"line {quote.line}: {why}")
    name = keys.get("switch") or keys["block"]
    file.parsed.node.groups.append(
        HostGroup(quote, "switch" if keys.get("switch") else "domain", name, hosts, switches)
    )


TOPOLOGY_CONF = TextFormat(
    "slurm-topology",
    "node",
    (b"SwitchName=", b"BlockName="),
    _read_conf,
    fits=_is_conf,
)
TOPOLOGY_YAML = TextFormat(
    "slurm-topology",
    "node",
    (),
    _read_yaml,
    fits=lambda head: b"topology:" in head and bool(_YAML_LINE.search(head)),
)
