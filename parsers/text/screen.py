"""Asking whether any of many patterns is in a text, in one quick pass."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property

import hyperscan


class Screen:
    """Python tries each alternative of a pattern at each position, which is 50 times slower.

    The patterns can have no lookaround, so a screen states what a fuller pattern needs at least,
    and spares it most lines.
    """

    def __init__(
        self, patterns: Iterable[bytes], ignore_case: bool = False, finds_all: bool = False
    ) -> None:
        """Without `finds_all`, only a pattern's first match is found."""
        self._patterns = list(patterns)
        self._flags = hyperscan.HS_FLAG_CASELESS * ignore_case
        self._flags |= 0 if finds_all else hyperscan.HS_FLAG_SINGLEMATCH
        self._thread = threading.local()

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        ids = list(range(len(self._patterns)))
        database.compile(expressions=self._patterns, ids=ids, flags=self._flags)
        return database

    def found_in(self, text: str | bytes) -> list[int]:
        """The positions, among the patterns, of those that match."""
        found: list[int] = []
        data = text.encode("utf-8", "replace") if isinstance(text, str) else text
        self._scan(data, lambda pattern, *_: found.append(pattern))
        return found

    def ends_in(self, data: bytes) -> list[int]:
        """The offsets at which matches end."""
        ends: list[int] = []
        self._scan(data, lambda _pattern, _start, end, _flags, _context: ends.append(end))
        return ends

    def _scan(self, data: bytes, on_match: Callable[..., None]) -> None:
        try:
            scratch = self._thread.scratch
        except AttributeError:
            scratch = self._thread.scratch = hyperscan.Scratch(self._database)
        self._database.scan(data, on_match, 0, None, scratch)
