"""Whether a slowdown costs time that someone would miss. Anything less is jitter."""

_LEAST_SHARE = 0.03
_LEAST_STEP_SECONDS = 0.01  # a busy CPU holds any process up for a few milliseconds
_SECONDS_IF_CONSTANT, _SECONDS_IF_NOW_AND_THEN, _SECONDS_IF_FINE = 0.1, 1, 10
_CONSTANT = 0.8


def is_missed(added: float, slow_steps: int, steps: int, seconds: float) -> bool:
    """`slow_steps` took `added` seconds longer each, of the `steps` that took `seconds` in all.

    The more a loss looks like chance, the larger its sum must be.
    """
    if added < _LEAST_STEP_SECONDS:
        least: float = _SECONDS_IF_FINE
    elif slow_steps >= _CONSTANT * steps:
        least = _SECONDS_IF_CONSTANT
    else:
        least = _SECONDS_IF_NOW_AND_THEN
    return added * slow_steps >= max(least, _LEAST_SHARE * seconds)
