"""Marks a result as seen once its terminal has had the focus for two seconds."""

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
        self._unread: list[SessionView] = []
        self._changed = threading.Event()
        threading.Thread(target=self._run, name="glances", daemon=True).start()

    def present(self, scene: Scene) -> None:
        unread = [s for s in scene.sessions.values() if s.unread and not s.headless]
        changed = [s.key for s in unread] != [s.key for s in self._unread]
        self._unread = unread
        if changed:
            self._changed.set()

    def focus_changed(self) -> None:
        self._changed.set()

    def _run(self) -> None:
        focused_since: dict[str, float] = {}
        near: list[SessionView] = []
        while True:
            if self._changed.wait(PANE_POLL if near else None):
                self._changed.clear()
                near = [s for s in self._unread if may_have_focus(self._desk, s.terminal)]
            now = time.monotonic()
            focused = [s.key for s in near if has_focus(self._desk, s.terminal)]
            focused_since = {key: focused_since.get(key, now) for key in focused}
            for key, since in focused_since.items():
                if now - since >= SEEN_AFTER:
                    self._send(Seen(key))
