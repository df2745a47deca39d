"""The base from an IMU and the legs: an error-state Kalman filter.

The IMU moves the state on at every sample. Each foot on the ground is a landmark, its anchor,
that corrects it. The errors of position, velocity, orientation and anchors are in world axes.
"""

import math
from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from eigenpy import LDLT

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.anchors import Anchors, Hold
from legged_dynamics.estimation.base import Base
from legged_dynamics.estimation.ground import Ground
from legged_dynamics.estimation.quaternions import exponential, product, rotated
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.imu import rotation_of
from legged_dynamics.sensing.samples import ImuSample, Mount, Sample

POSITION, VELOCITY, TURN, GYRO_BIAS, FORCE_BIAS = (slice(i, i + 3) for i in range(0, 15, 3))
ANCHORS = 15  # then x, y, z and heading for each foot

# Random walks, per √s.
WALKS = np.repeat([0.0, 0.03, 0.002, 1e-4, 2e-3], 3)  # of the five parts above, in SI units
CREEP = 0.004  # leg lengths: of a planted foot, along the ground
SINK = 0.04  # leg lengths: and into it
TWIST = 0.02  # rad: of a planted sole
SLIDING = 0.26  # the shear above which creep grows steeply
STILL = 0.002  # the share of that variance while the robot stands still, which shows gyro bias

# Deviations of one measurement.
KINEMATICS = 0.0017  # leg lengths
LEVEL = 0.01  # leg lengths: of a foot from the level that it stands on
HEADING = 0.003  # rad: of a sole
ATTITUDE = 0.03  # rad: of the IMU's own orientation
UNUSED = 1e6  # the variance of a measurement that does not apply

SLIP = 6.0  # deviations past which a foot counts as moved
LONGEST_SLIP = 0.25  # s
LONGEST_FLIGHT = 1.0  # s: with no footing for longer, the robot is being carried or lies still


