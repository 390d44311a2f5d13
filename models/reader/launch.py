"""What the reader makes of one launch: its telling lines, and how its logs end."""

from collections import defaultdict
from functools import cached_property

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.lines import OpenLine
from gpu_forensics.features.vectors.candidates import Vector
from gpu_forensics.models.reader.reader import HARMLESS, Reader, Reading, Role
from gpu_forensics.models.scorer.weighing import logit
from gpu_forensics.parsers.evidence.rows import Process, Row

_WORTH_PROPOSING = 0.1
_MOST_OF_A_ROLE, _MOST_TROUBLES = 4, 50
_UNLIKE_A_FINISH, _USUAL = -6.0, logit(0.1)
READS_AS_AN_END, _MAY_BE_AN_END = logit(0.3) - _USUAL, logit(0.06) - _USUAL
_STAGES_OF_A_SCRIPT = 9


class Readings:
    def __init__(self, launch: Launch, reader: Reader) -> None:
        self._launch, self.read = launch, reader.read

    @cached_property
    def _standing(self) -> list[tuple[OpenLine, Reading]]:
        lines = (line for line in self._launch.open_lines if not line.is_outlived)
        read = ((line, self.read(line.row.text)) for line in lines)
        return [(line, reading) for line, reading in read if reading.taught != HARMLESS]

    def likeliest(self, role: Role) -> list[tuple[OpenLine, Reading]]:
        own = [pair for pair in self._standing if pair[1].roles[role] > _WORTH_PROPOSING]
        return sorted(own, key=lambda pair: -pair[1].roles[role])[:_MOST_OF_A_ROLE]

    @cached_property
    def likeliest_cause(self) -> float:
        """How much like a cause the best line is that was raised, or that has no signature."""
        troubles = self._launch.timeline.troubles[:_MOST_TROUBLES]
        raised = [
            self.read(trouble.event.text)
            for trouble in troubles
            if trouble.event.signature.role == "cause"
            and trouble.event.raised
            and not trouble.doubts
        ]
        unknown = (reading for _, reading in self.likeliest("cause"))
        return max((reading.roles["cause"] for reading in (*raised, *unknown)), default=0)

    @cached_property
    def taught(self) -> list[tuple[OpenLine, str]]:
        """For each fault that a site's lines show here, the one nearest to the end."""
        steps = [(line, self.read(line.row.text)) for line in self._launch.closing_steps]
        nearest = {reading.taught: line for line, reading in [*steps, *self._standing[::-1]]}
        return [(line, fault) for fault, line in nearest.items() if fault and fault != HARMLESS]

    @cached_property
    def farewell(self) -> Row | None:
        """A line to show for a finish, where anything speaks for one."""
        signs = ("ending.all_steps", "ending.round_epochs")
        shows_no_end = self.ending.get("ending.in_its_loop") or self.ending.get("ending.no_steps")
        is_unlike_an_end = self.ending.get("ending.last_lines", 0) < READS_AS_AN_END
        if shows_no_end and is_unlike_an_end and not any(map(self.ending.get, signs)):
            return None
        if self.ending.get("ending.last_lines", 0) < _MAY_BE_AN_END:
            return None  # any log that is cut in mid-run ends on lines that it had not printed yet
        if self._launch.liveness.state in ("running", "stalled"):
            return None
        row, course = self._most_like_a_finish, self._launch.timeline.course
        if any(tail.is_cut_off and row in tail.rows for tail in self._launch.tails):
            return None
        if row and course.count_after(row.file, row.line) > _STAGES_OF_A_SCRIPT:
            return None
        return self._most_like_a_finish

    @cached_property
    def _most_like_a_finish(self) -> Row | None:
        rows = (row for tail in self._launch.tails for row in (*tail.new, *tail.rows[:2]))
        return max(rows, key=self._as_finish, default=None)

    def is_taught_harmless(self, row: Row) -> bool:
        return self.read(row.text).taught == HARMLESS

    @cached_property
    def ending(self) -> Vector:
        tails, course = self._launch.tails, self._launch.timeline.course
        if not tails:
            return {}
        last = course.last_counted
        closing = [row for tail in tails for row in tail.rows[:2] if row in tail.new]
        # Another stream is often all start-up, and so all new.
        main = [tail for tail in tails if last and tail.rows[0].file == last.file] or tails
        has_left_its_loop = not all(tail.is_in_its_loop for tail in main)
        is_counted = bool(last and not last.is_bar and (last.total or 0) > _STAGES_OF_A_SCRIPT)
        epochs = next((row.epoch for row in reversed(course.rows) if row.epoch), 0)
        errors = (self.read(row.text).roles["cause"] for tail in tails for row in tail.rows[:3])
        return {
            "ending.last_line": self._best(closing),
            "ending.last_lines": self._best([*filter(None, [self._most_like_a_finish])]),
            "ending.new_lines": min(1, max(len(tail.new) for tail in main) / 6),
            "ending.in_its_loop": all(tail.is_in_its_loop for tail in tails),
            "ending.after_its_steps": bool(
                last and has_left_its_loop and not course.has_steps_left
            ),
            "ending.round_epochs": epochs > 8 and epochs % 10 in (0, 9),
            "ending.steps_left": course.has_steps_left,
            "ending.all_steps": is_counted and not course.has_steps_left,
            "ending.no_steps": not course.rows,
            "ending.alarming": max(errors),
        }

    @cached_property
    def vectors(self) -> dict[Process | None, Vector]:
        """Features for each writer's vector, and under None for the job's."""
        vectors: defaultdict[Process | None, Vector] = defaultdict(dict)
        vectors[None] |= self.ending
        roles: tuple[Role, ...] = ("stop", "cause")
        for role in roles:
            for line, reading in self.likeliest(role)[::-1]:
                fault = max(reading.faults, key=reading.faults.__getitem__)
                for row in line.rows:
                    sureness = round(reading.roles[role], 2)
                    vectors[row.process] |= {f"read.{role}": sureness, f"read.{fault}": sureness}
        return vectors

    def _as_finish(self, row: Row) -> float:
        return logit(self.read(row.text).roles["finish"])

    def _best(self, rows: list[Row]) -> float:
        """Above 0 for a line that is a finish with a chance of one in ten."""
        return round(max(map(self._as_finish, rows), default=_UNLIKE_A_FINISH) - _USUAL, 1)
