"""Looks a request over before it is shown. The warnings quote its command, so they stay on the card."""

import glob
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from deskling import agents
from deskling.agents import calls
from deskling.agents.protocol import Heard
from deskling.core import events as e
from deskling.core import shield
from deskling.core.cards import FOLDER_FIELDS
from deskling.core.words import phrase
from deskling.home import Home
from deskling.hub.hub import Hub


def inspected(hub: Hub, heard: Heard) -> Heard:
    opened = next((event for event in heard.events if isinstance(event, e.RequestOpened)), None)
    if heard.ask is None or opened is None:
        return heard
    origin, card, known = heard.origin, heard.ask.card, hub.world.sessions.get(heard.origin.key)
    folder = (known and known.origin.project.folder.removeprefix(f"{origin.host}:")) or origin.project.folder
    around = shield.Surroundings(folder, "" if origin.host else Path.home().as_posix(), guarded(hub.home))
    if card.form == "command":
        if heard.ask.cwd not in ("", folder):
            card = replace(card, details=(("cwd", heard.ask.cwd), *card.details))
        cwd = next((value for name, value in card.details if name in FOLDER_FIELDS), "")
        warnings = shield.command_warnings(card.body, around, cwd)
        looked = replace(opened, deed=shield.deed(card.body))
    elif card.form == "diff":
        paired = [path for c in (known.calls if known else ()) if c.id == opened.call for path in c.edits]
        paths = paired or calls.storable(calls.patched(card.body) or [card.subject])
        warnings = tuple(warning for path in paths for warning in shield.edit_warnings(path, around))
        looked = replace(opened, edits=tuple(paths))
    else:
        return heard
    looked = replace(looked, risky=bool(warnings))
    events = tuple(looked if event is opened else event for event in heard.events)
    return replace(heard, events=events, ask=replace(heard.ask, card=replace(card, warnings=warnings)))


@cache
def guarded(home: Home) -> tuple[tuple[str, str], ...]:
    tokens = (glob.escape(home.token.as_posix()), "*/deskling/token", "*/run/hook-token")
    settings = (
        (p, phrase("{agent}'s permission settings", agent=agent.title))
        for agent in agents.every()
        for p in agent.guarded
    )
    return (*((pattern, phrase("Deskling's token")) for pattern in tokens), *settings)
