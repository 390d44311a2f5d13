"""Sorting a launch's alarms into causes, echoes of causes, and those that the job outlived."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from gpu_forensics.features.logs.course import Course
from gpu_forensics.features.logs.deaths import Death, find_deaths
from gpu_forensics.features.logs.order import FirstOf, precedes
from gpu_forensics.features.logs.survival import CERTAIN, WAITING, Survival, trained_on_after
from gpu_forensics.parsers.evidence.rows import Event, LaunchRows, Process

Doubt = Literal["after_echo", "outlived", "only_logged", "from_shell"]

# These only choose among one process's or one fault's lines. The scorer has weights of its own.
_DISCOUNTS: dict[Doubt, float] = {
    "after_echo": 0.45,
    "outlived": 0.45,
    "only_logged": 0.55,
    "from_shell": 0.75,
}
_DOUBTED = 0.45
_ERROR_NAME = re.compile(r"\w(?:Error|Exception)$")
_DEATHS = {
    "crash": ("process_crash", 0.78, "crashed in native code"),
    "killed": (
        "process_crash",
        0.62,
        "was killed by SIGKILL, which may mean that host memory ran out",
    ),
    "abort": ("process_crash", 0.5, "aborted without saying why"),
    "error": ("app_exception", 0.42, "exited with an error that these files do not show"),
}


@dataclass(slots=True)
class Trouble:
    """A possible cause, and what in its surroundings speaks against it."""

    event: Event
    fault: str
    stated: float  # the strength of such a line, wherever it stands
    says: str
    doubts: tuple[Doubt, ...] = ()

    @property
    def strength(self) -> float:
        return self.stated * math.prod(_DISCOUNTS[doubt] for doubt in self.doubts)

    @property
    def process(self) -> Process:
        return self.event.process


class Timeline:
    def __init__(self, rows: LaunchRows) -> None:
        self.rows = rows
        self.course = Course(rows)
        self._by_topic: defaultdict[str | None, list[Event]] = defaultdict(list)
        for event in rows.events:
            self._by_topic[event.signature.topic].append(event)
        deaths = find_deaths(rows.events)
        stops = [event for event in rows.events if event.signature.role == "stop"]
        stops = [s for s in _without_earlier_lives(stops) if not trained_on_after(self.course, s)]
        self.stops = _real_stops(stops, deaths, rows.events)
        real = set(self.stops)
        self._cleared_up = FirstOf(stop for stop in stops if stop not in real)
        self._stopped = FirstOf(self.stops)
        self._lost_a_node = FirstOf(e for e in rows.events if _is_node_loss(e))
        self.deaths = [death for death in deaths if not self._stopped.precedes(death.event)]
        self.failures = [death for death in self.deaths if not death.is_cleanup]
        self._died = {death.process for death in self.failures if not death.process.shared}
        self._survival = Survival(rows, self.course, self.stops, self.failures)
        self.outlived: list[Event] = []
        self.echoes = [event for event in self._live("echo") if not self._outlive(event)]
        self.echoes_of: defaultdict[Process, list[Event]] = defaultdict(list)
        for echo in self.echoes:
            self.echoes_of[echo.process].append(echo)
        self._waited = FirstOf(self.echoes_about(*WAITING, "watchdog_kill"))
        self._trapped = FirstOf([*self.echoes_about("kernel_timeout"), *self.facts("nan_check")])
        self.troubles = self._find_troubles()

    def facts(self, topic: str) -> list[Event]:
        return self._by_topic.get(topic, [])

    def echoes_about(self, *topics: str) -> list[Event]:
        return [echo for echo in self.echoes if echo.signature.topic in topics]

    @property
    def size(self) -> int:
        """The number of processes, or the fewest that the files allow."""
        closed = {event.process for event in self.facts("closed") if event.process.rank is None}
        return self.rows.world_size or max(len(self.rows.ranks), len(closed | self._died))

    def _live(self, role: str) -> list[Event]:
        return [
            event
            for event in self.rows.events
            if event.signature.role == role
            and (event.signature.strength >= CERTAIN or not self._stopped.precedes(event))
        ]

    def _outlive(self, event: Event) -> bool:
        """Notes and says whether the run went on after the event."""
        if outlived := self._survival.outlived(event):
            self.outlived.append(event)
        return outlived

    def _find_troubles(self) -> list[Trouble]:
        raised = {e.fields.get("exception") for e in self.facts("exception") if e.raised}
        troubles = []
        for event in _of_last_life(self._live("cause"), self.facts("chained")):
            doubts, form, signature = self._doubts(event), _form(event, raised), event.signature
            if doubts is not None and form is not None and signature.fault:
                stated = signature.strength
                troubles.append(
                    Trouble(event, signature.fault, stated, _says(event), doubts + form)
                )
        return _strongest_of_each(troubles + self._deaths_as_troubles(troubles))

    def _doubts(self, event: Event) -> tuple[Doubt, ...] | None:
        """None where the run plainly went on."""
        if event.signature.topic == "nan_loss":
            return None if self.course.recovered_after(event) else ()
        if event.signature.topic == "last_words":
            return () if self._survival.is_last_word(event) else None
        if self._outlive(event):
            return self._doubts_of_outlived(event)
        # A lost node is noticed only after the errors that it causes.
        if event.signature.strength >= CERTAIN or event.relayed or _is_node_loss(event):
            return ()
        if self._follows_echo(event) or (not event.from_top and self._cleared_up.precedes(event)):
            return ("after_echo",)
        is_a_trap = event.signature.fault == "cuda_error" and self._trapped.precedes(event)
        if is_a_trap or self._lost_a_node.precedes(event):
            return ("after_echo",)
        own = self.echoes_of.get(event.process, [])
        went_on = not event.process.shared and any(e.signature.topic == "watchdog" for e in own)
        is_caught = went_on and event.signature.topic == "exception" and not event.from_top
        return ("outlived",) if is_caught else ()

    def _doubts_of_outlived(self, event: Event) -> tuple[Doubt, ...] | None:
        """The steps after a traceback may only have been buffered."""
        if self._survival.was_caught(event) or not event.raised:
            return None
        if event.process in self._died:
            return ()
        may_be_buffering = event.from_top or bool(self.failures)
        return ("outlived",) if may_be_buffering and not self.course.finish else None

    def _follows_echo(self, event: Event) -> bool:
        own = [] if event.process.shared else self.echoes_of.get(event.process, [])
        # An NCCL error is followed by its detail, and a helper's loss by the helper's own error.
        leads = ("nccl_error", "follow_on", "helper_lost")
        return (self._waited.precedes(event) and (event.process.shared or bool(own))) or any(
            echo.signature.topic not in leads and precedes(echo, event) for echo in own
        )

    def _deaths_as_troubles(self, explained: list[Trouble]) -> list[Trouble]:
        troubles = []
        has_detail = bool(self.echoes or any(t.strength > _DOUBTED for t in explained))
        # Processes often crash while they tear down after someone's error.
        earlier = FirstOf(
            t.event
            for t in explained
            if (t.strength >= 0.8 and t.fault not in ("host_oom", "process_crash"))
            or (t.event.from_top and t.process.rank is not None and not t.doubts)
            or (t.process.shared and t.event.raised and t.event.count > 2)
        )
        for death in self.failures:
            if death.manner not in _DEATHS or (
                death.manner in ("error", "abort") and has_detail and not self._is_quiet(death)
            ):
                continue
            fault, strength, says = _DEATHS[death.manner]
            complained = not death.process.shared and death.process in self.echoes_of
            is_late = self._waited.precedes(death.event) or earlier.precedes(death.event)
            doubts: tuple[Doubt, ...] = ("after_echo",) if complained or is_late else ()
            troubles.append(Trouble(death.event, fault, strength, says, doubts))
        return troubles

    def _is_quiet(self, death: Death) -> bool:
        """Whether it died without a word, in files that say who wrote each complaint."""
        process = death.process
        all_signed = not any(other.shared for other in self.echoes_of)
        return process.rank is not None and process not in self.echoes_of and all_signed


def _is_node_loss(event: Event) -> bool:
    return event.signature.role == "cause" and event.signature.fault == "node_down"


def _without_earlier_lives(stops: list[Event]) -> list[Event]:
    """Drops a rank's signal if the rank writes it again, since its log was appended to between."""
    last = {(stop.file, stop.process, stop.signature.id): stop for stop in stops}
    return [s for s in stops if s.process.shared or last[s.file, s.process, s.signature.id] is s]


