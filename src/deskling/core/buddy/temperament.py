"""What the stats make of a buddy: how often it fidgets, dances and teases."""

from deskling.core.buddy.traits import Traits
from deskling.core.chance import Dice
from deskling.core.looks import Pose

# At most one antic in each stretch of this many seconds.
STRETCH = {"calm": 120, "lively": 20}
ANTIC_SECONDS = 4


def fidgets(traits: Traits) -> float:
    return (100 - traits.stats["patience"]) / 200


def dances(traits: Traits) -> float:
    return traits.stats["chaos"] / 250


def teases(traits: Traits) -> float:
    return traits.stats["snark"] / 100


def antic(traits: Traits, preset: str, now: float) -> tuple[Pose, float]:
    """What an idle buddy is doing, and for how many more seconds at least."""
    number, into = divmod(now, STRETCH[preset])
    dice = Dice.of(traits.seed, "antic", int(number))
    roll, start = dice.fraction(), dice.below(STRETCH[preset] - ANTIC_SECONDS)
    if roll >= fidgets(traits) + dances(traits) or into >= start + ANTIC_SECONDS:
        return "idle", STRETCH[preset] - into
    if into < start:
        return "idle", start - into
    return "groom" if roll < fidgets(traits) else "dance", start + ANTIC_SECONDS - into
