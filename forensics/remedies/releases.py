"""Releases with a known hang, leak or crash, where the log shows that the job ran one."""

import re
from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, ConfigDict

from gpu_forensics.features.logs.versions import versions_of
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.io.yaml_file import Loader
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.verdict import Action

NAMES = {"nccl": "NCCL", "torch": "PyTorch", "deepspeed": "DeepSpeed", "vllm": "vLLM"}


class Release(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    package: str
    since: str
    fixed: str
    problem: str  # completes "NCCL 2.26.2 ..."
    shows_as: tuple[str, ...]  # faults, their families, or "crash"
    log: str | None = None  # a pattern for the feature that it concerns
    source: str

    def includes(self, version: str) -> bool:
        return _numbers(self.since) <= _numbers(version) < _numbers(self.fixed)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in re.findall(r"[0-9]+", version)[:3])


@cache
def known_releases() -> tuple[Release, ...]:
    text = (files("gpu_forensics.remedies") / "releases.yaml").read_bytes()
    return tuple(Release(**entry) for entry in yaml.load(text, Loader))


def upgrades(situation: Situation) -> list[Action]:
    """At most one: a known bug is a lead, and no proof that it struck this run."""
    fault, timeline = situation.best.fault, situation.launch.timeline
    signs = {fault, family_of(fault), fault.removeprefix("process_")}
    versions = versions_of(timeline)
    for release in known_releases() if versions else ():
        version = versions.get(release.package)
        if not (version and release.includes(version) and signs & set(release.shows_as)):
            continue
        if release.log is None or re.search(release.log, _shown_in_log(situation), re.MULTILINE):
            known = f"{NAMES.get(release.package, release.package)} {version} {release.problem}."
            text = f"{known} If that fits, move to {release.fixed} or later."
            return [Action(kind="investigate", text=text)]
    return []


def _shown_in_log(situation: Situation) -> str:
    facts = (e.text for e in situation.launch.rows.events[:2000] if e.signature.role == "fact")
    return "\n".join([*(each.wording for each in situation.errors), situation.text_nearby, *facts])
