"""What is worth knowing beside the verdict, without being its cause."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.node.signs import Sign
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.evidence.node import Gpu, Quote
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.text.hosts import fold_hosts
from gpu_forensics.reasoning.audit import audit
from gpu_forensics.reasoning.host_times import host_time_notes
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.rules.phrases import count, describe_process

_MAX_CONTEXT = 6
_WIDEST_ZONE_GAP = 14 * 3600
_WHEN = {
    "before_start": "before the job started",
    "outside": "outside the job's time",
    "earlier_in_run": "and the job ran on",
}


def notes_on(launch: Launch, best: Hypothesis) -> list[str]:
    cited = {proof.quote for proof in best.proofs}
    notes = [*best.notes, *launch.rows.notes]
    if family_of(best.fault) != "stop" and not best.locus.accuses:
        notes += host_time_notes(launch)
    if launch.slowdown and best.anomaly is None and not launch.has_failed:
        slow = launch.slowdown
        notes.append(
            f"Steps went from {slow.before:.3g} s to {slow.after:.3g} s at "
            f"{_place(slow.onset.quote)}; nothing here says why."
        )
    if (good := launch.baseline) and not launch.has_failed:
        is_usable = good.pace if launch.pace else good.timeline.course.step_seconds
        if not is_usable:
            notes.append(
                "The baseline holds no timings of this run's kind, so no pace was compared."
            )
    if unplaced := launch.topology.unplaced:
        notes.append(
            f"The topology does not list {count(len(unplaced), 'host')} of the job: "
            f"{fold_hosts(unplaced[:64])}. A switch that they share would be missed."
        )
    if shift := launch.node.guessed_offset:
        notes.append(
            f"The telemetry fits the job only if the job's clock is {shift / 3600:+g} h from "
            "it. That was assumed; set --timezone to be sure."
        )
    if outlived := [event for event in launch.timeline.outlived if event.quote not in cited]:
        first = outlived[0]
        notes.append(
            f"{count(len(outlived), 'alarming line')} did not end the run. The first is at "
            f"{_place(first.quote)}: {first.text[:120]}"
        )
    return notes + _context(launch, best, cited) + audit(launch)


def _place(quote: Quote) -> str:
    return f"{quote.file}:{quote.line}" if quote.line else quote.file


def _context(launch: Launch, best: Hypothesis, cited: set[Quote]) -> list[str]:
    told = {
        (sign.process, sign.alarm.fault) for sign in launch.node.signs if sign.alarm.quote in cited
    }
    distinct: dict[object, Sign] = {}
    for sign in sorted(
        launch.node.signs, key=lambda sign: -sign.alarm.strength * bool(sign.alarm.fault)
    ):
        alarm = sign.alarm
        is_told = (sign.process, alarm.fault) in told or (
            alarm.fault == best.fault and (sign.process in best.suspects or best.rule == "fabric")
        )
        if not is_told and (alarm.topic != "needs_a_job" or launch.node.has_job):
            distinct.setdefault(
                (
                    alarm.host,
                    (alarm.gpu and alarm.gpu.bus_id) or (alarm.gpu and alarm.gpu.index),
                    alarm.says[:12],
                ),
                sign,
            )
    notes = [_describe(launch, sign, best) for sign in list(distinct.values())[:_MAX_CONTEXT]]
    rest = len(distinct) - _MAX_CONTEXT
    return notes + ([f"The nodes logged {count(rest, 'lesser alarm')} more."] if rest > 0 else [])


def _describe(launch: Launch, sign: Sign, best: Hypothesis) -> str:
    alarm = sign.alarm
    subject = describe_process(Process(host=alarm.host, gpu=alarm.gpu or Gpu(), shared=True))
    says = (
        f"had a process ({alarm.name}) that {alarm.says}"
        if alarm.topic == "process"
        else alarm.says
    )
    why = "but the job did not use it" if sign.process is None else _WHEN.get(sign.timing)
    window = launch.node.window
    is_near = alarm.time and window.start and abs(alarm.time - window.start) < _WIDEST_ZONE_GAP
    if sign.process and why and is_near and alarm.utc_offset == 0 and window.utc_offset is None:
        why += ", if the job's clock is UTC (see --timezone)"
    lead = (
        "Also seen"
        if best.rule == "hardware" or best.fault == "none"
        else "Not taken for the cause"
    )
    return f"{lead}: {subject} {says}{f', {why}' if why else ''} ({_place(alarm.quote)})."
