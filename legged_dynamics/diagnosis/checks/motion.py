"""How the robot moves, block by block, from the joints alone or with the IMU.

Vectors are in trunk axes: fixed to the base, with z up when it stands as the model has it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.checks.blocks import Blocks
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.diagnosis.reach import LYING
from legged_dynamics.model import Dynamics, State
from legged_dynamics.sensing.samples import Mount

CLEARANCE = 0.015  # leg lengths above the lowest foot, at which a foot stops counting as down
SWING = 0.05  # √(g · leg length): a foot that is faster does not stand


@dataclass(frozen=True)
class Track:
    """A frame that is fixed to one of the links, against the base."""

    positions: Array  # (blocks, 3)
    rotations: Array  # (blocks, 3, 3)
    jacobians: Array  # (blocks, 6, nv)


@dataclass(frozen=True)
class Trunk:
    turning: Array  # (blocks, 3): angular velocity
    force: Array  # (blocks, 3): what an accelerometer at the base's origin would read


class Motion:
    def __init__(self, signals: Signals) -> None:
        self.signals, self.robot = signals, signals.robot
        self.blocks = blocks = Blocks(signals)
        self.positions = blocks.mean(np.unwrap(signals.positions, axis=0))
        self.velocities = blocks.rate(self.positions)
        self.axes = self.robot.upright if self.robot.floating else np.eye(3)  # the base's
        self.pose = pin.SE3ToXYZQUAT(pin.SE3(self.axes, np.zeros(3)))
        model, rows = Dynamics(self.robot), []
        for positions in self.positions:
            model.update(State.at_rest(self.pose, positions))
            rows.append(
                (model.com, model.foot_positions, model.foot_rotations, model.foot_jacobians)
            )
        # A row for each block, of what `Dynamics` gives
        com, self.points, self.rotations, self.jacobians = map(np.array, zip(*rows, strict=True))
        heights = com[:, 2] - self.points[..., 2].min(axis=1)
        self.erect = (heights > LYING * self.robot.com_height) | (not self.robot.floating)

    def track(self, mount: Mount) -> Track:
        robot, model, data = self.robot, self.robot.model, self.robot.model.createData()
        still = mount.joint <= robot.floating
        poses, jacobians = [], []
        for positions in self.positions[: 1 if still else None]:
            pin.computeJointJacobians(model, data, robot.configuration(positions, self.pose))
            poses.append((data.oMi[mount.joint] * mount.placement).homogeneous)
            jacobian = pin.getFrameJacobian(
                model, data, mount.joint, mount.placement, pin.LOCAL_WORLD_ALIGNED
            )
            jacobians.append(robot.folded(jacobian.reshape(6, -1)))
        count = len(self.positions) if still else 1
        pose = np.repeat(poses, count, axis=0)
        return Track(pose[:, :3, 3], pose[:, :3, :3], np.repeat(jacobians, count, axis=0))

    def carried(self, track: Track, turning: Array) -> Array:
        """Return a frame's acceleration, less that of the base's origin."""
        rate, lever = self.blocks.rate, track.positions
        velocity = rate(lever) + np.cross(turning, lever)
        return np.asarray(rate(velocity) + np.cross(turning, velocity))

    @cached_property
    def imu(self) -> Track:
        assert self.signals.imu_mount is not None
        return self.track(self.signals.imu_mount)

    def from_imu(self, readings: Array) -> Array:
        """Return the blocks' means of one of the IMU's vectors."""
        return np.einsum('bij,bj->bi', self.imu.rotations, self.blocks.mean(readings))

    def imu_turning(self, readings: Array) -> Array:
        """Return the base's angular velocity, given that of the IMU in its own axes."""
        own = np.einsum('bij,bj->bi', self.imu.jacobians[:, 3:, 6:], self.velocities)
        return np.asarray(self.from_imu(readings) - own)

    @cached_property
    def up(self) -> Array:
        """The ground's normal, (blocks, 3): that of the lowest sole, or of the feet's plane."""
        points, length = self.points, self.robot.leg_length
        if all(foot.flat for foot in self.robot.feet):
            return np.array(self.rotations[range(len(points)), points[..., 2].argmin(1), :, 2])
        lowest = np.c_[points[..., :2].mean(axis=0), np.percentile(points[..., 2], 25, axis=0)]
        spread = np.concatenate((points, [lowest]))
        spread -= spread.mean(axis=1, keepdims=True)
        moments = np.einsum('bfi,bfj->bij', spread, spread)
        slopes = np.linalg.solve(
            moments[:, :2, :2] + np.eye(2) * (0.02 * length) ** 2, moments[:, :2, 2:]
        )[..., 0]
        normals = np.c_[-slopes, np.ones(len(slopes))]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        # Any three feet lie in a plane, so it takes four to show that all are down.
        apart = np.ptp(np.einsum('bfi,bi->bf', spread, normals), axis=1)[:-1]
        flat = (apart < CLEARANCE * length / 3) & (points.shape[1] > 3)
        return np.where(flat[:, None], normals[:-1], normals[-1])

    @cached_property
    def stance(self) -> Array:
        """From 1 for a foot that is down to 0 for one in the air, (blocks, feet)."""
        heights = np.einsum('bfi,bi->bf', self.points, self.up)
        heights -= heights.min(axis=1, keepdims=True)
        return np.asarray(np.exp(-((heights / (CLEARANCE * self.robot.leg_length)) ** 2)))

    @cached_property
    def swinging(self) -> Mask:
        """Which feet are in the air, (blocks, feet). One on a step is high too, but still."""
        velocities = self.blocks.rate(self.points)
        held = velocities[range(len(velocities)), self.stance.argmax(axis=1)]
        speeds = np.linalg.norm(velocities - held[:, None], axis=2)
        least = SWING * (self.robot.gravity * self.robot.leg_length) ** 0.5
        return np.asarray((self.stance < 0.1) & (speeds > least))

    @cached_property
    def by_legs(self) -> Trunk:
        """The motion that holds the stance feet still."""
        robot, length = self.robot, self.robot.leg_length
        weights = self.stance[..., None] ** 2 * np.repeat([1.0, 0.3 * length], 3)
        J = self.jacobians * (weights * robot.contact_rows)[..., None]
        J = J.reshape(len(J), -1, robot.nv)
        A, slip = J[..., :6], J[..., 6:] @ self.velocities[..., None]
        prior = np.diag(np.repeat([1e-9, (0.03 * length) ** 2], 3))
        twists = np.linalg.solve(A.transpose(0, 2, 1) @ A + prior, -A.transpose(0, 2, 1) @ slip)
        velocity, turning = twists[:, :3, 0] @ self.axes.T, twists[:, 3:, 0] @ self.axes.T
        acceleration = self.blocks.rate(velocity) + np.cross(turning, velocity)
        return Trunk(turning, acceleration + robot.gravity * self.up)

    @cached_property
    def by_imu(self) -> Trunk | None:
        signals = self.signals
        if signals.turning is None or signals.acceleration is None:
            return None
        turning = self.imu_turning(signals.turning)
        return Trunk(
            turning, self.from_imu(signals.acceleration) - self.carried(self.imu, turning)
        )
