"""Rotations on plain floats, x, y, z, w. For just one, a NumPy call costs more than the sums."""

import math
from collections.abc import Sequence

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]


def product(first: Sequence[float], second: Sequence[float]) -> Quaternion:
    a, b, c, d = first
    x, y, z, w = second
    return (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )


def rotated(quaternion: Sequence[float], x: float, y: float, z: float) -> Vector:
    a, b, c, w = quaternion
    u, v, t = b * z - c * y, c * x - a * z, a * y - b * x
    return (
        x + 2.0 * (w * u + b * t - c * v),
        y + 2.0 * (w * v + c * u - a * t),
        z + 2.0 * (w * t + a * v - b * u),
    )


def exponential(x: float, y: float, z: float) -> Quaternion:
    """Return the quaternion of a rotation vector."""
    angle = math.hypot(x, y, z)
    scale = math.sin(0.5 * angle) / angle if angle else 0.5
    return x * scale, y * scale, z * scale, math.cos(0.5 * angle)
