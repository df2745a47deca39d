"""Which limb is hit: the one whose joints feel torques that nothing else explains."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.status import Level, Status

# In weights times leg lengths.
LEAST = 0.012  # a smaller torque is never a hit
FIRST = 0.04  # nor is one below this, until the robot's own errors are known
USUAL = 6.0  # times a joint's mean error, which is its friction and noise
GEARS = 0.15  # of its effort: what a real joint's may be off by
LEARNING = 2.0  # s
CONFIRMED = 0.035  # s: the spike of a footfall is shorter
SHOWN = 1.0  # s
LASTING = 3.0  # s: a hit that goes on may be something else


class Hits:
    def __init__(self, robot: Robot) -> None:
        self._robot, moment = robot, robot.weight * robot.leg_length
        self.possible = False  # whether the sensors can feel a hit
        self._least = LEAST * moment
        self._threshold = np.full(len(robot.joint_names), FIRST * moment)
        self._lasted, self._ago = 0.0, math.inf
        self._torques: Array = self._threshold
        self._felt: list[int] = []

    def review(self, estimate: Estimate, dt: float) -> None:
        self._ago += dt
        external, sample = estimate.external_torques, estimate.sample
        if external is None or sample.efforts is None or sample.hidden_motion:
            self._lasted = 0.0
            return
        self.possible = True
        sizes = abs(external) - GEARS * abs(sample.efforts)
        felt = (sizes > self._threshold).tolist()
        if True not in felt:
            self._lasted = 0.0
            self._threshold += (np.maximum(sizes, 0.0) * USUAL + self._least - self._threshold) * (
                dt / LEARNING
            )
            return
        if self._lasted >= CONFIRMED:
            if self._ago > 2 * dt or abs(external).max() > abs(self._torques).max():
                self._torques = external
                self._felt = [joint for joint, over in enumerate(felt) if over]
            self._ago = 0.0
        self._lasted += dt

    def status(self) -> Status:
        if self._ago > SHOWN:
            return Status('collision', Level.OK, 'No hit.')
        robot = self._robot
        joint = max(self._felt, key=lambda joint: abs(self._torques[joint]))
        name, torque = robot.joint_names[joint], float(self._torques[joint])
        limb = self._limb(joint)
        message = f"The limb that ends in '{limb}' is hit: {torque:.3g} N·m at '{name}'."
        if self._lasted > LASTING:
            message += ' If nothing touches it, an effort or a wrench is wrong.'
        return Status('collision', Level.WARN, message, {'limb': limb, 'joint': name})

    def _limb(self, joint: int) -> str:
        """Return the limb's foot or last link. A torso's joint passes on what an arm feels."""
        robot, description = self._robot, self._robot.description

        def link(index: int) -> str:
            return description.joints[robot.joint_names[index]].findall('child')[0].attrib['link']

        below = list(description.below(link(joint)))
        outermost = max((link(j) for j in self._felt if link(j) in below), key=below.index)
        below = list(description.below(outermost))
        feet = [foot.name for foot in robot.feet if foot.name in below]
        ends = [name for name in below if description.kind(name) != 'fixed']
        forks = sum(len(set(description.children[name]) & set(ends)) > 1 for name in below)
        return feet[0] if len(feet) == 1 else outermost if forks else ends[-1]
