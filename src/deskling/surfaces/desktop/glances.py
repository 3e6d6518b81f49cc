"""Which sessions' terminals have the focus. A result is seen once its terminal has had it for two seconds."""

import threading
import time
from collections.abc import Callable

from deskling.core.commands import Command
from deskling.core.events import Seen
from deskling.core.views import Scene, SessionView
from deskling.system.desk import Desk
from deskling.system.jump import has_focus, may_have_focus

SEEN_AFTER = 2.0
# Moving between tmux panes changes nothing that the window system announces.
PANE_POLL = 1.0


class Glances:
    def __init__(self, desk: Desk, send: Callable[[Command], None]) -> None:
        self._desk, self._send = desk, send
        self.focused: dict[str, bool] = {}  # by key, for those that were looked for
        self._watched: list[SessionView] = []
        self._changed = threading.Event()
        threading.Thread(target=self._run, name="glances", daemon=True).start()

    def present(self, scene: Scene) -> None:
        coming = {pet.sessions[0] for pet in scene.pets.values() if pet.slot}
        watched = [s for s in scene.sessions.values() if s.key in coming or (s.unread and not s.headless)]
        changed = [(s.key, s.unread) for s in watched] != [(s.key, s.unread) for s in self._watched]
        self._watched = watched
        if changed:
            self._changed.set()

    def focus_changed(self) -> None:
        self._changed.set()

    def _run(self) -> None:
        focused_since: dict[str, float] = {}
        watched: list[SessionView] = []
        near: list[SessionView] = []
        while True:
            if self._changed.wait(PANE_POLL if near else None):
                self._changed.clear()
                watched = self._watched
                near = [s for s in watched if not s.headless and may_have_focus(self._desk, s.terminal)]
            now = time.monotonic()
            focused = [s for s in near if has_focus(self._desk, s.terminal)]
            self.focused = {s.key: s in focused for s in watched}
            focused_since = {s.key: focused_since.get(s.key, now) for s in focused if s.unread}
            for key, since in focused_since.items():
                if now - since >= SEEN_AFTER:
                    self._send(Seen(key))