def _real_stops(stops: list[Event], deaths: list[Death], events: list[Event]) -> list[Event]:
    """Stops from outside. A signal that follows a failure is the launcher clearing up."""
    failed = FirstOf(
        [
            *(d.event for d in deaths if not d.is_cleanup and d.event.signature.topic != "summary"),
            *(
                e
                for e in events
                if e.signature.topic in ("oom_kill", "watchdog_kill")
                or e.signature.fault == "node_down"
            ),
        ]
    )
    real = [s for s in stops if s.signature.fault != "cancelled" or not failed.precedes(s)]
    return sorted(real, key=lambda stop: -stop.signature.strength)


def _of_last_life(causes: list[Event], chained: list[Event]) -> list[Event]:
    """A process dies once. A file with several fatal tracebacks of one rank was appended to."""
    fatal: defaultdict[tuple[str, Process], list[int]] = defaultdict(list)
    for event in causes:
        if event.from_top and not event.process.shared:
            fatal[event.file, event.process].append(event.last_line)
    refusals = [e for e in causes if e.signature.id == "torch.environment" and not e.raised][:64]
    links = {(event.file, event.process): event.last_line for event in chained}
    reborn = {
        key: sorted(lines)[-2]
        for key, lines in fatal.items()
        if len(lines) > 1 and links.get(key, 0) < sorted(lines)[-2]
    }
    for key, lines in fatal.items():  # a usage error ends a program too, without a traceback
        usage = (
            e.last_line for e in refusals if (e.file, e.process) == key and e.last_line < max(lines)
        )
        reborn[key] = max([reborn.get(key, 0), *usage])
    return [e for e in causes if e.last_line > reborn.get((e.file, e.process), 0)]


def _form(event: Event, raised: set[str | None]) -> tuple[Doubt, ...] | None:
    """A line that only looks like an exception, with no traceback, was most likely logged."""
    name = event.fields.get("exception")
    if name is None and event.signature.topic == "exception":
        return ("from_shell",)
    if name is None or event.raised or (name in raised and _ERROR_NAME.search(name)):
        return ()
    return ("only_logged",) if _ERROR_NAME.search(name) else None


def _says(event: Event) -> str:
    if "exception" not in event.fields:
        return event.signature.says or f"logged {event.signature.id}"
    return f"raised {event.fields['exception'].rpartition('.')[2]}"


def _strongest_of_each(troubles: list[Trouble]) -> list[Trouble]:
    """A process fails once: its other errors wrap that one or follow from it."""
    best: dict[Process, Trouble] = {}
    for trouble in troubles:
        held = best.get(trouble.process)
        if held is None or _weight(trouble) > _weight(held):
            best[trouble.process] = trouble
    return [t for t in troubles if t.process.shared or t.fault == best[t.process].fault]


def _weight(trouble: Trouble) -> float:
    return trouble.strength - 0.2 * (trouble.event.signature.topic == "exception")
