"""What the joints must be exerting, and what is left over when the motors say otherwise."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model import Robot
from legged_dynamics.sensing.samples import Sample

IMPACT = 0.075  # of weight × leg length: two opposed jumps this large are half believed
EXTERNAL_BANDWIDTH = 50.0  # 1/s


class Torques:
    def __init__(self, robot: Robot) -> None:
        self._joints = slice(6 * robot.floating, None)
        self._impact = (IMPACT * robot.weight * robot.leg_length) ** 2
        self._notable = 0.2 * self._impact
        self._stamp = 0
        self._needed = self._pushed = self._torques = self._external = np.zeros(
            len(robot.joint_names)
        )

    def update(
        self, sample: Sample, source: str, needed: Array, pushed: Array, dt: float
    ) -> tuple[Array, Array | None]:
        """Return the torques and the external ones, from `M q̈ + h` and the feet's `Jᵀf`."""
        torques, efforts = (needed - pushed)[self._joints], sample.efforts
        if source != 'wrenches':
            if source == 'efforts' and efforts is not None:
                torques = np.where(sample.measured_efforts, efforts, torques)
            return torques, None

        follows = 0 < sample.stamp - self._stamp < 1.5e9 * dt
        if follows and (leap := (pushed - self._pushed)[self._joints]).dot(leap) > self._notable:
            # At an impact both terms leap and nearly cancel. What they leave is mostly the error
            # in their timing, since no motor changes its torque that fast.
            opposed = np.maximum((needed - self._needed)[self._joints] * leap, 0.0)
            torques += (self._torques - torques) * opposed / (opposed * 1.2 + self._impact)
        self._stamp, self._needed, self._pushed = sample.stamp, needed, pushed
        self._torques = torques
        if efforts is None:
            return torques, None
        # The first-order momentum observer, in the form that no gap can make unstable.
        external = torques - efforts
        if not all(sample.measured_efforts.tolist()):
            external *= sample.measured_efforts
        if follows:
            external += (self._external - external) * math.exp(-EXTERNAL_BANDWIDTH * dt)
        self._external = external
        return torques, external
