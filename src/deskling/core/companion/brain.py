"""One intent at a time. `choose` is the whole order of priority."""

from math import inf
from typing import Literal

from msgspec import Struct

from deskling.core.companion.tuning import Tuning

Intent = Literal["scripted", "assist", "follow", "pickup", "idle"]
Mode = Literal["follow", "assist", "collect", "stay"]
ALLOWS: dict[Mode, tuple[Intent, ...]] = {
    "follow": ("assist", "follow", "pickup"),
    "assist": ("assist",),
    "collect": ("pickup",),
    "stay": (),
}


class Senses(Struct, frozen=True, kw_only=True):
    scripted: bool = False  # hatching, or being dragged
    fetching: bool = False  # a request waits for the owner
    health: float = 100  # per cent
    skill_ready: bool = False
    called: bool = False
    distance: float = inf  # to the owner, in pixels
    loot: float = inf  # the distance to the nearest


class Choice(Struct, frozen=True):
    intent: Intent
    reason: str


def choose(senses: Senses, mode: Mode, tuning: Tuning) -> Choice:
    if senses.scripted:
        return Choice("scripted", "A scene is playing.")
    wishes: tuple[tuple[Intent, bool, str], ...] = (
        ("assist", senses.fetching, "A request is waiting for you."),
        ("assist", senses.health < tuning.skills.low_health and senses.skill_ready, "Health is low."),
        ("follow", senses.called and senses.distance > tuning.follow.leash, "It has something to show you."),
        ("pickup", senses.loot <= tuning.loot.near, "Loot is near."),
    )
    wished = [Choice(intent, reason) for intent, holds, reason in wishes if holds]
    if allowed := [choice for choice in wished if choice.intent in ALLOWS[mode]]:
        return allowed[0]
    return Choice(
        "idle", f"Its mode is {mode}, or it would {wished[0].intent}." if wished else "All is quiet."
    )
