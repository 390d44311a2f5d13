"""How a launch ended when nothing failed of itself: finished, stopped, or without a word."""

import math
from collections.abc import Callable, Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest, precedes
from gpu_forensics.features.pace.coverage import has_only_host_times, why_not_compared
from gpu_forensics.parsers.evidence.rows import Row
from gpu_forensics.rules.hypothesis import (
    JOB,
    NOBODY,
    UNCLEAR,
    Cues,
    Hypothesis,
    Proof,
    weight_of,
)
from gpu_forensics.rules.phrases import duration

_ONLY_PLACES = {"collected-host", "slurm-topology", "ibnetdiscover", "host-topology"}
_SURE_CAUSE = 0.6
_NAMES_ITS_SENDER = 0.8  # a stop signature's strength


def stopped(launch: Launch) -> Iterator[Hypothesis]:
    timeline = launch.timeline
    for stop in timeline.stops[:1]:
        signature = stop.signature
        # Its peers wait for a lost task until the limit, if the launcher does not end them.
        lost_a_task = not timeline.course.rows and any(
            precedes(death.event, stop) for death in timeline.failures
        )
        yield Hypothesis(
            "stopped",
            signature.fault or "cancelled",
            JOB,
            {
                **stop_cues(launch, signature.strength, lost_a_task),
                "stop.output_after": max(0, math.log10(1 + launch.lines_after(stop)) - 2),
                "stop.after_the_finish": bool(timeline.course.finish),
            },
            signature.says or "was stopped",
            (Proof(stop.quote, "the stop, with no failure before it"),),
            time=stop.time,
            could_be=("preempted", "time_limit") if signature.strength < _NAMES_ITS_SENDER else (),
            advice=signature.advice,
            topic=signature.topic,
        )


def stop_cues(launch: Launch, strength: float, has_failed: bool = False) -> Cues:
    """A stop often only ends a job that had already failed."""
    timeline = launch.timeline
    has_failed |= launch.hung or any(t.strength >= _SURE_CAUSE for t in timeline.troubles)
    could_not_connect = bool(timeline.echoes_about("link", "connect", "rendezvous"))
    return {
        "stop.strength": weight_of(strength),
        "stop.after_a_failure": has_failed,
        "stop.after_network_errors": could_not_connect and not has_failed,
    }


def terminated(launch: Launch) -> Iterator[Hypothesis]:
    """A worker that died of SIGTERM when nothing had failed was stopped from outside."""
    timeline = launch.timeline
    if timeline.failures or timeline.echoes or timeline.troubles or timeline.stops:
        return
    for death in [death for death in timeline.deaths if death.manner == "terminated"][:1]:
        yield Hypothesis(
            "terminated",
            "cancelled",
            JOB,
            {"stop.bare_signal": 1},
            "was stopped by a signal from outside",
            (Proof(death.event.quote, "a signal, with no failure before it"),),
            could_be=("preempted",),
            topic="signal",
        )


def finished(launch: Launch) -> Iterator[Hypothesis]:
    timeline = launch.timeline
    stated = None if _only_exited(launch) else timeline.course.finish
    if finish := stated or launch.sign_off:
        cue = "finish.stated" if stated else "finish.sign_off"
        yield from finished_at(launch, finish, "finished", {cue: 1})


def _only_exited(launch: Launch) -> bool:
    """Probes that saw every rank exit, but could not have seen a slow GPU, clear no run."""
    finish = launch.timeline.course.finish
    return bool(finish and not finish.line) and has_only_host_times(launch.rows.traces)


def finished_at(
    launch: Launch,
    finish: Row,
    rule: str,
    cues: Cues,
    is_harmless: Callable[[Row], bool] = lambda _: False,
) -> Iterator[Hypothesis]:
    """No finish clears a failed exit, or a grave line that came after it."""
    timeline = launch.timeline
    if timeline.failures or timeline.facts("failure_status"):
        return
    note = "the run reached its end" if finish.line else "every rank's probe recorded a clean exit"
    proof = Proof(finish.quote, note)
    grave = (each.row for each in launch.unexplained if each.is_last_word(finish))
    if last_words := next((row for row in grave if not is_harmless(row)), None):
        if rule == "finished":
            says = "reached its end, but logged an error that nothing explains"
            proofs = Proof(last_words.quote, "an alarming line that nothing explains"), proof
            yield Hypothesis("unexplained", "unknown", UNCLEAR, {"finish.spoilt": 1}, says, proofs)
        return
    doubts = {
        "finish.despite_errors": bool(timeline.troubles or timeline.echoes),
        "finish.despite_a_stop": bool(timeline.stops),
    }
    yield Hypothesis(
        rule, "none", NOBODY, {**cues, **doubts}, "finished", (proof,), time=finish.time
    )


