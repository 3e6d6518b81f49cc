"""Reads and edits `config.toml`, and reads `tuning.toml`."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from deskling.core.companion.tuning import Tuning
from deskling.core.settings import Settings
from deskling.errors import DesklingError
from deskling.far.disk import write_atomically

VERSION = 1
LARGEST = 1024 * 1024
FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}


def load(path: Path) -> tuple[Settings, list[str]]:
    """The settings, and a warning for each key that is not one."""
    return _parse(path, _read(path))


def load_tuning(path: Path) -> Tuning:
    text = _read(path)
    try:
        return msgspec.convert(tomllib.loads(text), Tuning)
    except tomllib.TOMLDecodeError as error:
        raise DesklingError(_syntax_problem(path, text, str(error))) from error
    except msgspec.ValidationError as error:
        raise DesklingError(
            f"{path}: {str(error).replace('$.', '')}. `deskling tuning` lists the keys."
        ) from error


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST:
            raise DesklingError(f"{path} is over 1 MiB, which is too large for settings. Shorten it.")
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise DesklingError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from error
    except OSError as error:
        raise DesklingError(f"{path} can't be read: {error.strerror}.") from error


def _parse(path: Path, text: str) -> tuple[Settings, list[str]]:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise DesklingError(_syntax_problem(path, text, str(error))) from error
    if table.pop("version", VERSION) != VERSION:
        raise DesklingError(
            f"{_place(path, text, 'version')}: this Deskling reads version {VERSION}. Upgrade it."
        )
    values, warnings = {}, []
    for key, value in table.items():
        if key not in FIELDS:
            warnings.append(f"{_place(path, text, key)}: {_unknown(key)}")
            continue
        try:
            values[key] = check(key, value)
        except DesklingError as error:
            raise DesklingError(f"{_place(path, text, key)}: {error}") from error
    return Settings(**values), warnings


def _syntax_problem(path: Path, text: str, problem: str) -> str:
    lines = text.rstrip().split("\n")
    found = re.search(r"\(at line (\d+)", problem)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    key = re.match(r"\s*([\w-]+)", lines[number - 1])
    cause = problem.partition(" (at ")[0]
    return f"{path}, line {number}: {f'near `{key[1]}`: ' if key else ''}{cause}. Correct that line."


def _place(path: Path, text: str, key: str) -> str:
    found = re.search(rf"""^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    return f"{path}, line {line}"


def _unknown(key: str) -> str:
    close = difflib.get_close_matches(key.lower(), FIELDS, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else "`deskling config` lists them."
    return f"{key!r} is not a setting. {advice}"


def check(key: str, value: Any) -> Any:
    if key not in FIELDS:
        raise DesklingError(_unknown(key))
    try:
        value = msgspec.convert(value, FIELDS[key].type)
    except msgspec.ValidationError as error:
        raise DesklingError(f"`{key}` must be {expected(key)}, not {repr(value)[:80]}.") from error
    if key == "ignored_projects":
        return tuple(str(Path(folder).expanduser()) for folder in value if folder)
    return value


def _described(key: str) -> tuple[inspect.Type, str]:
    info = inspect.type_info(FIELDS[key].type)
    assert isinstance(info, inspect.Metadata) and info.extra_json_schema
    return info.type, info.extra_json_schema["description"]


def description(key: str) -> str:
    return _described(key)[1]


def expected(key: str) -> str:
    match _described(key)[0]:
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} to {most}"
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(f'"{value}"' for value in values)
        case inspect.StrType(pattern=str()):
            return 'a span such as "22:00-08:00", or ""'
        case inspect.BoolType():
            return "true or false"
        case inspect.VarTupleType():
            return "a list of strings"
    return "a string"


def change(path: Path, key: str, value: Any) -> None:
    """Set one key and keep the rest, comments included. A file with a mistake in it is left as it is."""
    import tomlkit

    value = check(key, value)
    text = _read(path)
    _parse(path, text)
    document = tomlkit.parse(text or f"version = {VERSION}\n")
    document[key] = list(value) if isinstance(value, tuple) else value
    edited = tomlkit.dumps(document)
    if "\r\n" in text:
        edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
    try:
        write_atomically(path, edited.encode())
    except OSError as error:
        raise DesklingError(f"{path} can't be written: {error.strerror}.") from error
