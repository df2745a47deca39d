"""Velocities where the driver gives none, and the rate of every velocity."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.rates import Rate
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.samples import Sample

CALM = 12.0  # the bandwidth of smooth motion, in √(g / leg length)
JOLT = 0.07  # the largest likely jump of an inertial torque, in weight × leg length

# No sensor is taken to be cleaner than this.
POSITION_NOISE = 1e-5  # rad
VELOCITY_NOISE = 2e-3  # rad/s
BASE_NOISE = 3e-4  # m/s or rad/s


class Motion:
    """Call `velocities`, then `acceleration`, for each sample. A `dt` of 0 starts afresh."""

    def __init__(self, robot: Robot) -> None:
        self._base = 6 * robot.floating
        limbs = np.arange(len(robot.joint_names)) + len(robot.feet)
        for index, foot in enumerate(robot.feet):
            limbs[list(foot.joints)] = index
        calm = CALM * math.sqrt(robot.gravity / robot.leg_length)
        self._of_positions = Rate(
            3 * calm, np.full(len(limbs), POSITION_NOISE), np.full(len(limbs), np.inf), limbs
        )
        inertias = np.diag(Dynamics(robot).mass_matrix)
        most = JOLT * robot.weight * robot.leg_length / np.maximum(inertias, 1e-12)
        noise = np.array([BASE_NOISE] * self._base + [VELOCITY_NOISE] * len(limbs))
        self._of_velocities = Rate(calm, noise, most, np.array([-1] * self._base + [*limbs]))
        self._step = np.zeros(robot.nv)
        self._joint_step = self._step[self._base :]
        self._positions = np.zeros(len(robot.joint_names))
        self._raw: Array | None = None
        self._filtering = False
        self._period = self._dt = 0.0

    def velocities(self, sample: Sample, dt: float) -> Array:
        # Samples are taken more evenly than they are stamped, so close stamps are not believed.
        if dt:
            self._period += (dt - self._period) * (0.05 if self._period else 1.0)
        self._dt = dt = 0.0 if sample.leapt else dt and max(dt, 0.8 * self._period)
        velocities = raw = sample.velocities
        if not dt or self._filtering != (velocities is None):
            self._of_positions.restart()
            self._of_velocities.restart()
            self._raw, self._filtering = None, velocities is None
        if velocities is None:
            velocities = self._of_positions.rate
            if dt:  # a continuous joint's position may wrap
                step = (sample.positions - self._positions + math.pi) % math.tau - math.pi
                velocities, raw = self._of_positions.update(step, dt), step / dt
        if raw is None or self._raw is None:
            self._joint_step[:] = 0.0
        else:
            np.subtract(raw, self._raw, self._joint_step)
        self._raw, self._positions = raw, sample.positions
        return velocities

    def acceleration(self, base_step: Array) -> Array:
        """Return the rate of all `nv` velocities, given the change of the base's twist."""
        if not self._dt:
            return self._of_velocities.rate
        if self._base:
            self._step[:6] = base_step
        return self._of_velocities.update(self._step.copy(), self._dt)

    def learn(self, sample: Sample) -> None:
        # Quick changes of the seen joints mislead, when an unseen one takes up their recoil.
        self._of_velocities.learn(wary=sample.hidden_motion)
        if self._filtering:
            self._of_positions.learn(wary=False)
