"""The Monkey King in gold mail, with a red cape, pheasant plumes and his gold-banded staff."""

from deskling.art.solid.figure import LIGHT, Face, Figure, Paint, Part, pair
from deskling.art.solid.shapes import (
    Skull,
    cylinder,
    drape,
    feather,
    frustum,
    ring,
    sphere,
    strand,
    superellipsoid,
)

FUR = Paint("#d98a35", "matte", shiny="#e6e2f2")
SKIN = Paint("#ffe9c9", "matte")
GOLD = Paint("#ffd042", "metal")
RED = Paint("#ee3535", "matte", shiny="#2fa6a0")
LINING = Paint("#c01f38", "matte", shiny="#1d7580")
LACQUER = Paint("#e02630", shiny="#22928f")
VANE = Paint("#ffcf70", "matte")
BARS = Paint("#c2302e", "matte", shiny="#1d7580")
BOOT = Paint("#55293a")

SKULL = Skull((40, 34, 34), 2.25)
MASK = [(0, 6), (8, 12), (19, 13), (28, 7), (31, -4), (30, -14), (22, -24), (11, -29), (0, -30)]
QUILL = [(4, 36, 4), (10, 50, 0), (24, 57, -6), (42, 54, -12), (57, 43, -18), (68, 25, -22)]
PLUME = feather(QUILL, [1.3, 1.5, 3, 4.8, 5.8, 6.2, 5.8, 5, 3.8, 2])
TAIL = [(0, 28, -10), (-14, 17, -26), (-36, 16, -30), (-50, 28, -26), (-49, 43, -22), (-39, 43, -20)]
CAPE = drape(17, 37, 46, 190, 5).scaled(z=0.8).at(0, 61, -3)
CURL = [(12, 17, 33), (5, 18, 35.5), (2.5, 23, 33), (7, 26.5, 30), (10, 23, 32)]

FIGURE = Figure(
    face=Face("#ffd83d", eyes=(15.5, -4), mouth=-19, size=0.92, skin=True),
    crown=32,
    parts={
        "head": [
            Part(SKULL.whole(), FUR),
            Part(SKULL.patch(MASK, 3), SKIN, face=True),
            Part(superellipsoid((2.8, 1.9, 2)).at(0, -13, 36.5), Paint("#b5503c")),
            Part(ring(35.5, 3).scaled(z=0.89).turned(-4).at(0, 18.5), GOLD),
            Part(superellipsoid((3.6, 4.6, 3)).at(0, 31, 20), LIGHT, hatless=True),
            Part(superellipsoid((12, 8, 13)).at(0, 34, 5), GOLD, hatless=True),
            Part(sphere(5.5).at(0, 44, 10), RED, hatless=True),
            *pair(
                Part(strand(CURL, [2.6, 2.6, 2]), GOLD),
                Part(superellipsoid((10, 11.5, 5)).turned(yaw=12).at(44, -3, 2), FUR),
                Part(superellipsoid((6.2, 7.4, 3)).turned(yaw=12).at(45, -3, 5.5), Paint("#ffbfa0", "matte")),
                Part(strand([(26, -17, 10), (35, -20, 10), (43, -18, 9)], [9, 6, 0.5], 8), FUR),
                Part(strand([(20, -24, 10), (29, -28, 10), (36, -28, 9)], [8, 5, 0.5], 8), FUR),
                Part(PLUME, VANE, BARS, loose=9, hatless=True),
            ),
        ],
        "body": [
            Part(superellipsoid((18.5, 18, 15.5), 2.4).at(0, 45), GOLD),
            Part(frustum(16.5, 22, 13).scaled(z=0.85).at(0, 34), RED),
            Part(ring(21.5, 1.7).scaled(z=0.85).at(0, 22), GOLD),
            Part(ring(17, 2.8).scaled(z=0.87).at(0, 35), BOOT),
            Part(superellipsoid((5, 4.5, 2.6)).at(0, 35, 17), GOLD),
            Part(superellipsoid((2.6, 2.4, 2)).at(0, 35, 19), LIGHT),
            Part(ring(14, 4.6).at(0, 59, 1), RED),
            Part(sphere(4).at(0, 55, 18), RED),
            *pair(Part(strand([(1, 55, 17), (6, 50, 18), (10, 44, 17)], [2, 4, 1], 8), RED, loose=3)),
            Part(CAPE, RED, loose=9),
            Part(CAPE.inside_out(), LINING, loose=9),
            Part(strand(TAIL, [3.2, 3.2, 3.6, 4.4], 30), FUR, loose=7),
        ],
        "arm": [Part(cylinder(5, 13), RED), Part(superellipsoid((8.5, 6.5, 8.5)).at(1.5, -1), GOLD)],
        "forearm": [Part(sphere(5), RED), Part(frustum(5, 6.2, 7).at(0, -2), GOLD)],
        "hand": [Part(sphere(6.4), SKIN), Part(sphere(2.8).at(-4, 1, 4), SKIN)],
        "leg": [Part(superellipsoid((7, 11, 7)).at(0, -7), LINING)],
        "foot": [
            Part(superellipsoid((8, 6, 11.5), 2.3).at(0, -2, 3), BOOT),
            Part(ring(6, 2.1).at(0, 4), GOLD),
            Part(sphere(2.8).at(0, 0.5, 13.5), GOLD),
        ],
        "staff": [
            Part(cylinder(2.9, 96).at(0, 48), LACQUER),
            *(Part(cylinder(4.4, 14).at(0, y), GOLD) for y in (51, -37)),
            *(Part(ring(3.2, 1.3).at(0, y), GOLD) for y in (33, -33)),
        ],
    },
)
