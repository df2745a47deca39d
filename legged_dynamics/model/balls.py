"""The ball at the end of a shin."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.shapes import Outline, inertia_boxes, outline
from legged_dynamics.model.skeleton import DOWN, Chain, Skeleton, norm
from legged_dynamics.model.soles import Sole


def find_ball(
    skeleton: Skeleton, leg: Chain, marker: str | None, shapes: Outline, legs: int
) -> Sole:
    """Return the ball that ends a leg, one of `legs`. `marker` is a link that is at it."""
    knee, length = skeleton.origins[leg[-1]], skeleton.length(leg)
    marked = skeleton.pose(marker).translation.copy() if marker else None
    if marked is not None and norm(marked - knee) < 0.15 * length and not skeleton.slides(leg[-1]):
        marked = None  # it is the shin that is called a foot
    if len(shapes.radii):
        distances = np.linalg.norm(shapes.centres - knee, axis=1) + shapes.radii
        far = int(np.argmax(distances + shapes.radii))  # a sphere, unless something sticks out
        if shapes.radii[far] and (shapes.complete or distances[far] > 0.25 * length):
            return Sole(shapes.centres[far], radius=float(shapes.radii[far]))
        if shapes.complete and distances[far]:
            return _around(shapes, knee, marked) or _rounded_end(shapes, knee, shapes.centres[far])
    if marker and marked is not None:
        box = inertia_boxes(skeleton, [marker], longest=0.15 * length)
        radius = float(np.ptp(box, axis=0).max()) / 2.0 if len(box) else 0.0
        return Sole(marked, radius=radius, guessed=True)
    return Sole(knee + _shin(skeleton, leg, legs), guessed=True)


def own_ball(skeleton: Skeleton, link: str) -> Sole:
    """Return the contact of a link that shares its body with other feet, as a heel does."""
    shapes = outline(skeleton, [link])
    if len(shapes.radii) == 1:
        return Sole(shapes.centres[0], radius=float(shapes.radii[0]))
    return Sole(skeleton.pose(link).translation.copy())


def _around(shapes: Outline, knee: Array, centre: Array | None) -> Sole | None:
    """Return the ball about a marked point that reaches the shin's end, if that is near."""
    if centre is None or not (shin := norm(centre - knee)):
        return None
    along = (centre - knee) / shin
    beyond = float(shapes.reach(along).max() - centre @ along)
    return Sole(centre, radius=max(beyond, 0.0)) if beyond < 0.25 * shin else None


def _rounded_end(shapes: Outline, knee: Array, farthest: Array) -> Sole:
    """Return the ball that best stands for the end of a shin that is not a sphere."""
    along = (farthest - knee) / norm(farthest - knee)
    reach = shapes.reach(along) - knee @ along
    end = shapes.centres[reach > 0.93 * reach.max()]
    middle = (end.min(axis=0) + end.max(axis=0)) / 2.0
    along = (middle - knee) / norm(middle - knee)
    tip = float(shapes.reach(along).max() - knee @ along)
    radius = min(float(np.median(np.ptp(end, axis=0))) / 2.0, 0.1 * tip)
    return Sole(knee + (tip - radius) * along, radius=radius)


def _shin(skeleton: Skeleton, leg: Chain, legs: int) -> Array:
    """Return a guess at the vector from the knee to the foot, for a shin of no known shape."""
    knee, axis = skeleton.origins[leg[-1]], skeleton.axis(leg[-1])
    thigh = knee - skeleton.origins[leg[-2]] if len(leg) > 1 else np.zeros(3)
    lever, tip = skeleton.mass_centre(leg[-1]) - knee, skeleton.tip(leg[-1]) - knee
    if norm(tip) > max(1.2 * norm(lever), 0.5 * norm(thigh)):
        return tip  # a link at its end
    if skeleton.slides(leg[-1]):
        return 2.0 * lever
    thigh, lever = thigh - axis * (thigh @ axis), lever - axis * (lever @ axis)
    if norm(lever) > 0.1 * norm(thigh):  # a rod has its mass in the middle, a shin often higher
        return lever * max(2.0, norm(thigh) / norm(lever))
    # With nothing to go by: an insect's shin hangs down, and is twice as long as its thigh.
    return 2.0 * norm(thigh) * DOWN if skeleton.sprawls(leg, legs) else thigh
