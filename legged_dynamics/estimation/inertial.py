"""The base from an IMU and the legs: an error-state Kalman filter.

The IMU moves the state on at every sample. Each foot on the ground is a landmark, its anchor,
that corrects it. The errors of position, velocity, orientation and anchors are in world axes.
"""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.base import Base
from legged_dynamics.estimation.contacts import Stance
from legged_dynamics.estimation.ground import Ground
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.imu import rotation_of
from legged_dynamics.sensing.samples import Sample

POSITION, VELOCITY, TURN, GYRO_BIAS, FORCE_BIAS = (slice(i, i + 3) for i in range(0, 15, 3))
ANCHORS = 15  # then x, y, z and heading for each foot

# Random walks, per √s.
ACCELERATION_NOISE = 0.03  # m/s
RATE_NOISE = 0.002  # rad
GYRO_BIAS_WALK = 1e-4  # rad/s
FORCE_BIAS_WALK = 2e-3  # m/s²
CREEP = 0.004  # leg lengths: of a foot that stands
TWIST = 0.02  # rad: of a sole that stands

# Deviations of one measurement.
KINEMATICS = 0.003  # leg lengths
ATTITUDE = 0.03  # rad: of the IMU's own orientation
SLIP = 3.0  # deviations past which a foot counts as moved
FREE = 1e4  # the variance of what is not known at all

LONGEST_FLIGHT = 1.0  # s: with no footing for longer, the robot is being carried or lies still