class InertialBase(Base):
    source = 'imu and legs'

    # Of the IMU, in the world; its rate in its own axes. `_start` sets them.
    _position: Sequence[float]
    _orientation: Sequence[float]
    _velocity: Sequence[float]
    _rate: Sequence[float]
    _adrift: float  # s since a foot last held firm

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        feet = len(robot.feet)
        self._size = size = ANCHORS + 4 * feet
        self._brisk = 0.05 * math.sqrt(robot.gravity * robot.leg_length)
        self._biases = [0.0] * 6  # of the gyroscope, then the accelerometer
        self._ground = Ground(robot)
        self._mount: Mount | None = None
        self._transition = np.eye(size)

        # Rows: x, y, z and heading of each foot, and its height; orientation; velocity.
        self._rows = np.zeros((5 * feet + 6, size))
        by_foot = self._rows[:-6].reshape(feet, 5, size)
        for foot, rows in enumerate(by_foot):
            anchor = ANCHORS + 4 * foot
            rows[:3, POSITION], rows[:4, anchor : anchor + 4] = np.eye(3), -np.eye(4)
            rows[3, TURN.stop - 1] = rows[4, anchor + 2] = 1.0
        self._rows[-6:-3, TURN] = self._rows[-3:, VELOCITY] = np.eye(3)
        self._levers = by_foot[:, :3, TURN]

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        imu = sample.imu
        assert imu is not None
        if imu.mount is not self._rigid:
            self._follow(imu.mount, sample, velocities)
        before = self.twist
        if steady := dt and imu.mount is self._mount:
            self._integrate(imu, dt)
        else:
            self._start(imu, sample)
        self._place(self._position, self._orientation, self._velocity, self._rate)
        self.step = self.twist - before if steady else np.zeros(6)

    def correct(self, sample: Sample, dynamics: Dynamics, wrenches: Array, dt: float) -> None:
        imu = sample.imu
        assert imu is not None
        holds = list(self._anchors.look(dynamics, wrenches))
        residuals, noise, walks, firm = self._measure_feet(holds, dynamics, dt)

        attitude, rotation = [0.0] * 3, rotation_of(self._orientation)
        if imu.orientation:
            attitude = pin.log3(rotation_of(imu.orientation).dot(rotation.T)).tolist()
            if math.hypot(*attitude) > 10 * ATTITUDE:  # the driver has reset its own filter
                self._mount = None
                return
        self._adrift = 0.0 if firm else self._adrift + dt
        residuals += attitude + [-speed for speed in self._velocity]
        noise += [ATTITUDE**2 if imu.orientation else UNUSED] * 3
        noise += [0.25 if self._adrift > LONGEST_FLIGHT else UNUSED] * 3

        P = self._predict(rotation, dt)
        variances = P.reshape(-1)[:: self._size + 1]
        variances[ANCHORS:] += walks
        if imu.acceleration is None:
            variances[VELOCITY] += dt
        if not firm and (shears := [hold.shear for hold in holds if hold.held]):
            # Every foot seems to slip. With little shear, or for long, it is we who are wrong.
            gripping, lasting = min(shears) < 2 * SLIDING, self._adrift > LONGEST_SLIP
            variances[VELOCITY] += dt * (0.3 * gripping + 10 * lasting)
        self._update(P, np.array(residuals), noise)
        self._place(self._position, self._orientation, self._velocity, self._rate)

    def _integrate(self, imu: ImuSample, dt: float) -> None:
        gx, gy, gz, bx, by, bz = self._biases
        x, y, z = imu.angular_velocity
        x, y, z, half = x - gx, y - gy, z - gz, 0.5 * dt
        (u, v, w), self._rate = self._rate, (x, y, z)
        turn = exponential((x + u) * half, (y + v) * half, (z + w) * half)
        self._orientation = product(self._orientation, turn)
        if imu.acceleration is not None:
            x, y, z = imu.acceleration
            self._force = rotated(self._orientation, x - bx, y - by, z - bz)
        (x, y, z), (u, v, w), (fx, fy, fz) = self._position, self._velocity, self._force
        self._velocity = a, b, c = u + fx * dt, v + fy * dt, w + (fz - self._robot.gravity) * dt
        self._position = x + (u + a) * half, y + (v + b) * half, z + (w + c) * half

    def _measure_feet(
        self, holds: list[Hold], dynamics: Dynamics, dt: float
    ) -> tuple[list[float], list[float], list[float], bool]:
        """Return residuals, their variances, the anchors' drift, and whether any foot is firm."""
        length, twist = self._robot.leg_length, self.twist.tolist()
        speed = math.hypot(*twist[:3]) + length * math.hypot(*twist[3:])
        standing = all(hold.held for hold in holds)
        time = dt * min(1.0, STILL + (speed / self._brisk) ** 2) if standing else dt
        exact = (KINEMATICS * length) ** 2
        gate = SLIP**2 * (2 * exact + 3 * float(self._covariance[3, 3]) * dt**2)
        x, y, z = self._position

        residuals: list[float] = []
        noise: list[float] = []
        walks: list[float] = []
        levers, firm = [], False
        for foot, (ax, ay, az, heading) in enumerate(self._anchors.places.tolist()):
            hold = holds[foot]
            px, py, pz = hold.point
            level = self._ground.level(foot, hold, dynamics)
            yaw = math.remainder(heading - hold.heading, math.tau)
            residuals += ax - px, ay - py, az - pz, yaw, level - az
            noise += (
                exact,
                exact,
                exact,
                HEADING**2,
                (LEVEL * length) ** 2 if hold.held else UNUSED,
            )
            levers.append(((0, pz - z, y - py), (z - pz, 0, px - x), (py - y, x - px, 0)))
            if not hold.held:  # the anchor follows its foot
                walks += 1e2, 1e2, 1e2, 1e2
                continue
            moved = (ax - px) ** 2 + (ay - py) ** 2 + (az - pz) ** 2
            creep = (CREEP * length) ** 2 * time * (1 + (hold.shear / SLIDING) ** 6)
            creep += moved * (moved > gate)
            firm |= moved <= gate
            turning = TWIST**2 * time if self._robot.feet[foot].flat else 1e2
            walks += creep, creep, creep + (SINK * length) ** 2 * time, turning
        self._levers[:] = levers
        return residuals, noise, walks, firm

    def _start(self, imu: ImuSample, sample: Sample) -> None:
        """Take the tilt from the IMU, and the position and heading from the last known pose."""
        placement, gravity = pin.XYZQUATToSE3(np.array(self._placement)), self._robot.gravity
        known = pin.XYZQUATToSE3(self.pose)
        rotation = known.rotation @ placement.rotation
        if imu.orientation:
            rotation = rotation_of(imu.orientation)
        elif imu.acceleration is not None:
            up = rotation.dot(imu.acceleration)
            if abs(np.linalg.norm(up) / gravity - 1) < 0.5:
                rotation = pin.Quaternion.FromTwoVectors(up, np.eye(3)[2]).matrix() @ rotation
        base = pin.SE3(rotation @ placement.rotation.T, known.translation)
        base.translation = self._ground.rest(sample.positions, base)
        self._mount, self._anchors = imu.mount, Anchors(self._robot)
        self._anchors.places[:, :3] = base.translation
        self._orientation = pin.Quaternion(rotation).coeffs().tolist()
        self._position = base.act(placement.translation).tolist()
        self._velocity = (0.0, 0.0, 0.0)
        self._rate = np.subtract(imu.angular_velocity, self._biases[:3]).tolist()
        self._force, self._adrift = (0.0, 0.0, gravity), 0.0
        tilt = ATTITUDE if imu.orientation else 0.1
        deviations = [0.0] * 3 + [0.5] * 3 + [tilt, tilt, tilt * bool(imu.orientation)]
        deviations += [0.005] * 3 + [0.05] * 3 + [0.0] * self._anchors.places.size
        self._covariance: Array = np.diag(deviations) ** 2

    def _predict(self, rotation: Array, dt: float) -> Array:
        F = self._transition
        F[0, 3] = F[1, 4] = F[2, 5] = dt
        F[VELOCITY, TURN] = pin.skew(np.array(self._force) * -dt)
        F[VELOCITY, FORCE_BIAS] = F[TURN, GYRO_BIAS] = rotation * -dt
        P: Array = F.dot(self._covariance).dot(F.T)
        P.reshape(-1)[:: self._size + 1][:ANCHORS] += WALKS * WALKS * dt
        return P

    def _update(self, P: Array, residuals: Array, noise: list[float]) -> None:
        used = np.array([row for row, variance in enumerate(noise) if variance < UNUSED])
        H = self._rows.take(used, 0)
        HP = H.dot(P)
        S = HP.dot(H.T)
        S.reshape(-1)[:: len(used) + 1] += np.array(noise).take(used)
        gain = LDLT(S).solve(HP)
        error = residuals.take(used).dot(gain)
        P -= HP.T.dot(gain)
        self._covariance = (P + P.T) * 0.5
        self._anchors.places += error[ANCHORS:].reshape(-1, 4)
        before = (*self._position, *self._velocity, 0.0, 0.0, 0.0, *self._biases)
        state = (error[:ANCHORS] + before).tolist()
        self._position, self._velocity = state[POSITION], state[VELOCITY]
        self._biases = state[GYRO_BIAS.start :]
        x, y, z, w = product(exponential(*state[TURN]), self._orientation)
        length = math.hypot(x, y, z, w)
        self._orientation = x / length, y / length, z / length, w / length
