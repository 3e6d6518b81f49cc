"""Telling a damaged database from a failing disk, and saving what can be saved of one."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from deskling.core.companion.keep import Keep, Tally
from deskling.core.world import BUDDY, World

# SQLite has no checksums, so damage may first show as text that does not decode.
ERRORS = (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError)
OF_THE_DISK = ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM", "NOMEM", "PROTOCOL")


def _code(error: Exception) -> str:
    return str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_").partition("_")[0]


def is_the_disks(error: Exception) -> bool:
    return _code(error) in OF_THE_DISK


def is_the_files(error: Exception) -> bool:
    """Beyond doubt, since a database that opened is not given up lightly."""
    undecodable = isinstance(error, ValueError) or str(error).startswith("Could not decode")
    return undecodable or _code(error) in ("CORRUPT", "NOTADB")


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def checked(world: World) -> World:
    """The rules take these for granted."""
    pets = BUDDY in world.pets and all(id == pet.id for id, pet in world.pets.items())
    if not pets or any(key != s.key or s.pet not in world.pets for key, s in world.sessions.items()):
        raise msgspec.ValidationError("its sessions and pets do not match")
    return world


def set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{path}{suffix}")).exists():
            part.rename(f"{aside}{suffix}")
    return aside


def salvaged(path: Path) -> World:
    """The buddy's progress, as far as it can be read. Sessions come back by themselves."""
    world = World()
    with suppress(sqlite3.Error), closing(read_only(path)) as db:
        with suppress(*ERRORS):
            for (json,) in db.execute("SELECT CAST(json AS BLOB) FROM kept NOT INDEXED WHERE name = 'keep'"):
                world = replace(world, keep=msgspec.json.decode(json or b"", type=Keep))
        with suppress(*ERRORS):
            for (earned,) in db.execute("SELECT earned FROM tally"):
                world = replace(world, earned=msgspec.convert(earned, Tally))
    return world
