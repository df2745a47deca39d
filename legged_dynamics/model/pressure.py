"""The two points on the ground that tell whether a robot is in balance."""

import math

import numpy as np

from legged_dynamics.arrays import Array


def centre_of_pressure(points: Array, wrenches: Array, height: float) -> Array:
    """Return the point (3,) on ground at `height` about which the wrenches have no tilting moment.

    `points` is (feet, 3) and `wrenches` (feet, 6), in world axes. With no net upward force there
    is no such point, and x and y are NaN.
    """
    x = y = load = 0.0
    for (px, py, pz), (fx, fy, fz, nx, ny, _) in zip(
        points.tolist(), wrenches.tolist(), strict=True
    ):
        x += px * fz - (pz - height) * fx - ny
        y += py * fz - (pz - height) * fy + nx
        load += fz
    if load <= 0.0:
        return np.array([math.nan, math.nan, height])
    return np.array([x / load, y / load, height])


def capture_point(com: Array, com_velocity: Array, height: float, gravity: float) -> Array:
    """Return `ξ = r + ṙ / ω₀` (3,), on the ground that lies `height` below the CoM."""
    point = com + com_velocity * math.sqrt(max(height, 0.0) / gravity)
    point[2] = com[2] - height
    return point
