"""What an entry's `when` may name: tests of a run that no pattern can make."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from gpu_forensics.remedies.conditions import course, libraries, memory, scope
from gpu_forensics.remedies.situation import Situation


class Condition(NamedTuple):
    test: Callable[[Situation], Mapping[str, str] | None]  # the fields, or None if it does not hold
    gives: tuple[str, ...] = ()


_SIZES = ("requested", "capacity", "free", "held", "unused", "foreign", "process", "device")

CONDITIONS: dict[str, Condition] = {
    "any_allocation": Condition(memory.sizes, _SIZES),
    "another_process_holds_memory": Condition(memory.held_by_another, _SIZES),
    "ranks_share_a_gpu": Condition(memory.shared_by_ranks, _SIZES),
    "memory_is_fragmented": Condition(memory.fragmented, _SIZES),
    "request_is_huge": Condition(memory.one_huge_request, _SIZES),
    "memory_grew": Condition(memory.grew, ("before", "after")),
    "after_many_steps": Condition(course.after_many_steps),
    "before_any_step": Condition(course.before_any_step),
    "at_the_last_batch": Condition(course.at_the_last_batch),
    "with_steps_left": Condition(course.with_steps_left, ("time_left",)),
    "with_no_checkpoint": Condition(course.with_no_checkpoint, ("time_left",)),
    "soon_after_a_resume": Condition(course.soon_after_a_resume),
    "inside_a_library": Condition(libraries.inside_a_library, ("library", "partner")),
    "killed": Condition(course.killed),
    "stopped_by_a_signal": Condition(course.stopped_by_a_signal),
    "bare_exit": Condition(course.bare_exit),
    **{
        f"in_{phase}": Condition(partial(course.in_phase, phase), ("timeout",))
        for phase in ("evaluation", "checkpoint")
    },
    "waited_for_data": Condition(course.waited_for_data, ("timeout",)),
    "first_collective_on_one_host": Condition(course.first_collective_on_one_host),
    "first_collective_everywhere": Condition(course.first_collective_everywhere),
    "no_death_is_reported": Condition(course.no_death_is_reported),
    "with_no_failure": Condition(course.with_no_failure),
    "still_runs": Condition(course.still_runs),
    "fell_silent_lately": Condition(course.fell_silent_lately),
    "hangs_now": Condition(course.hangs_now),
    "one_rank": Condition(scope.one_rank),
    "no_one_named": Condition(scope.no_one_named),
    "some_hosts": Condition(scope.some_hosts, ("hosts",)),
    "peer_unheard": Condition(scope.peer_unheard, ("peer",)),
    "same_gpu_again": Condition(scope.same_gpu_again),
}
