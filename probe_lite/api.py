"""The calls that a training script can make."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from probe_lite.recorder.probe import Probe

_probe: Probe | None = None


def start(out: str | os.PathLike[str] | None = None) -> None:
    """Record this process into `out` (default: $PROBE_LITE_OUT, else ./probe). Never raises."""
    switch_on(out, requested=True)


def switch_on(out: str | os.PathLike[str] | None, requested: bool) -> Probe | None:
    """Start the probe once. Unless `requested`, only a process that joins a group gets a file."""
    global _probe
    try:
        if _probe is None:
            from probe_lite.recorder.probe import Probe

            _probe = Probe((step, phase.__init__, phase.__enter__, phase.__exit__))
        _probe.start(out, requested)
    except Exception as error:
        from probe_lite.settings import complain

        complain(f"cannot start: {error!r}")
    return _probe


def step() -> None:
    """Mark the end of a training step. From the first call on, optimizer steps are not counted."""
    if not _being_traced() and _probe is not None:
        _probe.marks.manual_step()


class phase:
    """Mark a stretch that is not training: `with probe_lite.phase("checkpoint"):`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.record = 0

    def __enter__(self) -> None:
        if not _being_traced() and _probe is not None:
            self.record = _probe.marks.begin_phase(self.name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if not _being_traced() and _probe is not None:
            _probe.marks.end_phase(self.record, failed=kind is not None)


def _being_traced() -> bool:
    # A mark inside a compiled function is dropped, since it would break the graph.
    return _probe is not None and "torch" in sys.modules and _probe.is_tracing()
