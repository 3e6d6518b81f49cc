"""Hats. Each sits on its origin, the top of a head about 100 units wide."""

import math

from deskling.art.posture import Posture
from deskling.art.sticker import INK, box, line, oval, patch, put, solid, star
from deskling.core.looks import Hat

_GOLD = "#ffd34d"


def hat(name: Hat, posture: Posture) -> str:
    match name:
        case "none":
            return ""
        case "crown":
            return _crown()
        case "tophat":
            return _tophat()
        case "wizard":
            return _wizard(posture.trail * 0.4, posture.droop * 3)
        case "halo":
            return put(_halo(), 0, -15 + 3 * posture.droop, turn=-6 + 10 * max(posture.droop, 0))
        case "propeller":
            return _propeller(posture.phase)
        case "beanie":
            return _beanie(posture.trail * 0.4, posture.droop * 2)
        case "tinyduck":
            return put(_tinyduck(posture.eyes in ("shut", "glad")), 0, 2, turn=posture.trail)


def _crown() -> str:
    band = patch("M-30-3Q0 1 30-3V12H-30Z", "#f5a623") + line("M-16-13l1 6", "#fff6c9", 2.4)
    pearls = "".join(
        f'<path d="{oval(x, y, 3.4)}" fill="#fff6dc" stroke-width="2.4"/>'
        for x, y in ((-23, -21), (0, -27), (23, -21))
    )
    jewel = '<path d="M0-12l4.5 5.5L0-1l-4.5-5.5Z" fill="#ff5577" stroke-width="1.8"/>'
    crown = solid("M-19 5L-23-20L-10-11L0-26L10-11L23-20L19 5Q0 9-19 5Z", _GOLD, 2, band)
    return put(crown + pearls + jewel, 0, 0, turn=-5)


def _tophat() -> str:
    trim = patch("M-30-11Q0-5 30-11V8H-30Z", "#f2557a") + line("M-11-23l1 9", "#9a90c2", 3)
    brim = solid("M-28 0Q-26-5-17-2H17Q26-5 28 0C27 11-27 11-28 0Z", "#564d7a", 2)
    return put(brim + solid("M-16 0L-19-27Q0-34 19-27L16 0Q0 5-16 0Z", "#564d7a", 4, trim), 0, 0, turn=-7)


def _wizard(x: float, y: float) -> str:
    cone = (
        f"M-20 1C-15-12-11-30 4-34C13-36 {21 + x} {-30 + y} {25 + x} {-21 + y}"
        "C19-24 14-24 12-22C13-14 17-7 20 1Q0 7-20 1Z"
    )
    trim = patch("M-30-6Q0 3 30-6V12H-30Z", _GOLD) + patch(star(-1, -15, 6.5), "#fff0a8")
    return (
        solid(oval(0, 3, 33, 7.5), "#6a5be0", 2)
        + solid(cone, "#8273f5", 3, trim + patch(oval(6, -27, 1.5), "#fff0a8"))
        + f'<path d="{oval(25 + x, -19 + y, 3.6)}" fill="{_GOLD}" stroke-width="2.4"/>'
    )


def _halo() -> str:
    ring = oval(0, 0, 22, 6.5)
    return line(ring, "#c98414", 8.4) + line(ring, "#ffe066", 4.6) + line("M-17 4Q-11 6.5-4 6.5", "#fff", 2)


def _propeller(phase: float) -> str:
    reach = 5 + 6.5 * abs(math.cos(2 * math.pi * phase))
    panels = patch("M0-16Q-12-8-10 12H-30V-16Z", "#ff6673") + patch("M0-16Q12-8 10 12H30V-16Z", "#4fb0f5")
    blades = "".join(
        f'<path d="{oval(side * reach, -25, reach, 3.8)}" fill="{colour}" stroke-width="2.6"/>'
        for side, colour in ((-1, "#4fb0f5"), (1, "#ff6673"))
    )
    return (
        line("M0-14V-25", INK, 3.6)
        + solid("M-24 7C-24-22 24-22 24 7Q0 2-24 7Z", _GOLD, 2, panels)
        + solid("M-25 7Q0-2 25 7Q0 15-25 7Z", "#5fd08a", 0, outline='stroke-width="3"')
        + blades
        + f'<path d="{oval(0, -25, 3.2)}" fill="{_GOLD}" stroke-width="2.4"/>'
    )


def _beanie(x: float, y: float) -> str:
    knit = line("M-26-5l6-4l6 3l7-4l7 3l7-3l7 4l6-3l6 4", "#fff6e8", 3)
    ribs = line("".join(f"M{rib}-4v20" for rib in range(-24, 25, 8)), "#e8cdb0", 1.8)
    return (
        solid(oval(x, -24 + y, 8), "#fff6e8", 2)
        + solid("M-28 7C-29-28 29-28 28 7Z", "#f2617a", 4, knit)
        + put(solid("M-29 2Q0-6 29 2Q34 8 29 14Q0 6-29 14Q-34 8-29 2Z", "#fff6e8", 0, ribs), 0, 1)
    )


def _tinyduck(eyes_shut: bool) -> str:
    body = "M-11-11C-21-19-15-30-6-30C3-30 7-21 2-14C7-12 12-14 17-18C22-5 14 3 1 3C-13 3-17-5-11-11Z"
    eye = line("M-10.5-22q2 2 4 0", INK, 1.6) if eyes_shut else patch(oval(-8, -22, 2, 2.3), INK)
    return (
        f'<path d="{box(-24, -21.5, 12, 6, 3)}" fill="#ff9036" stroke-width="2.4"/>'
        + solid(body, "#ffe45e", 2.5, patch(oval(-4, -17.5, 2.6, 1.7), "#ff8f8f"), 'stroke-width="2.8"')
        + line("M-2-7Q4 0 10-8", "#e0a020", 2.2)
        + eye
    )
