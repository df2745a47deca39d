"""Velocities where the driver gives none, and the rate of every velocity."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.rates import Rate
from legged_dynamics.model import Robot
from legged_dynamics.sensing.samples import Sample


class Motion:
    """Call `velocities`, then `acceleration`, for each sample. A `dt` of 0 starts afresh."""

    def __init__(self, robot: Robot) -> None:
        self._base = 6 * robot.floating
        self._of_positions = Rate(len(robot.joint_names), least_noise=2e-5)
        self._of_velocities = Rate(robot.nv, least_noise=2e-3)
        self._step = np.zeros(robot.nv)
        self._joint_step = self._step[self._base :]
        self._positions = np.zeros(len(robot.joint_names))
        self._raw: Array | None = None
        self._filtering = False

    def velocities(self, sample: Sample, dt: float) -> Array:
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

    def acceleration(self, base_step: Array, dt: float) -> Array:
        """Return the rate of all `nv` velocities, given the change of the base's twist."""
        if not dt:
            return self._of_velocities.rate
        if self._base:
            self._step[:6] = base_step
        return self._of_velocities.update(self._step.copy(), dt)

    def learn(self) -> None:
        self._of_velocities.learn()
        if self._filtering:
            self._of_positions.learn()
