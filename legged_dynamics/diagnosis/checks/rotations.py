"""The ways a sensor can be turned."""

import math
from collections.abc import Sequence
from itertools import permutations, product

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array

_SHUFFLES = (
    np.eye(3)[list(order)] * signs
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
)
# The 24 that take axes to axes, the identity first.
SQUARE = np.array([matrix for matrix in _SHUFFLES if np.linalg.det(matrix) > 0])
SNAP = math.radians(12)


def angle(rotation: Array) -> float:
    return math.acos(min(max((np.trace(rotation) - 1) / 2, -1.0), 1.0))


def between(a: Array, b: Array) -> float:
    return math.atan2(np.linalg.norm(np.cross(a, b)), a @ b)


def squared(rotation: Array, within: float = SNAP) -> Array:
    """Return the square rotation that a fitted one stands for, or else the fitted one."""
    nearest = SQUARE[np.einsum('kij,ij->k', SQUARE, rotation).argmax()]
    return nearest if angle(nearest.T @ rotation) < within else rotation


def turned(setting: Sequence[float], rotation: Array) -> list[float]:
    """Return a `rotation` parameter, turned further in the sensor's present axes."""
    angles = pin.rpy.matrixToRpy(pin.rpy.rpyToMatrix(*setting) @ rotation)
    return list((np.round(angles, 4) + 0.0).tolist())


def described(rotation: Array) -> str:
    """Return such as `90° about its z axis`."""
    axis = pin.log3(np.array(rotation)) / angle(rotation)
    main = int(abs(axis).argmax())
    about = f'its {"xyz"[main]} axis' if abs(axis[main]) > 0.97 else 'a skew axis'
    return f'{math.degrees(angle(rotation)):.0f}° about {about}'
