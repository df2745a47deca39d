"""Convex regions of the ground: where the CoP may lie, and where a foot may land."""

from cmath import rect
from collections.abc import Sequence
from dataclasses import dataclass

TINY = 1e-9  # m

Feet = dict[int, complex]  # positions by index
# A unit normal, and the least and greatest distance along it.
Slab = tuple[complex, float, float]


@dataclass(slots=True)
class Region:
    """Where some slabs meet: a polygon about the origin or, from two slabs, a box.

    A box may have no width, or no size at all: that is a segment or a point.
    """

    slabs: Sequence[Slab]

    def contains(self, point: complex) -> bool:
        point = point.conjugate()
        for normal, low, high in self.slabs:
            if not low - TINY <= (point * normal).real <= high + TINY:
                return False
        return True

    def span(self) -> tuple[float, complex]:
        """Return a and b, such that `a z + b conj(z)` projects z onto the directions of extent."""
        if len(self.slabs) > 2:
            return 1.0, 0j
        (axis, x_low, x_high), (_, y_low, y_high) = self.slabs
        along, across = x_high > x_low, y_high > y_low
        return (along + across) / 2, (along - across) / 2 * axis * axis

    def confine(self, point: complex) -> complex:
        """Return a box's nearest point, or pull the point into a polygon towards the origin."""
        mirrored = point.conjugate()
        if len(self.slabs) == 2:
            (x, x_low, x_high), (y, y_low, y_high) = self.slabs
            along, across = (mirrored * x).real, (mirrored * y).real
            return x * min(max(along, x_low), x_high) + y * min(max(across, y_low), y_high)
        scale = 1.0
        for normal, _, high in self.slabs:
            distance = (mirrored * normal).real
            if distance * scale > high:
                scale = high / distance
        return point * scale


def box(axis: complex, low: complex, high: complex) -> Region:
    """Return the box between two corners, which are given in the axes of a unit vector."""
    return Region(((axis, low.real, high.real), (axis * 1j, low.imag, high.imag)))


def centre(feet: Feet) -> complex:
    return sum(feet.values()) / len(feet)


def support(
    feet: Feet, soles: Sequence[complex], headings: Sequence[float], margin: float
) -> Region:
    """Return the convex hull of some feet, about their centre, less a margin where there is room.

    `soles` are every foot's half length and half width, and `headings` their yaw.
    """
    if len(feet) == 1:
        (foot,) = feet
        sole = soles[foot]
        half = complex(max(sole.real - margin, 0.0), max(sole.imag - margin, 0.0))
        return box(rect(1.0, headings[foot]), -half, half)
    middle = centre(feet)
    points = []
    for foot, position in feet.items():
        position -= middle
        if sole := soles[foot]:
            axis = rect(1.0, headings[foot])
            one, other = sole * axis, sole.conjugate() * axis
            points += (position + one, position + other, position - one, position - other)
        else:
            points.append(position)
    corners = _hull(points) if len(points) > 2 else points
    if len(corners) > 2:
        slabs = []
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            normal = (start - end) * 1j / abs(start - end)
            distance = (start.conjugate() * normal).real - margin
            slabs.append((normal, -1e20, distance if distance > 0 else 0.0))
        return Region(slabs)
    back, front = corners
    axis = (front - back) / abs(front - back) if front != back else 1
    return box(axis, min(margin - abs(back), 0.0), max(abs(front) - margin, 0.0))


def _hull(points: list[complex]) -> list[complex]:
    """Return the corners counter-clockwise, by Andrew's monotone chain."""
    points.sort(key=lambda point: (round(point.real, 9), point.imag))
    corners: list[complex] = []
    for sweep in (points, points[::-1]):
        base = len(corners) + 1
        for point in sweep:
            while len(corners) > base:
                last = corners[-1]
                if ((last - corners[-2]).conjugate() * (point - last)).imag > TINY * TINY**0.5:
                    break
                corners.pop()
            corners.append(point)
        corners.pop()
    return corners
