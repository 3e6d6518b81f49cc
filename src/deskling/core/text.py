"""Users' text, made safe to show."""

import unicodedata

# Control, format (direction marks, zero-width joiners), surrogate and line-separator characters.
HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Letters and symbols that fonts draw as nothing.
BLANK = frozenset("\u034f\u115f\u1160\u2800\u3164\uffa0")
LONGEST_LINE = 2000


def visible(text: str) -> str:
    """`text` with each character that hides, moves or imitates a space spelled out. Lines and tabs stay."""
    return text.translate({ord(c): f"⟨U+{ord(c):04X}⟩" for c in set(text) if _deceives(c)})


def folded(text: str) -> str:
    """Very long lines in pieces, each marked as a continuation. Wrapping one whole takes minutes."""
    return "\n".join(
        "\n↪".join(line[start : start + LONGEST_LINE] for start in range(0, len(line), LONGEST_LINE))
        for line in text.split("\n")
    )


def _deceives(character: str) -> bool:
    if character in "\n\t ":
        return False
    category = unicodedata.category(character)
    return category in HIDDEN or category == "Zs" or character in BLANK


def one_line(text: str, limit: int = 120) -> str:
    """The start of `text` for a label: one line, with nothing that could steer a terminal."""
    words = " ".join(text.lstrip()[: limit * 4].split())
    # The two joiners stay because emoji and Indic and Persian words are made with them.
    line = "".join(c for c in words if c in "\u200c\u200d" or unicodedata.category(c) not in HIDDEN)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shortened(name: str, limit: int) -> str:
    """The middle goes, so that names which differ only at their end stay apart."""
    tail = (limit - 1) // 2
    return name if len(name) <= limit else f"{name[: limit - 1 - tail]}…{name[len(name) - tail :]}"


def duration(seconds: float) -> str:
    whole = max(0, int(seconds))
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return f"{whole // 60} min"
    return f"{whole // 3600} h {whole // 60 % 60} min"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
