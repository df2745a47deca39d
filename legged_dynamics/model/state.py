"""Where a robot is and how it moves."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array


@dataclass
class State:
    """The base and the joints. A fixed base is the world frame: its pose and twist are unused."""

    base_pose: Array  # (7,): x y z qx qy qz qw in the world
    base_twist: Array  # (6,): linear then angular velocity, in base axes
    positions: Array  # (joints,), in the order of `Robot.joint_names`
    velocities: Array  # (joints,)

    @classmethod
    def at_rest(cls, base_pose: Array, positions: Array) -> 'State':
        """Return a state with no velocity. It shares no array with the arguments."""
        pose, positions = np.array(base_pose, float), np.array(positions, float)
        return cls(pose, np.zeros(6), positions, np.zeros(len(positions)))

    @classmethod
    def from_vector(cls, x: Array) -> 'State':
        """Return the state whose fields are views of a `vector()`."""
        middle = 7 + (len(x) - 13) // 2
        return cls(x[:7], x[middle : middle + 6], x[7:middle], x[middle + 6 :])

    def vector(self) -> Array:
        """Return the pose, the positions, the twist and the velocities as one array."""
        return np.concatenate((self.base_pose, self.positions, self.base_twist, self.velocities))

    def rate(self, acceleration: Array) -> Array:
        """Return the rate of `vector()`, given `q̈`. A fixed base has no rows in `q̈`."""
        if len(acceleration) == len(self.velocities):
            return np.concatenate((np.zeros(7), self.velocities, np.zeros(6), acceleration))
        quaternion, twist = self.base_pose[3:], self.base_twist
        base = rotation(quaternion) @ twist[:3], quaternion_rate(quaternion, twist[3:])
        return np.concatenate((*base, self.velocities, acceleration))


def rotation(quaternion: Array) -> Array:
    """Return the matrix of a quaternion x y z w, which need not have unit length."""
    x, y, z, w = quaternion.tolist()
    return pin.Quaternion(w, x, y, z).normalized().matrix()


def quaternion_rate(quaternion: Array, spin: Array) -> Array:
    """Return the rate of a body's quaternion x y z w, for an angular velocity in its own axes."""
    (x, y, z, w), (a, b, c) = quaternion.tolist(), (spin / 2.0).tolist()
    vector = w * a + y * c - z * b, w * b + z * a - x * c, w * c + x * b - y * a
    return np.array([*vector, -(x * a + y * b + z * c)])
