"""The heights that the feet have stood at.

A foot sinks a little under load, so leg odometry alone creeps in height at every step. A foothold
near a known level is therefore taken to be on that level. One clearly off it starts a new level.
"""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.anchors import Hold
from legged_dynamics.model import Dynamics, Robot, State

SAME_LEVEL = 0.04  # leg lengths
SLOPE = math.radians(2.5)  # ground that is steeper has no levels


class Ground:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._dynamics = robot, Dynamics(robot)
        self._levels = [0.0] * len(robot.feet)
        self._footholds = np.zeros((len(robot.feet), 3))
        self._standing = [False] * len(robot.feet)

    def rest(self, positions: Array, base: pin.SE3) -> Array:
        """Return the base's position, raised or lowered until its lowest foot is on the ground."""
        state = State.at_rest(pin.SE3ToXYZQUAT(base), positions)
        self._footholds = self._dynamics.update(state).foot_positions.copy()
        rise = min(self._levels) - self._footholds[:, 2].min()
        self._footholds[:, 2] += rise
        self._levels = [min(self._levels)] * len(self._levels)
        self._standing = [False] * len(self._levels)
        return np.asarray(base.translation + np.array([0.0, 0.0, rise]))

    def level(self, foot: int, hold: Hold, dynamics: Dynamics) -> float:
        """Return the height of the ground that a foot stands on, or last stood on."""
        if hold.held and not self._standing[foot]:
            self._footholds[foot], height = hold.point, hold.point[2]
            nearest = min(self._levels, key=lambda level: abs(level - height))
            near = abs(nearest - height) < SAME_LEVEL * self._robot.leg_length
            flat = near and not self._sloped(foot, dynamics.foot_rotations[foot])
            self._levels[foot] = nearest if flat else height
        self._standing[foot] = hold.held
        return self._levels[foot]

    def _sloped(self, foot: int, rotation: Array) -> bool:
        if self._robot.feet[foot].flat:
            return bool(rotation[2, 2] < math.cos(2 * SLOPE))
        spread = self._footholds - self._footholds.mean(axis=0)
        if len(spread) < 3 or abs(spread[:, 2]).max() < 0.005 * self._robot.leg_length:
            return False
        gradient = np.linalg.lstsq(spread[:, :2], spread[:, 2], rcond=0.05)[0]
        return math.hypot(*gradient) > SLOPE
