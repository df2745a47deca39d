"""What the joints must be exerting, and what is left over when the motors say otherwise."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model import Robot
from legged_dynamics.sensing.samples import Sample

BANDWIDTH = 500.0  # 1/s: of the filter that takes the force sensors' noise out of calm torques
EXTERNAL_BANDWIDTH = 50.0  # 1/s
JUMP = 0.073  # of weight × leg length: a change in one sample that is no longer noise
EARLY = 0.35  # of a force's leap: how much had not yet acted on the velocity that came with it


class Torques:
    """Follows `M q̈ + h − Jᵀf` and its trend, doubting it at impacts and trusting it at steps."""

    def __init__(self, robot: Robot) -> None:
        self._joints = slice(6 * robot.floating, None)
        self._jump = (JUMP * robot.weight * robot.leg_length) ** 2
        self._stamp = 0
        self._zeros = np.zeros(len(robot.joint_names))
        self._needed = self._pushed = self._torques = self._trend = self._external = self._zeros

    def update(
        self, sample: Sample, source: str, needed: Array, pushed: Array, dt: float
    ) -> tuple[Array, Array | None]:
        """Return the torques and the external ones, from `M q̈ + h` and the feet's `Jᵀf`."""
        needed, pushed = needed[self._joints], pushed[self._joints]
        torques, efforts = needed - pushed, sample.efforts
        if source != 'wrenches':
            if source == 'efforts' and efforts is not None:
                torques = np.where(sample.measured_efforts, efforts, torques)
            return torques, None

        if follows := 0 < sample.stamp - self._stamp < 1.5e9 * dt:
            predicted = self._torques + self._trend
            error, leap = torques - predicted, pushed - self._pushed
            gain = 1.0 - math.exp(-BANDWIDTH * dt)
            if error.dot(error) + leap.dot(leap) < 0.3 * self._jump:
                change = error * gain
                self._trend = self._trend + change * (0.5 * gain)
            else:
                change = self._at_jump(error, leap, needed - self._needed, gain)
            torques = predicted + change
        else:
            self._trend = self._zeros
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

    def _at_jump(self, error: Array, leap: Array, recoil: Array, gain: float) -> Array:
        """Return the correction when a force leaps or a torque steps.

        At an impact both terms leap and nearly cancel. What they leave is mostly the error in
        their timing, since no motor changes its torque that fast.
        """
        impact = np.maximum(recoil * leap, self._zeros) / self._jump
        error = error + EARLY * leap * impact / (impact + 0.02)
        size = error * error / self._jump
        trust = gain + (1.0 - gain) * size
        change = error * trust / (trust + (1.0 - gain) * (1.0 + impact))
        self._trend = 0.95 * self._trend + change * (0.5 * gain) / (1.0 + 2 * size + 3 * impact)
        return change
