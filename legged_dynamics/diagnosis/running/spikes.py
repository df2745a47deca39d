"""Answers that no robot of this size could give, as when a wrong reading passes for an impact."""

import math

from legged_dynamics.diagnosis.running.doubt import Doubt
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.sensing.wire import SECOND

MOST_TORQUE = 2.5  # of `Robot.usual_torque`: more than any leap takes of a joint
MOST_FORCE = 20.0  # of `Robot.usual_force`


class Spikes:
    def __init__(self, robot: Robot) -> None:
        self.doubt, self._names = Doubt(''), robot.joint_names
        self._most_torque = MOST_TORQUE * robot.usual_torque
        self._most_force = MOST_FORCE * robot.usual_force
        self._stamp = 0

    def found(self, estimate: Estimate) -> bool:
        torques, wrenches = estimate.torques, estimate.wrenches
        if torques is None or wrenches is None:
            return False
        # Measured forces were judged as they came in.
        force = 0.0 if estimate.source == 'wrenches' else math.hypot(*wrenches.ravel().tolist())
        if (torque := max(map(abs, torques.tolist()))) > self._most_torque:
            excess = f"{torque:.0f} N·m at '{self._names[abs(torques).argmax()]}'"
        elif force > self._most_force:
            excess = f'{force:.0f} N on the feet'
        else:
            return False
        self.doubt.message = f'Withheld {excess}, which is beyond this robot: an input is wrong.'
        self._stamp = estimate.stamp
        return True

    def review(self, stamp: int) -> None:
        if not 0 <= stamp - self._stamp < SECOND // 2:
            self.doubt.message = ''
