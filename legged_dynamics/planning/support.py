"""Convex regions of the ground: where the CoP may lie, and where a foot may land."""

import math
from cmath import rect
from collections.abc import Sequence
from operator import itemgetter

TINY = 1e-9  # m
THIN = 1e-3  # m: a polygon with less room would stall ProxSuite
FAR = 1e20  # no bound, to ProxSuite

Feet = dict[int, complex]  # positions by index
# A unit normal, and the least and greatest distance along it.
Slab = tuple[complex, float, float]


class Region:
    """Where some slabs meet: a polygon about the origin or, from two slabs, a box.

    A box may be a segment or a point. `even * z + odd * conj(z)` projects z onto the directions
    in which the region has an extent.
    """

    __slots__ = 'even', 'odd', 'slabs'

    def __init__(self, slabs: Sequence[Slab]) -> None:
        self.slabs, self.even, self.odd = slabs, 1.0, 0j
        if len(slabs) == 2:
            (axis, x_low, x_high), (_, y_low, y_high) = slabs
            if x_high == x_low or y_high == y_low:
                along, across = 0.5 * (x_high > x_low), 0.5 * (y_high > y_low)
                self.even, self.odd = along + across, (along - across) * axis * axis

    def confine(self, point: complex) -> complex:
        """Return the region's nearest point."""
        if len(self.slabs) > 2:
            return _nearest_in_polygon(self.slabs, point)
        (axis, x_low, x_high), (_, y_low, y_high) = self.slabs
        point /= axis
        return complex(clip(point.real, x_low, x_high), clip(point.imag, y_low, y_high)) * axis


def _nearest_in_polygon(slabs: Sequence[Slab], point: complex) -> complex:
    corners = []
    for normal, _, high in slabs:
        if (seen := point / normal).real <= high:
            continue
        # How far this edge runs each way. A margin may have left nothing of it.
        back, front = -math.inf, math.inf
        for other, _, limit in slabs:
            turn = other / normal
            room = limit - high * turn.real
            if turn.imag > TINY:
                front = min(front, room / turn.imag)
            elif turn.imag < -TINY:
                back = max(back, room / turn.imag)
            elif room < -TINY:
                back = math.inf
        if back < seen.imag < front:
            return complex(high, seen.imag) * normal
        if back <= front:
            corners.append(complex(high, clip(seen.imag, back, front)) * normal)
    return min(corners, key=lambda corner: abs(corner - point), default=point)


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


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
        sole, axis = soles[foot], rect(1.0, headings[foot])
        length = sole.real - margin if sole.real > margin else 0.0
        width = sole.imag - margin if sole.imag > margin else 0.0
        return Region(((axis, -length, length), (axis * 1j, -width, width)))
    middle = centre(feet)
    points: list[complex] = []
    for foot, position in feet.items():
        position -= middle
        if sole := soles[foot]:
            axis = rect(1.0, headings[foot])
            one, other = sole * axis, sole.conjugate() * axis
            points += (position + one, position + other, position - one, position - other)
        else:
            points.append(position)
    corners = hull(points) if len(points) > 2 else points
    if len(corners) > 2:
        return _polygon(corners, margin)
    along = corners[1] - corners[0]
    axis = along / abs(along) if along else 1 + 0j
    return _segment(axis, abs(corners[0]) - margin, abs(corners[1]) - margin)


def _polygon(corners: list[complex], margin: float) -> Region:
    """Where the margin leaves no room beside the origin, return the chord along that edge."""
    slabs = []
    start = corners[-1]
    for end in corners:
        normal = (start - end) * (1j / abs(start - end))
        slabs.append((normal, -FAR, (start.conjugate() * normal).real - margin))
        start = end
    nearest, _, room = min(slabs, key=itemgetter(2))
    if room > THIN:
        return Region(slabs)
    axis = nearest * 1j
    ends = [((normal / axis).real, high) for normal, _, high in slabs]
    back = min((high / -rate for rate, high in ends if rate < -TINY), default=0.0)
    front = min((high / rate for rate, high in ends if rate > TINY), default=0.0)
    return _segment(axis, back, front)


def _segment(axis: complex, back: float, front: float) -> Region:
    slab = axis, -back if back > 0.0 else 0.0, front if front > 0.0 else 0.0
    return Region((slab, (axis * 1j, 0.0, 0.0)))


def hull(points: list[complex]) -> list[complex]:
    """Return the corners counter-clockwise, by Andrew's monotone chain."""
    points.sort(key=_sweep_order)
    corners: list[complex] = []
    for sweep in (points, points[::-1]):
        base = len(corners) + 1
        for point in sweep:
            while len(corners) > base:
                last = corners[-1]
                if ((last - corners[-2]).conjugate() * (point - last)).imag > 1e-12:
                    break
                corners.pop()
            corners.append(point)
        corners.pop()
    return corners


def _sweep_order(point: complex) -> float:
    """Sweep at a slant that no row of feet has, so that rounding cannot reorder one."""
    return point.real + 0.0123456789 * point.imag
