"""One process's file, and the text that gives its records their meaning."""

from __future__ import annotations

import contextlib
import json
import os
import re
import threading
import time
from pathlib import Path
from typing import Any

from probe_lite import settings
from probe_lite.journal.layout import NO_GROUP, ProbeFile

_CAPACITY = {"groups": NO_GROUP, "ops": 256, "dtypes": 256, "metrics": 256}
_MAX_WARNINGS = 20


class Journal:
    """Holds the text from the start, and the file once `open` has succeeded."""

    def __init__(self) -> None:
        self.file: ProbeFile | None = None
        self.step = 0
        self.last_progress = time.time()
        self.text: dict[str, Any] = {
            "rank": None,
            "world_size": None,
            "local_rank": None,
            "host": settings.host(),
            "pid": os.getpid(),
            "backend": None,
            "gpu": None,
            "groups": [],
            "ops": [],
            "dtypes": [""],  # for marks and barriers
            "metrics": [],
            "stack": None,
            "warnings": [],
        }
        self._warned: set[str] = set()
        self._lock = threading.RLock()

    def open(self, folder: Path, rank: int, world_size: int | None) -> None:
        """Create the file, or rename it if it is open under another rank or folder."""
        host = re.sub(r"[^\w.-]", "_", self.text["host"])
        path = folder / f"rank{rank}.{host}.{self.text['pid']}.probe"
        local_rank = settings.integer("LOCAL_RANK", "SLURM_LOCALID", "OMPI_COMM_WORLD_LOCAL_RANK")
        with self._lock:
            try:
                if self.file is None:
                    self.file = ProbeFile(path)
                elif self.file.path != path:
                    folder.mkdir(parents=True, exist_ok=True)
                    self.file.path = self.file.path.replace(path)
            except OSError as error:
                self.warn("file", f"cannot write {path}: {error.strerror or error}")
            self.update(rank=rank, world_size=world_size, local_rank=local_rank)

    def update(self, **fields: Any) -> None:
        with self._lock:
            self.text.update(fields)
            self._publish()

    def position(self, table: str, entry: Any) -> int:
        """Where `entry` is in one of the text's lists. A new entry is published first."""
        with self._lock:
            entries: list[Any] = self.text[table]
            with contextlib.suppress(ValueError):
                return entries.index(entry)
            entries.append(entry)
            if len(entries) > _CAPACITY[table] or not self._publish():
                entries.pop()
                raise OverflowError(f"too many {table} for the file")
            return len(entries) - 1

    def warn(self, topic: str, text: str) -> None:
        """Say it on stderr and in the file, once for each topic."""
        with self._lock:
            if topic in self._warned or len(self._warned) >= _MAX_WARNINGS:
                return
            self._warned.add(topic)
            settings.complain(text)
            self.text["warnings"].append(text[:300])
            self._publish()

    def _publish(self) -> bool:
        if self.file is None:
            return True
        # The stack is the only part that no record depends on.
        return any(
            self.file.publish(json.dumps(text, separators=(",", ":")).encode())
            for text in (self.text, {**self.text, "stack": None})
        )
