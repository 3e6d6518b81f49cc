"""What the buddy says, by occasion. `{name}`, `{level}`, `{thing}` and `{summary}` are filled in."""

import re
from typing import Literal

from deskling.core.buddy.traits import Stat

Topic = Literal["hello", "thanks", "praise", "farewell", "status", "level", "trouble", "other"]
Happening = Literal["hatched", "petted", "shaken", "level_up", "finished", "failed", "tease"]
Keeping = Literal["fed", "found", "bag_full", "unlocked"]  # said before hatching too
Occasion = Topic | Happening | Keeping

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
LINES: dict[Occasion, tuple[str, ...]] = {
    "hello": ("Hello! I was hoping you'd say something.", "Present!", "Hi. I kept your place warm."),
    "thanks": ("I mostly watched, but you're welcome.", "Any time.", "It was a team effort."),
    "praise": ("Say it again, slower.", "I'm putting that in my README.", "Oh, stop. No, go on."),
    "farewell": ("Off you go. I'll mind the desk.", "Did you push? Then goodbye.", "See you next session."),
    "status": ("Right now: {summary}.", "My count: {summary}."),
    "level": ("Level {level}, and still growing.", "Level {level}. It's all the tokens I eat."),
    "trouble": ("Tell it to me slowly. That often does it.", "What changed last?", "We've had worse."),
    "other": ("I heard my name!", "Listening.", "You have my whole, small attention."),
    "hatched": ("Hello! I'm {name}. Is this desk ours?",),
    "petted": ("Mmm. A bit to the left.", "That's the spot.", "Again, please.", "Best part of my day."),
    "shaken": ("Why are there two of you?", "The desk is spinning.", "I'm not a snow globe!"),
    "level_up": ("Level {level}! I feel taller.", "Level {level}. I grew on tokens alone."),
    "finished": ("{thing} is ready for you.", "{thing} has put its pen down.", "One done: {thing}."),
    "failed": ("{thing} hit a wall. Not your fault.", "{thing} stopped short. Worth a look."),
    "fed": ("A {thing}! You remembered.", "One {thing}, gone. No regrets.", "Crumbs in the keyboard again."),
    "found": ("Look, a {thing}! That one's for you.", "A {thing}! I didn't touch it."),
    "bag_full": ("My bag is full. I could eat something, to make room.",),
    "unlocked": ("We're close enough for something new: {thing}.",),
    "tease": (
        "That went well, apart from the result.",
        "A bold command. Wrong, but bold.",
        "I'll pretend that I didn't see that.",
        "Exit code: not zero. Confidence: unchanged.",
    ),
}
# Added by the buddy's strongest stat.
OWN_LINES: dict[Stat, dict[Occasion, tuple[str, ...]]] = {
    "debugging": {
        "other": ("Can you reproduce that?", "I'd print it and see."),
        "trouble": ("Halve it. Then halve it again.",),
    },
    "patience": {
        "other": ("No hurry. I'm comfortable.", "Take your time."),
        "trouble": ("Have some water. It will still be there.",),
    },
    "chaos": {
        "other": ("Whatever it is, I vote yes.", "Ooh. Will it make a noise?"),
        "trouble": ("Delete something and see who shouts.",),
    },
    "wisdom": {
        "other": ("I suspect that you already know.", "What would make it simpler?"),
        "trouble": ("Check the thing that you're sure of.",),
    },
    "snark": {
        "other": ("Oh, now you want my opinion.", "I'm only decoration, remember?"),
        "trouble": ("Have you tried it without the mistake?",),
    },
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
