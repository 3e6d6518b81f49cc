"""Runs the rules: every event passes through `Hub.apply`."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import get_args

from deskling import config, nest
from deskling.agents import identity
from deskling.agents.protocol import Ask
from deskling.core import commands as c
from deskling.core import events as e
from deskling.core import rules
from deskling.core.buddy.mood import Clock
from deskling.core.buddy.record import Buddy
from deskling.core.cards import Decision, objection
from deskling.core.character import rules as character
from deskling.core.character.script import Script
from deskling.core.companion import rules as companion
from deskling.core.persona import Lines, Persona, PersonaName
from deskling.core.scene import scene
from deskling.core.views import Scene
from deskling.core.words import Language, phrase, speaking, tr
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.hub.store import Store
from deskling.talk import languages, overrides, personas
from deskling.talk.chat import naming

log = logging.getLogger(__name__)
API = "the API"
# Changes are announced at once, and then not for a while: longer with more sessions, as a scene costs more.
SHORTEST_GAP, GAP_PER_SESSION = 0.01, 0.001
LONGEST_SLEEP = 60.0  # timers stand still during a suspend, while deadlines do not


class NotOpen(DesklingError):
    def __init__(self) -> None:
        super().__init__(phrase("That request is no longer open."))


class Hub:
    def __init__(self, home: Home, store: Store) -> None:
        self.home, self.store, self.world = home, store, store.world
        self.listeners: list[Callable[[], None]] = []
        self.notices: dict[str, list[str]] = {"database": store.notices}
        store.on_notice = lambda: self.notify("database", store.notices)
        self.stopping = asyncio.Event()
        self.quitting = False  # the user wants everything stopped, not just the hub
        self.asks: dict[str, Ask] = {}
        self._holds: dict[str, asyncio.Future[bytes | None]] = {}
        self._pack_personas: dict[str, Persona] = {}
        self._overrides: dict[str, Lines] = {}
        self._scenes: dict[Language, tuple[Scene, Clock]] = {}  # each with the clock that it was drawn by
        self._announcement: asyncio.TimerHandle | None = None
        self._quiet_until = 0.0
        self._alarm: asyncio.TimerHandle | None = None
        self._naming: asyncio.Task[None] | None = None

    def apply(self, event: e.Event, reply: bytes | None = None) -> None:
        """`reply` is what the hook prints if this event answers its request."""
        now = time.time()
        world, releases = rules.step(self.world, event, now)
        if world is self.world:
            return
        before, self.world = self.world, world
        self.store.save(before, world, event, now)
        for release in releases:
            if hold := self._holds.pop(release.request, None):
                hold.set_result(reply if release.answered else None)
        self._changed()

    def hold(self, request: str, ask: Ask) -> asyncio.Future[bytes | None] | None:
        """Show a request's card. If the rules hold the request, this gives the reply to wait for."""
        found = self.world.find_request(request)
        if found is None:
            return None
        self.asks[request] = ask
        self._changed()
        if found[1].held:
            self._holds[request] = asyncio.get_running_loop().create_future()
        return self._holds.get(request)

    def release_all(self) -> None:
        while self._holds:
            self._holds.popitem()[1].set_result(None)

    def decide(self, request: str, decision: Decision, where: str) -> None:
        found = self.world.find_request(request)
        if found is None or request not in self._holds:
            raise NotOpen
        ask = self.asks[request]
        if problem := objection(ask.card, decision):
            raise DesklingError(problem)
        self.apply(
            e.Answered(found[0].key, request, decision.decision == "allow", where), ask.reply(decision)
        )

    def obey(self, command: c.Command, where: str = API) -> None:
        match command:
            case c.Decide():
                self.decide(command.request, command.decision, where)
            case c.Configure():
                config.change(self.home.config, command.key, command.value, command.was)
                self.read_settings()
            case c.Quit():
                self.quitting = True
                self.stopping.set()
            case c.Hatch():
                buddy, new = nest.hatch(self.home, lambda: identity.find(self.home))
                self.read_buddy()
                if new:
                    self.seek_name(buddy)
            case c.NameBuddy():
                nest.rename(self.home, command.name)
                self.read_buddy()
            case c.Mute():
                nest.mute(self.home, command.muted)
                self.read_buddy()
            case c.Unlink():
                self.apply(e.LinkChanged(command.host, "closed"))
            case e.Event():
                if problem := companion.objection(self.world, command) or character.objection(
                    self.world, command
                ):
                    raise DesklingError(problem)
                if isinstance(command, e.Imported):
                    self.read_buddy()
                self.apply(command)
            case c.Showing():
                raise DesklingError("`Showing` is for the stream only.")

    def read_settings(self) -> None:
        """A mistake in the file leaves the last good settings in force."""
        try:
            settings, warnings = config.load(self.home.config)
        except DesklingError as error:
            settings, warnings = self.world.settings, [str(error)]
        self.notify("settings", warnings)
        if settings != self.world.settings:
            self.apply(e.SettingsChanged(settings))
        self.apply(
            e.PersonaChosen(settings.persona, personas.personas().get(settings.persona, Persona()).look)
        )

    def read_lines(self, pack_personas: dict[str, Persona] | None = None) -> None:
        self._pack_personas = self._pack_personas if pack_personas is None else pack_personas
        self._overrides, warnings = overrides.load(
            self.home.lines, {*get_args(PersonaName), *self.world.packs}
        )
        self.notify("lines", warnings)
        self._changed()

    def read_tuning(self) -> None:
        try:
            if (tuning := config.load_tuning(self.home.tuning)) != self.world.tuning:
                self.apply(e.TuningChanged(tuning))
            self.notify("tuning", [])
        except DesklingError as error:
            self.notify("tuning", [str(error)])

    def read_buddy(self) -> None:
        try:
            self.apply(e.BuddyChanged(nest.load(self.home)))
            self.notify("buddy", [])
        except DesklingError as error:
            self.notify("buddy", [str(error)])

    def seek_name(self, newborn: Buddy) -> asyncio.Task[None]:
        """A model may name it, in the background."""

        async def seek() -> None:
            language = self.language(languages.of_system())
            if named := await naming.name(self.home, self.world.settings, language, newborn):
                self.read_buddy()
                with speaking(languages.catalogue(language)):
                    news = tr("I've picked a name. Call me {name}.", name=named.name)
                self.apply(e.Announced(news))

        self._naming = asyncio.create_task(seek())
        return self._naming

    def notify(self, topic: str, notices: list[str]) -> None:
        if self.notices.get(topic, []) != notices:
            self.notices[topic] = notices
            for notice in notices:
                log.warning("%s", notice, extra={"fields": {"topic": topic}})
            self._changed()

    def language(self, surfaces: str) -> Language:
        """For a surface whose system or browser asks for these. A script asks for none, and gets English."""
        chosen = self.world.settings.language
        return languages.nearest(surfaces) if chosen == "auto" or not surfaces else chosen

    def script(self, language: Language) -> Script:
        return Script(
            language, personas.lines(language), personas.personas(), self._pack_personas, self._overrides
        )

    @property
    def scene(self) -> Scene:
        return self.scene_in("en")[0]

    def scene_in(self, language: Language) -> tuple[Scene, float]:
        """With the seconds until it may change with no event, as the buddy's moods do."""
        now = time.time()
        drawn, clock = self._scenes.get(language, (None, None))
        if drawn is None or clock is None or not clock.now <= now < clock.next_change:
            clock = Clock(now, time.localtime(now).tm_gmtoff)
            cards = {request: ask.card for request, ask in self.asks.items()}
            notices = tuple(notice for some in self.notices.values() for notice in some)
            with speaking(languages.catalogue(language)):
                drawn = scene(self.world, cards, clock, self.script(language), notices)
            self._scenes[language] = drawn, clock
        return drawn, self._delay(clock.next_change - now)

    def _changed(self) -> None:
        self._scenes.clear()
        if self._announcement is None:
            self._announcement = asyncio.get_running_loop().call_at(self._quiet_until, self._announce)

    def _delay(self, seconds: float) -> float:
        return min(max(seconds, SHORTEST_GAP, GAP_PER_SESSION * len(self.world.sessions)), LONGEST_SLEEP)

    def _announce(self) -> None:
        self._announcement, self._quiet_until = None, asyncio.get_running_loop().time() + self._delay(0)
        if self.asks:
            still_open = {r.id for s in self.world.sessions.values() for r in s.requests}
            self.asks = {request: ask for request, ask in self.asks.items() if request in still_open}
        self._set_alarm()
        for listener in self.listeners:
            listener()

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if (deadline := rules.next_deadline(self.world)) is not None:
            delay = min(max(deadline - time.time(), SHORTEST_GAP), LONGEST_SLEEP)
            self._alarm = asyncio.get_running_loop().call_later(delay, self._wake)

    def _wake(self) -> None:
        self.apply(e.TimePassed(time.localtime().tm_gmtoff))
        self._set_alarm()
