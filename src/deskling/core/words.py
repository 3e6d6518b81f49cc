"""Puts the product's own words into the user's language. As in gettext, the English is the key."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

Language = Literal["en", "zh", "es", "pt", "hi"]
_catalogue: Mapping[str, str] = {}


def use(catalogue: Mapping[str, str]) -> None:
    """For a surface, which has one language at a time."""
    global _catalogue
    _catalogue = catalogue


@contextmanager
def speaking(catalogue: Mapping[str, str]) -> Iterator[None]:
    """For the hub, which draws a scene in each surface's language. Nothing inside may await."""
    before = _catalogue
    use(catalogue)
    try:
        yield
    finally:
        use(before)


def tr(english: str, /, **values: object) -> str:
    template = _catalogue.get(english, english)
    return template.format_map(values) if values else template


def marked(english: str) -> str:
    """Words in a table, which `tr` translates when they are shown."""
    return english
