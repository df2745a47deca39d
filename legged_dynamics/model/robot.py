"""A mechanism with feet, and a way to stand on them."""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.errors import ConfigError, UrdfError, suggestion
from legged_dynamics.model.bending import FoldingLeg
from legged_dynamics.model.description import Description
from legged_dynamics.model.feet import Foot, choose_legs, choose_soles
from legged_dynamics.model.limbs import find_upright
from legged_dynamics.model.mechanism import Mechanism
from legged_dynamics.model.skeleton import Chain, Skeleton
from legged_dynamics.model.soles import Sole
from legged_dynamics.model.standing import Stance, Support
from legged_dynamics.model.state import State
from legged_dynamics.parameters import Parameters

RECTANGLE = np.array([[0.5, 0.5, 0.0], [-0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0]])


class Robot(Mechanism):
    """A legged robot. Build one with `load_robot`."""

    feet: tuple[Foot, ...]
    leg_length: float  # from hip to sole, stretched
    standing_height: float  # of the base over the ground
    com_height: float  # over the ground, when standing
    heading: float  # which way the toes point when standing: 0, or π for the world's -x
    guessed: dict[str, str]  # what had to be guessed, by the parameter that would settle it

    def __init__(self, description: Description, parameters: Parameters) -> None:
        super().__init__(description, parameters)
        self.guessed = {}
        skeleton = Skeleton(self)
        legs, sure = choose_legs(skeleton, parameters.feet)
        self.upright = find_upright(skeleton, list(dict.fromkeys(legs)))  # the base's, standing
        if np.trace(self.upright) < 3.0:
            skeleton = Skeleton(self, self.upright)
        soles = choose_soles(skeleton, legs, parameters)
        _check_names(parameters, list(soles))
        if not sure:
            self.guessed['feet'] = 'The feet were picked by the shape of the limbs.'
        if guessed := [link for link, sole in soles.items() if sole.guessed]:
            self.guessed['foot_offset'] = (
                f'The geometry of {", ".join(guessed)} was guessed from inertias and frames, for '
                'want of collision shapes or their meshes. Measure it.'
            )
        self._stand(skeleton, legs, soles, parameters)
        # Which of each foot's six directions the ground holds.
        self.contact_rows = np.array([[True] * 3 + [foot.flat] * 3 for foot in self.feet])

    @property
    def guesses(self) -> tuple[str, ...]:
        """What had to be guessed, in sentences."""
        return tuple(self.guessed.values())

    def standing_state(self) -> State:
        """Return the robot at rest in its standing pose, over the origin, on ground at z = 0.

        A fixed base is at the origin itself, so its ground is at `-standing_height`.
        """
        position = np.array([0.0, 0.0, self.standing_height * self.floating])
        return State.at_rest(pin.SE3ToXYZQUAT(pin.SE3(self.upright, position)), self.standing)

    def _stand(
        self,
        skeleton: Skeleton,
        chains: list[Chain],
        soles: dict[str, Sole],
        parameters: Parameters,
    ) -> None:
        supports = [
            Support(
                leg[-1], skeleton.data.oMi[leg[-1]].actInv(pin.SE3(np.eye(3), sole.centre)), sole
            )
            for leg, sole in zip(chains, soles.values(), strict=True)
        ]
        hips = skeleton.origins[[leg[0] for leg in dict.fromkeys(chains)]]
        legs = [
            FoldingLeg(
                skeleton, leg, _joined([s.sole for s in supports if s.body == leg[-1]]), hips
            )
            for leg in dict.fromkeys(chains)
        ]
        self.leg_length = float(min(leg.length for leg in legs))
        if self.leg_length <= 0.0:
            raise UrdfError(
                f"its legs do not reach below its hips. Check 'feet' ({', '.join(soles)}), and "
                "set 'foot_offset' to where they touch the ground."
            )
        facing = -1.0 if len(legs) == 2 and sum(leg.toes() for leg in legs) < 0.0 else 1.0
        self.heading = 0.0 if facing > 0.0 else math.pi
        given = {n: j.standing for n, j in parameters.joint.items() if j.standing is not None}
        stance = Stance(skeleton, legs, supports, given, facing)
        self.standing, self.standing_height = stance.positions, stance.height
        if not stance.level:
            self.guessed['joint'] = 'No pose was found that puts every foot flat on level ground.'
        elif any(leg.ambiguous for leg in legs) and not given:
            self.guessed['joint'] = 'The joint limits do not say which way the knees bend.'
        q = self.configuration(self.standing, skeleton.base_pose)
        com = self.with_trunk(pin.centerOfMass(self.model, self.model.createData(), q))
        self.com_height = float(com[2]) + stance.height
        self.feet = tuple(map(self._add_foot, soles, supports, stance.poses))

    def _add_foot(self, link: str, support: Support, standing: pin.SE3) -> Foot:
        frame, sole, placement = self.frame(link), support.sole, support.placement
        if not sole.flat:  # a ball has no axes of its own
            placement = placement * pin.SE3(standing.rotation.T, np.zeros(3))
        offset = self.model.frames[frame].placement.actInv(placement.translation)
        added = pin.Frame(f'{link}/contact', support.body, frame, placement, pin.OP_FRAME)
        return Foot(
            name=link,
            frame=frame,
            contact_frame=self.model.addFrame(added),
            flat=sole.flat,
            radius=sole.radius,
            size=sole.size,
            offset=offset,
            corners=RECTANGLE * [*sole.size, 0.0] if sole.flat else np.zeros((1, 3)),
            joints=self.drivers(support.body),
        )


def _joined(soles: list[Sole]) -> Sole:
    """Return the one sole that a body's feet, such as a heel and a toe, make together."""
    if len(soles) == 1:
        return soles[0]
    centres = np.array([sole.centre for sole in soles])
    length, width, _ = np.ptp(centres, axis=0).tolist()
    return Sole(centres.mean(axis=0), (length, width))


def _check_names(parameters: Parameters, feet: list[str]) -> None:
    for group, names in ('wrench', parameters.wrench), ('foot', parameters.foot):
        for name in names:
            if name not in feet:
                raise ConfigError(
                    f"'{group}.{name}': the robot has no such foot. {suggestion(name, feet)}"
                )
