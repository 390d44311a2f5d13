"""An entry of the catalogue: how a cause is known, and what to do about it."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from gpu_forensics.parsers.evidence.faults import ActionKind

FALLBACK = -10  # from this priority down, an entry is tried on the deepest error alone

Variant = Literal["default", "nvidia", "amd", "slurm", "kubernetes", "pbs", "lsf"]
Restart = Literal["yes", "elsewhere", "no"]


def _as_variants(value: object) -> object:
    return {"default": value} if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_word(value: object) -> object:
    """YAML reads a bare yes or no as a truth value."""
    return ("yes" if value else "no") if isinstance(value, bool) else value


Variants = Annotated[dict[Variant, str], BeforeValidator(_as_variants)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class Cause(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    cause: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,80}$")
    title: str = ""
    # Its conditions. All that are given must hold.
    faults: Names = ()
    signatures: Names = ()
    error: str | None = None
    frames: str | None = None
    log: str | None = None
    when: str | None = None
    priority: int = 0
    # Its remedy
    kind: ActionKind | None = None  # None for the fault's usual one
    says: str = ""
    do: Variants
    otherwise: str = ""
    command: Variants = {}
    restart: Annotated[Restart | None, BeforeValidator(_as_word)] = None
    on_one_host: bool = False
    source: str = ""
    examples: Names = ()

    @cached_property
    def patterns(self) -> dict[str, str]:
        given = {"error": self.error, "frames": self.frames, "log": self.log}
        return {key: pattern for key, pattern in given.items() if pattern}

    @cached_property
    def rank(self) -> tuple[int, int]:
        """Of two that match, the higher priority wins, and then the one with more conditions."""
        return self.priority, len(self.patterns) + bool(self.signatures) + bool(self.when)

    @cached_property
    def is_a_fallback(self) -> bool:
        """It goes by no more than an errno, a library or an exception's class."""
        return self.priority <= FALLBACK and not (self.faults or self.signatures)
