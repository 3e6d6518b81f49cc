"""All that is stored of a buddy, and the levels that it earns."""

from typing import Annotated

from msgspec import Meta, Struct

from deskling.core.buddy import naming
from deskling.core.buddy.traits import Traits, traits_of

TOKENS_A_LEVEL = 50_000
LONGEST_NAME = 24
LONGEST_IDENTITY = 1000


class Buddy(Struct, frozen=True):
    identity: Annotated[str, Meta(max_length=LONGEST_IDENTITY)]
    name: str
    personality: str
    hatched: Annotated[float, Meta(ge=0, le=10**10)]
    muted: bool = False

    @property
    def traits(self) -> Traits:
        return traits_of(self.identity)


def hatched_from(identity: str, now: float) -> Buddy:
    traits = traits_of(identity)
    return Buddy(identity, naming.name(traits), naming.personality(traits), now)


def level(earned: int) -> int:
    return earned // TOKENS_A_LEVEL
