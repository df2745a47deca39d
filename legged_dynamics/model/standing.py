"""The pose that a robot stands in, and starts to walk from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model.bending import FoldingLeg
from legged_dynamics.model.limbs import find_limbs
from legged_dynamics.model.skeleton import Skeleton, norm
from legged_dynamics.model.soles import Sole

LIMIT_MARGIN = 0.03  # of a joint's range

# What gives way when the legs cannot do everything: the lower, the sooner.
LEVEL, BALANCE, PLACE, HEIGHT = 1.0, 0.1, 0.01, 0.003


@dataclass(frozen=True, eq=False)
class Support:
    """One foot, as the standing pose needs it."""

    body: int
    placement: pin.SE3  # of the sole's centre in the body; its axes are the world's at zero
    sole: Sole


class Stance:
    """Bent knees, feet apart and level on one plane, the CoM over their middle, and arms clear."""

    def __init__(
        self,
        skeleton: Skeleton,
        legs: list[FoldingLeg],
        supports: list[Support],
        given: Mapping[str, float],
        facing: float,
    ) -> None:
        """`given` holds the positions that the user chose, by joint name."""
        self._skeleton, self._supports = skeleton, supports
        self._mechanism = mechanism = skeleton.mechanism
        self._model, self._data = mechanism.model, mechanism.model.createData()
        self._scale = max(leg.length for leg in legs)
        span = np.minimum(mechanism.upper_limits - mechanism.lower_limits, np.pi)
        self._low = mechanism.lower_limits + LIMIT_MARGIN * span
        self._high = mechanism.upper_limits - LIMIT_MARGIN * span
        self._index = {self._model.getJointId(n): i for i, n in enumerate(mechanism.joint_names)}
        self._chosen = np.array([name in given for name in mechanism.joint_names])

        self.positions = np.zeros(len(span))
        for leg in legs:
            for joint, position in leg.pose(facing).items():
                if joint in self._index:
                    self.positions[self._index[joint]] = position
        self.positions = np.clip(self.positions, self._low, self._high)
        self.positions[self._chosen] = [given[n] for n in mechanism.joint_names if n in given]
        self._clear_arms(legs)
        self._settle(self._free([joint for leg in legs for joint in leg.joints]))

        self.poses = self._place()  # of the supports, with the base at the origin
        lowest = self._points(self.poses)[:, 2]
        self.height = -float(lowest.mean())  # of the base
        tilts = [
            norm(p.rotation[:2, 2])
            for p, s in zip(self.poses, supports, strict=True)
            if s.sole.flat
        ]
        self.level = np.ptp(lowest) < 0.01 * self._scale and max(tilts, default=0.0) < 0.02

    def _free(self, joints: list[int]) -> Mask:
        return np.isin(list(self._index), joints) & ~self._chosen

    def _place(self) -> list[pin.SE3]:
        self._q = self._mechanism.configuration(self.positions, self._skeleton.base_pose)
        pin.computeJointJacobians(self._model, self._data, self._q)
        return [self._data.oMi[support.body] * support.placement for support in self._supports]

    def _points(self, poses: list[pin.SE3]) -> Array:
        points = np.array([pose.translation for pose in poses])
        points[:, 2] -= [support.sole.radius for support in self._supports]
        return points

    def _ours(self, jacobian: Array) -> Array:
        """Return the columns of the independent joints."""
        coupling = self._mechanism.coupling
        jacobian = jacobian if coupling is None else jacobian @ coupling
        return jacobian[..., 6 * self._mechanism.floating :]

    def _jacobian(self, body: int, placement: pin.SE3) -> Array:
        jacobian = pin.getFrameJacobian(
            self._model, self._data, body, placement, pin.LOCAL_WORLD_ALIGNED
        )
        return self._ours(jacobian.reshape(6, -1))

    def _step(self, jacobian: Array, error: Array, free: Mask, damping: float) -> float:
        """Take one Gauss-Newton step within the limits, and return its size."""
        uphill = error @ jacobian
        stuck = np.where(uphill > 0.0, self.positions <= self._low, self.positions >= self._high)
        free = free & ~stuck
        columns, before = jacobian[:, free], self.positions[free]
        step = np.linalg.solve(columns.T @ columns + damping * np.eye(len(before)), -uphill[free])
        step *= 0.2 / abs(step).max(initial=0.2)
        self.positions[free] = np.clip(before + step, self._low[free], self._high[free])
        return norm(self.positions[free] - before)

    def _clear_arms(self, legs: list[FoldingLeg]) -> None:
        """Lift any hand that hangs near the ground, and move it out from beside the legs."""
        skeleton, feet = self._skeleton, self._points(self._place())
        hips = max(skeleton.origins[leg.joints[0], 2] for leg in legs)
        floor = (hips + feet[:, 2].mean()) / 2.0
        middle, width = feet[:, 1].mean(), np.ptp(feet[:, 1]) / 2.0 + 0.3 * self._scale
        taken = {joint for support in self._supports for joint in skeleton.chain(support.body)}
        for limb in find_limbs(skeleton) if self._mechanism.floating else []:
            if len(limb) < 3 or taken & set(skeleton.chain(limb[-1])) - set(
                skeleton.chain(limb[0])[:-1]
            ):
                continue
            lever = skeleton.data.oMi[limb[-1]].actInv(skeleton.tip(limb[-1]))
            side = np.sign(skeleton.origins[limb[0], 1].round(2) - middle.round(2))
            for _ in range(30):
                hand = self._data.oMi[limb[-1]].act(lever)
                beside = len(legs) <= 2 and side and hand[2] < hips + 0.1 * self._scale
                inside = max(width - side * (hand[1] - middle), 0.0) if beside else 0.0
                error = np.array([-side * inside, min(hand[2] - floor, 0.0)])
                if norm(error) < 1e-3 * self._scale:
                    break
                if error[1] and not self.positions[free := self._free(list(limb))].any():
                    self.positions[free] = np.clip(0.1, self._low, self._high)[free]  # unlock it
                jacobian = self._jacobian(limb[-1], pin.SE3(np.eye(3), lever))[1:3]
                jacobian[error == 0.0] = 0.0
                shoulder = self._free(list(limb if error[1] else limb[:2]))
                self._step(jacobian, error, shoulder, 1e-3 * self._scale**2)
                self._place()

    def _settle(self, free: Mask) -> None:
        """Move the legs from their own poses until the robot as a whole stands."""
        wanted = self._points(self._place())
        widths = np.array([support.sole.size[1] for support in self._supports])
        if len(wanted) == 2:  # leave a gap between two feet
            across = wanted[:, 1] - wanted[:, 1].mean()
            least = widths / 2.0 + 0.025 * self._scale
            wanted[:, 1] += np.sign(across) * np.maximum(least - abs(across), 0.0)
        for _ in range(40):
            errors, jacobians = zip(*self._tasks(wanted), strict=True)
            if self._step(np.vstack(jacobians), np.concatenate(errors), free, 1e-7) < 1e-9:
                break

    def _tasks(self, wanted: Array) -> list[tuple[Array, Array]]:
        """Return each aim's weighted error and its Jacobian."""
        poses = self._place()
        jacobians = np.array([self._jacobian(s.body, s.placement) for s in self._supports])
        points, moves = self._points(poses) / self._scale, jacobians[:, :3] / self._scale
        wanted, middle, middle_moves = (
            wanted / self._scale,
            points.mean(axis=0),
            moves.mean(axis=0),
        )
        # The feet keep their pattern, and shift along x together to come under the CoM.
        shift, shift_moves = 0.0, np.zeros(len(self.positions))
        tasks = [
            (LEVEL, points[:, 2] - middle[2], moves[:, 2] - middle_moves[2]),
            (HEIGHT, middle[2:] - wanted[:, 2].max(), middle_moves[2:]),
            (PLACE, points[:, 1] - wanted[:, 1], moves[:, 1]),
        ]
        if self._mechanism.floating:
            com_moves = self._ours(pin.jacobianCenterOfMass(self._model, self._data, self._q))
            lean = middle[:1] - self._data.com[0][0] / self._scale
            tasks.append((BALANCE, lean, middle_moves[:1] - com_moves[:1] / self._scale))
            shift, shift_moves = middle[0] - wanted[:, 0].mean(), middle_moves[0]
        tasks.append((PLACE, points[:, 0] - wanted[:, 0] - shift, moves[:, 0] - shift_moves))
        for support, pose, jacobian in zip(self._supports, poses, jacobians, strict=True):
            if support.sole.flat:
                turn = pin.log3(pose.rotation)
                tasks += [(LEVEL, turn[:2], jacobian[3:5]), (PLACE, turn[2:], jacobian[5:])]
        return [(weight * error, weight * jacobian) for weight, error, jacobian in tasks]
