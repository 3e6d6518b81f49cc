"""Makes Rich, and so Textual, measure Indic scripts as terminals do."""

import unicodedata
from functools import cache, lru_cache

from rich import cells


@cache
def count_spacing_marks() -> None:
    """Rich gives a spacing vowel sign no cell, but tmux and xterm give it one, so a line would lose its end.

    In a terminal that agrees with Rich, the line only comes out short.
    """
    usual = cells.get_character_cell_size

    def size(character: str, *version: str) -> int:
        return 1 if unicodedata.category(character) == "Mc" else usual(character, *version)

    cells.get_character_cell_size = lru_cache(maxsize=4096)(size)
