"""Reads picture files: first the header against the limits, and the pixels only when they are wanted."""

import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError

from deskling.packs.folder import Folder, PackError
from deskling.packs.take import MOST_CELLS, Beat, paced

LONGEST_SIDE = 8192
MOST_PIXELS = 32_000_000
MOST_FRAMES = 2000
MOST_PACK_PIXELS = 1_000_000_000
KEPT_SIDE = 768
_FORMATS = ("PNG", "GIF", "WEBP", "JPEG")
_UNTIMED_MS = 100
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, IndexError, struct.error)
_TOO_LARGE = f"A picture may have {LONGEST_SIDE} pixels a side and {MOST_PIXELS:,} in all."


class Reel(NamedTuple):
    """A picture file that is within the limits, moving or not."""

    path: Path
    size: tuple[int, int]
    frames: int

    def first(self) -> Image.Image:
        with _opened(self.path) as image:
            return ImageOps.exif_transpose(image).convert("RGBA")

    def each(self) -> Iterator[Beat]:
        if self.frames == 1:
            yield self.first(), _UNTIMED_MS
            return
        with _opened(self.path) as image:
            # An APNG may begin with a picture for programs that cannot play it.
            for index in range(bool(image.info.get("default_image")), self.frames):
                image.seek(index)
                check_size(self.path, image.size)  # a GIF's frame can enlarge it
                picture = image.convert("RGBA")
                yield picture, round(image.info.get("duration") or 0) or _UNTIMED_MS

    def beats(self, shrink: int = 1) -> list[Beat]:
        """Frames are dropped as they are read, so that a long file is never in memory whole."""
        stride = -(-self.frames // (2 * MOST_CELLS))
        return paced(_strided(self.each(), stride, shrink))


def reel(folder: Folder, name: str) -> Reel:
    found = inspect(folder.file(name))
    folder.pixels += found.size[0] * found.size[1] * found.frames
    if folder.pixels > MOST_PACK_PIXELS:
        raise PackError(found.path, f"With it, the pack's frames have more than {MOST_PACK_PIXELS:,} pixels.")
    return found


def inspect(path: Path) -> Reel:
    with _opened(path) as image:
        size = image.size
        check_size(path, size)
        frames = getattr(image, "n_frames", 1)
    if frames > MOST_FRAMES:
        raise PackError(path, f"It has {frames} frames, and may have {MOST_FRAMES}.")
    return Reel(path, size, frames)


def check_size(path: Path, size: tuple[int, int]) -> None:
    if max(size) > LONGEST_SIDE or size[0] * size[1] > MOST_PIXELS:
        raise PackError(path, f"It is {size[0]}x{size[1]}. {_TOO_LARGE}")


def shrinkage(reels: Iterable[Reel]) -> int:
    """One divisor for a whole pack, which keeps its frames small in memory and at one scale."""
    return -(-max(max(reel.size) for reel in reels) // KEPT_SIDE)


def _strided(beats: Iterable[Beat], stride: int, shrink: int) -> Iterator[Beat]:
    held: Beat | None = None
    for index, (picture, ms) in enumerate(beats):
        if held and index % stride:
            held = (held[0], held[1] + ms)
            continue
        if held:
            yield held
        held = (picture.reduce(shrink), ms)
    if held:
        yield held


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_FORMATS)
        with image:
            yield image
    except Image.DecompressionBombError:
        raise PackError(path, f"It is too large. {_TOO_LARGE}") from None
    except UnidentifiedImageError:
        raise PackError(path, "It is not a whole PNG, GIF, WebP or JPEG picture.") from None
    except _DAMAGE as error:
        raise PackError(path, f"The picture cannot be read: {error}.") from None