class InertialBase(Base):
    source = 'imu and legs'

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        feet = len(robot.feet)
        self._size = size = ANCHORS + 4 * feet
        self._gravity = np.array([0.0, 0.0, robot.gravity])
        self._biases = np.zeros(6)
        self._gyro_bias, self._force_bias = self._biases[:3], self._biases[3:]
        self._ground = Ground(robot)
        self._transition = np.eye(size)
        walks = [0.0, ACCELERATION_NOISE, RATE_NOISE, GYRO_BIAS_WALK, FORCE_BIAS_WALK]
        self._walks = np.repeat(walks, 3) ** 2

        # Rows: x, y, z and heading of each foot; the height of each; orientation; velocity.
        self._rows = rows = np.zeros((5 * feet + 6, size))
        for foot in range(feet):
            rows[4 * foot : 4 * foot + 3, POSITION] = np.eye(3)
            rows[4 * foot + 3, TURN.stop - 1] = 1.0
            rows[4 * feet + foot, ANCHORS + 4 * foot + 2] = 1.0
        rows[: 4 * feet, ANCHORS:] = -np.eye(4 * feet)
        rows[-6:-3, TURN] = rows[-3:, VELOCITY] = np.eye(3)
        self._levers = rows[: 4 * feet].reshape(feet, 4, size)[:, :3, TURN]

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        imu = sample.imu
        assert imu is not None
        rate = imu.angular_velocity - self._gyro_bias
        if dt and imu.mount is self._mount:
            turn = pin.exp3((rate + self._rate) * (dt / 2))
            self._rotation = rotation = self._rotation.dot(turn)
            if imu.acceleration is not None:
                self._force = rotation.dot(imu.acceleration - self._force_bias)
            change = (self._force - self._gravity) * dt
            self._position = self._position + (self._velocity + change * 0.5) * dt
            self._velocity = self._velocity + change
        else:
            dt = 0.0
            self._start(sample, velocities)
        self._rate: Array = rate
        before = self.twist
        self._publish(sample, velocities)
        self.step = self.twist - before if dt else np.zeros(6)

    def correct(self, sample: Sample, dynamics: Dynamics, stance: Stance, dt: float) -> None:
        imu, length = sample.imu, self._robot.leg_length
        assert imu is not None
        covariance = self._predict(dt, imu.acceleration is not None)
        rotations = dynamics.foot_rotations
        points = dynamics.foot_positions
        if self._rotations is None:
            self._anchors[:, :3] = points
            self._rotations = rotations
        x, y, z = self._position.tolist()
        unsure = float(covariance[3, 3]) * 3 * dt**2 + 2 * (KINEMATICS * length) ** 2

        residuals, noise, walks, heights, levers = [], [], [], [], []
        standing, planted_feet = False, stance.planted
        for foot, (px, py, pz), (ax, ay, az, heading), now, before, planted in zip(
            range(len(points)),
            points.tolist(),
            self._anchors.tolist(),
            rotations,
            self._rotations,
            planted_feet,
            strict=True,
        ):
            rx, ry, rz = stance.rolled(foot, now, before)
            facing = math.atan2(now[1, 0], now[0, 0])
            residual = [ax + rx - px, ay + ry - py, az + rz - pz]
            yaw = math.remainder(heading - facing, math.tau)
            self._anchors[foot] = ax + rx, ay + ry, az + rz, heading
            holds = planted and self._held[foot]
            moved = math.hypot(*residual) ** 2
            slipped = moved > SLIP**2 * unsure
            creep = (CREEP * length) ** 2 * dt + moved * slipped if holds else FREE * 1e-4
            turning = TWIST**2 * dt if holds and self._robot.feet[foot].flat else 1.0
            standing |= holds and not slipped
            residuals += [*residual, yaw]
            noise += [(KINEMATICS * length) ** 2] * 3 + [1e-5]
            walks += [creep, creep, creep, turning]
            level = self._ground.level(foot, holds, points, now)
            heights.append(None if level is None else level - az - rz)
            levers.append(((0, pz - z, y - py), (z - pz, 0, px - x), (py - y, x - px, 0)))
        self._rotations, self._held = rotations, planted_feet
        self._levers[:] = levers
        residuals += [height or 0.0 for height in heights]
        noise += [FREE if h is None else (4 * KINEMATICS * length) ** 2 for h in heights]

        attitude = [0.0] * 3
        if imu.orientation:
            attitude = pin.log3(rotation_of(imu.orientation).dot(self._rotation.T)).tolist()
            if math.hypot(*attitude) > 10 * ATTITUDE:  # the driver has reset its own filter
                self._mount = None
        self._adrift = 0.0 if standing else self._adrift + dt
        lost = self._adrift > LONGEST_FLIGHT
        residuals += attitude + (-self._velocity).tolist()
        noise += [ATTITUDE**2 if imu.orientation else FREE] * 3 + [0.25 if lost else FREE] * 3
        diagonal = covariance.reshape(-1)[:: self._size + 1]
        diagonal[ANCHORS:] += walks
        if not standing and any(planted_feet):  # every foot slips, or we are wrong
            diagonal[VELOCITY] += dt * (0.3 + 100 * self._adrift**2)
        self._update(covariance, np.array(residuals), np.array(noise))
        self._publish(sample, dynamics.velocity[6:])

    def _start(self, sample: Sample, velocities: Array) -> None:
        """Take the tilt from the IMU, and the position and heading from the last known pose."""
        imu, robot = sample.imu, self._robot
        assert imu is not None
        placement, _ = self._from_mount(imu.mount, sample, velocities)
        known = pin.XYZQUATToSE3(self.pose)
        if imu.orientation:
            rotation = rotation_of(imu.orientation)
        else:
            assert imu.acceleration is not None
            rotation = known.rotation @ placement.rotation
            if abs(np.linalg.norm(imu.acceleration) / robot.gravity - 1) < 0.5:
                up = rotation @ imu.acceleration
                rotation = pin.Quaternion.FromTwoVectors(up, self._gravity).matrix() @ rotation
        base = pin.SE3(rotation @ placement.rotation.T, known.translation)
        base.translation = self._ground.rest(sample.positions, base)
        self._mount = imu.mount
        self._rotation, self._position = rotation, base.act(placement.translation)
        self._velocity, self._force = np.zeros(3), self._gravity
        self._anchors = np.zeros((len(robot.feet), 4))
        self._rotations: Array | None = None
        self._held = [False] * len(robot.feet)
        self._adrift = 0.0
        tilt = ATTITUDE if imu.orientation else 0.1
        deviations = [0.0] * 3 + [0.5] * 3 + [tilt, tilt, tilt * bool(imu.orientation)]
        deviations += [0.005] * 3 + [0.05] * 3 + [0.0] * self._anchors.size
        self._covariance = np.diag(deviations) ** 2

    def _predict(self, dt: float, accelerometer: bool) -> Array:
        F, P = self._transition, self._covariance
        F[0, 3] = F[1, 4] = F[2, 5] = dt
        F[VELOCITY, TURN] = pin.skew(self._force * -dt)
        F[VELOCITY, FORCE_BIAS] = F[TURN, GYRO_BIAS] = self._rotation * -dt
        P = F.dot(P).dot(F.T)
        diagonal = P.reshape(-1)[:: self._size + 1]
        diagonal[:ANCHORS] += self._walks * dt
        if not accelerometer:
            diagonal[VELOCITY] += dt
        return P

    def _update(self, P: Array, residuals: Array, noise: Array) -> None:
        HP = self._rows.dot(P)
        S = HP.dot(self._rows.T)
        S.reshape(-1)[:: len(noise) + 1] += noise
        gain = np.linalg.solve(S, HP)
        error = residuals.dot(gain)
        P -= HP.T.dot(gain)
        self._covariance = (P + P.T) * 0.5
        self._position = self._position + error[POSITION]
        self._velocity = self._velocity + error[VELOCITY]
        self._rotation = pin.exp3(error[TURN]).dot(self._rotation)
        self._biases += error[GYRO_BIAS.start : FORCE_BIAS.stop]
        self._anchors += error[ANCHORS:].reshape(-1, 4)

    def _publish(self, sample: Sample, velocities: Array) -> None:
        assert sample.imu is not None
        pose = pin.SE3(self._rotation, self._position)
        twist = pin.Motion(self._velocity.dot(self._rotation), self._rate)
        self._place(sample.imu.mount, pose, twist, sample, velocities)
