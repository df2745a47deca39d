"""The simple shapes that a scene is drawn with."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from legged_dynamics.arrays import Array

Kind: TypeAlias = Literal['ball', 'arrow', 'strip', 'lines', 'triangles']
Colour: TypeAlias = tuple[float, float, float, float]  # red, green, blue and opacity, 0 to 1

# Hues that stand out on a dark background.
YELLOW: Colour = (0.94, 0.89, 0.26, 1.0)
ORANGE: Colour = (0.9, 0.62, 0.0, 1.0)
RED: Colour = (0.84, 0.25, 0.0, 1.0)
GREEN: Colour = (0.0, 0.72, 0.52, 1.0)
BLUE: Colour = (0.34, 0.71, 0.91, 1.0)
PURPLE: Colour = (0.8, 0.47, 0.65, 1.0)
WHITE: Colour = (0.95, 0.95, 0.95, 1.0)


@dataclass(slots=True)
class Shape:
    """A ball has one point, and an arrow two. `lines` takes them in pairs."""

    group: str  # what it shows
    index: int  # within the group
    kind: Kind
    points: Array  # (n, 3)
    width: float  # m: a diameter, or the thickness of a line
    colour: Colour
    link: str = ''  # whose frame the points are in; by default the world's


def faded(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], opacity)


def outline(corners: Array) -> Array:
    """Return the pairs of points (2 n, 3) that join some corners (n, 3) in a ring."""
    return np.roll(np.repeat(corners, 2, axis=0), -1, axis=0)


def ring(count: int) -> Array:
    """Return points (count, 3) on the horizontal unit circle."""
    angles = np.linspace(0.0, 2 * np.pi, count, endpoint=False)
    return np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
