"""`deskling replay`."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from deskling.cli.asking import say
from deskling.cli.explain import print_json, when
from deskling.core.session import Session
from deskling.core.text import count
from deskling.errors import DesklingError
from deskling.hub import journal


def replay(path: Path, as_json: bool) -> bool:
    """Whether the rules gave what the hub had, at every checkpoint and at the end."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.execute("BEGIN")  # one view of a database that a hub may be writing to
            told = _replayed(db)
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise DesklingError(f"{path} is not a journal that can be read: {error}.") from error
    if as_json:
        print_json(told)
    else:
        for change in told["changes"]:
            say(f"{when(change['at'])} {change['session']} {change['state']} ({change['event']})")
        verdict = "exactly what the hub had" if told["exact"] else "something else than the hub had"
        say(f"{count(told['events'], 'event')} replayed, and gave {verdict}.")
    return bool(told["exact"])


def _replayed(db: sqlite3.Connection) -> dict[str, Any]:
    changes, events, exact, last = [], 0, True, None
    for step in journal.replayed(db):
        last = step.after
        if isinstance(step.entry, journal.Checkpoint):
            exact &= step.before == step.after
            continue
        events += 1
        for key in step.before.sessions | step.after.sessions:
            old, new = (
                w.sessions[key].state if key in w.sessions else "gone" for w in (step.before, step.after)
            )
            if old != new:
                changes.append(
                    {"at": step.at, "session": key, "state": new, "event": type(step.entry).__name__}
                )
    stored = {
        key: msgspec.json.decode(json, type=Session) for key, json in db.execute("SELECT * FROM sessions")
    }
    return {
        "events": events,
        "exact": exact and (last.sessions if last else {}) == stored,
        "changes": changes,
    }
