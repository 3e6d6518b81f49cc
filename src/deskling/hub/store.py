"""Keeps the world, the journal and the counted messages in SQLite."""

import logging
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from deskling.agents.protocol import Usage
from deskling.core import history
from deskling.core.events import Event, Imported
from deskling.core.session import Session, Tokens
from deskling.core.settings import Settings
from deskling.core.world import World
from deskling.errors import DesklingError
from deskling.hub.journal import Checkpoint
from deskling.hub.migrations import MIGRATIONS

log = logging.getLogger(__name__)
# The fields of World that outlast the hub, beside sessions and what is earned.
KEPT = (
    "pets",
    "packs",
    "project_looks",
    "pinned_looks",
    "pets_made",
    "hatched",
    "first_run",
    "briefed",
    "keep",
    "persona",
    "hidden_until",
    "announced",
)
MOST_MESSAGES = 200_000
MOST_NOTES = 20_000
ROW_OVERHEAD = 140  # bytes that a journal row takes beside its JSON
SIZE = f"length(CAST(json AS BLOB)) + {ROW_OVERHEAD}"
FULLEST = 0.7  # of `journal_megabytes`. The rest is for the recap, and for room that is left in pages
STEP = 50  # rows that are forgotten at once
EARNED = "SELECT earned FROM tally"


