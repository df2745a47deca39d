"""A mechanism with every joint at zero, which is what its limbs and feet are read from."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model.mechanism import Mechanism

Chain = tuple[int, ...]  # joints of the model, each carrying the next

DOWN = np.array([0.0, 0.0, -1.0])

_WORD = re.compile(r'[A-Z]?[a-z]+|[A-Z]+(?![a-z])')
_BEFORE = '(?:[lrfhbm]{0,2}|left|right|upper|lower|fore)'
_AFTER = '(?:s|link|pitch|roll|yaw)?'


class Skeleton:
    """Positions and directions are in the world, with the base at its origin turned by `upright`.

    A joint's index also stands for its body: all the links that it carries rigidly.
    """

    def __init__(self, mechanism: Mechanism, upright: Array | None = None) -> None:
        self.mechanism, self.model = mechanism, mechanism.model
        self.upright = np.eye(3) if upright is None else upright
        self.base_pose = pin.SE3ToXYZQUAT(pin.SE3(self.upright, np.zeros(3)))
        self.trunk = int(mechanism.floating)
        self.data = self.model.createData()
        q = mechanism.configuration(np.zeros(len(mechanism.joint_names)), self.base_pose)
        self.com: Array = pin.centerOfMass(self.model, self.data, q)
        self._motions = pin.computeJointJacobians(self.model, self.data, q).reshape(6, -1)
        pin.updateFramePlacements(self.model, self.data)
        self.origins = np.array([pose.translation for pose in self.data.oMi])
        self._lengths: dict[Chain, float] = {}
        self.links: dict[int, list[str]] = defaultdict(list)  # by body, parents first
        for link in mechanism.links:
            self.links[self.body(link)].append(link)

    def body(self, link: str) -> int:
        """Return the body that a link is part of."""
        return self.model.frames[self.mechanism.frame(link)].parentJoint

    def pose(self, link: str) -> pin.SE3:
        """Return where a link is."""
        return self.data.oMf[self.mechanism.frame(link)]

    def slides(self, joint: int) -> bool:
        """Tell whether a joint is prismatic."""
        return not self._motions[3:, self.model.idx_vs[joint]].any()

    def axis(self, joint: int) -> Array:
        """Return the direction that a joint turns about or slides along."""
        motion = self._motions[:, self.model.idx_vs[joint]]
        return motion[:3] if self.slides(joint) else motion[3:]

    def limits(self, joint: int) -> tuple[float, float]:
        """Return a joint's lowest and highest position."""
        slot = self.model.idx_qs[joint]
        return self.model.lowerPositionLimit[slot], self.model.upperPositionLimit[slot]

    def chain(self, joint: int) -> Chain:
        """Return the joints from the trunk to a body."""
        return tuple(j for j in self.model.supports[joint] if j > self.trunk)

    def mass_centre(self, joint: int) -> Array:
        """Return a body's own centre of mass."""
        return self.data.oMi[joint].act(self.model.inertias[joint].lever)

    def tip(self, joint: int) -> Array:
        """Return the point farthest from its joint that a body is known to reach, shapes aside."""
        points = [self.mass_centre(joint), *(self.pose(n).translation for n in self.links[joint])]
        return max(points, key=lambda point: norm(point - self.origins[joint])).copy()

    def length(self, chain: Chain) -> float:
        """Return the distance along a chain, from its first joint to its tip."""
        if chain not in self._lengths:
            self._lengths[chain] = path_length([*self.origins[list(chain)], self.tip(chain[-1])])
        return self._lengths[chain]

    def sprawls(self, leg: Chain, legs: int) -> bool:
        """Tell whether a leg, one of `legs`, swings about an upright axis like an insect's."""
        return legs > 2 and abs(self.axis(leg[0])[2]) > 0.9 and abs(self.axis(leg[-1])[2]) < 0.5

    def named(self, chain: Iterable[int], words: str) -> bool:
        """Tell whether any joint or link of a chain has one of the words in its name."""
        names = (name for j in chain for name in (self.model.names[j], *self.links[j]))
        return any(says(name, words) for name in names)


def says(name: str, words: str) -> bool:
    """Tell whether a name holds one of `a|b|c` as a word: `LAnkle` says ankle, `chip` not hip."""
    pattern = re.compile(f'{_BEFORE}(?:{words}){_AFTER}', re.IGNORECASE)
    return any(map(pattern.fullmatch, _WORD.findall(name)))


def norm(vector: Array) -> float:
    """Return a vector's length."""
    return float(vector.dot(vector)) ** 0.5


def path_length(points: Iterable[Array]) -> float:
    """Return the length of the line through some points."""
    return sum(norm(b - a) for a, b in pairwise(points))
