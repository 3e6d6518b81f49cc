"""The state badges. Each has a shape of its own, so that none relies on colour."""

import math

from PIL import Image

from deskling.art.sticker import INK, box, line, oval, patch, put, render, solid, with_rim
from deskling.core.looks import Badge

_BOLD = 'stroke-width="11"'


def draw_badge(badge: Badge, size: int) -> Image.Image:
    return with_rim(render(put(_markup(badge), 100, 100), size), 10)


def _body(d: str, colour: str, markings: str = "") -> str:
    return solid(d, colour, 13, markings, _BOLD)


def _gear() -> str:
    corners = (
        (radius, math.radians(60 * tooth + offset))
        for tooth in range(6)
        for radius, offset in ((57, -21), (78, -13), (78, 13), (57, 21))
    )
    return "M" + "L".join(f"{r * math.sin(a):.1f} {-r * math.cos(a):.1f}" for r, a in corners) + "Z"


def _markup(badge: Badge) -> str:
    match badge:
        case "working":
            return _body(_gear(), "#55a4ff") + solid(oval(0, 0, 23), "#fff", 0, outline=_BOLD)
        case "unsure":
            diamond = "M-14-73Q0-86 14-73L73-14Q86 0 73 14L14 73Q0 86-14 73L-73 14Q-86 0-73-14Z"
            return _body(diamond, "#c3c7d6") + patch("".join(oval(x, 0, 12.5) for x in (-36, 0, 36)), INK)
        case "background":
            glass = "M-46-60C-48-20-16-14-16 0C-16 14-48 20-46 60H46C48 20 16 14 16 0C16-14 48-20 46-60Z"
            sand = patch("M-50-32H50V0H-50ZM-50 60V44L0 20L50 44V60Z", "#9d78f5")
            ends = _body(box(-60, -79, 120, 26, 13), "#9d78f5") + _body(box(-60, 53, 120, 26, 13), "#9d78f5")
            return solid(glass, "#efe8ff", 0, sand, _BOLD) + ends
        case "needs_you":
            bubble = "M-36-76H36Q78-76 78-34V12Q78 54 36 54H-10L-58 79L-52 51Q-78 42-78 12V-34Q-78-76-36-76Z"
            mark = line("M-23-32C-22-58 25-58 24-31C23-14 0-16 0 1", INK, 18) + patch(oval(0, 30, 11), INK)
            return _body(bubble, "#ffc02e") + mark
        case "error":
            triangle = "M-17-65Q0-90 17-65L76 42Q89 70 58 70H-58Q-89 70-76 42Z"
            return _body(triangle, "#ff5461") + line("M0-32V12", "#fff", 21) + patch(oval(0, 43, 12), "#fff")
        case "done":
            return _body(oval(0, 0, 77), "#3fcb7c") + line("M-36 2L-11 28L37-26", "#fff", 22)
        case "offline":
            prongs = line("M-21-30V-70M21-30V-70", INK, 20) + line("M0 30V52Q0 74 24 72", INK, 17)
            return put(prongs + _body("M-50-34H50V-8C50 54-50 54-50-8Z", "#a4a9bd"), 0, 0, 1.05, 40)
