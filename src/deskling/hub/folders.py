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
Kinds = list[type[events.FileSystemEvent]]
OF_FOLDERS: Kinds = [events.DirMovedEvent, events.DirDeletedEvent]
CHANGES: Kinds = [
    WRITTEN,
    events.FileCreatedEvent,
    events.DirCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, changed: Callable[[], object], name: str | None) -> None:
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
        self, folder: Path, changed: Callable[[], object], name: str | None = None, appends: bool = False
    ) -> Watch | None:
        """None if the folder is missing or no watches are left. `appends` are to files that stay open."""
        if not folder.is_dir():
            return None
        return self._schedule(folder, _Handler(changed, name), CHANGES + [events.FileModifiedEvent] * appends)

    def watch_tree(self, folder: Path, changed: Callable[[], object]) -> Watch | None:
        """All that is in a folder or, while there is no such folder, the next step towards it."""
        if not folder.is_dir():
            step = next(part for part in (folder, *folder.parents) if part.parent.is_dir())
            return self._schedule(step.parent, _Handler(changed, step.name), CHANGES + OF_FOLDERS)
        return self._schedule(folder, _Handler(changed, None), CHANGES + OF_FOLDERS, recursive=True)

    def _schedule(
        self, folder: Path, handler: _Handler, kinds: Kinds, recursive: bool = False
    ) -> Watch | None:
        try:
            watch = self._observer.schedule(handler, str(folder), recursive=recursive, event_filter=kinds)
        except OSError:
            return None
        self._users[watch] += 1
        return Watch(watch, handler)

    def watch_file(self, path: Path, changed: Callable[[], object]) -> None:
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