def only_echoes(launch: Launch) -> Iterator[Hypothesis]:
    """An echo with nothing before it is the best that the files offer."""
    timeline = launch.timeline
    echoes = [e for e in timeline.echoes if e.signature.fault and e.signature.points_at != "peer"]
    if echo := max(echoes, key=lambda echo: echo.signature.strength, default=None):
        signature = echo.signature
        at_start = not timeline.course.last or signature.fault != "net_setup"
        is_its_own = signature.topic == "rendezvous" or signature.fault == "net_link"
        if is_its_own or (at_start and not timeline.echoes_about("peer_lost")):
            after_an_exit = any(precedes(death.event, echo) for death in timeline.failures[:64])
            yield Hypothesis(
                "only_echoes",
                signature.fault or "unknown",
                JOB if signature.fault == "net_setup" else UNCLEAR,
                {
                    "echo.strength": weight_of(signature.strength),
                    "echo.after_an_exit": after_an_exit,
                    "echo.output_after": 0
                    if timeline.failures
                    else math.log10(1 + launch.lines_after(echo)),
                },
                signature.says,
                (Proof(echo.quote, "no earlier error explains it"),),
                advice=signature.advice,
                time=echo.time,
            )


def nothing_wrong(launch: Launch) -> Iterator[Hypothesis]:
    """With no log, proposes that the nodes' files or the ranks' records show no fault."""
    rows = launch.rows.traces
    if launch.unread or launch.rows.outputs:
        return
    if not launch.node.has_job and launch.sources - _ONLY_PLACES:
        says = "shows no fault of a kind that is known here"
        yield Hypothesis("nothing_wrong", "none", NOBODY, {"quiet.nodes": 1}, says, ())
    is_open = any(trace.ending == "none" for trace in rows.traces) or "py-spy" in launch.sources
    is_open |= not launch.slowness and bool(why_not_compared(rows) or has_only_host_times(rows))
    if rows.reports and not (launch.has_failed or rows.outliers or rows.stacks or is_open):
        proof = Proof(rows.reports[0], "no rank is stuck or late")
        cues = {"quiet.records": 1}
        yield Hypothesis("nothing_wrong", "none", NOBODY, cues, "shows no fault", (proof,))


def cannot_tell(launch: Launch) -> Iterator[Hypothesis]:
    """Always proposed, so that every other answer has to be better than none."""
    timeline = launch.timeline
    if first := earliest(timeline.echoes) or earliest(death.event for death in timeline.deaths):
        says = "failed, but the files hold only the echoes of a cause that is not in them"
        proofs = [Proof(first.quote, "the first sign of failure")]
    else:
        says = _under_way(launch) or f"cannot be judged{_why_not(launch)}"
        last = timeline.course.last or next(reversed(launch.rows.last_lines), None)
        note = "the last step" if timeline.course.last else "the last sign of life"
        proofs = [Proof(last.quote, note)] if last else []
    cues = {
        "silence.no_error": not launch.has_failed,
        "silence.in_mid_run": not launch.has_failed and timeline.course.has_steps_left,
    }
    yield Hypothesis("cannot_tell", "unknown", UNCLEAR, cues, says, tuple(proofs))


def _under_way(launch: Launch) -> str | None:
    state, idle = launch.liveness.state, launch.liveness.idle
    if state == "stalled" and idle:
        return f"has logged no step for {duration(idle)}; it hangs, or was killed without a word"
    return "is running" if state == "running" else None


def _why_not(launch: Launch) -> str:
    if _only_exited(launch):
        return ": every rank exited cleanly, but the probe files would not show a slow GPU"
    if launch.rows.outputs:
        if launch.last_lines.keys() <= launch.not_understood:
            return ": no file is of a kind that is known here"
        return ": its logs just stop, with neither an error nor an end"
    if launch.unread:
        return f" without {launch.unread[0]}, which could not be read"
    if reason := why_not_compared(launch.rows.traces):
        return f": {reason}"
    if has_only_host_times(launch.rows.traces):
        return ": its ranks' records show no hang, but would not show a slow GPU"
    if any(trace.ending == "none" for trace in launch.rows.traces.traces):
        return ": no rank was stuck or late, and it still runs or was killed"
    return ": these files show neither a fault nor an end"
