"""Inverse kinematics within the joint limits, with the base held upright at the origin."""

from collections.abc import Iterable, Mapping

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model.skeleton import Skeleton, norm

LIMIT_MARGIN = 0.03  # of a joint's range
LONGEST_STEP = 0.2  # rad or m


class Puppet:
    """Joint positions that can be moved towards an aim. Those that the user gave stay put."""

    def __init__(self, skeleton: Skeleton, given: Mapping[str, float]) -> None:
        self._mechanism = mechanism = skeleton.mechanism
        self._model, self._data = mechanism.model, mechanism.model.createData()
        self._base_pose, names = skeleton.base_pose, mechanism.joint_names
        self._joints = [self._model.getJointId(name) for name in names]
        margin = LIMIT_MARGIN * np.minimum(mechanism.upper_limits - mechanism.lower_limits, np.pi)
        self._low, self._high = mechanism.lower_limits + margin, mechanism.upper_limits - margin
        self._given = np.array([name in given for name in names])
        self.positions = np.array([given.get(name, 0.0) for name in names])
        self.move(dict.fromkeys(self._joints, 0.0))

    def free(self, joints: Iterable[int]) -> Mask:
        """Return which positions belong to these joints of the model, and may move."""
        chosen = set(joints)
        return np.array([joint in chosen for joint in self._joints]) & ~self._given

    def move(self, positions: Mapping[int, float]) -> None:
        """Move joints of the model as near to these positions as they may go."""
        wanted = np.array([positions.get(joint, 0.0) for joint in self._joints])
        self._set(self.free(positions), wanted)

    def descend(self, error: Array, jacobian: Array, free: Mask, damping: float) -> float:
        """Take one Gauss-Newton step with the free joints, and return its size."""
        uphill, before = error @ jacobian, self.positions.copy()
        free = free & ~np.where(uphill > 0.0, before <= self._low, before >= self._high)
        columns, step = jacobian[:, free], np.zeros(len(before))
        curvature = columns.T @ columns + damping * np.eye(columns.shape[1])
        step[free] = np.linalg.lstsq(curvature, -uphill[free], rcond=None)[0]
        self._set(free, before + step * LONGEST_STEP / abs(step).max(initial=LONGEST_STEP))
        return norm(self.positions - before)

    def pose(self, body: int, placement: pin.SE3) -> pin.SE3:
        """Return where a frame that is fixed to a body is."""
        return self._data.oMi[body] * placement

    def jacobian(self, body: int, placement: pin.SE3) -> Array:
        """Return that frame's Jacobian (6, joints), in world axes."""
        axes = pin.LOCAL_WORLD_ALIGNED
        jacobian = pin.getFrameJacobian(self._model, self._data, body, placement, axes)
        return self._ours(jacobian.reshape(6, -1))

    def com(self) -> tuple[Array, Array]:
        """Return the CoM, and the Jacobian (3, joints) of that of the moving links."""
        jacobian = pin.jacobianCenterOfMass(self._model, self._data, self._q).reshape(3, -1)
        return self._mechanism.with_trunk(self._data.com[0].copy()), self._ours(jacobian)

    def _set(self, which: Mask, positions: Array) -> None:
        self.positions[which] = np.clip(positions, self._low, self._high)[which]
        self._q = self._mechanism.configuration(self.positions, self._base_pose)
        pin.computeJointJacobians(self._model, self._data, self._q)

    def _ours(self, jacobian: Array) -> Array:
        return self._mechanism.folded(jacobian)[:, 6 * self._mechanism.floating :]
