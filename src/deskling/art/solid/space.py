"""Points and 4x4 transforms. x is to the viewer's right, y is up and z is toward the viewer."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Vec = tuple[float, float, float]


def move(x: float = 0, y: float = 0, z: float = 0) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def scale(x: float, y: float, z: float) -> Floats:
    return np.diag([x, y, z, 1.0])


def turn(pitch: float = 0, yaw: float = 0, roll: float = 0) -> Floats:
    """In degrees: bow forward, then face to the right, then tip clockwise."""
    return _spin(roll, 1, 0) @ _spin(yaw, 2, 0) @ _spin(pitch, 1, 2)


def _spin(degrees: float, start: int, toward: int) -> Floats:
    matrix, angle = np.eye(4), math.radians(degrees)
    matrix[start, start] = matrix[toward, toward] = math.cos(angle)
    matrix[toward, start], matrix[start, toward] = math.sin(angle), -math.sin(angle)
    return matrix


def hang(start: Floats, end: Floats, length: float | None = None) -> Floats:
    """Swings what hangs from the origin to run from `start` toward `end`, and stretches `length` to reach."""
    up = unit(start - end)
    axis = np.array([[0, up[0], 0], [-up[0], 0, -up[2]], [0, up[2], 0]])
    matrix = move(*start)
    matrix[:3, :3] += axis + axis @ axis / max(1 + up[1], 1e-6)
    return matrix @ scale(1, math.dist(start, end) / length, 1) if length else matrix


def apply(matrix: Floats, points: ArrayLike) -> Floats:
    moved: Floats = np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def apply_to_normals(matrix: Floats, normals: Floats) -> Floats:
    return unit(normals @ np.linalg.inv(matrix[:3, :3]))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-20)
    return scaled
