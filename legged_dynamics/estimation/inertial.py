"""The base from an IMU and the legs: an error-state Kalman filter.

The IMU moves the state on at every sample. Each foot on the ground is a landmark, its anchor,
that corrects it. The errors of position, velocity, orientation and anchors are in world axes.
"""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.anchors import Anchors, Hold
from legged_dynamics.estimation.base import Base
from legged_dynamics.estimation.ground import Ground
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
SLIDING = 0.24  # the shear above which creep grows steeply
STILL = 0.002  # the share of that variance while the robot stands still, which shows gyro bias

# Deviations of one measurement.
KINEMATICS = 0.0017  # leg lengths
LEVEL = 0.01  # leg lengths: of a foot from the level that it stands on
HEADING = 0.003  # rad: of a sole
ATTITUDE = 0.03  # rad: of the IMU's own orientation
UNUSED = 1e6  # the variance of a measurement that does not apply

SLIP = 6.0  # deviations past which a foot counts as moved
LONGEST_FLIGHT = 1.0  # s: with no footing for longer, the robot is being carried or lies still


class InertialBase(Base):
    source = 'imu and legs'

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        feet = len(robot.feet)
        self._size = size = ANCHORS + 4 * feet
        self._gravity = np.array([0.0, 0.0, robot.gravity])
        self._brisk = 0.05 * math.sqrt(robot.gravity * robot.leg_length)
        self._biases = np.zeros(6)
        self._gyro_bias, self._force_bias = self._biases[:3], self._biases[3:]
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
        rate = imu.angular_velocity - self._gyro_bias
        if steady := dt and imu.mount is self._mount:
            self._rotation = rotation = self._rotation.dot(
                pin.exp3((rate + self._rate) * (dt / 2))
            )
            if imu.acceleration is not None:
                self._force = rotation.dot(imu.acceleration - self._force_bias)
            velocity = self._velocity + (self._force - self._gravity) * dt
            self._position = self._position + (self._velocity + velocity) * (dt / 2)
            self._velocity = velocity
        else:
            self._start(imu, sample, velocities)
        self._rate: Array = rate
        before = self.twist
        self._locate(imu, sample, velocities)
        self.step = self.twist - before if steady else np.zeros(6)

    def correct(self, sample: Sample, dynamics: Dynamics, wrenches: Array, dt: float) -> None:
        imu = sample.imu
        assert imu is not None
        holds = list(self._anchors.look(dynamics, wrenches))
        residuals, noise, walks, firm = self._measure_feet(holds, dynamics, dt)

        attitude = [0.0] * 3
        if imu.orientation:
            attitude = pin.log3(rotation_of(imu.orientation).dot(self._rotation.T)).tolist()
            if math.hypot(*attitude) > 10 * ATTITUDE:  # the driver has reset its own filter
                self._mount = None
                return
        self._adrift = 0.0 if firm else self._adrift + dt
        residuals += attitude + (-self._velocity).tolist()
        noise += [ATTITUDE**2 if imu.orientation else UNUSED] * 3
        noise += [0.25 if self._adrift > LONGEST_FLIGHT else UNUSED] * 3

        P = self._predict(dt)
        variances = P.reshape(-1)[:: self._size + 1]
        variances[ANCHORS:] += walks
        if imu.acceleration is None:
            variances[VELOCITY] += dt
        if not firm and any(hold.held for hold in holds):  # every foot slips, or we are wrong
            variances[VELOCITY] += dt * (0.3 + 100 * min(self._adrift, 1.0) ** 2)
        self._update(P, np.array(residuals), noise)
        self._locate(imu, sample, dynamics.velocity[6:])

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
        x, y, z = self._position.tolist()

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
            creep = (CREEP * length) ** 2 * time * (1 + (hold.shear / SLIDING) ** 4)
            creep += moved * (moved > gate)
            firm |= moved <= gate
            turning = TWIST**2 * time if self._robot.feet[foot].flat else 1e2
            walks += creep, creep, creep + (SINK * length) ** 2 * time, turning
        self._levers[:] = levers
        return residuals, noise, walks, firm

    def _start(self, imu: ImuSample, sample: Sample, velocities: Array) -> None:
        """Take the tilt from the IMU, and the position and heading from the last known pose."""
        placement, _ = self._from_mount(imu.mount, sample, velocities)
        known = pin.XYZQUATToSE3(self.pose)
        rotation = known.rotation @ placement.rotation
        if imu.orientation:
            rotation = rotation_of(imu.orientation)
        elif imu.acceleration is not None:
            up = rotation @ imu.acceleration
            if abs(np.linalg.norm(up) / self._robot.gravity - 1) < 0.5:
                rotation = pin.Quaternion.FromTwoVectors(up, self._gravity).matrix() @ rotation
        base = pin.SE3(rotation @ placement.rotation.T, known.translation)
        base.translation = self._ground.rest(sample.positions, base)
        self._mount, self._anchors = imu.mount, Anchors(self._robot)
        self._anchors.places[:, :3] = base.translation
        self._rotation: Array = rotation
        self._position: Array = base.act(placement.translation)
        self._velocity: Array = np.zeros(3)
        self._force, self._adrift = self._gravity, 0.0
        tilt = ATTITUDE if imu.orientation else 0.1
        deviations = [0.0] * 3 + [0.5] * 3 + [tilt, tilt, tilt * bool(imu.orientation)]
        deviations += [0.005] * 3 + [0.05] * 3 + [0.0] * self._anchors.places.size
        self._covariance: Array = np.diag(deviations) ** 2

    def _predict(self, dt: float) -> Array:
        F = self._transition
        F[0, 3] = F[1, 4] = F[2, 5] = dt
        F[VELOCITY, TURN] = pin.skew(self._force * -dt)
        F[VELOCITY, FORCE_BIAS] = F[TURN, GYRO_BIAS] = self._rotation * -dt
        P: Array = F.dot(self._covariance).dot(F.T)
        P.reshape(-1)[:: self._size + 1][:ANCHORS] += WALKS * WALKS * dt
        return P

    def _update(self, P: Array, residuals: Array, noise: list[float]) -> None:
        noises = np.array(noise)
        used = np.flatnonzero(noises < UNUSED)
        H = self._rows[used]
        HP = H.dot(P)
        S = HP.dot(H.T)
        S.reshape(-1)[:: len(used) + 1] += noises[used]
        gain = np.linalg.solve(S, HP)
        error = residuals[used].dot(gain)
        P -= HP.T.dot(gain)
        self._covariance = (P + P.T) * 0.5
        self._position = self._position + error[POSITION]
        self._velocity = self._velocity + error[VELOCITY]
        self._rotation = pin.exp3(error[TURN]).dot(self._rotation)
        self._biases += error[GYRO_BIAS.start : FORCE_BIAS.stop]
        self._anchors.places += error[ANCHORS:].reshape(-1, 4)

    def _locate(self, imu: ImuSample, sample: Sample, velocities: Array) -> None:
        pose = pin.SE3(self._rotation, self._position)
        twist = pin.Motion(self._velocity.dot(self._rotation), self._rate)
        self._place(imu.mount, pose, twist, sample, velocities)
