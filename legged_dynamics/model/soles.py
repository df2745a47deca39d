"""Where a leg touches the ground: on a flat sole, or on a ball."""

from dataclasses import dataclass, replace

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.shapes import Outline, inertia_boxes, outline
from legged_dynamics.model.skeleton import Chain, Skeleton, norm, says

DOWN = np.array([0.0, 0.0, -1.0])

# What a link that marks the contact is called, best first.
MARKERS = ('sole', 'foot|feet|paw|hoof', 'toe|tip|contact|ee|end|effector')
SENSORS = 'imu|sensor|fsr|ft|force|skin|bumper|camera'


@dataclass(frozen=True, eq=False)
class Sole:
    """One foot's contact geometry, in the skeleton's world."""

    centre: Array  # of the ball or the sole
    size: tuple[float, float] = (0.0, 0.0)  # along x and y; zeros for a ball
    radius: float = 0.0
    guessed: bool = False  # not measured from shapes

    @property
    def flat(self) -> bool:
        """Whether the ground can exert a moment on it."""
        return any(self.size)


def find_sole(
    skeleton: Skeleton, leg: Chain, link: str | None, legs: int, flat: bool | None = None
) -> Sole:
    """Return the contact at the end of a leg, one of `legs`. `link` marks it, if one does."""
    links = [name for body in skeleton.model.subtrees[leg[-1]] for name in skeleton.links[body]]
    shapes, marker = outline(skeleton, links), link if link != links[0] else None
    ankle = skeleton.origins[leg[-1]]
    reach = norm(ankle - skeleton.origins[leg[0]])
    # An ankle comes after a hip and a knee, and what hangs from it is long and low.
    jointed = len(leg) >= (3 if legs <= 2 else 4) and not skeleton.slides(leg[-1])
    if flat or (flat is None and jointed and reach):
        sole = _flat(skeleton, links, marker, shapes, ankle, reach)
        depth = ankle[2] - sole.centre[2]
        if sole.guessed:
            short = norm(skeleton.tip(leg[-1]) - ankle) < 0.25 * reach
            found = legs <= 2 and (short or len(leg) > 4)
        else:
            found = depth < 0.4 * reach and max(depth, 0.1 * reach) < max(sole.size) < reach
        if flat or found:
            return sole
    return _ball(skeleton, leg, marker, shapes, legs)


def own_ball(skeleton: Skeleton, link: str) -> Sole:
    """Return the contact of a link that shares its body with other feet, as a heel does."""
    shapes = outline(skeleton, [link])
    if len(shapes.radii) == 1:
        return Sole(shapes.centres[0], radius=float(shapes.radii[0]))
    return Sole(skeleton.pose(link).translation.copy())


def marking_link(skeleton: Skeleton, body: int) -> str | None:
    """Return the link of a body whose name says that it touches the ground."""
    links = [link for link in skeleton.links[body] if not says(link, SENSORS)]
    for words in MARKERS:
        if found := [link for link in links if says(link, words)]:
            own = skeleton.links[body][0]
            return min(found, key=lambda link: (link == own and len(found) == 2, len(link)))
    return None


def nearest_link(skeleton: Skeleton, leg: Chain, sole: Sole) -> str:
    """Return the link of a leg's last body that lies at its contact, or else the body's own."""
    links = [n for n in skeleton.links[leg[-1]][1:] if not says(n, SENSORS)]
    gaps = {link: norm(skeleton.pose(link).translation - sole.centre) for link in links}
    near = [link for link in links if gaps[link] < 0.06 * skeleton.length(leg)]
    return min(near, key=gaps.__getitem__, default=skeleton.links[leg[-1]][0])


