"""The occasions on which a pet speaks. The lines themselves are in `talk/lines/`."""

import re
from typing import Literal

Topic = Literal["hello", "thanks", "praise", "farewell", "status", "level", "trouble", "other"]
Happening = Literal["hatched", "level_up", "finished", "long", "passed", "red", "error", "tease"]
Keeping = Literal["fed", "found", "bag_full", "unlocked"]
Whim = Literal["appear", "idle", "dance", "shy", "angry", "sleep", "poked", "drag", "aside", "chatAck"]
Occasion = Topic | Happening | Keeping | Whim

# The first that a prompt matches. The buddy has no model behind it, so it goes by a few plain words.
TOPICS: dict[Topic, str] = {
    "thanks": r"thanks?|thx|cheers",
    "farewell": r"good ?night|bye|goodbye|see you|sleep well",
    "level": r"level|how old",
    "status": r"status|what'?s (up|going on|happening)|who needs|anyone|waiting|how are (we|things)",
    "praise": r"good (boy|girl|job|work)|well done|love|cute|best|sweet",
    "trouble": r"bug|broken?|stuck|fail\w*|error|help|ugh",
    "hello": r"hi|hello|hey|morning|evening|how are you",
}


def topic(name: str, prompt: str) -> Topic | None:
    """What a prompt says to the buddy, if it calls it by name. Paths and identifiers do not call it."""
    start = prompt[:2000]
    if not re.search(rf"(?<![A-Za-z0-9_/.\\-]){re.escape(name)}(?![A-Za-z0-9_/\\-]|\.\w)", start, re.I):
        return None
    return next((key for key, words in TOPICS.items() if re.search(rf"\b({words})\b", start, re.I)), "other")


def muting(name: str, muted: bool) -> str:
    return f"{name} will speak only when spoken to." if muted else f"{name} may speak up again."


def briefing(name: str, species: str) -> str:
    """What the agent is told, once a session."""
    return (
        f'The user keeps a desktop pet, a small {species} named "{name}", which is a separate program and '
        "answers in its own speech bubble. When the user speaks to the pet by name, keep your reply to one "
        "line at most, apart from anything that is meant for you. Do not speak as the pet or make up what "
        "it says."
    )
