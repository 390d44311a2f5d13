"""What a group of failed jobs shares that the healthy jobs do not."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy.stats import hypergeom

from gpu_forensics.store.tables import Row

_KINDS = ("transport", "version", "setting", "host", "switch", "domain", "world_size")
_PLACES = ("host", "switch", "domain")
_NEARLY_ALL = 0.8
_AT_MOST_AS_COMMON = 2 / 3  # among the healthy jobs
_CHANCE = 0.05
_MOST_PLACES = 4  # large jobs have many hosts in common, and that singles out none
_SHOWN = 3


class Trait(NamedTuple):
    kind: str
    name: str
    value: str


class Tally:
    """How many jobs have each trait, and how many show whether they have it."""

    def __init__(self, runs: pd.DataFrame) -> None:
        jobs = runs.drop_duplicates("job_id", keep="last")
        self.jobs = len(jobs)
        self.having: Counter[Trait] = Counter()
        self._showing: Counter[tuple[str, str]] = Counter()
        self._with_nccl_log = 0
        for text, count in jobs["setup"].value_counts().items():
            setup = json.loads(text)
            # NCCL names every variable that it reads, so in its log an absence tells.
            has_nccl_log = "network" in setup.get("transport", ())
            self._with_nccl_log += count * has_nccl_log
            for kind in setup.keys() & _KINDS:
                for name, value in setup[kind].items():
                    self.having[Trait(kind, name, value)] += count
                    self._showing[kind, name] += count * (kind != "setting" or not has_nccl_log)
        for kind, column in zip(_PLACES, ("hosts", "switches", "domains"), strict=True):
            places = [own for own in jobs[column].dropna() if len(own)]
            self._showing[kind, kind] = len(places)
            for name, count in Counter(name for own in places for name in own).items():
                self.having[Trait(kind, kind, name)] = count
        self.values_of_kind = Counter(trait.kind for trait in self.having)

    def showing(self, trait: Trait) -> int:
        also = self._with_nccl_log if trait.kind == "setting" else 0
        return self._showing[trait.kind, trait.name] + also

    def nearly_all_have(self, trait: Trait) -> bool:
        """Of those that show it, who must be at least half."""
        showing = self.showing(trait)
        return 2 * showing >= self.jobs and self.having[trait] >= _NEARLY_ALL * showing


def shared_traits(failed: Tally, healthy: Tally, with_places: bool = True) -> list[Trait]:
    """The least likely by chance first. A job that does not log a trait counts for no side."""
    ranked = sorted(
        (chance, _KINDS.index(trait.kind), trait)
        for trait, chance in _chances(failed, healthy)
        if with_places or trait.kind not in _PLACES
    )
    return [trait for *_, trait in ranked[:_SHOWN]]


def _chances(failed: Tally, healthy: Tally) -> Iterator[tuple[Trait, float]]:
    common = [t for t, count in failed.having.items() if count > 1 and failed.nearly_all_have(t)]
    of_kind = Counter(trait.kind for trait in common)
    for trait in common:
        have, show = failed.having[trait], failed.showing(trait)
        others_have, others_show = healthy.having[trait], healthy.showing(trait)
        is_place = trait.kind in _PLACES
        if not others_show or others_have / others_show > _AT_MOST_AS_COMMON * have / show:
            continue
        if is_place and of_kind[trait.kind] > _MOST_PLACES:
            continue
        # Fisher's exact test. Any one of the fleet's places might have been the shared one.
        chance = float(hypergeom.sf(have - 1, show + others_show, have + others_have, show))
        chance *= max(1, healthy.values_of_kind[trait.kind]) if is_place else 1
        if chance <= _CHANCE:
            yield trait, chance


def trait_row(trait: Trait, failed: Tally, healthy: Tally, family: str | None) -> Row:
    return {
        **trait._asdict(),
        "family": family,
        "jobs": int(failed.having[trait]),
        "jobs_showing": int(failed.showing(trait)),
        "jobs_compared": failed.jobs,
        "healthy_jobs": int(healthy.having[trait]),
        "healthy_jobs_showing": int(healthy.showing(trait)),
    }
