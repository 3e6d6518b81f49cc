"""The clip format and where clips are cached. The hub imports this, so it loads nothing that draws."""

import hashlib
from collections.abc import Iterable
from functools import cache as memoised
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct

from deskling.core.looks import Badge, Eye, Look, Pose

VERSION = 1
SPECIES_FOLDER = Path(__file__).with_name("species")
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"IEND\xaeB`\x82"


class Frame(Struct, frozen=True):
    cell: int
    ms: int
    head: tuple[float, float]
    """The top of the head, as fractions of the side."""


class Clip(Struct, frozen=True):
    version: int
    size: int
    cells: int
    frames: tuple[Frame, ...]
    gaze: float
    """How far the sheet's second row may shift, as a fraction of the side. At 0 there is no second row."""


def look_names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in SPECIES_FOLDER.glob("*.svg")))


def sheet_path(cache: Path, look: Look, pose: Pose, size: int) -> Path:
    eye = get_args(Eye).index(look.eye)
    outfit = f"{look.name}-eye{eye}-{look.hat}{'-shiny' if look.shiny else ''}"
    return art_folder(cache) / f"{outfit}-{_species_digest(look.name)}" / f"{pose}-{size}.png"


def still_path(cache: Path, look: Look, pose: Pose, size: int) -> Path:
    """The pose's first frame alone, which is quick to bake."""
    return sheet_path(cache, look, pose, size).with_suffix(".still.png")


def art_folder(cache: Path) -> Path:
    """Any other folder in the cache is from other art."""
    return cache / _rig_digest()


def badge_path(cache: Path, badge: Badge, size: int) -> Path:
    return art_folder(cache) / "badges" / f"{badge}-{size}.png"


def load_clip(cache: Path, look: Look, pose: Pose, size: int) -> Clip | None:
    """The baked clip, or None if it is missing, damaged or of another format version."""
    sheet = sheet_path(cache, look, pose, size)
    try:
        clip = msgspec.json.decode(sheet.with_suffix(".json").read_bytes(), type=Clip)
        png = sheet.read_bytes()
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    whole = png.startswith(_PNG_START) and png.endswith(_PNG_END)
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    fits = clip.size == size and (width, height) == (clip.cells * size, size * (2 if clip.gaze else 1))
    plays = bool(clip.frames) and all(0 <= frame.cell < clip.cells and frame.ms > 0 for frame in clip.frames)
    return clip if clip.version == VERSION and whole and fits and plays else None


@memoised
def _rig_digest() -> str:
    return _digest(SPECIES_FOLDER.parent.glob("*.py"))


@memoised
def _species_digest(name: str) -> str:
    return _digest(path for path in SPECIES_FOLDER.iterdir() if path.stem == name)


def _digest(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:12]
