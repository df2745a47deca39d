"""A robot's feet: those that the parameters give, completed from the URDF."""

from dataclasses import dataclass, replace

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError
from legged_dynamics.model.limbs import find_legs, own_joints
from legged_dynamics.model.skeleton import Chain, Skeleton
from legged_dynamics.model.soles import Sole, find_sole, marking_link, nearest_link, own_ball
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.tree import FootParameters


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
    corners: Array  # (4, 3) counter-clockwise, or (1, 3) for a ball, in `contact_frame`
    joints: tuple[int, ...]  # indices into `joint_names`, from the base to the foot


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


def choose_soles(skeleton: Skeleton, legs: list[Chain], parameters: Parameters) -> dict[str, Sole]:
    """Return the contact geometry of each leg's foot, by the foot's link."""
    soles, count = {}, len(set(legs))
    for index, leg in enumerate(legs):
        marker, found = marking_link(skeleton, leg[-1]), None
        link = parameters.feet[index] if parameters.feet else marker
        if link is None:
            found = find_sole(skeleton, leg, None, count)
            link = nearest_link(skeleton, leg, found)
        given = _given(parameters, link)
        if given.offset is not None and (any(given.size or ()) or given.radius is not None):
            found = Sole(np.zeros(3))  # nothing is left to find, so no mesh is read
        elif legs.count(leg) > 1:
            found = own_ball(skeleton, link)
        elif found is None:
            ball = given.radius is not None or given.size == (0.0, 0.0)
            found = find_sole(
                skeleton,
                leg,
                marker or link,
                count,
                False if ball else any(given.size or ()) or None,
            )
        soles[link] = _overridden(skeleton, link, found, given)
    return soles


def _given(parameters: Parameters, link: str) -> FootParameters:
    own = parameters.foot.get(link, FootParameters())
    given = FootParameters(
        size=own.size or parameters.foot_size,
        offset=own.offset or parameters.foot_offset,
        radius=parameters.foot_radius if own.radius is None else own.radius,
    )
    if own.radius and not own.size:
        return replace(given, size=None)
    if any(given.size or ()) and given.radius:
        if own.size and own.radius is None:
            return replace(given, radius=None)
        raise ConfigError(
            f"'{link}' is given both a sole's size and a ball's radius. Remove 'foot_size' for a "
            "point foot, or 'foot_radius' for a flat one."
        )
    return given


def _overridden(skeleton: Skeleton, link: str, sole: Sole, given: FootParameters) -> Sole:
    if given.offset is not None:
        sole = replace(sole, centre=skeleton.pose(link).act(np.array(given.offset)))
    if given.radius is not None:
        sole = replace(sole, radius=given.radius)
    if given.size is not None:
        sole = replace(sole, size=(given.size[0], given.size[1]))
    return sole
