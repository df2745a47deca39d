"""The flat sole under an ankle."""

from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model.shapes import Outline, inertia_boxes
from legged_dynamics.model.skeleton import Chain, Skeleton, norm, says


@dataclass(frozen=True, eq=False)
class Sole:
    """Where a foot touches the ground, in the skeleton's world: a rectangle, or else a ball."""

    centre: Array
    size: tuple[float, float] = (0.0, 0.0)  # length and width; zeros for a ball
    radius: float = 0.0
    tilt: tuple[float, float] = (0.0, 0.0)  # roll and pitch
    guessed: bool = False  # not measured from shapes

    @property
    def flat(self) -> bool:
        """Whether the ground can exert a moment on it."""
        return any(self.size)

    @property
    def axes(self) -> Array:
        """Its length, width and upward normal, as columns."""
        return pin.rpy.rpyToMatrix(*self.tilt, 0.0)


def may_have_ankle(skeleton: Skeleton, leg: Chain, legs: int) -> bool:
    """Tell whether a leg has a joint left after its hip and knee."""
    apart = norm(skeleton.origins[leg[-1]] - skeleton.origins[leg[0]]) > 0.0
    return apart and len(leg) >= (3 if legs <= 2 else 4) and not skeleton.slides(leg[-1])


def find_sole(
    skeleton: Skeleton,
    leg: Chain,
    links: list[str],
    marker: str | None,
    shapes: Outline,
    legs: int,
) -> tuple[Sole, bool]:
    """Return the sole of the `links` that end a leg, and whether they look like a flat foot."""
    ankle = skeleton.origins[leg[-1]]
    reach = norm(ankle - skeleton.origins[leg[0]]) or skeleton.length(leg)
    if shapes.complete:
        sole = _measured(shapes, reach)
        length, width = sole.size
        depth = (ankle - sole.centre) @ sole.axes[:, 2]
        # With few joints, something as long as the thigh is a shin, however it lies.
        longest = (1.5 if len(leg) > 4 else 0.6) * reach
        plausible = depth < 0.4 * reach and max(depth, 0.1 * reach) < max(length, width) < longest
        # A foot that lies across the leg has a mesh whose axes are not those the URDF expects.
        if not plausible or width < 1.5 * length:
            return sole, plausible
        shapes = Outline(complete=False)
    short = norm(skeleton.tip(leg[-1]) - ankle) < 0.25 * reach
    sole = _guessed(skeleton, links, marker, shapes, ankle, reach)
    return replace(sole, guessed=True), legs <= 2 and (short or len(leg) > 4)


def _measured(shapes: Outline, reach: float) -> Sole:
    """Return the rectangle that the shapes rest on: as they lie, unless that is on an edge."""
    level = _patch(shapes, (0.0, 0.0), reach)
    if level.size[0] > 0.5 * np.ptp(shapes.centres[:, 0]):
        return level
    roll = pitch = 0.0
    for step in 0.05, 0.005, 0.0005:
        pitch = _resting(shapes, [(roll, pitch + step * n) for n in range(-20, 21)])[1]
        roll = _resting(shapes, [(roll + step * n, pitch) for n in range(-6, 7)])[0]
    tilted = _patch(shapes, (roll, pitch), reach)
    # A blade or a capsule rests at any roll.
    tilted = (
        tilted if tilted.size[1] > 0.4 * tilted.size[0] else _patch(shapes, (0.0, pitch), reach)
    )
    return tilted if tilted.size[0] > 1.5 * level.size[0] else level


def _resting(shapes: Outline, tilts: list[tuple[float, float]]) -> tuple[float, float]:
    """Return the tilt at which the shapes' middle is lowest over the plane they rest on."""
    middle = (shapes.centres.min(axis=0) + shapes.centres.max(axis=0)) / 2.0
    downs = [-Sole(middle, tilt=tilt).axes[:, 2] for tilt in tilts]
    return tilts[int(np.argmin([shapes.reach(down).max() - middle @ down for down in downs]))]


def _patch(shapes: Outline, tilt: tuple[float, float], reach: float) -> Sole:
    axes = Sole(np.zeros(3), tilt=tilt).axes
    depths = shapes.reach(-axes[:, 2])
    lowest = shapes.centres[depths >= depths.max() - 0.015 * reach]
    sole = _rectangle(lowest @ axes, -depths.max())
    return Sole(axes @ sole.centre, sole.size, tilt=tilt)


def _guessed(
    skeleton: Skeleton,
    links: list[str],
    marker: str | None,
    shapes: Outline,
    ankle: Array,
    reach: float,
) -> Sole:
    """Return the rectangle under the links' frames, inertias and what shapes there are."""
    frames = np.array([skeleton.pose(link).translation for link in links])
    boxes = inertia_boxes(skeleton, links, longest=0.9 * reach)
    points = np.concatenate((boxes, shapes.centres, frames, [ankle]))
    points = points[np.linalg.norm(points - ankle, axis=1) <= 0.8 * reach]
    height = points[:, 2].min()
    if marker and says(marker, 'sole'):
        height = skeleton.pose(marker).translation[2]
    elif height > ankle[2] - 0.02 * reach:
        height = ankle[2] - 0.1 * reach
    sole = _rectangle(points, height)
    if min(sole.size) < 0.03 * reach:  # a human's proportions
        return Sole(np.array([*ankle[:2], height]), (0.3 * reach, 0.12 * reach))
    return sole


def _rectangle(points: Array, height: float) -> Sole:
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    length, width = (high - low).tolist()
    return Sole(np.array([*(low + high) / 2.0, height]), (length, width))
