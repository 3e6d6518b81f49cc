"""A blue robot marionette with a wind-up key, hung by threads of light from a bar that flies."""

from deskling.art.solid.figure import LIGHT, Face, Figure, Paint, Part, pair
from deskling.art.solid.shapes import Skull, cylinder, frustum, ring, sphere, superellipsoid

BLUE = Paint("#3f94ff", shiny="#ff86b8")
NAVY = Paint("#2c4494", shiny="#8f3a78")
WHITE = Paint("#eef6ff")
BRASS = Paint("#ffd257", "metal")
SCREEN = Paint("#131c48", "glass")

SKULL = Skull((42, 34, 35), 2.7)
VISOR = [(0, 18), (19, 17), (30, 10), (33, -4), (29, -18), (17, -24), (0, -25)]

FIGURE = Figure(
    face=Face("#5cf2ff", eyes=(16, -2), mouth=-14),
    crown=32,
    strings=(((37, 0, 0), "head", (47, 6, 0)), ((25, 0, 0), "hand", (0, 0, 0))),
    parts={
        "head": [
            Part(SKULL.whole(), BLUE),
            Part(SKULL.patch(VISOR), SCREEN, face=True),
            Part(SKULL.piping(VISOR, 2.3), WHITE),
            Part(superellipsoid((8, 6, 26), 2.6).at(0, 30, -1), WHITE),
            Part(superellipsoid((4, 2.4, 3)).at(0, 29, 24.5), LIGHT),
            *(Part(superellipsoid((15, 1.8, 3), 3).at(0, y, -33.5), NAVY) for y in (-10, -3, 4)),
            *pair(
                Part(frustum(14, 11.5, 9).turned(roll=-90).at(39, -2), WHITE),
                Part(ring(7.5, 1.9).turned(roll=90).at(48.5, -2), LIGHT),
                Part(superellipsoid((4.5, 6, 6)).at(48, -2), NAVY),
            ),
        ],
        "body": [
            Part(cylinder(8, 10).at(0, 66), NAVY),
            Part(superellipsoid((19, 15.5, 16), 2.7).at(0, 46), BLUE),
            Part(superellipsoid((12.5, 10.5, 5), 2.6).at(0, 45, 13), WHITE),
            Part(ring(5.6, 1.4).turned(90).at(0, 45, 18), NAVY),
            Part(superellipsoid((5, 5, 3)).at(0, 45, 18), LIGHT),
            Part(superellipsoid((15, 7, 12), 2.4).at(0, 29), NAVY),
            Part(cylinder(2.4, 13).turned(90).at(0, 45, -14), BRASS),
            *(Part(ring(5, 2.3).turned(roll=90).at(0, y, -31), BRASS) for y in (39, 51)),
        ],
        "arm": [Part(sphere(7).at(1), WHITE), Part(cylinder(3, 13), NAVY)],
        "forearm": [Part(sphere(4.4), BRASS), Part(frustum(4.6, 6.6, 8).at(0, -2), BLUE)],
        "hand": [Part(sphere(6.8).at(0, -1), WHITE), Part(sphere(3).at(-4, 1, 4.5), WHITE)],
        "leg": [Part(cylinder(3.6, 19), NAVY), Part(sphere(5).at(0, -8), BRASS)],
        "foot": [
            Part(superellipsoid((9.5, 7, 12), 2.4).at(0, 0, 2), BLUE),
            Part(superellipsoid((10.2, 2.6, 13), 2.8).at(0, -5.4, 2), WHITE),
        ],
        "hanger": [
            Part(superellipsoid((38, 2.6, 3.4), 3), WHITE, hatless=True),
            Part(superellipsoid((3.4, 2.6, 21), 3).turned(yaw=25), WHITE, hatless=True),
            Part(superellipsoid((9, 6, 9)), BLUE, hatless=True),
            *pair(Part(sphere(4.2).at(37), LIGHT, hatless=True)),
        ],
    },
)
