"""A message, and the limits that the hub and its surfaces share."""

import unicodedata
from typing import Literal

from msgspec import Struct

from deskling.core.text import HIDDEN

LONGEST_MESSAGE = 8000
SECONDS = 60  # for a reply


class Message(Struct, frozen=True):
    role: Literal["user", "pet"]
    text: str
    at: float = 0


def plain(text: str) -> str:
    """Without what could steer a terminal or reorder a line. Emoji and Hindi need the two joiners."""
    lines = "\n".join(text.splitlines())
    return "".join(
        c for c in lines if c in "\n\t\u200c\u200d" or unicodedata.category(c) not in HIDDEN
    ).strip()
