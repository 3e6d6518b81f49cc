"""Adding to a file of the user's, and taking the addition out again."""

import difflib
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from deskling.errors import DesklingError
from deskling.home import Home, write_atomically

VERSION = 1
LARGEST = 4 * 1024 * 1024
BEGIN, END = "# Added by Deskling", "# End of what Deskling added"


class Edit(Struct, frozen=True):
    """Both functions return a text that needs no change as it is, and raise ValueError for a bad one."""

    path: Path
    add: Callable[[str], str]
    drop: Callable[[str, str], str]  # the text, and the backup from before we first added to it


class Receipt(Struct, frozen=True):
    version: int
    path: str
    written: str  # a digest. While the file has it, the user has changed nothing
    existed: bool
    made: tuple[str, ...]  # folders


def block(path: Path, lines: str) -> Edit:
    """Lines of ours between two marks, in a file whose comments start with `#`."""

    def parts(text: str) -> tuple[str, str]:
        before, begun, rest = text.partition(BEGIN)
        _, ended, after = rest.partition(END)
        if begun and not ended:
            raise ValueError(f"Deskling's block on line {before.count(chr(10)) + 1} has lost its last line")
        return before, after.partition("\n")[2]

    def add(text: str) -> str:
        (before, after), newline = parts(text), "\r\n" if "\r\n" in text else "\n"
        ours = f"{BEGIN}\n{lines}\n{END}\n".replace("\n", newline)
        return before + ("" if before.endswith("\n") or not before else newline) + ours + after

    return Edit(path, add, lambda text, backup: "".join(parts(text)))


def backup_of(home: Home, path: Path) -> Path:
    return home.backups / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}-{path.name.lstrip('.')}"


def backup_note(home: Home, edit: Edit) -> list[str]:
    backup = backup_of(home, edit.path)
    return (
        [f"{edit.path.name} as it was is at {backup}."] if backup.exists() and backup.stat().st_size else []
    )


def adding(edit: Edit) -> list[str]:
    """What `add` would change, as the lines of a diff."""
    with _reading(edit.path) as text:
        return _diff(text, edit.add(text))


def dropping(home: Home, edit: Edit) -> list[str]:
    with _reading(edit.path) as text:
        return _diff(text, _without(home, edit, text))


def add(home: Home, edit: Edit) -> None:
    path = edit.path
    with _reading(path) as text:
        after, original = edit.add(text), _without(home, edit, text)
    if after == text:
        return
    made = tuple(str(folder) for folder in path.parents if not folder.exists())
    last = _receipt(home, path)
    existed, made = (last.existed, last.made) if last and path.exists() else (path.exists(), made)
    _check_writable(path)
    home.prepare()
    write_atomically(backup_of(home, path), original.encode())
    receipt = Receipt(VERSION, str(path), _digest(after), existed, made)
    write_atomically(_receipt_path(home, path), msgspec.json.encode(receipt))
    write_atomically(path, after.encode())


def drop(home: Home, edit: Edit) -> None:
    path, receipt = edit.path, _receipt(home, edit.path)
    with _reading(path) as text:
        original = _without(home, edit, text)
    if receipt and not receipt.existed and not original:
        path.resolve().unlink(missing_ok=True)
        for folder in receipt.made:
            with suppress(OSError):  # something else is in it by now
                Path(folder).rmdir()
    elif original != text:
        _check_writable(path)
        write_atomically(path, original.encode())
    _receipt_path(home, path).unlink(missing_ok=True)
    backup_of(home, path).unlink(missing_ok=True)


def _without(home: Home, edit: Edit, text: str) -> str:
    receipt, backup = _receipt(home, edit.path), backup_of(home, edit.path)
    if not (receipt and backup.exists()):
        return edit.drop(text, "")
    before = backup.read_bytes().decode()
    return before if receipt.written == _digest(text) else edit.drop(text, before)


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST):
            raise ValueError("it is not a file of at most 4 MiB")
        yield path.read_bytes().decode() if path.exists() else ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DesklingError(
            f"{path} was left as it is: line {line} is not UTF-8. Save it as UTF-8."
        ) from error
    except ValueError as error:
        raise DesklingError(f"{path} was left as it is: {error}. Correct it and try again.") from error


def _check_writable(path: Path) -> None:
    # Replacing a file needs only its folder to be writable, but a read-only file is meant to stay.
    if path.exists() and not path.stat().st_mode & 0o200:
        raise DesklingError(
            f"{path} is read-only and was left as it is. Make it writable, or edit it by hand."
        )


def _receipt_path(home: Home, path: Path) -> Path:
    return Path(f"{backup_of(home, path)}.receipt")


def _receipt(home: Home, path: Path) -> Receipt | None:
    """Without one, our part is still found by its content."""
    try:
        return msgspec.json.decode(_receipt_path(home, path).read_bytes(), type=Receipt)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _diff(old: str, new: str) -> list[str]:
    lines = list(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))[2:]
    return [line.rstrip("\r\n") for line in lines if not line.startswith("@@")]
