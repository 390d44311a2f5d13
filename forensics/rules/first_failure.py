"""Errors that are causes: whose they are, or that they are everyone's."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest, precedes
from gpu_forensics.features.logs.timeline import Trouble
from gpu_forensics.parsers.evidence.rows import Event
from gpu_forensics.parsers.joblog.matcher import ANY_EXCEPTION
from gpu_forensics.rules.hypothesis import DECISIVE, Cues, Hypothesis, Proof, weight_of
from gpu_forensics.rules.scope import Scope, scopes_of

_LOOKALIKES = {
    "maybe_hardware": ("gpu_lost",),
    "process_crash": ("host_oom",),
}
_NUMBERS = re.compile(r"0x[0-9a-f]+|[0-9][0-9.]*(?: ?[KMG]iB)?")
_COMPARED = 120  # characters, since a quote is cut at a fixed length
_LINES_OF_A_REPORT = 50  # an error that is further on than this is another one


def first_failure(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the clearest line of each fault, as a rank's, a host's and the whole job's."""
    groups: defaultdict[str, list[Trouble]] = defaultdict(list)
    for trouble in launch.timeline.troubles:
        if trouble.event.signature.topic != "disagreement":
            groups[trouble.fault].append(trouble)
    leads = {fault: _lead(group) for fault, group in groups.items()}
    for fault, group in groups.items():
        lead = leads[fault]
        # Weak lines of the same fault are mostly its echoes, and must not widen its scope.
        peers = [t for t in group if t.strength >= 0.7 * lead.strength or _is_witness(t, lead)]
        if lead.event.signature.points_at != "job":  # a banner's writer is only the first node
            peers = [t for t in peers if t.event.signature.points_at != "job"]
        if lead.event.signature.role == "exit":  # weaker errors than that came in the clear-up
            peers = [t for t in peers if t.event.signature.role == "exit"]
        troubles = _same_error(lead, _in_order(peers))
        cues = _line_cues(launch, lead, troubles, list(leads.values()))
        for scope in scopes_of(launch, lead, troubles):
            yield _hypothesis(lead, troubles, scope, cues)


def _line_cues(launch: Launch, lead: Trouble, alike: list[Trouble], leads: list[Trouble]) -> Cues:
    event, timeline = lead.event, launch.timeline
    is_death = event.signature.role == "exit"
    is_remark = not is_death and not event.raised
    lines_after = min(launch.lines_after(each.event) for each in (lead, *alike))
    has_later_error = is_remark and any(
        other.event.raised
        and other.event.file == event.file
        and other.event.line > event.last_line + _LINES_OF_A_REPORT
        for other in timeline.troubles
    )
    return {
        "line.strength": weight_of(lead.stated),
        **{f"line.{doubt}": 1 for doubt in lead.doubts},
        "line.plain_exception": "exception" in event.fields and not lead.doubts,
        "line.raised": event.raised,
        "line.uncaught": event.from_top,
        "line.bare_exit": is_death,
        "line.no_failure_followed": is_remark and not (timeline.failures or timeline.echoes),
        "line.came_later": any(_came_first(other, lead) for other in leads),
        "line.later_error": has_later_error,
        "line.script_went_on": has_later_error and "from_shell" in lead.doubts,
        "line.steps_after": bool(timeline.course.count_after(event.file, event.last_line))
        and not timeline.failures,
        "line.output_after": 0 if timeline.failures else math.log10(1 + lines_after),
    }


def _time_and_place(event: Event) -> tuple[float, int, str]:
    """Where the files do not order two errors, their names must not either."""
    return event.time or math.inf, event.process.rank or 0, event.process.host or ""


def _in_order(troubles: list[Trouble]) -> list[Trouble]:
    """Each file's own order is kept. Files go by the first error in them that has an owner."""
    owned = (trouble.event for trouble in reversed(troubles) if not trouble.process.shared)
    firsts = {event.file: _time_and_place(event) for event in owned}
    return sorted(troubles, key=lambda trouble: firsts.get(trouble.event.file, (math.inf, 0, "")))


def _lead(group: list[Trouble]) -> Trouble:
    top = max(trouble.strength for trouble in group)
    best = {t.event: t for t in group if t.strength >= top - 0.011}
    events = sorted(best, key=_time_and_place)
    direct = [event for event in events if not event.relayed] or events
    final = [event for event in direct if event.from_top or event.origin.rank is not None]
    return best[earliest(final or direct) or direct[0]]


def _is_witness(trouble: Trouble, lead: Trouble) -> bool:
    """A kill names the process that an out-of-memory report does not."""
    return lead.event.signature.topic == "oom_kill" and trouble.strength > 0.4


def _same_error(lead: Trouble, troubles: list[Trouble]) -> list[Trouble]:
    """Of plain exceptions, those of the lead's type; others are their own story."""
    if "exception" not in lead.event.fields:
        return troubles
    kinds = Counter(t.event.fields.get("exception") for t in troubles if t.process is lead.process)
    if lead.process.shared:
        kinds = Counter([lead.event.fields["exception"]])
    return [trouble for trouble in troubles if trouble.event.fields.get("exception") in kinds]


def _came_first(other: Trouble, lead: Trouble) -> bool:
    """Whether another process's real error preceded this one."""
    is_other = other.process is not lead.process and not other.process.shared
    return (
        is_other
        and other.strength >= 0.75
        and lead.strength < DECISIVE
        and lead.event.signature.topic != "oom_kill"  # the scheduler reports a kill late
        and precedes(other.event, lead.event)
    )


def _hypothesis(lead: Trouble, troubles: list[Trouble], scope: Scope, cues: Cues) -> Hypothesis:
    signature = lead.event.signature
    is_death = signature.role == "exit"
    is_a_hosts = is_death and scope.locus.blame == "host"
    return Hypothesis(
        "first_failure",
        lead.fault,
        scope.locus,
        {**cues, **scope.cues},
        f"had a process that {lead.says}" if is_a_hosts else lead.says,
        _proofs(lead, troubles, scope),
        advice=signature.advice,
        time=lead.event.time,
        is_any_exception=signature.id == ANY_EXCEPTION,
        is_decisive=lead.strength >= DECISIVE,
        could_be=_LOOKALIKES.get(lead.fault if is_death else signature.topic or "", ()),
        topic=signature.topic,
        detail=scope.detail,
    )


def _proofs(lead: Trouble, troubles: list[Trouble], scope: Scope) -> tuple[Proof, ...]:
    shown = {lead.process: lead}
    for trouble in troubles:
        if len(shown) < 8:
            shown.setdefault(trouble.process, trouble)
    lines = Counter[str]()
    for trouble in troubles or [lead]:
        lines[_without_numbers(trouble.event)] += trouble.event.count if trouble.event.raised else 1
    proofs = []
    for trouble in shown.values():
        event = trouble.event
        note = "the first error that is not an echo" if trouble is lead else "the same fault"
        note += f", raised from {event.where}" if event.where else ""
        about = None if event.process.shared else event.process
        proofs.append(Proof(event.quote, note, about, lines.pop(_without_numbers(event), 0)))
    return proofs[0], *scope.proofs, *proofs[1:]


def _without_numbers(event: Event) -> str:
    return _NUMBERS.sub("", event.text)[:_COMPARED]
