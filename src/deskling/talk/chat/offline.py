"""Answers with no model: the facts for a question about sessions, and the persona's lines for small talk."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from deskling.core.words import marked, tr
from deskling.talk.chat.knowledge import Knowledge

# The first topic that a message matches. A catalogue gives its own words and phrases, with `|` between.
TOPICS = {
    "recap": marked("happened|recap|miss|missed|lunch|while i was|catch me up|overnight|earlier|news"),
    "waiting": marked("waiting|waits|who needs|needs me|need me|anyone|anybody|blocked|pending|queue"),
    "order": marked("approve|allow|deny|reject|accept"),
    "status": marked(
        "status|what's up|whats up|going on|happening|how are things|how are we|working|running|busy|"
        "done|finished|failed|sessions|session|agents|progress"
    ),
    "thanks": marked("thank|thanks|thx|cheers"),
    "farewell": marked("good night|goodnight|bye|goodbye|see you|sleep well"),
    "level": marked("level|how old"),
    "praise": marked("good boy|good girl|good job|good work|well done|love|cute|best|sweet"),
    "trouble": marked("bug|bugs|broke|broken|stuck|failing|fails|error|ugh"),
    "hello": marked("hi|hello|hey|morning|evening|how are you"),
}
_LETTER = r"[a-z0-9\u0900-\u0963]"  # of the scripts that put spaces between words


def answer(text: str, known: Knowledge, line: Callable[[str], str]) -> str:
    """`line` gives the persona's line for an occasion."""
    named = [s for s in known.scene.in_order() if _says(text, s.label) or _says(text, s.project.name)]
    match topic(text):
        case "recap":
            lines = known.happened() + known.waiting()
        case "waiting":
            lines = known.waiting()
        case "order":
            lines = [tr("I can't decide anything from chat. Use the request's card."), *known.waiting()]
        case "status":
            lines = known.doing(named)
        case None | "trouble" if named:
            lines = known.doing(named)
        case None:
            hint = tr(
                "With no model behind me, I can tell who is waiting, what is running and what happened."
            )
            lines = [line("other"), hint]
        case occasion:
            lines = [line(occasion) or line("other") or tr("I'm listening.")]
    return "\n".join(filter(None, lines))


def topic(text: str) -> str | None:
    """English is understood in every language."""
    heard = [
        (name, _folded(phrase))
        for name, english in TOPICS.items()
        for phrase in f"{english}|{tr(english)}".split("|")
        if _says(text, phrase)
    ]
    # "Well done" is not a question about what is done.
    whole = (
        name for name, phrase in heard if not any(phrase != more and phrase in more for _, more in heard)
    )
    return next(whole, None)


def _says(text: str, phrase: str) -> bool:
    if not (phrase := _folded(phrase)):
        return False
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    return bool(re.search(before + re.escape(phrase) + after, _folded(text)))


@lru_cache(maxsize=8)
def _folded(text: str) -> str:
    """As it is typed in a hurry: with no capitals, accents or curly apostrophes."""
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(bare.replace("\u2019", "'").split())
