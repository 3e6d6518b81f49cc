"""Adds packs to our own folder and removes them from it."""

import os
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from deskling.core.text import one_line
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.packs import shelf
from deskling.packs.load import Pack, PackError, load, verify
from deskling.packs.shelf import Entry

_ORIGIN = ".origin"  # in the copy of an artist's folder. The dot hides it from readers


def add(home: Home, path: Path) -> tuple[Entry, Pack]:
    """It appears whole or not at all. It replaces an earlier copy of itself."""
    pack = load(path)
    verify(pack)
    home.prepare()
    ours = shelf.places(home)[0]
    ours.mkdir(exist_ok=True)
    with FileLock(home.run / "packs.lock"):
        entries = shelf.entries(home)
        if already := next(
            (e for e in entries if pack.folder.resolve().is_relative_to(e.folder.resolve())), None
        ):
            return already, pack
        # The shelf passes over a name that starts with a dot.
        with tempfile.TemporaryDirectory(prefix=".adding-", dir=ours) as scratch:
            fresh, stale = Path(scratch, "fresh"), Path(scratch, "stale")
            for file in pack.files:
                copy = fresh / file.relative_to(pack.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            if origin := _origin(pack):
                (fresh / _ORIGIN).write_bytes(origin)
            target = _target(ours, entries, pack)
            if target.exists():
                target.rename(stale)
            try:
                fresh.rename(target)
            finally:
                if stale.exists() and not target.exists():
                    stale.rename(target)
        return next(entry for entry in shelf.entries(home) if entry.folder == target), load(target)


def remove(home: Home, name: str) -> Entry:
    entry = next((entry for entry in shelf.entries(home) if entry.name.casefold() == name.casefold()), None)
    if entry is None:
        raise DesklingError(f"No pack is named “{one_line(name)}”. `deskling pack list` shows their names.")
    if not entry.added:
        raise DesklingError(f"{entry.folder} belongs to another program, so it was left. Remove it there.")
    # Moved aside first, so that nothing sees half a pack. A link goes, and what it leads to stays.
    with tempfile.TemporaryDirectory(prefix=".removing-", dir=entry.folder.parent) as scratch:
        entry.folder.rename(Path(scratch, "pack"))
    return entry


def _target(ours: Path, entries: list[Entry], pack: Pack) -> Path:
    """It takes no name from another pack, since a pet may be wearing that one."""
    for entry in entries:
        note = entry.folder / _ORIGIN
        if entry.added and note.is_file() and note.read_bytes() == _origin(pack):
            return entry.folder
    wish = pack.folder.name
    others = [entry for entry in entries if not (entry.added and _is_earlier(entry, pack))]
    earlier = {entry.folder for entry in entries} - {entry.folder for entry in others}
    taken = [entry.name for entry in others] + [path.name for path in ours.iterdir() if path not in earlier]
    return ours / shelf.free_name(wish, taken)


def _origin(pack: Pack) -> bytes | None:
    """An artist's folder is one pet, whatever its title becomes. It is a version, then the path."""
    if pack.format != "deskling" or pack.scratch:
        return None
    return b"1\n" + os.fsencode(pack.folder.resolve())


def _is_earlier(entry: Entry, pack: Pack) -> bool:
    try:
        old = load(entry.folder)
    except PackError:
        return False
    untitled = old.title == entry.folder.name and pack.title == pack.folder.name
    return old.format == pack.format and (untitled or old.title == pack.title)
