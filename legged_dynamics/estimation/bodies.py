"""The snapshot that `dynamics/bodies` carries, and that the planner starts from."""

from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask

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
