"""The buddy's day when there are no sessions."""

from msgspec import Struct

from deskling.core.looks import Pose

HOUR = 3600
WEEK, WEEKDAYS, WEEKEND, FRIDAY = range(7), range(5), (5, 6), (4,)
EPOCH_WEEKDAY = 3


class Spell(Struct, frozen=True):
    days: range | tuple[int, ...]  # Monday is 0
    hours: range | tuple[int, ...]
    usual: Pose
    brief: Pose = "asleep"  # shown for `seconds` in `every`
    seconds: int = 0
    every: int = HOUR


# The first that fits wins.
SPELLS = (
    Spell(WEEK, range(1, 7), "asleep"),
    Spell(WEEKEND, range(24), "asleep", "heart", 8, 48),
    Spell(WEEKDAYS, (0, 7, 8), "asleep", "idle", 6, 24),
    Spell(WEEKDAYS, (12,), "idle", "heart", 5, 15),
    Spell(FRIDAY, range(15, 24), "idle", "celebrate", 4, 12),
    Spell(WEEKDAYS, (22, 23), "asleep", "dizzy", 7, 21),
    Spell(WEEKDAYS, range(24), "idle", "asleep", 10, 50),
)


def pose_at(local: float) -> tuple[Pose, float]:
    """For seconds since the epoch on the local clock: the pose, and for how many more seconds it holds."""
    hours, into_hour = divmod(local, HOUR)
    day, hour = (int(hours) // 24 + EPOCH_WEEKDAY) % 7, int(hours) % 24
    spell = next(spell for spell in SPELLS if day in spell.days and hour in spell.hours)
    into, usual_for = into_hour % spell.every, spell.every - spell.seconds
    pose, left = (spell.usual, usual_for - into) if into < usual_for else (spell.brief, spell.every - into)
    return pose, min(left, HOUR - into_hour)
