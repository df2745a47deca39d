"""A robot's feet: those that the parameters give, completed from the URDF."""

from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError, suggestion
from legged_dynamics.model.balls import find_ball, own_ball
from legged_dynamics.model.limbs import find_legs, own_joints
from legged_dynamics.model.shapes import outline
from legged_dynamics.model.skeleton import Chain, Skeleton, norm, says
from legged_dynamics.model.soles import Sole, find_sole, may_have_ankle
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.tree import FootParameters

# What a link that marks the contact is called, best first.
MARKERS = ('sole', 'foot|feet|paw|hoof', 'toe|tip|contact|ee|end|effector')
SENSORS = 'imu|sensor|fsr|ft|force|skin|bumper|camera'

RECTANGLE = np.array([[0.5, 0.5, 0.0], [-0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0]])


@dataclass(frozen=True, eq=False)
class Foot:
    """A ball or a flat sole. It touches the ground `radius` straight below `contact_frame`."""

    name: str  # of its link
    frame: int  # that link's, in the model
    contact_frame: int  # at the ball's or sole's centre; when standing, z is up and x forward
    flat: bool
    radius: float  # 0 if flat
    size: tuple[float, float]  # length and width; zeros for a ball
    offset: Array  # (3,): the ball's or sole's centre in the link
    tilt: tuple[float, float]  # the sole's roll and pitch when all joints are at zero
    corners: Array  # (4, 3) counter-clockwise, or (1, 3) for a ball, in `contact_frame`
    joints: tuple[int, ...]  # indices into `joint_names`, from the base to the foot


class Support:
    """A foot before the robot has stood on it, which is what settles a ball's axes."""

    def __init__(self, skeleton: Skeleton, link: str, leg: Chain, sole: Sole) -> None:
        self._mechanism = skeleton.mechanism
        self.link, self.leg, self.body, self.sole = link, leg, leg[-1], sole
        self.placement = skeleton.data.oMi[self.body].actInv(pin.SE3(sole.axes, sole.centre))

    def add_foot(self, standing: pin.SE3) -> Foot:
        """Add the contact frame to the model. `standing` is the pose of `placement` then."""
        mechanism, sole, placement = self._mechanism, self.sole, self.placement
        if not sole.flat:
            placement = placement * pin.SE3(standing.rotation.T, np.zeros(3))
        frame = mechanism.frame(self.link)
        added = pin.Frame(f'{self.link}/contact', self.body, frame, placement, pin.OP_FRAME)
        return Foot(
            name=self.link,
            frame=frame,
            contact_frame=mechanism.model.addFrame(added),
            flat=sole.flat,
            radius=sole.radius,
            size=sole.size,
            offset=mechanism.model.frames[frame].placement.actInv(placement.translation),
            tilt=sole.tilt,
            corners=RECTANGLE * [*sole.size, 0.0] if sole.flat else np.zeros((1, 3)),
            joints=mechanism.drivers(self.body),
        )


def choose_legs(skeleton: Skeleton, feet: tuple[str, ...]) -> tuple[list[Chain], bool]:
    """Return each foot's leg, and whether the choice is sure. With no feet, find them."""
    if not feet:
        return find_legs(skeleton)
    try:
        chains = [skeleton.chain(skeleton.body(foot)) for foot in feet]
    except ConfigError as error:
        raise ConfigError(f"'feet': {error}") from None
    for foot, chain in zip(feet, chains, strict=True):
        if feet.count(foot) > 1:
            raise ConfigError(f"'feet' lists '{foot}' twice. Remove one.")
        if not chain:
            raise ConfigError(f"'feet': '{foot}' is part of the trunk. Name the end of a leg.")
    return own_joints(chains), True


def choose_supports(
    skeleton: Skeleton, legs: list[Chain], parameters: Parameters
) -> list[Support]:
    """Return the foot at the end of each leg."""
    links = parameters.feet or [_foot_link(skeleton, leg, len(legs)) for leg in legs]
    for group, names in ('wrench', parameters.wrench), ('foot', parameters.foot):
        for name in (name for name in names if name not in links):
            hint = suggestion(name, links)
            raise ConfigError(f"'{group}.{name}': the robot has no such foot. {hint}")
    supports = []
    for link, leg in zip(links, legs, strict=True):
        given = _given(parameters, link)
        flat = any(given.size) if given.size else None if given.radius is None else False
        if given.offset and (flat or given.radius is not None):
            sole = Sole(np.zeros(3))  # nothing is left to find, so no mesh is read
        elif legs.count(leg) > 1:
            sole = own_ball(skeleton, link)
        else:
            marker = _marker(skeleton, leg[-1]) or link
            sole = _contact(skeleton, leg, marker, len(set(legs)), flat)
        changes = {key: value for key, value in vars(given).items() if value is not None}
        if offset := changes.pop('offset', None):
            changes['centre'] = skeleton.pose(link).act(np.array(offset))
        supports.append(Support(skeleton, link, leg, replace(sole, **changes)))
    return supports


def _contact(
    skeleton: Skeleton, leg: Chain, marker: str | None, legs: int, flat: bool | None = None
) -> Sole:
    """Return the sole or the ball of a leg, one of `legs`. `marker` is a link that is at it."""
    links = [name for body in skeleton.model.subtrees[leg[-1]] for name in skeleton.links[body]]
    shapes, marker = outline(skeleton, links), marker if marker != links[0] else None
    if flat or (flat is None and may_have_ankle(skeleton, leg, legs)):
        sole, plausible = find_sole(skeleton, leg, links, marker, shapes, legs)
        if flat or plausible:
            return sole
    return find_ball(skeleton, leg, marker, shapes, legs)


def _marker(skeleton: Skeleton, body: int) -> str | None:
    """Return the link of a body whose name says that it touches the ground."""
    links = [link for link in skeleton.links[body] if not says(link, SENSORS)]
    for words in MARKERS:
        if found := [link for link in links if says(link, words)]:
            if found[0] == skeleton.links[body][0]:  # `foot` is at the joint, `foot_tip` is not
                found = [link for link in found[1:] if says(link, MARKERS[-1])] or found
            return min(found, key=len)
    return None


def _foot_link(skeleton: Skeleton, leg: Chain, legs: int) -> str:
    """Return the link that is named as the foot, or lies at the contact, or else the last one."""
    if marker := _marker(skeleton, leg[-1]):
        return marker
    own, *others = skeleton.links[leg[-1]]
    others = [link for link in others if not says(link, SENSORS)]
    if not others:
        return own
    centre = _contact(skeleton, leg, None, legs).centre
    gaps = {link: norm(skeleton.pose(link).translation - centre) for link in others}
    nearest = min(gaps, key=gaps.__getitem__)
    return nearest if gaps[nearest] < 0.05 * skeleton.length(leg) else own


def _given(parameters: Parameters, link: str) -> FootParameters:
    own = parameters.foot.get(link, FootParameters())
    shared = FootParameters(size=parameters.foot_size, radius=parameters.foot_radius)
    shape = shared if own.size is None and own.radius is None else own
    if any(shape.size or ()) and shape.radius:
        raise ConfigError(
            f"'{link}' is given both a sole's size and a ball's radius. Remove 'foot_size' for a "
            "point foot, or 'foot_radius' for a flat one."
        )
    offset = own.offset or parameters.foot_offset
    return replace(own, size=shape.size, radius=shape.radius, offset=offset)
