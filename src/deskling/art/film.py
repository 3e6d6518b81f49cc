"""A clip with its pictures in memory, and what any kind of look must do to make one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from PIL import Image

from deskling.art.clips import Clip
from deskling.core.looks import Pose


class Film(NamedTuple):
    clip: Clip
    cells: Sequence[Image.Image]
    """RGBA squares of `clip.size`, as many as `clip.cells`."""
    pupils: Sequence[Image.Image] = ()
    """One for each cell, if `clip.gaze` is above 0."""

    def picture(self, cell: int) -> Image.Image:
        return Image.alpha_composite(self.cells[cell], self.pupils[cell]) if self.pupils else self.cells[cell]


class Actor(Protocol):
    def film(self, pose: Pose, size: int) -> Film: ...

    def still(self, pose: Pose, size: int) -> Image.Image:
        """The film's first frame, made without the rest if that is quicker."""
