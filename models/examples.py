"""A labelled incident, reduced to what training needs."""

from dataclasses import dataclass

from gpu_forensics.features.vectors import Vector
from gpu_forensics.models.model import Claim


@dataclass
class Example:
    faults: list[str]  # acceptable ones, best first
    accused: bool
    may_accuse: bool
    job: Vector
    candidates: list[Vector]
    guilty: list[bool]
    claims: list[Claim]  # the rules', strongest first

    def is_right(self, claim: Claim) -> bool:
        if claim.fault not in self.faults:
            return False
        if not claim.accuses:
            return not self.accused
        names_culprit = claim.candidate is not None and self.guilty[claim.candidate]
        return names_culprit and (self.accused or self.may_accuse)
