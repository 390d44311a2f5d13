"""Lines that compare two ranks. Every rank prints one, so the odd one out is the minority."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.rows import Event, Process
from gpu_forensics.rules.hypothesis import (
    DECISIVE,
    JOB,
    Hypothesis,
    Locus,
    Proof,
    at_host,
    weight_of,
)


def disagreement(launch: Launch) -> Iterator[Hypothesis]:
    events = [
        t.event for t in launch.timeline.troubles if t.event.signature.topic == "disagreement"
    ]
    if not events:
        return
    signature = events[0].signature
    events = [event for event in events if event.signature.id == signature.id]
    fault = signature.fault or "unknown"
    common = Hypothesis(
        "disagreement",
        fault,
        JOB,
        {"ranks.disagree": 1},
        "has ranks that disagree",
        tuple(Proof(event.quote, "two ranks that disagree") for event in events[:2]),
        advice=signature.advice,
        anomaly=fault if fault.startswith("hang") else None,
    )
    odd = _minority(launch, events)
    yield common.with_cues({"no_one.but_a_rank": bool(odd)})
    if odd:
        host = odd[0].host
        is_host = all(p.host == host for p in odd) and (len(odd) > 1 or fault == "launch_config")
        yield replace(
            common,
            locus=at_host(launch, host, *odd) if host and is_host else Locus("rank", tuple(odd)),
            cues={"line.strength": weight_of(signature.strength), "ranks.minority": 1},
            says=signature.says,
            is_decisive=signature.strength >= DECISIVE,
        )


def _minority(launch: Launch, events: list[Event]) -> list[Process]:
    ranks = launch.rows.ranks
    values: dict[int, str] = {}
    for event in events:
        for side in "ab":
            rank, value = event.number(f"rank_{side}"), event.fields.get(f"value_{side}")
            if rank is not None and value:
                values.setdefault(rank, value.rstrip(")"))
    if events[0].signature.fault == "launch_config":
        stated = {
            e.process.rank: e.fields["value"]
            for e in launch.timeline.facts("nccl_version")
            if e.process.rank is not None
        }
        values = stated if len(set(stated.values())) > 1 and len(stated) > len(values) else values
    counts = Counter(values.values()).most_common()
    if len(counts) < 2 or counts[0][1] == counts[1][1]:
        return []
    return [
        ranks.get(rank) or Process(rank) for rank in sorted(values) if values[rank] != counts[0][0]
    ]
