"""A pack's folder: what may be read from it, and its manifest. The hub imports this, so it draws nothing."""

import json
import os
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import msgspec

from deskling.core.text import one_line
from deskling.errors import DesklingError

MIB = 1024 * 1024
MOST_FILES = 2000
LARGEST_FILE = 64 * MIB
LARGEST_PACK = 512 * MIB
LARGEST_MANIFEST = MIB
MANIFESTS = {
    "deskling.toml": "deskling",
    "pet.json": "codex",
    "pack.json": "dsh-pet",
    "manifest.json": "hardware",
}
PICTURES = (".gif", ".png", ".apng", ".webp")
_WRAPPERS = 3
_Shape = TypeVar("_Shape")


class PackError(DesklingError):
    def __init__(self, file: Path | str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.file, self.cause = Path(file), cause


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in ("__macosx", "thumbs.db", "desktop.ini")


def recognise(folder: Path) -> tuple[Path, str] | None:
    """The pack's own folder, inside any that wrap it, and its format."""
    for _ in range(_WRAPPERS + 1):
        inside = [path for path in folder.iterdir() if not is_litter(path.name)]
        names = {path.name.casefold() for path in inside}
        for manifest, format in MANIFESTS.items():
            if manifest in names:
                return folder, format
        if any(name.startswith("idle") and name.endswith(PICTURES) for name in names):
            return folder, "deskling"
        folders = [path for path in inside if path.is_dir() and not path.is_symlink()]
        if len(folders) != 1:
            break
        folder = folders[0]
    return None


def walk(root: Path) -> Iterator[Path]:
    """Everything but litter, in a fixed order. It follows no link."""
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        yield from (Path(parent, name) for name in sorted(files + folders) if not is_litter(name))


def inner_path(name: str) -> Path | None:
    """`name` as a relative path, with either kind of slash, or None if it could lead out of a folder."""
    path = PureWindowsPath(name)
    return None if path.anchor or ".." in path.parts or "\0" in name else Path(*path.parts)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[Path] = []
        self.used: set[Path] = set()
        self.pixels = 0
        """In all the frames that were asked for."""
        total = 0
        for number, path in enumerate(walk(root), 1):
            if number > MOST_FILES:
                raise PackError(root, f"It holds more than {MOST_FILES} files.")
            if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
                raise PackError(path, "It is a link that leads out of the pack. Put the file itself there.")
            if path.is_file():
                self.files.append(path)
                total += path.stat().st_size
        if total > LARGEST_PACK:
            raise PackError(root, f"It holds more than {LARGEST_PACK // MIB} MiB.")

    def find(self, name: str) -> Path | None:
        """Packs are made on systems that ignore case and split accents, so names match loosely."""
        if (inner := inner_path(name)) is None:
            raise PackError(self.root, f"The path “{one_line(name)}” leads out of the pack.")
        wanted = self.root / inner
        if wanted in self.files:
            return wanted
        return next((path for path in self.files if _loosely(path) == _loosely(wanted)), None)

    def file(self, name: str, largest: int = LARGEST_FILE) -> Path:
        if (path := self.find(name)) is None:
            raise PackError(
                self.root / one_line(name).lstrip("/\\"), "The pack needs this file, and it is missing."
            )
        if path.stat().st_size > largest:
            raise PackError(path, f"It is larger than {largest // MIB} MiB.")
        self.used.add(path)
        return path

    def manifest(self, name: str, shape: type[_Shape]) -> _Shape:
        path = self.file(name, LARGEST_MANIFEST)
        kind = Path(name).suffix[1:].upper()
        try:
            content = path.read_bytes()
            if kind == "TOML":
                parsed = tomllib.loads(content.decode("utf-8-sig"))
            else:
                parsed = json.loads(content, object_hook=_without_nulls)
            return msgspec.convert(parsed, shape, strict=False)
        except UnicodeError:
            raise PackError(path, "It is not UTF-8 text. Save it as UTF-8.") from None
        except msgspec.ValidationError as error:
            raise PackError(path, f"{error}.") from None
        except (ValueError, RecursionError) as error:
            raise PackError(path, f"It is not valid {kind}: {error}.") from None


def _without_nulls(members: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value is not None}


def _loosely(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()
