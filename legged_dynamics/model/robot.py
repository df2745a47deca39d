"""A mechanism with feet, and a way to stand on them."""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model.description import Description
from legged_dynamics.model.feet import Foot, choose_legs, choose_supports
from legged_dynamics.model.limbs import find_upright
from legged_dynamics.model.mechanism import Mechanism
from legged_dynamics.model.skeleton import Skeleton
from legged_dynamics.model.standing import Stance
from legged_dynamics.model.state import State
from legged_dynamics.parameters import Parameters


class Robot(Mechanism):
    """A legged robot. Build one with `load_robot`."""

    feet: tuple[Foot, ...]
    contact_rows: Mask  # (feet, 6): which directions of each foot the ground holds
    leg_length: float  # from hip to sole, stretched
    standing: Array  # the joints' positions
    standing_height: float  # of the base over the ground
    com_height: float  # over the ground, when standing
    upright: Array  # the base's rotation when standing: the identity if it follows REP 103
    heading: float  # where the toes point then: 0, or π for the world's -x

    def __init__(self, description: Description, parameters: Parameters) -> None:
        super().__init__(description, parameters)
        skeleton = Skeleton(self)
        legs, sure = choose_legs(skeleton, parameters.feet)
        self.upright = find_upright(skeleton, list(dict.fromkeys(legs)))
        if np.trace(self.upright) < 3.0:
            skeleton = Skeleton(self, self.upright)
        supports = choose_supports(skeleton, legs, parameters)
        given = {n: j.standing for n, j in parameters.joint.items() if j.standing is not None}
        stance = Stance(skeleton, supports, given)

        self.feet = tuple(s.add_foot(pose) for s, pose in zip(supports, stance.poses, strict=True))
        self.contact_rows = np.array([[True] * 3 + [foot.flat] * 3 for foot in self.feet])
        self.leg_length, self.standing = stance.leg_length, stance.positions
        self.standing_height, self.com_height = stance.base_height, stance.com_height
        self.heading = 0.0 if stance.facing > 0.0 else math.pi

        if not sure:
            self.guessed['feet'] = 'The feet were picked by the shape of the limbs.'
        if unmeasured := [support.link for support in supports if support.sole.guessed]:
            self.guessed['foot_offset'] = (
                f'The geometry of {", ".join(unmeasured)} comes from inertias and frames, for '
                'want of usable collision shapes or their meshes. Measure it.'
            )
        if stance.doubt:
            self.guessed['joint'] = stance.doubt

    @property
    def guesses(self) -> tuple[str, ...]:
        """What had to be guessed, in sentences."""
        return tuple(self.guessed.values())

    @property
    def usual_force(self) -> float:
        """What the legs are built to carry. On a stand, that can be far over their weight."""
        return self.weight * (1 if self.floating else 10)

    @property
    def usual_torque(self) -> float:
        """That force at a leg's length, or more for a small robot, whose motors are stronger."""
        return self.usual_force * max(self.leg_length, 0.5)

    def standing_state(self) -> State:
        """Return the robot at rest in its standing pose, over the origin, on ground at z = 0.

        A fixed base is at the origin itself, so its ground is at `-standing_height`.
        """
        position = np.array([0.0, 0.0, self.standing_height * self.floating])
        return State.at_rest(pin.SE3ToXYZQUAT(pin.SE3(self.upright, position)), self.standing)