class Store:
    def __init__(self, path: Path) -> None:
        self.notices: list[str] = []
        self._journalled = self._since_checkpoint = 0  # bytes
        self._replayable = False  # the journal leads up to the present world
        try:
            self._open(path)
        except sqlite3.OperationalError as error:
            raise DesklingError(f"{path} can't be opened: {error}. Check its folder and disk.") from error
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            self.db.close()
            aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
            for suffix in ("", "-wal", "-shm"):
                if (part := Path(f"{path}{suffix}")).exists():
                    part.rename(f"{aside}{suffix}")
            self.notices.append(f"The database was damaged ({error}), so it was set aside as {aside}.")
            self._open(path)

    def _open(self, path: Path) -> None:
        if not path.exists():
            path.touch(mode=0o600)
        self.db = sqlite3.connect(path)
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self.db.close()
            raise DesklingError(f"{path} is from a newer Deskling and was left as it is. Upgrade this one.")
        self.db.executescript(
            "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA journal_size_limit = 1048576; PRAGMA wal_autocheckpoint = 250;"
        )
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self.db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
        self.world = self._load()

    def _load(self) -> World:
        kept = {name: msgspec.json.decode(json) for name, json in self.db.execute("SELECT * FROM kept")}
        rows = self.db.execute("SELECT key, json FROM sessions ORDER BY rowid")
        sessions = {key: msgspec.json.decode(json, type=Session) for key, json in rows}
        return replace(msgspec.convert(kept, World), sessions=sessions, earned=self.earned())

    def save(self, before: World, world: World, event: Event, now: float) -> None:
        """Write what differs from the last world that was saved. A full disk does not stop the pets."""
        entry = _json(event)
        try:
            with self.db:
                self._write(world)
                if not self._replayable:
                    self._journal(now, None, _json(Checkpoint(before, restarted=True)))
                self._journal(now, getattr(event, "session", None), entry)
                for note in history.notes(before, world, event, now):
                    by_user = note.kind not in ("done", "error", "phase") and note.where != "no answer"
                    self.db.execute("INSERT INTO history VALUES (?, ?, ?)", (now, by_user, _json(note)))
                if isinstance(event, Imported):
                    self.db.execute("UPDATE tally SET earned = ?", (event.earned,))
            self.world, self._replayable = world, True
            self._keep_small(world.settings, now)
        except sqlite3.Error as error:
            self._replayable = False
            log.warning("The database could not be written: %s", error)

    def _journal(self, now: float, session: str | None, entry: str) -> None:
        self.db.execute("INSERT INTO journal (at, session, json) VALUES (?, ?, ?)", (now, session, entry))
        size = len(entry.encode()) + ROW_OVERHEAD
        self._journalled, self._since_checkpoint = self._journalled + size, self._since_checkpoint + size

    def _write(self, world: World) -> None:
        old = self.world
        if world.sessions is not old.sessions:
            self.db.executemany(
                "INSERT INTO sessions VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
                ((key, _json(s)) for key, s in world.sessions.items() if old.sessions.get(key) is not s),
            )
            left = old.sessions.keys() - world.sessions.keys()
            self.db.executemany("DELETE FROM sessions WHERE key = ?", ((key,) for key in left))
        for name in KEPT:
            if getattr(world, name) is not getattr(old, name):
                self.db.execute("REPLACE INTO kept VALUES (?, ?)", (name, _json(getattr(world, name))))

    def _keep_small(self, settings: Settings, now: float) -> None:
        """In steps that are too short for a hook to notice."""
        most = settings.journal_megabytes * 1024 * 1024
        if self._since_checkpoint > most // 10:
            with self.db:
                self._checkpoint(now)
        if self._journalled > most * FULLEST:
            with self.db:
                last, size = self.db.execute(
                    f"SELECT max(seq), total({SIZE}) FROM (SELECT * FROM journal ORDER BY seq LIMIT ?)",
                    (STEP,),
                ).fetchone()
                self.db.execute("DELETE FROM journal WHERE seq <= ?", (last,))
            self._journalled = self._journalled - size if last else 0

    def _checkpoint(self, now: float) -> None:
        if self._replayable:
            self._journal(now, None, _json(Checkpoint(self.world)))
        self._since_checkpoint = 0
        for table, most in (("history", MOST_NOTES), ("messages", MOST_MESSAGES)):
            self.db.execute(
                f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - ?", (most,)
            )

    def trim(self, settings: Settings, now: float) -> None:
        """Forget what is too old or too much, and give the room back."""
        with self.db:
            self._checkpoint(now)
            for table in ("journal", "history"):
                self.db.execute(f"DELETE FROM {table} WHERE at < ?", (now - settings.journal_days * 86_400,))
        (self._journalled,) = self.db.execute(f"SELECT total({SIZE}) FROM journal").fetchone()
        while self._journalled > settings.journal_megabytes * 1024 * 1024 * FULLEST:
            self._keep_small(settings, now)
        self.db.executescript("PRAGMA incremental_vacuum")

    def count(self, session: str, usages: Iterable[Usage]) -> Tokens:
        """A session's totals. Each message counts once, at its largest, for the first session to have it."""
        # A message from before the newest that was trimmed away may have been counted already.
        (forgotten,) = self.db.execute("SELECT forgotten FROM tally").fetchone()
        now, usages = time.time(), [usage for usage in usages if usage.at > forgotten]
        with self.db:
            self.db.executemany(
                """INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                    input = max(input, excluded.input),
                    output = max(output, excluded.output),
                    cache_read = max(cache_read, excluded.cache_read),
                    cache_write = max(cache_write, excluded.cache_write)""",
                (
                    (u.message, session, u.input, u.output, u.cache_read, u.cache_write, min(u.at, now))
                    for u in usages
                ),
            )
        sums = self.db.execute(
            "SELECT total(input), total(output), total(cache_read), total(cache_write)"
            " FROM messages WHERE session = ?",
            (session,),
        ).fetchone()
        return Tokens(int(sums[0]), int(sums[1]), int(sums[2]), int(sums[3]))

    def earned(self) -> int:
        """Output tokens, ever. Triggers add them up in the transaction that counts their message."""
        return int(self.db.execute(EARNED).fetchone()[0])

    def earned_since(self, moment: float) -> int:
        return int(
            self.db.execute("SELECT total(output) FROM messages WHERE counted >= ?", (moment,)).fetchone()[0]
        )

    def close(self) -> None:
        self.db.close()


def earned(path: Path) -> int:
    """For a command that runs with or without a hub."""
    if not path.exists():
        return 0
    try:
        with closing(sqlite3.connect(path)) as db:
            return int(db.execute(EARNED).fetchone()[0])
    except sqlite3.Error as error:
        raise DesklingError(f"{path} can't be read: {error}. Start `deskling` and try again.") from error


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
