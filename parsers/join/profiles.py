"""Giving a launch the profiler traces that belong together."""

from collections import Counter
from statistics import median_high

from gpu_forensics.parsers.evidence.rows import LaunchRows
from gpu_forensics.parsers.evidence.traces import Profile

_OTHER_RUN_SECONDS = 3600  # between two ranks' starts of the same step


def current_profiles(launch: LaunchRows, profiles: list[Profile]) -> list[Profile]:
    """A rank may have several, of different steps. Where steps repeat, the newest trace counts."""
    newest_first = sorted(profiles, key=lambda each: (each.is_whole, each.began), reverse=True)
    size = next((each.world_size for each in newest_first if each.world_size), None)
    taken: dict[int | None, set[int]] = {}
    kept, starts = [], dict[int, list[float]]()
    for each in newest_first:
        steps = taken.setdefault(each.rank, set())
        if each.rank is None or (each.world_size in (size, None) and steps.isdisjoint(each.steps)):
            steps.update(each.steps)
            starts.setdefault(each.steps[0], []).append(each.began)
            kept.append(each)
    usual = {step: median_high(times) for step, times in starts.items()}
    # Only a trace that names its world has a date; others count from their host's boot.
    kept = [
        each
        for each in kept
        if not each.world_size or abs(each.began - usual[each.steps[0]]) < _OTHER_RUN_SECONDS
    ]
    if others := sorted({each.quote.file for each in set(profiles) - set(kept)}):
        launch.notes.append(
            f"{len(others)} profiler trace(s) are from another run or repeat a newer one's steps, "
            f"and were left out, such as {others[0]}."
        )
    return kept[::-1]


def gpu_indices(profiles: list[Profile]) -> dict[int | None, int | None]:
    """By rank. Where each rank sees only its own GPU, all call it 0, and that names none."""
    places = {each.rank: (each.host, each.gpu) for each in profiles}
    users = Counter(places.values())
    is_numbered = any(gpu for _, gpu in users)
    return {rank: place[1] for rank, place in places.items() if is_numbered and users[place] == 1}
