"""What goes wrong in each run, to whom and when, and the label that follows from it."""

import random
from dataclasses import dataclass
from typing import Any, Literal

from gpu_forensics.datasets.labels import Label

RANKS = 4
STEPS = 32
ONSET = 12
DELAY = 0.15  # seconds that a late rank, or a slow link, adds to a step of about 0.1 s
HANG_TIMEOUT = 4.0
MIB = 1 << 20

# A ring of four sends 1.5 times the 1 MiB of gradients; a pair sends them once, and activations.
BYTES_SENT_A_STEP = {"ddp": 1.5 * MIB, "hybrid": 1.125 * MIB}


@dataclass(frozen=True)
class Scenario:
    layout: str
    fault: str
    why: str
    quirk: str = ""  # what the training script does; `train` knows these names
    link: Literal["sound", "slow", "cut"] | None = None  # None: one host, over loopback

    @property
    def needs_namespaces(self) -> bool:
        return self.link is not None

    @property
    def hangs(self) -> bool:
        return self.fault.startswith("hang_")

    @property
    def slow_link_bits_per_second(self) -> int:
        return round(8 * BYTES_SENT_A_STEP[self.layout] / DELAY)

    def host_of(self, rank: int) -> str:
        # One rank a host, since with only two hosts a bad link has no side.
        return f"lab-n{rank if self.needs_namespaces else 0}"

    def plan(self, culprit: int, rng: random.Random) -> dict[str, Any]:
        """The training script's instructions."""
        after = range(ONSET, STEPS)
        late = {"late": [*after], "often_late": [ONSET, *rng.sample(after[1:], 7)]}
        return {
            "layout": self.layout,
            "steps": STEPS,
            "seed": rng.randrange(1 << 31),
            "quirk": self.quirk,
            "culprit": culprit,
            "onset": ONSET,
            "late_steps": late.get(self.quirk, []),
            "delay": DELAY,
            "timeout": HANG_TIMEOUT if self.hangs else 60.0,
        }

    def label(self, culprit: int) -> Label:
        host = self.host_of(culprit)
        why = self.why.format(rank=culprit, host=host, onset=ONSET, delay=DELAY)
        label = Label(
            faults=[self.fault], blame="nobody", needs=["probe"], basis="injected", why=why
        )
        if self.fault == "none":
            return label
        if not self.quirk:
            return label.model_copy(
                update={"blame": "unclear", "hosts": [host], "may_accuse": True}
            )
        return label.model_copy(update={"blame": "rank", "ranks": [culprit], "hosts": [host]})


def _scenarios(layout: str) -> dict[str, Scenario]:
    late = "Rank {rank} computes {delay} s longer"
    slow = "link of {host} is rate-limited from step {onset}"
    quirk, issues = {
        "ddp": ("other_op", "an all_gather while the others all_reduce"),
        "hybrid": ("other_size", "a larger all_reduce than the others"),
    }[layout]
    return {
        "healthy": Scenario(layout, "none", "Nothing is injected."),
        "healthy_checkpoint": Scenario(
            layout, "none", "Slow first steps, and a pause while rank 0 saves.", "pauses"
        ),
        "hang_not_entered": Scenario(
            layout, "hang_not_entered", "Rank {rank} stalls loading batch {onset}.", "stall"
        ),
        "hang_inconsistent": Scenario(
            layout, "hang_inconsistent", f"In step {{onset}} rank {{rank}} issues {issues}.", quirk
        ),
        "hang_in_transfer": Scenario(
            layout, "hang_in_transfer", "The link of {host} goes down in step {onset}.", link="cut"
        ),
        "slow_compute": Scenario(layout, "slow_compute", late + " from step {onset}.", "late"),
        "slow_compute_intermittent": Scenario(
            layout, "slow_compute", late + " in 8 steps, from step {onset}.", "often_late"
        ),
        "slow_network": Scenario(layout, "slow_network", f"The {slow}.", link="slow"),
        "slow_mixed": Scenario(layout, "slow_mixed", f"{late}, and the {slow}.", "late", "slow"),
        "healthy_hosts": Scenario(layout, "none", "Four hosts with sound links.", link="sound"),
    }


SCENARIOS: dict[str, Scenario] = {
    f"{layout}_{name}": scenario
    for layout in BYTES_SENT_A_STEP
    for name, scenario in _scenarios(layout).items()
}
