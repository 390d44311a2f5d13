"""Telling a watched job that hangs from one that finished in words of its own."""

from gpu_forensics.features.launch import launches_of
from gpu_forensics.models.model import Model
from gpu_forensics.models.reader.launch import READS_AS_AN_END
from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.reasoning.judging import Engine, Judged, judge
from gpu_forensics.reasoning.launches import decide


def unless_it_signed_off(
    launches: list[Judged], evidence: Evidence, model: Model | None, engine: Engine
) -> list[Judged]:
    """The launches as a post-mortem would judge them, if that plainly finds a finish.

    Only where silence is all that speaks for a hang, and no probe shows that the ranks live.
    """
    lead = decide(launches)[0]
    if not lead.best.cues.get("hang.silence") or lead.best.locus.accuses or lead.launch.traces:
        return launches
    afterwards = [judge(each, model, engine) for each in launches_of(evidence)]
    best = decide(afterwards)[0].best
    is_plain = best.is_taught or best.cues.get("ending.last_lines", 0) >= READS_AS_AN_END
    return afterwards if best.fault == "none" and is_plain else launches
