"""The path of a foot through the air."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.planning.step import Step

# Polynomials in r, the share of the swing that is left, by their coefficients of r³ to r⁶. So a
# foot lands with no velocity or acceleration. `_EASE` goes from 1 to 0, `_ARCH` up to 1 and back.
_EASE, _ARCH = (10.0, -15.0, 6.0, 0.0), (64.0, -192.0, 192.0, -64.0)
# Takes a descent, an arch and a turn to the polynomials of z and yaw.
_SHAPES = np.array([(*_EASE, 0, 0, 0, 0), (*_ARCH, 0, 0, 0, 0), (0, 0, 0, 0, *np.negative(_EASE))])
# Takes a polynomial to the coefficients of r¹ to r⁶ in the value and its first two derivatives.
_DERIVATIVES = np.array(
    [[(p - n == q) * math.perm(p, n) for n in range(3) for q in range(1, 7)] for p in range(3, 7)],
    float,
)


class Swing(NamedTuple):
    """A foot is at its foothold plus a polynomial in the share of the swing that is left."""

    foot: int
    touch_down: float  # s
    duration: float
    position: complex  # of the foothold
    height: float
    heading: float
    descent: float  # from lift-off to touch-down
    turn: float
    arch: float  # how far it rises above the straight way
    curve: tuple[complex, complex, complex]  # the horizontal polynomial

    def aimed_at(self, position: complex, left: float) -> 'Swing':
        """Return the swing to another foothold that leaves this one smoothly at `left`."""
        (a, b, c), (cubic, quartic, quintic, _) = self.curve, _EASE
        change = (self.position - position) / left**3
        curve = a + cubic * change, b + quartic / left * change, c + quintic / left**2 * change
        return Swing._make((*self[:3], position, *self[4:9], curve))


def start_swings(
    step: Step,
    centre: complex,
    feet: Sequence[complex],
    heights: Sequence[float],
    headings: Sequence[float],
    arch: float,
) -> list[Swing]:
    """Return the swings of a step that lands about a centre, from where each foot stands."""
    swings = []
    for foot, offset in step.feet.items():
        # The ground is taken to be as high as under a biped's other foot, or else under this one.
        height = heights[1 - foot if len(feet) == 2 else foot]
        height = height if step.height is None else step.height
        descent, turn = heights[foot] - height, step.heading - headings[foot]
        back = feet[foot] - centre - offset
        swing = Swing(
            foot,
            step.touch_down,
            step.touch_down - step.lift_off,
            centre + offset,
            height,
            step.heading,
            descent,
            math.remainder(turn, math.tau),
            arch + abs(descent) / 2,
            (_EASE[0] * back, _EASE[1] * back, _EASE[2] * back),
        )
        swings.append(swing)
    return swings


def swing_motion(swings: Sequence[Swing], feet: int, times: Array) -> Array:
    """Return how far the swings to come take each foot from its last foothold.

    That is x, y, z and yaw, with their first two derivatives: (times, 3, feet, 4).
    """
    count = len(swings)
    foot, touch_down, duration, *_, descent, turn, arch, curves = zip(*swings, strict=True)
    polynomials = np.zeros((count, 4, 4))  # by axis and power
    curve = np.array(curves)
    polynomials[:, 0, :3], polynomials[:, 1, :3] = curve.real, curve.imag
    polynomials[:, 2:] = np.array((descent, arch, turn)).T.dot(_SHAPES).reshape(count, 2, 4)
    rates = (-1 / np.array(duration))[:, None]
    derivatives = polynomials.reshape(-1, 4).dot(_DERIVATIVES).reshape(count, 4, 3, 6)
    derivatives *= (rates ** np.arange(3))[:, None, :, None]

    left = np.minimum(np.maximum((times - np.array(touch_down)[:, None]) * rates, 0.0), 1.0)
    powers = np.empty((6, *left.shape))
    powers[0] = left
    for power in range(1, 6):
        np.multiply(powers[power - 1], left, powers[power])
    away = derivatives.reshape(count, 12, 6) @ powers.transpose(1, 0, 2)
    by_foot = np.eye(feet).take(foot, 1).dot(away.reshape(count, -1))
    return by_foot.reshape(feet, 4, 3, -1).transpose(3, 2, 0, 1)
