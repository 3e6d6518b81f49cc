"""Reading a JSON file of ours, which a newer Deskling may have written."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from deskling.errors import DesklingError

T = TypeVar("T")


class _Head(Struct):
    version: int = 1


def decode(path: Path, content: bytes, shape: type[T], newest: int) -> T:
    """The version is read first, since a newer file may have any shape. Raises msgspec.DecodeError."""
    if msgspec.json.decode(content, type=_Head).version > newest:
        raise DesklingError(f"{path} is from a newer Deskling. Upgrade this one.")
    return msgspec.json.decode(content, type=shape)
