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


# The filter's memory, then its inputs, each a row by joint.
TORQUES, TREND, EXTERNAL, LAST_NEEDED, LAST_PUSHED, NEEDED, PUSHED, EFFORTS = range(8)
# What it makes of them: the next memory, then its error and the leap of the forces.
ERROR, LEAP = 5, 6


class Torques:
    """Follows `M q̈ + h − Jᵀf` and its trend, doubting it at impacts and trusting it at steps.

    Between those it is linear, and so one matrix product: NumPy's cost is per call.
    """

    def __init__(self, robot: Robot) -> None:
        self._joints = slice(6 * robot.floating, None)
        self._jump = (JUMP * robot.weight * robot.leg_length) ** 2
        self._rows = np.zeros((8, len(robot.joint_names)))
        self._stamp, self._dt = 0, math.inf

    def update(
        self, sample: Sample, source: str, needed: Array, pushed: Array, dt: float
    ) -> tuple[Array, Array | None]:
        """Return the torques and the external ones, from `M q̈ + h` and the feet's `Jᵀf`."""
        rows, efforts = self._rows, sample.efforts
        if source != 'wrenches':
            torques = (needed - pushed)[self._joints]
            if source == 'efforts' and efforts is not None:
                torques = np.where(sample.measured_efforts, efforts, torques)
            return torques, None

        rows[NEEDED], rows[PUSHED] = needed[self._joints], pushed[self._joints]
        rows[EFFORTS] = rows[TORQUES] if efforts is None else efforts
        follows, self._stamp = 0 < sample.stamp - self._stamp < 1.5e9 * dt, sample.stamp
        if not follows:
            torques = rows[NEEDED] - rows[PUSHED]
            rows[:NEEDED] = torques, 0 * torques, torques - rows[EFFORTS], *rows[NEEDED:EFFORTS]
            result = rows.copy()
        else:
            if abs(dt - self._dt) > 0.1 * dt:
                self._discretise(dt)
            result = self._filter.dot(rows)
            if math.hypot(*result[ERROR:].ravel().tolist()) ** 2 > 0.3 * self._jump:
                self._redo_at_jump(result)
            rows[:NEEDED] = result[:NEEDED]
        if efforts is None:
            return result[TORQUES], None
        if not all(sample.measured_efforts.tolist()):
            result[EXTERNAL] *= sample.measured_efforts
        return result[TORQUES], result[EXTERNAL]

    def _discretise(self, dt: float) -> None:
        """Write the filter on unit rows. With `exp`, no gap can make it unstable."""
        self._dt, self._gain = dt, 1.0 - math.exp(-BANDWIDTH * dt)
        self._external_gain = 1.0 - math.exp(-EXTERNAL_BANDWIDTH * dt)
        torques, trend, external, _, last_pushed, needed, pushed, efforts = np.eye(8)
        error = needed - pushed - (torques + trend)
        torques = torques + trend + self._gain * error
        trend = trend + 0.5 * self._gain**2 * error
        external = external + self._external_gain * (torques - efforts - external)
        leap = pushed - last_pushed
        self._filter = np.array([torques, trend, external, needed, pushed, error, leap])

    def _redo_at_jump(self, result: Array) -> None:
        """Replace the linear correction, when a force leaps or a torque steps.

        At an impact both terms leap and nearly cancel. What they leave is mostly the error in
        their timing, since no motor changes its torque that fast.
        """
        rows, gain, leap = self._rows, self._gain, result[LEAP]
        impact = np.maximum((rows[NEEDED] - rows[LAST_NEEDED]) * leap, 0.0) / self._jump
        error = result[ERROR] + EARLY * leap * impact / (impact + 0.02)
        size = error * error / self._jump
        trust = gain + (1.0 - gain) * size
        change = error * trust / (trust + (1.0 - gain) * (1.0 + impact))
        difference = change - gain * result[ERROR]
        result[TORQUES] += difference
        result[EXTERNAL] += self._external_gain * difference
        result[TREND] = 0.95 * rows[TREND] + 0.5 * gain * change / (1.0 + 2 * size + 3 * impact)
