"""What has lately happened to the buddy. Each entry lapses by its own time, so no event clears it."""

from msgspec import Struct

from deskling.core.session import Reaction


class Remark(Struct, frozen=True):
    text: str
    until: float


class Life(Struct, frozen=True):
    heard: float = 0  # the last sign of an agent or the user
    woke: float = 0
    one_shots: dict[str, Reaction] = {}  # by pet
    remark: Remark | None = None
    spoke: float = 0
    said: tuple[str, ...] = ()  # its last few lines
