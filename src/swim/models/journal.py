"""What a run has already paid for, kept on disk until the run is done."""

import json
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from swim.storage import needing_room, staged

FORMAT_VERSION = 1


def append_record(path: Path, record: Mapping[str, Any]) -> None:
    """A line of JSON, so that a killed run loses at most its last line."""
    with needing_room(path), path.open("a", encoding="ascii") as file:
        file.write("\n" + json.dumps(record))  # the newline first, to close a torn line


def records(path: Path) -> Iterator[dict[str, Any]]:
    """Those that are whole, one at a time."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict):
                yield record


class Journal:
    """A mapping that grows on disk too."""

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._lock = path, threading.Lock()
        self.entries: dict[str, Any] = {}
        for record in records(path) if path else ():
            self.entries |= record

    def record(self, entries: Mapping[str, Any]) -> None:
        with self._lock:
            self.entries |= entries
            if self.path:
                append_record(self.path, entries)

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
