"""Whether a reader has to weigh signs, for want of one that settles the matter."""

from collections.abc import Sequence

from .clues import Clue, Shows
from .labelling import log_signs
from .nodes.scene import Proof
from .sighting import Sighting
from .spread import Run


def is_subtle(
    run: Run, clues: Sequence[Clue], proofs: Sequence[Proof], sightings: Sequence[Sighting]
) -> bool:
    """With no cause, or no sign of it at all, there is nothing to weigh."""
    fault = run.story.fault
    if fault in ("none", "unknown"):
        return False
    contested = any(Shows.RIVAL in clue.shows for clue in clues)
    decisive = [strong and not contested for strong in log_signs(run, clues)]
    # An idle GPU among busy ones only hints at a hang.
    decisive += [fault != "hang_not_entered" for proof in proofs if proof.fault == fault]
    decisive += [seen.fault == fault and not seen.weak for seen in sightings]
    return bool(decisive) and not any(decisive)
