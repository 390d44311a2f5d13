"""Asking whether any of many patterns is in a text, in one quick pass."""

import threading
from collections.abc import Iterable
from functools import cached_property

import hyperscan


class Screen:
    """Python tries each alternative of a pattern at each position, which is 50 times slower.

    The patterns can have no lookaround, so a screen states what a fuller pattern needs at least,
    and spares it most lines.
    """

    def __init__(self, patterns: Iterable[bytes], ignore_case: bool = False) -> None:
        self._patterns = list(patterns)
        self._flags = hyperscan.HS_FLAG_SINGLEMATCH | hyperscan.HS_FLAG_CASELESS * ignore_case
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
        try:
            scratch = self._thread.scratch
        except AttributeError:
            scratch = self._thread.scratch = hyperscan.Scratch(self._database)
        self._database.scan(
            text.encode(errors="replace") if isinstance(text, str) else text,
            match_event_handler=lambda pattern, *_: found.append(pattern),
            scratch=scratch,
        )
        return found
