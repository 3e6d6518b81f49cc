"""Renders clips and badges into the cache.

`python -m deskling.art.bake CACHE` reads one JSON job a line and answers each with `ok` or `error: <cause>`.
"""

import io
import os
import shutil
import sys
from pathlib import Path

import msgspec
from PIL import Image

from deskling.art.anatomy import load_species
from deskling.art.badges import draw_badge
from deskling.art.clips import VERSION, Clip, Frame, art_folder, badge_path, sheet_path, still_path
from deskling.art.poses import GAZING, beats
from deskling.art.rig import Drawing, draw
from deskling.art.sticker import SIDE, render, with_rim
from deskling.core.looks import Badge, Look, Pose

_GAZE = 0.012
_PET_SIZES = range(32, 1025)
# A badge is 30% of its pet.
_BADGE_SIZES = range(8, 1025)


class _Job(msgspec.Struct, forbid_unknown_fields=True):
    size: int
    look: Look | None = None
    pose: Pose | None = None
    still: bool = False
    badge: Badge | None = None


def bake_clip(cache: Path, look: Look, pose: Pose, size: int) -> Clip:
    clip, sheet = draw_clip(look, pose, size)
    path = sheet_path(cache, look, pose, size)
    _write(path, _png(sheet))
    _write(path.with_suffix(".json"), msgspec.json.encode(clip))
    return clip


def bake_badge(cache: Path, badge: Badge, size: int) -> Path:
    _check(size, _BADGE_SIZES)
    path = badge_path(cache, badge, size)
    _write(path, _png(draw_badge(badge, size)))
    return path


def still(look: Look, pose: Pose, size: int) -> Image.Image:
    """The pose's first frame, with the pupils in place."""
    _check(size, _PET_SIZES)
    posture, _ = beats(pose, load_species(look.name, look.shiny).gait)[0]
    return _picture(draw(look, posture), size)


def draw_clip(look: Look, pose: Pose, size: int) -> tuple[Clip, Image.Image]:
    """A clip and its sheet, without touching the cache."""
    _check(size, _PET_SIZES)
    timeline = beats(pose, load_species(look.name, look.shiny).gait)
    postures = list(dict.fromkeys(posture for posture, _ in timeline))
    gazing = pose in GAZING
    drawings = [draw(look, posture, pupils_apart=gazing) for posture in postures]
    sheet = Image.new("RGBA", (size * len(drawings), size * (2 if gazing else 1)))
    for cell, drawing in enumerate(drawings):
        sheet.paste(_picture(drawing, size), (cell * size, 0))
        if drawing.pupils:
            sheet.paste(render(drawing.pupils, size), (cell * size, size))
    frames = []
    for posture, ms in timeline:
        cell = postures.index(posture)
        x, y = drawings[cell].head
        frames.append(Frame(cell, ms, (round(x / SIDE, 4), round(y / SIDE, 4))))
    return Clip(VERSION, size, len(drawings), tuple(frames), _GAZE if gazing else 0), sheet


def _picture(drawing: Drawing, size: int) -> Image.Image:
    return Image.alpha_composite(render(drawing.shadow, size), with_rim(render(drawing.pet, size)))


def _check(size: int, sizes: range) -> None:
    if size not in sizes:
        raise ValueError(f"The size must be from {sizes[0]} to {sizes[-1]} pixels, not {size}.")


def _png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _run(cache: Path, job: _Job) -> None:
    if job.badge:
        bake_badge(cache, job.badge, job.size)
    elif job.look and job.pose and job.still:
        _write(still_path(cache, job.look, job.pose, job.size), _png(still(job.look, job.pose, job.size)))
    elif job.look and job.pose:
        bake_clip(cache, job.look, job.pose, job.size)
    else:
        raise ValueError("A job needs a badge, or a look and a pose.")


def _sweep(cache: Path) -> None:
    for folder in cache.glob("[0-9a-f]" * len(art_folder(cache).name)):
        if folder != art_folder(cache):
            shutil.rmtree(folder, ignore_errors=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("Usage: python -m deskling.art.bake CACHE, with one JSON job a line on stdin.")
    _sweep(Path(sys.argv[1]))
    # Bytes both ways, because the eyes' names are not ASCII and the locale may be.
    for request in sys.stdin.buffer:
        try:
            _run(Path(sys.argv[1]), msgspec.json.decode(request, type=_Job))
            answer = "ok"
        except (ValueError, OSError, msgspec.DecodeError) as error:
            answer = f"error: {' '.join(str(error).split())}"
        sys.stdout.buffer.write(f"{answer}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
