"""What a run has already paid for, kept on disk until the run is done."""

import json
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from swim.storage import staged

FORMAT_VERSION = 1


class Journal:
    """A mapping that grows by a line of JSON at a time, so a killed run loses at most its last line."""

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._lock = path, threading.Lock()
        self.entries: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else []:
            with suppress(ValueError):
                self.entries |= json.loads(line)

    def record(self, entries: Mapping[str, Any]) -> None:
        with self._lock:
            self.entries |= entries
            if self.path:
                with self.path.open("a", encoding="ascii") as file:
                    file.write("\n" + json.dumps(entries))  # the newline first, to close a torn line

    def forget_failures(self, unusable: Collection[str] = ()) -> None:
        """So that the next run asks again where this one got no essay."""
        self.entries = {
            key: entry
            for key, entry in self.entries.items()
            if key not in unusable and not (isinstance(entry, dict) and entry.get("failure"))
        }
        if self.path:
            with staged(self.path) as scratch:
                scratch.write_text(json.dumps(self.entries), "ascii")
