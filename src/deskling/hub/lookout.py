"""Reads a connected agent's own files for what its hooks miss."""

import asyncio
import logging
import sqlite3
import time
from pathlib import Path

from msgspec.structs import replace
from watchdog.observers.api import ObservedWatch

from deskling import agents
from deskling.agents import connections
from deskling.agents.protocol import Records, Status, Transcript
from deskling.core import events as e
from deskling.core.session import Context, Session
from deskling.errors import DesklingError
from deskling.hub import intake, liveness
from deskling.hub.folders import Folders
from deskling.hub.hub import Hub

log = logging.getLogger(__name__)
# A status counts once it has stood this long. It flickers between turns, and the transcript, which tells
# how a turn ended, is written up to half a second late.
SETTLED = {"busy": 0.3, "waiting": 0.3, "idle": 0.5, "shell": 0.5}
AGAIN = 0.25
RECENT = 2.5  # for this long after any sign of life, keep looking
UNWATCHED = 1.0


class Lookout:
    def __init__(self, hub: Hub, folders: Folders) -> None:
        self._hub, self._folders = hub, folders
        self._records: dict[tuple[str, str], Records] = {}
        self._watches: dict[Path, ObservedWatch] = {}
        self._transcripts: dict[str, Transcript] = {}
        self._sessions_by_pid: dict[int, str] = {}
        self._timer: asyncio.TimerHandle | None = None
        hub.listeners.append(lambda: self._look_in(AGAIN))

    def read_connections(self) -> None:
        try:
            wanted = [(c.agent, c.config_folder) for c in connections.load(self._hub.home).connections]
            self._records = {
                (name, folder): agents.find(name).records(Path(folder)) for name, folder in wanted
            }
        except DesklingError as error:
            self._hub.notify("connections", [str(error)])
            return
        self._hub.notify("connections", [])
        self._transcripts.clear()
        while self._watches:
            self._folders.unwatch(self._watches.popitem()[1])
        self._look()

    def _look_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._records and not (self._timer and self._timer.when() <= loop.time() + seconds):
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, self._look)

    def _look(self) -> None:
        self._timer = None
        now, hub = time.time(), self._hub
        statuses: dict[str, Status] = {}
        for records in self._records.values():
            self._keep_watching(records.folder)
            statuses |= {
                status.origin.key: status for status in records.statuses() if self._meet(status, now)
            }
        self._sessions_by_pid = {status.origin.terminal.pid: key for key, status in statuses.items()}
        self._transcripts = {key: t for key, t in self._transcripts.items() if key in hub.world.sessions}
        for s in list(hub.world.sessions.values()):
            status = statuses.get(s.key)
            signs = (s.heard, s.since, s.request_closed, status.since if status else 0)
            recent = any(abs(now - sign) < RECENT for sign in signs)
            if recent:
                self._look_in(AGAIN)
            if not s.origin.public and (recent or s.key not in self._transcripts):
                self._measure(s)
            if status and status.status:
                self._report(status, now)

    def _keep_watching(self, folder: Path) -> None:
        if folder in self._watches and not folder.is_dir():
            self._folders.unwatch(self._watches.pop(folder))
        if folder not in self._watches:
            if watch := self._folders.watch(folder, lambda: self._look_in(0.05)):
                self._watches[folder] = watch
            else:
                self._look_in(UNWATCHED)

    def _meet(self, status: Status, now: float) -> bool:
        """Whether its process runs. If so, its session is on the list from here on."""
        hub, told = self._hub, status.origin
        if (before := self._sessions_by_pid.get(told.terminal.pid, told.key)) != told.key:
            hub.apply(e.SessionEnded(before, cleared=True))
        known = hub.world.sessions.get(told.key)
        if known and known.origin.terminal.pid:
            return known.origin.terminal.pid == told.terminal.pid
        if not 0 < liveness.born(told.terminal.pid) <= status.began + liveness.CLOCK_SLACK:
            return False
        # A headless run that fires no hooks was started so as to stay out of sight.
        if known or (status.status and not told.headless):
            resumed = status.began > hub.world.ended.get(told.key, now)
            hub.apply(e.Introduced(intake.completed(hub, told, look_again=False), resumed))
        return True

    def _report(self, status: Status, now: float) -> None:
        assert status.status
        unsettled = SETTLED[status.status] - abs(now - status.since)
        if unsettled > 0:
            self._look_in(unsettled)
            return
        key = status.origin.key
        outcome = self._transcripts[key].outcome if key in self._transcripts else None
        self._hub.apply(e.StatusSeen(key, status.status, status.since, status.kind, outcome))

    def _measure(self, s: Session) -> None:
        mine = (records for (agent, _), records in self._records.items() if agent == s.origin.agent)
        transcript = self._transcripts.get(s.key) or next(
            filter(None, (r.transcript(s.origin) for r in mine)), None
        )
        if transcript is None:
            return
        self._transcripts[s.key] = transcript
        tokens = None
        if usages := transcript.read():
            try:
                tokens = replace(self._hub.store.count(s.key, usages), partial=transcript.partial)
                self._hub.apply(e.Earned(self._hub.store.earned()))
            except sqlite3.Error as error:
                log.warning("Tokens could not be counted: %s", error)
        left = transcript.context_left(s.context_window)
        context = None if left is None else Context(left, estimated=True)
        self._hub.apply(e.Measured(s.key, tokens, context, prompt=transcript.prompt))
