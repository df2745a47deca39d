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
_POWERS = np.arange(3, 7)
_FACTORS = np.array([[1, 1, 1, 1], _POWERS, _POWERS * (_POWERS - 1)])
_EXPONENTS = _POWERS - np.arange(3)[:, None]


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
    curve: tuple[complex, complex, complex] = (0j, 0j, 0j)

    def aimed_at(self, position: complex, left: float) -> 'Swing':
        """Return the swing to another foothold that leaves this one smoothly at `left`."""
        a, b, c = self.curve
        change = (self.position - position) / left**3
        curve = (
            a + _EASE[0] * change,
            b + _EASE[1] * change / left,
            c + _EASE[2] * change / left**2,
        )
        return Swing(*self[:3], position, *self[4:9], curve)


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
        swing = Swing(
            foot,
            step.touch_down,
            step.touch_down - step.lift_off,
            feet[foot],
            height,
            step.heading,
            descent,
            math.remainder(turn, math.tau),
            arch + abs(descent) / 2,
        )
        swings.append(swing.aimed_at(centre + offset, 1.0))
    return swings


def swing_motion(swings: Sequence[Swing], times: Array) -> Array:
    """Return each swing's x, y, z and yaw from its foothold, and their first two derivatives.

    The shape is (swings, times, 3, 4).
    """
    scalars = np.array([(s.touch_down, s.duration, s.descent, s.turn, s.arch) for s in swings])
    touch_down, duration, descent, turn, arch = scalars.T[:, :, None]
    curves = np.array([(*swing.curve, 0) for swing in swings], complex)
    polynomials = (curves.real, curves.imag, descent * _EASE + arch * _ARCH, -turn * _EASE)
    left = np.clip((touch_down - times) / duration, 0.0, 1.0)
    powers = np.vander(left.ravel(), 7, increasing=True)[:, _EXPONENTS] * _FACTORS
    motion = powers.reshape(len(swings), -1, 4) @ np.stack(polynomials, axis=2)
    rates = (-1 / duration) ** np.arange(3)
    return np.asarray(motion.reshape(len(swings), -1, 3, 4) * rates[:, None, :, None])
