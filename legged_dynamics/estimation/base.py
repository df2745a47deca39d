"""What tracks the base, and the two simple trackers: a fixed base, and the robot's odometry."""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.quaternions import product, rotated
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.samples import Mount, Sample
from legged_dynamics.sensing.wire import SECOND

BASE_JOINT = 1


class Base:
    """A base that is bolted down at the world's origin."""

    source = 'fixed'
    eager = False  # whether `correct` is wanted at every sample

    def __init__(self, robot: Robot) -> None:
        self.pose = robot.standing_state().base_pose
        self.twist = np.zeros(6)  # in base axes
        self.step = np.zeros(6)  # how much the twist really changed, corrections aside
        self._robot, self._data = robot, robot.model.createData()
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self._rigid: Mount | None = None  # the last mount, if it is on the base itself
        self._placement = [0.0] * 7  # of that mount, in the base
        self._motion: Array | None = None  # and its twist there, in base axes

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        """Move on to a sample. A `dt` of 0 starts afresh, from near the current `pose`."""

    def correct(self, sample: Sample, dynamics: Dynamics, wrenches: Array, dt: float) -> None:
        """Learn from the feet, after a sample's answer is out. `dt` is since the last time."""

    def _follow(self, mount: Mount, sample: Sample, velocities: Array) -> None:
        """Find where a mount is in the base, and how the joints move it."""
        robot, data = self._robot, self._data
        robot.write_joints(self._q, sample.positions)
        self._v[6:] = velocities if robot.coupling is None else robot.coupling[6:, 6:] @ velocities
        pin.forwardKinematics(robot.model, data, self._q, self._v)
        joint, rigid = data.oMi[mount.joint], mount.joint == BASE_JOINT
        self._placement = pin.SE3ToXYZQUAT(joint * mount.placement).tolist()
        self._motion = None if rigid else np.array(joint.act(data.v[mount.joint]).vector)
        self._rigid = mount if rigid else None

    def _place(
        self,
        position: Sequence[float],
        orientation: Sequence[float],
        velocity: Sequence[float],
        rate: Sequence[float],
    ) -> None:
        """Set the base from the followed mount: velocity in world axes, rate in its own."""
        x, y, z, a, b, c, w = self._placement
        base = orientation
        if a or b or c:
            base, rate = product(orientation, (-a, -b, -c, w)), rotated((a, b, c, w), *rate)
        (qx, qy, qz, qw), (wx, wy, wz) = base, rate
        px, py, pz = rotated(base, x, y, z)
        vx, vy, vz = rotated((-qx, -qy, -qz, qw), *velocity)
        self.pose = np.array(
            (position[0] - px, position[1] - py, position[2] - pz, qx, qy, qz, qw)
        )
        self.twist = np.array(
            (vx - wy * z + wz * y, vy - wz * x + wx * z, vz - wx * y + wy * x, wx, wy, wz)
        )
        if self._motion is not None:
            self.twist -= self._motion


class OdometryBase(Base):
    """The driver's odometry, carried forward by its twist to each joint sample's stamp."""

    source = 'odometry'

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        odometry = sample.odometry
        assert odometry is not None
        age, twist = (sample.stamp - odometry.stamp) / SECOND, odometry.twist.vector.tolist()
        moved = odometry.pose * pin.exp6(odometry.twist * age) if age else odometry.pose
        pose = pin.SE3ToXYZQUAT(moved).tolist()
        if odometry.mount is not self._rigid:
            self._follow(odometry.mount, sample, velocities)
        self._place(pose[:3], pose[3:], rotated(pose[3:], *twist[:3]), twist[3:])
        if not dt or odometry.stamp < self._stamp:
            self._acceleration = np.zeros(6)
        elif odometry.stamp > self._stamp:
            change = self.twist - self._twist
            self._acceleration = change * (SECOND / (odometry.stamp - self._stamp))
        if not dt or odometry.stamp != self._stamp:
            self._stamp: int = odometry.stamp
            self._twist: Array = self.twist
        self.step = self._acceleration * dt
