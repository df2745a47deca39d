"""One swing of one or more feet."""

from dataclasses import dataclass

from legged_dynamics.planning.gait import Gait
from legged_dynamics.planning.support import Region


@dataclass(frozen=True, slots=True)
class Beat:
    """A step's place in a walk, from which the next step follows."""

    gait: Gait
    index: int  # of its group of feet
    velocity: complex = 0j  # m/s in the heading's axes
    turning: float = 0.0  # rad/s
    rest: int = 0  # how many steps in a row, with this one, have had no velocity
    allowance: complex = 0j  # what its stride holds for the distance that steps usually lose
    made_up: complex = 0j  # what the strides so far have added, to return to the commanded path


@dataclass(slots=True)
class Step:
    """Feet that lift off together and land about one centre. Vectors are in the world's axes.

    In a walk, the centre lies a `stride` from that of the step before, wherever that one landed.
    Other steps have no `beat`, and their `offsets` are the footholds themselves.
    """

    feet: tuple[int, ...]
    lift_off: float  # s
    touch_down: float
    offsets: tuple[complex, ...]  # from the centre to each foothold
    heading: float  # of the feet
    facing: float  # the base's heading at touch-down
    height: float | None = None  # of the footholds, if known
    beat: Beat | None = None
    stride: complex = 0j
    leeway: Region | None = None  # where the centre may be moved to, about its place
    hurried: bool = False
    # Plans share steps, so only these two, which a plan does not read, change in place.
    centre: complex = 0j  # as last planned
    started: bool = False
