"""Velocities where the driver gives none, and the rate of every velocity."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.rates import Rate
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.samples import Sample

CALM = 12.0  # the bandwidth of smooth motion, in √(g / leg length)
JOLT = 0.07  # the largest likely jump of an inertial torque, in weight × leg length
GAP = 1.6  # periods between two stamps, past which a sample is missing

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
        self.dt = 0.0  # s: the time between the last two samples, as far as it is believed
        self._period, self._steps = 0.0, 0

    def velocities(self, sample: Sample, dt: float) -> Array:
        self.dt = dt = self._interval(dt) if dt and not sample.leapt else 0.0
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
        if not self.dt:
            return self._of_velocities.rate
        if self._base:
            self._step[:6] = base_step
        return self._of_velocities.update(self._step.copy(), self.dt)

    def learn(self, sample: Sample) -> None:
        # Quick changes of the seen joints mislead, when an unseen one takes up their recoil.
        self._of_velocities.learn(wary=sample.hidden_motion)
        if self._filtering:
            self._of_positions.learn(wary=False)

    def _interval(self, dt: float) -> float:
        """Samples are taken more evenly than they are stamped, so only a gap is believed."""
        self._steps += 1
        if self._steps < 20 or 0.5 < dt / self._period < GAP:
            self._period += (dt - self._period) / min(self._steps, 200)
        else:  # follow a change of rate, but not lost messages
            self._period *= 1.001 if dt > self._period else 0.99
        return dt if dt > GAP * self._period else self._period
