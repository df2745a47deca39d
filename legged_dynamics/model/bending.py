"""How one leg bends to stand, worked out in the plane that it folds in.

A point of that plane is a complex number: depth, plus i times the distance ahead. Ahead is the
world's x, or outwards for an insect's leg.
"""

import cmath
import math
from itertools import pairwise

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.skeleton import Chain, Skeleton
from legged_dynamics.model.soles import DOWN, Sole

KNEE_OVER_SOLE = 0.8  # rad from straight
KNEE_OVER_BALL = 1.5


class FoldingLeg:
    """A leg as the segments between its hinges: the joints that fold it."""

    def __init__(self, skeleton: Skeleton, leg: Chain, sole: Sole, hips: Array) -> None:
        """`hips` is (legs, 3), this leg's among them."""
        self._skeleton, self._sole, self._legs = skeleton, sole, len(hips)
        turning = [joint for joint in leg if not skeleton.slides(joint)]
        if turning and not skeleton.mechanism.floating:  # a test stand's rail is not the leg's
            leg = leg[leg.index(turning[0]) :]
        self.joints, hip = leg, skeleton.origins[leg[0]]
        self._outward = hip - hips.mean(axis=0)
        self._insect = self._legs > 2 and not sole.flat and abs(skeleton.axis(leg[0])[2]) > 0.9
        self._insect &= abs(skeleton.axis(leg[-1])[2]) < 0.5
        normal = np.array([0.0, 1.0, 0.0])
        if turning and not sole.flat and abs(skeleton.axis(turning[-1])[2]) < 0.5:
            normal = skeleton.axis(turning[-1])
        ahead = np.cross(normal, DOWN)
        ahead *= math.copysign(1.0, ahead @ self._outward if self._insect else ahead[0])
        self._ahead, self._normal = ahead / np.linalg.norm(ahead), np.cross(DOWN, ahead)
        self._hinges = [j for j in turning if abs(skeleton.axis(j) @ self._normal) > 0.8]
        points = [hip, *skeleton.origins[self._hinges], sole.centre]
        flat = [complex(point @ DOWN, point @ self._ahead) for point in points]
        drop, *self._segments = (b - a for a, b in pairwise(flat))
        # What hangs from an ankle stays level, and so does not fold.
        self._ankle = self._hinges.pop() if sole.flat and len(self._hinges) > 1 else None
        foot = self._segments.pop().real if self._ankle else 0.0
        self._span = sum(map(abs, self._segments))
        self.length = drop.real + self._span + foot + sole.radius + sum(map(self._stroke, leg))
        self.ambiguous = False  # nothing but custom says which way its knee bends

    def toes(self) -> float:
        """Return which way along x the foot points, or 0 if it does not say."""
        if self._ankle is None:
            return 0.0
        lead = self._sole.centre[0] - self._skeleton.origins[self._ankle, 0]
        return math.copysign(1.0, lead) if abs(lead) > 0.08 * self._sole.size[0] else 0.0

    def natural_knee(self) -> float:
        """Return 1 if the URDF has the knee point ahead, -1 if back, and 0 if it does not say."""
        long = self._long()
        if len(long) < 2:
            return 0.0
        knee = self._hinges[long[1]]
        bent = cmath.phase(self._segments[long[0]] / self._segments[long[1]])
        ends = [bent - self._sense(knee) * limit for limit in self._skeleton.limits(knee)]
        if max(ends) - min(ends) < 2.0 * math.pi:
            middle = math.remainder(sum(ends) / 2.0, 2.0 * math.pi)
            if abs(middle) > 0.3:
                return math.copysign(1.0, middle)
        return math.copysign(1.0, bent) if abs(bent) > 0.2 else 0.0

    def pose(self, facing: float) -> dict[int, float]:
        """Return positions of the joints that bend, for a robot that faces `facing` along x."""
        turns = self._insect_turns() if self._insect else self._upright_turns(facing)
        hinges = self._hinges
        if self._ankle:
            hinges, turns = [*hinges, self._ankle], [*turns, 0.0]
        pose = {j: self._half_way(j) for j in self.joints if self._skeleton.slides(j)}
        for joint, (before, turn) in zip(hinges, pairwise([0.0, *turns]), strict=True):
            middle = self._half_way(joint)
            angle = self._sense(joint) * (turn - before)
            pose[joint] = middle + math.remainder(angle - middle, 2.0 * math.pi)
        return pose

    def _upright_turns(self, facing: float) -> list[float]:
        """Return how far each segment turns to zigzag from the hip to a point under it."""
        knee = self.natural_knee()
        if not knee:
            self.ambiguous = len(self._long()) > 1
            inward = -math.copysign(1.0, self._outward[0]) if self._legs > 2 else -facing
            knee = facing if self._sole.flat and self._legs <= 2 else inward
        half = knee * (KNEE_OVER_SOLE if self._sole.flat else KNEE_OVER_BALL) / 2.0
        turns = self._turns([half * (-1) ** count for count in range(len(self._long()))])
        end = sum(s * cmath.rect(1.0, t) for s, t in zip(self._segments, turns, strict=True))
        return [turn - cmath.phase(end) for turn in turns]

    def _insect_turns(self) -> list[float]:
        """Return how far each segment turns for a level thigh and an upright shin."""
        count = len(self._long())
        return self._turns([math.pi / 2.0, *[0.0] * (count - 1)] if count > 1 else [math.pi / 4.0])

    def _turns(self, directions: list[float]) -> list[float]:
        """Turn the long segments to these directions, and each short one with the one before."""
        wanted, turns = dict(zip(self._long(), directions, strict=False)), [0.0]
        for index, segment in enumerate(self._segments):
            turns.append(wanted[index] - cmath.phase(segment) if index in wanted else turns[-1])
        return turns[1:]

    def _long(self) -> list[int]:
        return [i for i, segment in enumerate(self._segments) if abs(segment) > 0.15 * self._span]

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
