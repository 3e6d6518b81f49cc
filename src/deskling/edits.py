"""Adding to a file of the user's, and taking the addition out again."""

import difflib
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from deskling import versioned
from deskling.errors import DesklingError
from deskling.sites import Site

VERSION = 1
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


def backup_of(site: Site, path: Path) -> Path:
    digest = hashlib.sha256(path.as_posix().encode(errors="replace")).hexdigest()[:12]
    return site.home.backups / f"{digest}-{path.name.lstrip('.')}"


def backup_note(site: Site, edit: Edit) -> list[str]:
    backup = backup_of(site, edit.path)
    return [f"{edit.path.name} as it was is at {backup}."] if site.disk.read(backup) else []


def adding(site: Site, edit: Edit) -> list[str]:
    """What `add` would change, as the lines of a diff."""
    with reading(site, edit.path) as text:
        return _diff(text, edit.add(text))


def dropping(site: Site, edit: Edit) -> list[str]:
    with reading(site, edit.path) as text:
        return _diff(text, _without(site, edit, text))


def add(site: Site, edit: Edit) -> None:
    path, disk = edit.path, site.disk
    with reading(site, path) as text:
        after, original = edit.add(text), _without(site, edit, text)
    if after == text:
        return
    last, existed = _receipt(site, path), disk.exists(path)
    made = tuple(folder.as_posix() for folder in path.parents if not disk.exists(folder))
    existed, made = (last.existed, last.made) if last and existed else (existed, made)
    disk.write(backup_of(site, path), original.encode())
    receipt = Receipt(VERSION, path.as_posix(), _digest(after), existed, made)
    disk.write(_receipt_path(site, path), msgspec.json.encode(receipt))
    disk.write(path, after.encode())


def drop(site: Site, edit: Edit) -> None:
    path, disk, receipt = edit.path, site.disk, _receipt(site, edit.path)
    with reading(site, path) as text:
        original = _without(site, edit, text)
    if receipt and not receipt.existed and not original:
        disk.remove(path)
        for folder in receipt.made:
            disk.remove_if_empty(Path(folder))
    elif original != text:
        disk.write(path, original.encode())
    disk.remove(_receipt_path(site, path))
    disk.remove(backup_of(site, path))


def is_added(site: Site, edit: Edit) -> bool:
    """As far as can be told without parsing the file, which may be broken and none of our business."""
    content = (site.disk.read(edit.path) or b"").lower()
    return _receipt(site, edit.path) is not None or b"deskling" in content or b"relay.py" in content


def _without(site: Site, edit: Edit, text: str) -> str:
    receipt, backup = _receipt(site, edit.path), site.disk.read(backup_of(site, edit.path))
    if receipt is None or backup is None:
        return edit.drop(text, "")
    return backup.decode() if receipt.written == _digest(text) else edit.drop(text, backup.decode())


@contextmanager
def reading(site: Site, path: Path) -> Iterator[str]:
    """A ValueError about the text becomes a message that names the file."""
    left = f"{path} was left as it is"
    try:
        content = site.disk.read(path)
    except OSError as error:
        raise DesklingError(f"{left}: {error.strerror}.") from error
    try:
        yield (content or b"").decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DesklingError(f"{left}: line {line} is not UTF-8. Save it as UTF-8.") from error
    except ValueError as error:
        raise DesklingError(f"{left}: {error}. Correct it and try again.") from error


def _receipt_path(site: Site, path: Path) -> Path:
    return Path(f"{backup_of(site, path)}.receipt")


def _receipt(site: Site, path: Path) -> Receipt | None:
    """Without one, our part is still found by its content."""
    file = _receipt_path(site, path)
    try:
        return versioned.decode(file, site.disk.read(file) or b"", Receipt, VERSION)
    except ValueError:
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _diff(old: str, new: str) -> list[str]:
    lines = list(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))[2:]
    return [line.rstrip("\r\n") for line in lines if not line.startswith("@@")]
