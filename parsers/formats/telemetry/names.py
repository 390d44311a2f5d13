"""What a column, label or field name stands for."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from gpu_forensics.parsers.io.errors import InputError

# Columns that say who or when. Of several with one role, the earlier name wins.
ROLES = {
    "time": (
        "timestamp",
        "timeutc",
        "time",
        "datetime",
        "ts",
        "timestamputc",
        "unixtime",
        "times",
        "epoch",
        "date",
    ),
    "host": (
        "node",
        "nodename",
        "kubernetesnode",
        "hostname",
        "host",
        "machine",
        "server",
        "instance",
    ),
    "gpu": (
        "gpu",
        "index",
        "gpuindex",
        "gpuid",
        "gpuidx",
        "idx",
        "nvmlindex",
        "deviceid",
        "deviceindex",
        "entity",
        "device",
    ),
    "uuid": ("uuid", "gpuuuid"),
    "bus_id": ("pcibusid", "busid", "gpubusid", "pciaddress"),
    "model": ("modelname", "gpumodel", "gpuname", "model", "productname", "name"),
    "pod": ("exportedpod", "podname", "pod"),
    "job": ("hpcjob", "jobid", "slurmjobid"),
    "part": ("gpuiid", "nvlink", "link", "errcode"),  # one GPU's several series of a metric
    "metric": ("metric", "metricname", "field", "fieldname", "fieldid", "counter", "series"),
    "value": ("value", "metricvalue", "val"),
    "ignore": (
        "job",
        "namespace",
        "container",
        "driverversion",
        "serial",
        "labelsraw",
        "labels",
        "phase",
        "step",
        "unit",
        "endpoint",
        "service",
    ),
}
# A timing table's columns. Its host is the role above.
TIMING_COLUMNS = (
    *("rank", "step", "op", "kind", "stage", "group", "seq", "bytes"),
    *(name + unit for name in ("duration", "start") for unit in ("", "_s", "_ms", "_us", "_ns")),
)
_ROLE_OF = {
    name: (role, order) for role, names in ROLES.items() for order, name in enumerate(names)
}
# To the metric's own unit, by that unit.
_SCALES: dict[str, dict[str, float]] = {
    "MHz": {"mhz": 1, "ghz": 1e3, "hz": 1e-6},
    "C": {"c": 1, "°c": 1, "degc": 1, "celsius": 1},
    "W": {"w": 1, "watts": 1, "mw": 1e-3, "kw": 1e3},
    "J": {"j": 1, "mj": 1e-3, "joules": 1},
    "%": {"%": 1, "pct": 1, "percent": 1, "ratio": 100},
    "ratio": {"%": 0.01, "pct": 0.01, "percent": 0.01},
    "MiB": {
        "mib": 1,
        "mb": 1,
        "gib": 1024,
        "gb": 1024,
        "kib": 2**-10,
        "bytes": 2**-20,
        "b": 2**-20,
    },
    "B/s": {
        "b/s": 1,
        "s": 1,
        "kb/s": 1e3,
        "mb/s": 1e6,
        "gb/s": 1e9,
        "mib/s": 2**20,
        "gib/s": 2**30,
    },
    "s": {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
    "count": {"x": 1, "errs": 1, "count": 1, "total": 1},
}
_WITH_UNIT = re.compile(r"(.*?)[\s_]*(?:[\[(](?:in )?([^\])]*)[\])]|(?<=[\s_])([a-zA-Z%°/]+))\s*")


class Metric(NamedTuple):
    name: str
    scale: float = 1


@lru_cache(4096)
def _key(name: str) -> str:
    return re.sub(r"^dcgmfi(?:dev|prof)", "", re.sub(r"[\W_]", "", name.lower()))


@cache
def _catalogue() -> tuple[dict[str, Metric], dict[str, str]]:
    text = (files("gpu_forensics.parsers.formats.telemetry") / "metrics.yaml").read_bytes()
    entries = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    metrics = {
        _key(alias): Metric(name, float(scale or 1))
        for name, entry in entries.items()
        for alias, _, scale in (str(n).partition("*") for n in [name, *entry["names"]])
    }
    return metrics, {name: entry["unit"] for name, entry in entries.items()}


def unit_scale(metric: str, unit: str) -> float | None:
    return _SCALES.get(_catalogue()[1][metric], {}).get(unit.lower())


@lru_cache(maxsize=4096)
def find_metric(name: str) -> Metric | None:
    metrics = _catalogue()[0]
    split = _WITH_UNIT.fullmatch(name.strip())
    if _key(name) in metrics and not (split and split[2]):
        return metrics[_key(name)]
    if split and (metric := metrics.get(_key(split[1]))):
        scale = unit_scale(metric.name, split[2] or split[3] or "")
        return Metric(metric.name, scale) if scale else None
    return None


def find_role(name: str) -> tuple[str, int] | None:
    if name.strip() == "__name__":
        return "metric", -1
    return _ROLE_OF.get(_key(name)) or _ROLE_OF.get(_key(re.sub(r"\s*[(\[].*", "", name)))


def check_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's own names, keyed as `renamed` looks them up."""
    for theirs, ours in columns.items():
        if ours not in (*ROLES, *TIMING_COLUMNS) and not find_metric(ours):
            near = get_close_matches(ours, [*_catalogue()[1], *ROLES, *TIMING_COLUMNS], 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise InputError(f"column {theirs}: {ours!r} is not a known metric or role{hint}")
    return {_key(name): ROLES[ours][0] if ours in ROLES else ours for name, ours in columns.items()}


def renamed(name: str, columns: Mapping[str, str]) -> str:
    return columns.get(_key(name), name)
