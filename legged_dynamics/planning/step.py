"""One swing of one or more feet."""

from dataclasses import dataclass, fields
from operator import attrgetter

from legged_dynamics.planning.gait import Gait
from legged_dynamics.planning.support import Feet, Region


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
    Other steps have no `beat`, and their centre is the origin.
    """

    feet: Feet  # from the centre to each foothold
    lift_off: float  # s
    touch_down: float
    heading: float  # of the feet
    facing: float  # the base's heading at touch-down
    height: float | None = None  # of the footholds, if known
    beat: Beat | None = None
    stride: complex = 0j
    leeway: Region | None = None  # where the centre may be moved to, about its place
    # Plans share steps, so only these, which a plan does not read, change in place.
    centre: complex = 0j  # as last planned
    started: bool = False
    hurried: bool = False

    def at(self, lift_off: float, touch_down: float) -> 'Step':
        """Return the same step at other times."""
        return Step(self.feet, lift_off, touch_down, *_after_times(self))


_after_times = attrgetter(*[field.name for field in fields(Step)[3:]])
