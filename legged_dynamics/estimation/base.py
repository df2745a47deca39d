"""What tracks the base, and the two simple trackers: a fixed base, and the robot's odometry."""

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.sensing.samples import Mount, Sample
from legged_dynamics.sensing.wire import SECOND


class Base:
    """A base that is bolted down at the world's origin."""

    source = 'fixed'

    def __init__(self, robot: Robot) -> None:
        self.pose = robot.standing_state().base_pose
        self.twist = np.zeros(6)  # in base axes
        self.step = np.zeros(6)  # how much the twist really changed, corrections aside
        self._robot, self._model, self._data = robot, robot.model, robot.model.createData()
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        """Move on to a sample. A `dt` of 0 starts afresh, from near the current `pose`."""

    def correct(self, sample: Sample, dynamics: Dynamics, wrenches: Array, dt: float) -> None:
        """Learn from the feet, after a sample's answer is out. `dt` is since the last time."""

    def _from_mount(
        self, mount: Mount, sample: Sample, velocities: Array
    ) -> tuple[pin.SE3, pin.Motion | None]:
        """Return where a mount is in the base, and its twist in base axes if it moves there."""
        if mount.joint == 1:
            return mount.placement, None
        robot, data = self._robot, self._data
        robot.write_joints(self._q, sample.positions)
        self._v[6:] = velocities if robot.coupling is None else robot.coupling[6:, 6:] @ velocities
        pin.forwardKinematics(self._model, data, self._q, self._v)
        joint = data.oMi[mount.joint]
        return joint * mount.placement, joint.act(data.v[mount.joint])

    def _place(
        self, mount: Mount, pose: pin.SE3, twist: pin.Motion, sample: Sample, velocities: Array
    ) -> None:
        """Set the base's pose and twist from those of a mount."""
        placement, motion = self._from_mount(mount, sample, velocities)
        twist = placement.act(twist)
        self.pose = pin.SE3ToXYZQUAT(pose * placement.inverse())
        self.twist = np.array((twist if motion is None else twist - motion).vector)


class OdometryBase(Base):
    """The driver's odometry, carried forward by its twist to each joint sample's stamp."""

    source = 'odometry'

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        odometry = sample.odometry
        assert odometry is not None
        age = (sample.stamp - odometry.stamp) / SECOND
        pose = odometry.pose * pin.exp6(odometry.twist * age) if age else odometry.pose
        self._place(odometry.mount, pose, odometry.twist, sample, velocities)
        if not dt or odometry.stamp < self._stamp:
            self._acceleration = np.zeros(6)
        elif odometry.stamp > self._stamp:
            change = self.twist - self._twist
            self._acceleration = change * (SECOND / (odometry.stamp - self._stamp))
        if not dt or odometry.stamp != self._stamp:
            self._stamp: int = odometry.stamp
            self._twist: Array = self.twist
        self.step = self._acceleration * dt
