"""Asks the GPU's driver about events, without the GIL.

torch's `Event.query`, `Event.elapsed_time` and `Work.is_completed` keep the GIL, and a query can
block for as long as another thread holds the context's lock. That would stop all Python in the
rank. ctypes lets go of the GIL for each call.
"""

from __future__ import annotations

import ctypes
from ctypes import byref, c_float, c_int, c_void_p
from typing import Any

_NOT_READY, _RELAXED = 600, 2  # the same in CUDA and HIP
_CALLS = ("EventQuery", "EventElapsedTime", "StreamIsCapturing", "ThreadExchangeStreamCaptureMode")


class Driver:
    def __init__(self, torch: Any) -> None:
        # A look-up in torch's own library reaches the HIP runtime that it was linked with.
        prefix, name = ("hip", torch._C.__file__) if torch.version.hip else ("cu", "libcuda.so.1")
        library = ctypes.CDLL(name)
        self._query, self._elapsed, self._is_capturing, self._exchange_mode = (
            getattr(library, prefix + call) for call in _CALLS
        )

    def is_reached(self, event: int) -> bool:
        status = self._query(c_void_p(event))
        if status != _NOT_READY:
            self._check(status)
        return bool(status == 0)

    def seconds_between(self, earlier: int, later: int) -> float:
        milliseconds = c_float()
        self._check(self._elapsed(byref(milliseconds), c_void_p(earlier), c_void_p(later)))
        return milliseconds.value / 1000

    def is_capturing(self, stream: int) -> bool:
        if not stream:  # the default stream cannot be captured
            return False
        state = c_int()
        return bool(self._is_capturing(c_void_p(stream), byref(state)) or state.value)

    def allow_queries_during_capture(self) -> None:
        """For this thread. Otherwise its query would spoil a capture that native code began."""
        self._check(self._exchange_mode(byref(c_int(_RELAXED))))

    def _check(self, status: int) -> None:
        if status:
            raise RuntimeError(f"the GPU's driver answered with error {status}")
