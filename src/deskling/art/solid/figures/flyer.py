"""A small knight of the air in violet plate, with a moth's feelers, wings of light and a long scarf."""

from deskling.art.solid.figure import LIGHT, Face, Figure, Paint, Part, pair
from deskling.art.solid.shapes import Skull, cylinder, frustum, ring, sphere, strand, superellipsoid

PLATE = Paint("#8d62f5", shiny="#3d4260")
PEARL = Paint("#f8f3ff")
SUIT = Paint("#3b2d72", "matte")
GOLD = Paint("#ffd96b", "metal")
SCARF = Paint("#ff6b8b", "matte", shiny="#ffc93d")
GLASS = Paint("#1c1440", "glass")

SKULL = Skull((40, 35, 36), 2.15)
VISOR = [(0, 6), (11, 11), (25, 14), (34, 5), (32, -11), (19, -23), (0, -27)]
TAILS = [(8, 59, -12), (-12, 54, -28), (-30, 42, -32), (-46, 38, -32)]


def fin(length: float, width: float, roll: float, paint: Paint) -> Part:
    """A leaf that points up from the origin, then is tipped outward."""
    leaf = strand(
        [(0, 0, 0), (-1, length / 2, 0), (2, length, 0)], [width * w for w in (0.4, 0.8, 1, 0.85, 0.2)], 14
    )
    return Part(leaf.scaled(z=0.45).turned(roll=roll), paint)


def ear(length: float, width: float, roll: float, paint: Paint) -> Part:
    return Part(fin(length, width, roll, paint).mesh.turned(yaw=32).at(41, 0, -2), paint)


FIGURE = Figure(
    face=Face("#72ffd2", eyes=(16.5, -5), mouth=-17, size=0.9),
    crown=32,
    flies=True,
    parts={
        "head": [
            Part(SKULL.whole(), PLATE),
            Part(SKULL.patch(VISOR), GLASS, face=True),
            Part(SKULL.piping(VISOR, 2.4), PEARL),
            Part(superellipsoid((5.5, 8, 4), 1.4).turned(-22).at(0, 16, 35), GOLD),
            Part(
                strand(
                    [(0, 22, 27), (0, 35, 10), (0, 35, -14), (0, 20, -33), (0, 0, -37)], [3, 7, 7, 5, 2]
                ).scaled(x=0.7),
                PEARL,
                hatless=True,
            ),
            *pair(
                Part(frustum(11.5, 9, 7).turned(roll=-90).at(37, -4), PEARL),
                Part(superellipsoid((3.5, 5.5, 5.5)).at(44, -4), GOLD),
                ear(40, 7, 16, PEARL),
                ear(29, 6, 44, PEARL),
                Part(
                    strand([(7, 28, 16), (11, 40, 18), (20, 46, 17)], [1.6], 10), GOLD, loose=3, hatless=True
                ),
                Part(
                    strand([(16, 45, 17), (20, 46, 17), (25, 45, 17)], [1.6, 4, 1.6], 8), LIGHT, hatless=True
                ),
            ),
        ],
        "body": [
            Part(superellipsoid((15, 14, 12.5)).at(0, 35), SUIT),
            Part(superellipsoid((19, 13.5, 16), 2.4).at(0, 47), PLATE),
            Part(strand([(-11, 50, 14.5), (0, 42, 17), (11, 50, 14.5)], [2, 2.8, 2], 11), PEARL),
            Part(ring(14.5, 2.2).scaled(z=0.87).at(0, 32), GOLD),
            Part(ring(14, 4.8).at(0, 60, 1), SCARF),
            Part(strand(TAILS, [3, 4, 5.5, 6, 3]), SCARF, loose=12),
            Part(superellipsoid((12, 12, 7), 2.8).at(0, 46, -18), PEARL),
            *pair(
                Part(superellipsoid((5, 8, 10)).turned(roll=-24).at(16, 27), PLATE),
                Part(frustum(4, 5.5, 7).at(6, 37, -20), GOLD),
            ),
        ],
        "wing": [
            fin(63, 9.5, 76, LIGHT),
            fin(53, 8, 99, LIGHT),
            fin(41, 6.5, 122, LIGHT),
            Part(sphere(5), GOLD),
        ],
        "arm": [Part(cylinder(4, 13), SUIT), Part(superellipsoid((9, 7, 9)).at(2, -1), PEARL)],
        "forearm": [Part(sphere(4.4), SUIT), Part(frustum(5, 7, 9).at(0, -1), PLATE)],
        "hand": [Part(sphere(6.4).at(0, -1), PEARL), Part(sphere(2.8).at(-4, 1, 4), PEARL)],
        "leg": [Part(cylinder(4.6, 12), SUIT), Part(frustum(7.4, 6, 11).at(0, -8), PLATE)],
        "foot": [
            Part(superellipsoid((8, 6, 10.5), 2.2).at(0, -1, 2), PEARL),
            Part(superellipsoid((6, 2.6, 8)).at(0, -6, 2), LIGHT),
        ],
    },
)
