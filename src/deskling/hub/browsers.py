"""Which browsers are signed in, and what they may do.

A cookie would go to every port of localhost, so a page keeps a key in its own origin's storage instead.
"""

import hashlib
import re
import secrets
import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from deskling import versioned
from deskling.core import commands as c
from deskling.core import events as e
from deskling.core.words import phrase
from deskling.errors import DesklingError
from deskling.far.disk import write_atomically
from deskling.hub.hub import Hub

VERSION = 1
TICKET_SECONDS = 120
KEY_SECONDS = 30 * 86_400
MOST = 50
SURFACE = "the web page"
ROUTES = ("/v1/page/", "/v1/stream", "/v1/recap", "/v1/clips/", "/v1/badges/", "/v1/chat", "/v1/voice")
COMMANDS = (
    c.Decide, c.Configure, c.Showing, c.Hatch, c.NameBuddy, c.Mute, e.Seen, e.Attended, e.LookChosen,
    e.Petted, e.Poked, e.Dragged, e.Performed, e.Hidden,
)  # fmt: skip
# Who may reach the hub, and where a secret from its environment is sent.
LOCAL_SETTINGS = ("allowed_hosts", "blue_puppet", "chat_url", "chat_key_variable")


class Forbidden(DesklingError):
    pass


class Grant(Struct, frozen=True):
    expires: float
    host: str = ""  # the name in `allowed_hosts` that it is for; empty for loopback


class _Stored(Struct):
    version: int
    keys: dict[str, Grant]  # by SHA-256


def listed(host: str, allowed_hosts: tuple[str, ...]) -> bool:
    """An entry without a port stands for every port. One may have been pasted as an address."""
    name = re.sub(r":\d+$", "", host).strip("[]")
    entries = {entry.strip().lower().removeprefix("https://").rstrip("/") for entry in allowed_hosts}
    return bool({name.lower(), host.lower()} & (entries - {""}))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _with(grants: dict[str, Grant], secret: str, grant: Grant) -> dict[str, Grant]:
    live = [(digest, old) for digest, old in grants.items() if old.expires > time.time()]
    return dict([*live, (_digest(secret), grant)][-MOST:])


class Browsers:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._file = hub, hub.home.data / "browsers.json"
        self._tickets: dict[str, Grant] = {}
        self._keys: dict[str, Grant] = {}
        with suppress(DesklingError):  # it is told to whoever asks for a link
            self._keys = self._stored()

    def _stored(self) -> dict[str, Grant]:
        try:
            return versioned.decode(self._file, self._file.read_bytes(), _Stored, VERSION).keys
        except (OSError, ValueError, RecursionError):
            return {}  # nothing is lost that `deskling web` does not give back

    def ticket(self, host: str) -> str:
        self._stored()
        if not self._answers_to(host):
            raise DesklingError(
                f"{host[:100]!r} is not in `allowed_hosts`. Put a TLS proxy or tunnel of that name in front "
                "of the hub, and add the name with `deskling config allowed_hosts '[\"NAME\"]'`."
            )
        ticket = secrets.token_urlsafe(24)
        self._tickets = _with(self._tickets, ticket, Grant(time.time() + TICKET_SECONDS, host))
        return ticket

    def exchange(self, ticket: str) -> str | None:
        grant = self._tickets.pop(_digest(ticket), None)
        if grant is None or not 0 < grant.expires - time.time() <= TICKET_SECONDS:
            return None
        key = secrets.token_urlsafe(32)
        self._keep(_with(self._keys, key, Grant(time.time() + KEY_SECONDS, grant.host)))
        return key

    def grant(self, key: str) -> Grant | None:
        found = self._keys.get(_digest(key))
        return found if found and found.expires > time.time() and self._answers_to(found.host) else None

    def sign_out(self, key: str) -> None:
        self._keep({digest: grant for digest, grant in self._keys.items() if digest != _digest(key)})

    def sign_out_all(self) -> int:
        ended = sum(grant.expires > time.time() for grant in self._keys.values())
        self._tickets = {}
        self._keep({})
        return ended

    def _answers_to(self, host: str) -> bool:
        return not host or listed(host, self._hub.world.settings.allowed_hosts)

    def _keep(self, keys: dict[str, Grant]) -> None:
        self._stored()
        self._keys = keys
        for wake in self._hub.listeners:  # each stream then checks its key
            wake()
        try:
            write_atomically(self._file, msgspec.json.encode(_Stored(VERSION, keys)))
        except OSError as error:
            raise DesklingError(f"{self._file} can't be written: {error.strerror}.") from error


class Visitor(Struct, frozen=True):
    """The browser behind a request."""

    browsers: Browsers
    key: str
    local: bool

    @property
    def signed_in(self) -> bool:
        return self.browsers.grant(self.key) is not None

    def may_set(self, setting: str) -> bool:
        return self.local or setting not in LOCAL_SETTINGS

    def check(self, command: c.Command) -> None:
        if not self.signed_in or not isinstance(command, COMMANDS):
            raise Forbidden("A browser may not send that command.")
        if isinstance(command, c.Configure) and not self.may_set(command.key):
            raise Forbidden(phrase("This can only be changed on the computer that Deskling runs on."))
