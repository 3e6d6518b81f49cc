"""Being told when files change."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Linux can tell when a writer is done, which spares us a call for each write to the database.
WRITTEN = events.FileClosedEvent if sys.platform == "linux" else events.FileModifiedEvent
CHANGES: list[type[events.FileSystemEvent]] = [
    WRITTEN,
    events.FileCreatedEvent,
    events.DirCreatedEvent,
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


class Watch(NamedTuple):
    shared: ObservedWatch
    handler: _Handler


class Folders:
    def __init__(self) -> None:
        self._users: Counter[ObservedWatch] = Counter()
        self._observer = Observer()
        self._observer.start()

    def watch(
        self, folder: Path, changed: Callable[[], None], name: str | None = None, appends: bool = False
    ) -> Watch | None:
        """None if the folder is missing or no watches are left. `appends` are to files that stay open."""
        if not folder.is_dir():
            return None
        try:
            handler, kinds = _Handler(changed, name), CHANGES + [events.FileModifiedEvent] * appends
            watch = self._observer.schedule(handler, str(folder), event_filter=kinds)
        except OSError:
            return None
        self._users[watch] += 1
        return Watch(watch, handler)

    def watch_file(self, path: Path, changed: Callable[[], None]) -> None:
        for real in {path, path.resolve()}:
            self.watch(real.parent, changed, real.name)

    def unwatch(self, watch: Watch) -> None:
        """watchdog gives equal watches one emitter, so only the last to go may stop it."""
        if not self._observer.should_keep_running():
            return
        self._users -= Counter([watch.shared])
        self._observer.remove_handler_for_watch(watch.handler, watch.shared)
        if not self._users[watch.shared]:
            self._observer.unschedule(watch.shared)

    def close(self) -> None:
        self._observer.stop()
