"""The pose that a robot stands in, and starts to walk from."""

from collections.abc import Mapping

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import UrdfError
from legged_dynamics.model.bending import FoldingLeg
from legged_dynamics.model.feet import Support
from legged_dynamics.model.limbs import find_limbs
from legged_dynamics.model.posing import Puppet
from legged_dynamics.model.skeleton import Chain, Skeleton, norm
from legged_dynamics.model.soles import Sole

# What gives way when the legs cannot do everything: the lower, the sooner.
LEVEL, BALANCE, PLACE, HEIGHT = 1.0, 0.1, 0.01, 0.003

# In leg lengths.
GAP_BETWEEN_FEET = 0.05
HANDS_BESIDE_FEET = 0.35
GIVEN_TOLERANCE = 0.001  # a pose written with few digits is not corrected by the other joints


class Stance:
    """Bent knees, feet apart and level on one plane, the CoM over their middle, and arms clear."""

    def __init__(
        self, skeleton: Skeleton, supports: list[Support], given: Mapping[str, float]
    ) -> None:
        """`given` holds the positions that the user chose, by joint name."""
        self._skeleton, self._supports, self._puppet = skeleton, supports, Puppet(skeleton, given)
        chains = list(dict.fromkeys(support.leg for support in supports))
        hips = skeleton.origins[[chain[0] for chain in chains]]
        self._legs = legs = [
            FoldingLeg(skeleton, c, self._whole_sole(c), hips, given) for c in chains
        ]
        self.leg_length = float(min(leg.length for leg in legs))
        if self.leg_length < 1e-6:
            raise UrdfError(
                f"a leg has no length. Check 'feet' ({', '.join(s.link for s in supports)}), and "
                "set 'foot_offset' to where they touch the ground."
            )
        self.facing = -1.0 if len(legs) == 2 and sum(leg.toes for leg in legs) < 0.0 else 1.0
        for leg in legs:
            self._puppet.move(leg.pose(self.facing))
        if skeleton.mechanism.floating:
            for arm in self._arms():
                self._clear(arm, float(hips[:, 2].max()))
        self._settle(GIVEN_TOLERANCE if given else 0.0)

        self.positions, self.poses = self._puppet.positions, self._poses()
        heights = self._points()[:, 2]
        self.base_height = -float(heights.mean())
        self.com_height = float(self._puppet.com()[0][2]) + self.base_height
        self.doubt = ''
        if np.ptp(heights) > 0.01 * self.leg_length or self._steepest() > 0.02:
            self.doubt = 'No pose was found that puts every foot flat on level ground.'
        elif skeleton.mechanism.floating and self.com_height <= 0.0:
            self.doubt = 'No pose was found that lifts the CoM off the ground.'
        elif any(leg.ambiguous for leg in legs):
            self.doubt = 'The joint limits do not say which way the knees bend.'

    def _whole_sole(self, leg: Chain) -> Sole:
        """Return the one sole that a leg's feet, such as a heel and a toe, make together."""
        soles = [support.sole for support in self._supports if support.leg == leg]
        centres = np.array([sole.centre for sole in soles])
        length, width, _ = np.ptp(centres, axis=0).tolist()
        return soles[0] if len(soles) == 1 else Sole(centres.mean(axis=0), (length, width))

    def _poses(self) -> list[pin.SE3]:
        return [self._puppet.pose(support.body, support.placement) for support in self._supports]

    def _points(self) -> Array:
        points = np.array([pose.translation for pose in self._poses()])
        points[:, 2] -= [support.sole.radius for support in self._supports]
        return points

    def _steepest(self) -> float:
        pairs = zip(self._poses(), self._supports, strict=True)
        return max(norm(pose.rotation[:2, 2]) * support.sole.flat for pose, support in pairs)

    def _arms(self) -> list[Chain]:
        taken = {joint for support in self._supports for joint in support.leg}
        return [x for x in find_limbs(self._skeleton) if len(x) > 2 and taken.isdisjoint(x)]

    def _clear(self, arm: Chain, hips: float) -> None:
        """Lift a hand that hangs near the ground, and move it out from beside a biped's legs."""
        skeleton, puppet, feet, scale = (
            self._skeleton,
            self._puppet,
            self._points(),
            self.leg_length,
        )
        tip = skeleton.data.oMi[arm[-1]].actInv(pin.SE3(np.eye(3), skeleton.tip(arm[-1])))
        floor, middle = (hips + feet[:, 2].mean()) / 2.0, feet[:, 1].mean()
        width = np.ptp(feet[:, 1]) / 2.0 + HANDS_BESIDE_FEET * scale
        shoulder = skeleton.origins[arm[0], 1] - middle
        side = np.sign(shoulder) * (len(self._legs) <= 2 and abs(shoulder) > 0.02 * scale)
        if puppet.pose(arm[-1], tip).translation[2] < floor:
            puppet.move(dict.fromkeys(arm, 0.1))  # a straight arm cannot be pulled shorter
        for _ in range(30):
            _, y, z = puppet.pose(arm[-1], tip).translation
            inside = max(width - side * (y - middle), 0.0) * (z < hips + 0.1 * scale)
            error = np.array([-side * inside, min(z - floor, 0.0)]) / scale
            if norm(error) < 1e-5:
                break
            jacobian = puppet.jacobian(arm[-1], tip)[1:3] * (error != 0.0)[:, None] / scale
            puppet.descend(error, jacobian, puppet.free(arm if error[1] else arm[:2]), 1e-3)

    def _settle(self, tolerance: float) -> None:
        """Move the legs from their own poses until the robot as a whole stands."""
        wanted = self._points()
        if not any(leg.sprawls for leg in self._legs):  # a slanted hip swings its foot sideways
            wanted[:, 1] = [support.sole.centre[1] for support in self._supports]
        if len(wanted) == 2:
            across = wanted[:, 1] - wanted[:, 1].mean()
            least = (self._supports[0].sole.size[1] + GAP_BETWEEN_FEET * self.leg_length) / 2.0
            wanted[:, 1] += np.sign(across) * np.maximum(least - abs(across), 0.0)
        free = self._puppet.free(joint for leg in self._legs for joint in leg.joints)
        if all(abs(error).max() < tolerance for _, error, _ in self._aims(wanted)):
            return
        for _ in range(40):
            aims = self._aims(wanted)
            error = np.concatenate([weight * error for weight, error, _ in aims])
            jacobian = np.vstack([weight * jacobian for weight, _, jacobian in aims])
            if self._puppet.descend(error, jacobian, free, 1e-7) < 1e-9:
                break

    def _aims(self, wanted: Array) -> list[tuple[float, Array, Array]]:
        """Return each aim's weight, error and Jacobian, in radians and leg lengths."""
        jacobians = np.array([self._puppet.jacobian(s.body, s.placement) for s in self._supports])
        points, moves = self._points() / self.leg_length, jacobians[:, :3] / self.leg_length
        wanted = wanted / self.leg_length
        middle, middle_moves = points.mean(axis=0), moves.mean(axis=0)
        aims = [
            (LEVEL, points[:, 2] - middle[2], moves[:, 2] - middle_moves[2]),
            (HEIGHT, middle[2:] - wanted[:, 2].max(), middle_moves[2:]),
            (PLACE, points[:, 1] - wanted[:, 1], moves[:, 1]),
        ]
        ahead, ahead_moves = points[:, 0] - wanted[:, 0], moves[:, 0]
        if self._skeleton.mechanism.floating:  # the feet shift along x together, under the CoM
            com, com_moves = (term[:1] / self.leg_length for term in self._puppet.com())
            aims.append((BALANCE, middle[:1] - com, middle_moves[:1] - com_moves))
            ahead, ahead_moves = ahead - ahead.mean(), ahead_moves - middle_moves[0]
        aims.append((PLACE, ahead, ahead_moves))
        for support, pose, jacobian in zip(self._supports, self._poses(), jacobians, strict=True):
            if support.sole.flat:
                turn = pin.log3(pose.rotation)
                aims += [(LEVEL, turn[:2], jacobian[3:5]), (PLACE, turn[2:], jacobian[5:])]
        return aims