def _flat(
    skeleton: Skeleton,
    links: list[str],
    marker: str | None,
    shapes: Outline,
    ankle: Array,
    reach: float,
) -> Sole:
    """Return the rectangle around what is lowest. `reach` is from the hip to the ankle."""
    if shapes.complete:
        depths = shapes.reach(DOWN)
        patch = shapes.centres[depths > depths.max() - 0.015 * reach]
        return _rectangle(patch, -depths.max())
    frames = np.array([skeleton.pose(link).translation for link in links])
    boxes = inertia_boxes(skeleton, links, longest=0.9 * reach)
    points = np.concatenate((boxes, shapes.centres, frames))
    points = points[np.linalg.norm(points - ankle, axis=1) < 0.8 * reach]
    height = points[:, 2].min()
    if marker and says(marker, 'sole'):
        height = skeleton.pose(marker).translation[2]
    elif height > ankle[2] - 0.02 * reach:
        height = ankle[2] - 0.1 * reach
    sole = _rectangle(points, height)
    if min(sole.size) < 0.03 * reach:  # a human's proportions
        sole = Sole(np.array([*ankle[:2], height]), (0.3 * reach, 0.12 * reach))
    return replace(sole, guessed=True)


def _rectangle(points: Array, height: float) -> Sole:
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    length, width = (high - low).tolist()
    return Sole(np.array([*(low + high) / 2.0, height]), (length, width))


def _ball(skeleton: Skeleton, leg: Chain, marker: str | None, shapes: Outline, legs: int) -> Sole:
    """Return the ball at the far end of a shin."""
    knee, length = skeleton.origins[leg[-1]], skeleton.length(leg)
    marked = skeleton.pose(marker).translation.copy() if marker else None
    if marked is not None and norm(marked - knee) < 0.15 * length and not skeleton.slides(leg[-1]):
        marked = None  # it is the shin that is called a foot
    if len(shapes.radii):
        spokes = shapes.centres - knee
        distances = np.linalg.norm(spokes, axis=1) + shapes.radii
        far = int(np.argmax(distances + shapes.radii))  # a sphere, unless something sticks out
        if shapes.radii[far] and (shapes.complete or distances[far] > 0.25 * length):
            return Sole(shapes.centres[far], radius=float(shapes.radii[far]))
        if shapes.complete and distances[far]:
            return _rounded_end(
                shapes, knee, spokes[far] if marked is None else marked - knee, marked
            )
    if marker and marked is not None:
        box = inertia_boxes(skeleton, [marker], longest=0.15 * length)
        radius = float(np.ptp(box, axis=0).max()) / 2.0 if len(box) else 0.0
        return Sole(marked, radius=radius, guessed=True)
    return Sole(knee + _shin(skeleton, leg, legs), guessed=True)


def _rounded_end(shapes: Outline, knee: Array, shin: Array, marked: Array | None) -> Sole:
    """Return the ball that best stands for the end of a shin that is not a sphere."""
    along = shin / norm(shin)
    reach = shapes.reach(along) - knee @ along
    if marked is not None and (beyond := reach.max() - norm(shin)) < 0.25 * norm(shin):
        return Sole(marked, radius=max(float(beyond), 0.0))
    end = shapes.centres[reach > 0.93 * reach.max()]
    middle = (end.min(axis=0) + end.max(axis=0)) / 2.0
    along = (middle - knee) / norm(middle - knee)
    tip = float(shapes.reach(along).max() - knee @ along)
    radius = min(float(np.median(np.ptp(end, axis=0))) / 2.0, 0.1 * tip)
    return Sole(knee + (tip - radius) * along, radius=radius)


def _shin(skeleton: Skeleton, leg: Chain, legs: int) -> Array:
    """Return a guess at the vector from the knee to the foot, for a shin with no known shape."""
    knee, axis = skeleton.origins[leg[-1]], skeleton.axis(leg[-1])
    thigh = knee - skeleton.origins[leg[-2]] if len(leg) > 1 else np.zeros(3)
    lever = skeleton.mass_centre(leg[-1]) - knee
    if skeleton.slides(leg[-1]):
        return 2.0 * lever
    tip = skeleton.tip(leg[-1]) - knee
    if norm(tip) > 1.5 * norm(lever) and norm(tip) > 0.5 * norm(thigh):
        return tip  # a link at its end
    thigh, lever = thigh - axis * (thigh @ axis), lever - axis * (lever @ axis)
    if norm(lever) > 0.1 * norm(thigh):  # a rod has its mass in the middle, a shin often higher
        return lever * max(2.0, 0.9 * norm(thigh) / norm(lever))
    # With nothing to go by: an insect's shin hangs down, and is twice as long as its thigh.
    insect = legs > 2 and abs(skeleton.axis(leg[0])[2]) > 0.9
    return 2.0 * norm(thigh) * DOWN if insect else thigh
