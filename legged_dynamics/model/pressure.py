"""What the ground's forces add up to, and the points that tell whether they keep balance."""

import math
from itertools import compress

import numpy as np

from legged_dynamics.arrays import Array

LEAST_LOAD = 0.05  # of the weight, for a CoP to exist


def net_wrench(points: Array, wrenches: Array, com: Array, weight: float) -> Array:
    """Return the force and the moment about the CoM (6,) of gravity and the feet's wrenches."""
    (_, xy, xz), (yx, _, yz), (zx, zy, _) = (points - com).T.dot(wrenches[:, :3]).tolist()
    fx, fy, fz, nx, ny, nz = map(sum, wrenches.T.tolist())
    return np.array([fx, fy, fz - weight, nx + yz - zy, ny + zx - xz, nz + xy - yx], float)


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


def ground_height(points: Array, wrenches: Array | None) -> float:
    """Return the mean height of the feet that bear a load, or else that of the lowest."""
    heights = points[:, 2].tolist()
    down = [] if wrenches is None else list(compress(heights, wrenches[:, 2].tolist()))
    return float(sum(down) / len(down) if down else min(heights))


def ground_cop(points: Array, wrenches: Array, weight: float) -> Array | None:
    """Return the CoP at `ground_height`, unless the feet carry next to nothing of a weight."""
    if sum(wrenches[:, 2].tolist()) >= LEAST_LOAD * weight:
        return centre_of_pressure(points, wrenches, ground_height(points, wrenches))
    return None


def capture_point(com: Array, com_velocity: Array, height: float, gravity: float) -> Array:
    """Return `ξ = r + ṙ / ω₀` (3,), on the ground that lies `height` below the CoM."""
    point = com + com_velocity * math.sqrt(max(height, 0.0) / gravity)
    point[2] = com[2] - height
    return point
