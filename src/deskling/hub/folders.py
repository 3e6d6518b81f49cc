"""Being told when files change."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Linux can tell when a writer is done, which spares us a call for each write to the database.
WRITTEN = events.FileClosedEvent if sys.platform == "linux" else events.FileModifiedEvent
CHANGES: list[type[events.FileSystemEvent]] = [
    WRITTEN,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, changed: Callable[[], None], name: str | None) -> None:
        self._changed, self._name = changed, name
        self._loop = asyncio.get_running_loop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if self._name is None or self._name in (
            Path(str(event.src_path)).name,
            Path(str(event.dest_path)).name,
        ):
            self._loop.call_soon_threadsafe(self._changed)


class Folders:
    def __init__(self) -> None:
        self._observer = Observer()
        self._observer.start()

    def watch(
        self, folder: Path, changed: Callable[[], None], name: str | None = None
    ) -> ObservedWatch | None:
        """None if the folder is missing or the system has no watches left."""
        if not folder.is_dir():
            return None
        try:
            return self._observer.schedule(_Handler(changed, name), str(folder), event_filter=CHANGES)
        except OSError:
            return None

    def watch_file(self, path: Path, changed: Callable[[], None]) -> None:
        for real in {path, path.resolve()}:
            self.watch(real.parent, changed, real.name)

    def unwatch(self, watch: ObservedWatch) -> None:
        self._observer.unschedule(watch)

    def close(self) -> None:
        self._observer.stop()
