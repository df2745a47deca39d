"""The snapshot that `dynamics/bodies` carries, and that the planner starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.errors import MessageError
from legged_dynamics.sensing import wire

BASE, COM, FEET = 0, 1, slice(2, None)


@dataclass(slots=True)
class Bodies:
    """Base, CoM and feet at one instant: rows `BASE`, `COM` and `FEET`, in world axes.

    A foot's row is its contact point: the centre of a sole, or the lowest point of a ball. Its
    orientation is that of the sole, with z the normal. The CoM has the base's orientation, the
    whole body's mean angular velocity, and the ground's total wrench.
    """

    stamp: int  # ns
    poses: Array  # (2 + feet, 7): position in m, then quaternion x, y, z, w
    twists: Array  # (2 + feet, 6): m/s, then rad/s
    wrenches: Array  # (2 + feet, 6): N, then N·m about the row's own position

    @property
    def contacts(self) -> Mask:
        """Which feet are on the ground: those whose wrench is not exactly zero."""
        return np.asarray(self.wrenches[FEET].any(axis=1))


def bodies_template(frame: str, feet: Sequence[str]) -> wire.Template:
    return wire.Template(wire.BODIES, [frame, 'base', 'com', *feet], [2 + len(feet)] * 4)


def write_bodies(template: wire.Template, bodies: Bodies) -> bytes:
    arrays = bodies.poses, bodies.twists, bodies.wrenches
    return template.write(bodies.stamp, np.concatenate(arrays, axis=None))


def read_bodies(template: wire.Template, data: bytes) -> Bodies:
    """Read a message whose template a `wire.Reader` found. Its texts are the frame and names."""
    rows = template.counts[0]
    if template.counts != [rows] * 4:
        raise MessageError('bodies needs a transform, a twist and a wrench for each name')
    numbers = template.numbers(data)
    twists, wrenches = numbers[7 * rows :].reshape(2, rows, 6)
    return Bodies(template.stamp(data), numbers[: 7 * rows].reshape(rows, 7), twists, wrenches)
