"""Where a robot is and how it moves."""

from dataclasses import dataclass

import numpy as np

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
