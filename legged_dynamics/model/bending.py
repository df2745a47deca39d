"""How one leg bends to stand, worked out in the plane that it folds in.

A point of that plane is a complex number: depth, plus i times the distance ahead. Ahead is the
world's x, or outwards for a leg that sprawls like an insect's.
"""

import cmath
import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.skeleton import DOWN, Chain, Skeleton, norm
from legged_dynamics.model.soles import Sole

KNEE_OVER_SOLE = 0.8  # rad from straight
KNEE_OVER_BALL = 1.5


class FoldingLeg:
    """A leg as the segments between its hinges: the joints that fold it."""

    def __init__(
        self, skeleton: Skeleton, leg: Chain, sole: Sole, hips: Array, given: Mapping[str, float]
    ) -> None:
        """`hips` is (legs, 3), this leg's among them. `given` holds the user's joint positions."""
        self._skeleton, self._sole, self._legs = skeleton, sole, len(hips)
        turning = [joint for joint in leg if not skeleton.slides(joint)]
        if turning and not skeleton.mechanism.floating:  # a test stand's rail is not the leg's
            leg = leg[leg.index(turning[0]) :]
        self.joints, hip = leg, skeleton.origins[leg[0]]
        self.sprawls = not sole.flat and skeleton.sprawls(leg, self._legs)
        self._outward = hip - hips.mean(axis=0)
        ahead = self._ahead(turning)
        self._normal = np.cross(DOWN, ahead)
        for least in 0.8, 0.6:  # a slanted hip folds the leg where no better joint does
            self._hinges = [j for j in turning if abs(skeleton.axis(j) @ self._normal) > least]
            if len(self._hinges) >= 2 + sole.flat:
                break
        points = [hip, *skeleton.origins[self._hinges], sole.centre]
        drop, *self._segments = (
            complex((b - a) @ DOWN, (b - a) @ ahead) for a, b in pairwise(points)
        )
        # What hangs from an ankle is turned level, and takes no part in the folding.
        self._ankle = self._hinges.pop() if sole.flat and len(self._hinges) > 1 else None
        foot = self._segments.pop() * cmath.rect(1.0, sole.tilt[1]) if self._ankle else 0j
        self.toes = foot.imag if abs(foot.imag) > 0.08 * sole.size[0] else 0.0  # lead the ankle
        span = sum(map(abs, self._segments))
        self._long = [i for i, segment in enumerate(self._segments) if abs(segment) > 0.15 * span]
        self.length = drop.real + span + foot.real + sole.radius + sum(map(self._stroke, leg))
        self._usual = KNEE_OVER_SOLE if sole.flat else KNEE_OVER_BALL
        self._bend = self._known_bend(given)
        self.ambiguous = len(self._long) > 1 and self._bend is None and not self.sprawls

    def pose(self, facing: float) -> dict[int, float]:
        """Return positions of the joints that bend, for a robot that faces `facing` along x."""
        turns = self._sprawled_turns() if self.sprawls else self._upright_turns(facing)
        hinges = self._hinges
        if self._ankle:
            hinges, turns = [*hinges, self._ankle], [*turns, self._sole.tilt[1]]
        pose = {j: self._half_way(j) for j in self.joints if self._skeleton.slides(j)}
        for joint, (before, turn) in zip(hinges, pairwise([0.0, *turns]), strict=True):
            middle, angle = self._half_way(joint), self._sense(joint) * (turn - before)
            pose[joint] = middle + math.remainder(angle - middle, math.tau)
        return pose

    def _ahead(self, turning: list[int]) -> Array:
        """Return the level direction across the knee's axis."""
        knee = self._skeleton.axis(turning[-1]) if turning else DOWN
        pitches = any(abs(self._skeleton.axis(joint)[1]) > 0.8 for joint in turning)
        if abs(knee[2]) > 0.5 or (pitches and not self.sprawls):
            return np.array([1.0, 0.0, 0.0])
        ahead = np.cross(knee, DOWN)
        side = ahead @ self._outward if self.sprawls or abs(ahead[0]) < 0.5 else ahead[0]
        return ahead / math.copysign(norm(ahead), side)

    def _known_bend(self, given: Mapping[str, float]) -> float | None:
        """Return the knee's angle, positive if it points ahead, if the user or the URDF tells."""
        if len(self._long) < 2:
            return None
        thigh, shin = self._long[:2]
        knee, bent = self._hinges[shin], cmath.phase(self._segments[thigh] / self._segments[shin])
        if (name := self._skeleton.model.names[knee]) in given:
            return math.remainder(bent - self._sense(knee) * given[name], math.tau)
        low, high = self._skeleton.limits(knee)
        if high - low < math.tau:
            middle = math.remainder(bent - self._sense(knee) * self._half_way(knee), math.tau)
            if abs(middle) > 0.3:
                return math.copysign(self._usual, middle)
        return math.copysign(self._usual, bent) if abs(bent) > 0.2 else None

    def _upright_turns(self, facing: float) -> list[float]:
        """Return how far each segment turns to zigzag from the hip to a point under it."""
        # By custom: towards the middle on four legs, ahead over a sole, and back like a bird's.
        if self._legs > 2:
            customary = -math.copysign(1.0, self._outward[0])
        else:
            customary = facing if self._sole.flat else -facing
        bend = customary * self._usual if self._bend is None else self._bend
        turns = self._turns([bend / 2.0 * (-1) ** count for count in range(len(self._long))])
        end = sum(s * cmath.rect(1.0, t) for s, t in zip(self._segments, turns, strict=True))
        return [turn - cmath.phase(end) for turn in turns]

    def _sprawled_turns(self) -> list[float]:
        """Return how far each segment turns for a level thigh and an upright shin."""
        lower = len(self._long) - 1
        return self._turns([math.pi / 2.0] + [0.0] * lower if lower else [math.pi / 4.0])

    def _turns(self, directions: list[float]) -> list[float]:
        """Turn the long segments to these directions, and each short one with the one before."""
        wanted, turns = dict(zip(self._long, directions, strict=False)), [0.0]
        for index, segment in enumerate(self._segments):
            turns.append(wanted[index] - cmath.phase(segment) if index in wanted else turns[-1])
        return turns[1:]

    def _sense(self, joint: int) -> float:
        """Return 1 if a hinge's positive way swings what hangs from it ahead, else -1."""
        return math.copysign(1.0, self._skeleton.axis(joint) @ self._normal)

    def _half_way(self, joint: int) -> float:
        low, high = self._skeleton.limits(joint)
        return (low + high) / 2.0 if math.isfinite(high - low) else 0.0

    def _stroke(self, joint: int) -> float:
        """Return how much longer than at zero a sliding joint can make the leg."""
        low, high = self._skeleton.limits(joint)
        if not self._skeleton.slides(joint) or not math.isfinite(high - low):
            return 0.0
        return max(limit * (self._skeleton.axis(joint) @ DOWN) for limit in (low, high))
