"""How well a leg, taken as an arm on a hip that is held still, explains its joints' torques."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.intervals import Interval
from legged_dynamics.model import Leg, Robot, State
from legged_dynamics.model.state import rotation

SPAN = 5  # intervals for which one leg is followed


class LegErrors:
    """Predicts the momentum of one leg at a time, and compares it with the measured one."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._legs = robot, [Leg(robot, foot.name) for foot in robot.feet]
        self._foot = self._count = 0
        self._momentum: Array | None = None
        self._elapsed = 0.0

    def update(self, interval: Interval) -> float | None:
        """Return the RMS torque that a leg's model misses, each time a leg has been followed."""
        leg, state, wrenches = self._legs[self._foot], interval.state, interval.wrenches
        torques = interval.torques
        if wrenches is None or torques is None or self._momentum is None or not interval.joined:
            self._begin(interval.end)
            return None
        if interval.efforts is not None:
            torques = np.where(interval.measured_efforts, interval.efforts, torques)
        torques = torques - self._robot.losses(state.velocities)
        wrench = wrenches[self._foot]
        if self._robot.floating:  # the model's hip stays upright
            turn = rotation(state.base_pose[3:]) @ self._robot.upright.T
            wrench = (wrench.reshape(2, 3) @ turn).ravel()
        rate = _moved(leg, state).momentum_rate(wrench, torques[leg.joints])
        self._momentum = self._momentum + rate * interval.duration
        self._count, self._elapsed = self._count + 1, self._elapsed + interval.duration
        if self._count < SPAN:
            return None
        missed = (_moved(leg, interval.end).momentum - self._momentum) / self._elapsed
        self._foot = (self._foot + 1) % len(self._legs)
        self._begin(interval.end)
        return math.sqrt(missed.dot(missed) / len(missed))

    def _begin(self, state: State) -> None:
        self._momentum = _moved(self._legs[self._foot], state).momentum
        self._count, self._elapsed = 0, 0.0


def _moved(leg: Leg, state: State) -> Leg:
    return leg.update(state.positions[leg.joints], state.velocities[leg.joints])
