"""Conditions on how far a run had got, and on how it ended."""

from gpu_forensics.features.logs.deaths import Death
from gpu_forensics.parsers.evidence.faults import Phase
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.rules.phrases import duration

_MANY_STEPS, _FIRST_FEW_STEPS = 50, 10
_FIRST_FEW = 3  # collectives

Facts = dict[str, str]


def _holds(condition: object) -> Facts | None:
    return {} if condition else None


def in_phase(phase: Phase, situation: Situation) -> Facts | None:
    waits = (echo.number("wait_ms") for echo in situation.launch.timeline.echoes[:64])
    limit = next(filter(None, waits), None)
    facts = {"timeout": duration(limit / 1000)} if limit else {}
    return facts if situation.phase == phase else None


def waited_for_data(situation: Situation) -> Facts | None:
    has_waited = situation.launch.timeline.echoes_about("watchdog", "timeout")
    is_a_wait = has_waited and all(error.role != "cause" for error in situation.errors[:1])
    return in_phase("data_preparation", situation) if is_a_wait else None


def first_collective_everywhere(situation: Situation) -> Facts | None:
    """No rank is known to have stayed away from it."""
    launch, best = situation.launch, situation.best
    is_first = 0 < max((row.seq for row in launch.rows.collectives), default=0) <= _FIRST_FEW
    is_early = situation.phase == "first_collective" and is_first
    return _holds(is_early and (best.fault == "hang_in_transfer" or best.blame == "unclear"))


def first_collective_on_one_host(situation: Situation) -> Facts | None:
    rows = situation.launch.rows
    placed = sum(bool(process.host) for process in rows.ranks.values())
    is_alone = len(rows.all_hosts) == 1 and placed >= situation.launch.timeline.size
    return first_collective_everywhere(situation) if is_alone else None


def after_many_steps(situation: Situation) -> Facts | None:
    rows = situation.launch.timeline.course.rows
    steps = [row.step for row in rows if row.step is not None and row.phase == "training"]
    has_run = bool(steps) and (situation.step or 0) - min(steps) >= _MANY_STEPS
    return _holds(has_run and situation.phase == "training")


def soon_after_a_resume(situation: Situation) -> Facts | None:
    saved, step = situation.checkpoint, situation.step
    if saved is None or not saved.is_resumed or saved.step is None:
        return None
    return _holds((step or saved.step) - saved.step <= _FIRST_FEW_STEPS)


def before_any_step(situation: Situation) -> Facts | None:
    last = situation.launch.timeline.course.last
    return _holds(situation.launch.rows.outputs and (last is None or last.step == 0))


def at_the_last_batch(situation: Situation) -> Facts | None:
    last = situation.launch.timeline.course.last_counted
    is_counted = last and last.phase == "training" and (last.total or 0) > _MANY_STEPS
    return _holds(last and is_counted and 0 <= (last.total or 0) - (last.step or 0) <= 2)


def with_steps_left(situation: Situation) -> Facts | None:
    """Gives the time that they need, where one count spans the whole run."""
    course = situation.launch.timeline.course
    last, pace = course.last_counted, course.step_seconds
    if last is None or before_any_step(situation) is not None:
        return None
    is_whole_run = last.epoch is None and not last.epochs and "poch" not in last.text
    is_whole_run &= last.phase == "training" and (last.loss is not None or not last.is_bar)
    left = (last.total or 0) - (last.step or 0)
    return {"time_left": duration(left * pace)} if pace and left > 0 and is_whole_run else {}


def with_no_checkpoint(situation: Situation) -> Facts | None:
    return None if situation.checkpoint else with_steps_left(situation)


def _cited_death(situation: Situation) -> Death | None:
    cited = {error.row for error in situation.errors}
    return next((d for d in situation.launch.timeline.deaths if d.event in cited), None)


def killed(situation: Situation) -> Facts | None:
    death = _cited_death(situation)
    return _holds(death and death.manner == "killed")


def bare_exit(situation: Situation) -> Facts | None:
    """All that is cited is a status that is not zero."""
    death = _cited_death(situation)
    return _holds(death and death.manner == "error" and situation.errors[0].role == "exit")


def no_death_is_reported(situation: Situation) -> Facts | None:
    """Only its peers tell that it is gone."""
    is_echo = all(error.role == "echo" for error in situation.errors[:1])
    return _holds(is_echo or situation.best.rule in ("vanished", "dead_process", "ras_report"))


def with_no_failure(situation: Situation) -> Facts | None:
    return _holds(situation.launch.rows.outputs and not situation.launch.has_failed)


def still_runs(situation: Situation) -> Facts | None:
    return _holds(situation.launch.liveness.state == "running" and not situation.launch.has_failed)


def fell_silent_lately(situation: Situation) -> Facts | None:
    return _holds(situation.launch.liveness.state == "stalled" and not situation.launch.has_failed)


def hangs_now(situation: Situation) -> Facts | None:
    return _holds(situation.launch.liveness.hangs and situation.best.blame == "unclear")


def stopped_by_a_signal(situation: Situation) -> Facts | None:
    return _holds(situation.best.topic == "signal")
