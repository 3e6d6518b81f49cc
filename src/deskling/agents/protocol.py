"""What the hub and the command line need of an agent."""

from collections.abc import Callable, Mapping
from math import inf
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from deskling.core.cards import Card, Decision, Kind
from deskling.core.events import Outcome, SessionEvent
from deskling.core.session import Origin
from deskling.edits import Edit
from deskling.errors import DesklingError
from deskling.home import Home


class BadPayload(DesklingError):
    pass


class Delivery(Struct, frozen=True):
    """One call of a hook."""

    body: bytes
    request: str = ""  # the id to give a request, should it open one
    event: str = ""  # from the URL, for payloads that do not name their event
    environment: Mapping[str, str] = {}
    public: bool = False


class Ask(Struct, frozen=True):
    card: Card
    reply: Callable[[Decision], bytes]  # what the hook prints for a decision


class Order(Struct, frozen=True):
    """Our own command, typed into the agent. It starts no turn."""

    words: str
    reply: Callable[[str], bytes]  # what the hook prints to show the user a text, with no model call


class Prompt(Struct, frozen=True):
    text: str  # all of it, so it is never stored
    brief: Callable[[str], bytes]  # what the hook prints to tell the model something


class Heard(Struct, frozen=True):
    # Its project has only a folder, and its process no start time: the hub looks up the rest.
    origin: Origin
    events: tuple[SessionEvent, ...]
    ask: Ask | None = None
    order: Order | None = None
    prompt: Prompt | None = None


class Status(Struct, frozen=True):
    """A running agent's own record of its session."""

    origin: Origin
    status: Literal["idle", "shell", "busy", "waiting"] | None
    since: float
    began: float  # a process that started later than this only shares the pid
    kind: Kind = "permission"


class Usage(Struct, frozen=True):
    message: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    at: float = inf  # when it was written


class Transcript(Protocol):
    """Follows a session's log from a bounded tail. The attributes are as of the last `read`."""

    outcome: Outcome | None
    prompt: str
    partial: bool

    def read(self) -> list[Usage]:
        """The usage in lines that are new. A message may come more than once."""

    def context_left(self, window: int) -> int | None:
        """An estimate, in per cent. `window` is 0 if unknown."""


class Records(Protocol):
    """The files that an agent keeps about its sessions. They are read only once it is connected."""

    folder: Path  # a change in here means that a status may have changed

    def statuses(self) -> list[Status]: ...

    def transcript(self, origin: Origin) -> Transcript | None: ...


class Setup(Struct, frozen=True):
    """What connecting an agent writes: files in a folder that is ours alone."""

    folder: Path
    files: dict[str, str]
    notes: tuple[str, ...] = ()


class Agent(Protocol):
    name: str
    title: str

    def hear(self, delivery: Delivery) -> Heard | None:
        """None for an event that means nothing to us. Raises BadPayload."""

    def installed(self) -> bool: ...

    def config_folder(self) -> Path: ...

    def account(self, config_folder: Path) -> str:
        """The id of whoever is signed in, or nothing."""

    def own_folder(self, config_folder: Path) -> Path: ...

    def setup(self, home: Home, config_folder: Path) -> Setup: ...

    def hook_config(self, home: Home) -> str:
        """The same hooks, as text to paste into the agent's own settings."""

    def status_line(self, home: Home, config_folder: Path) -> Edit: ...

    def records(self, config_folder: Path) -> Records: ...

    def trial(self, config_folder: Path, session: str) -> tuple[str, list[bytes]]:
        """The installed hook line, and payloads that start and then end a session."""

    def problems(self, config_folder: Path) -> list[str]:
        """What in the agent's own settings keeps our hooks from working, each with its fix."""
