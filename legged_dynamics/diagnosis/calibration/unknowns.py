"""What is estimated: changes to the configured values, all of which act linearly."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Indices
from legged_dynamics.model import Robot

ROCK = 'Roll and pitch the body briskly, or walk with starts and stops.'
LIFT = 'Lift each foot off the ground and load it again, as in stepping in place.'
WEIGH = 'Weigh the robot and give --mass, or record brisk swings of the legs with efforts.'
SWING = 'Move the joint both ways at several speeds, loaded and unloaded.'


@dataclass(frozen=True)
class Kind:
    """Sizes are in the robot's own units of mass, leg length and gravity, to the `powers`."""

    name: str  # of the parameter, with {} for the foot or joint
    powers: tuple[float, float, float]
    least: float  # a smaller change is not worth making
    useful: float  # with a larger deviation, the data has not told it
    remedy: str
    prior: float = 1e3  # the deviation before any data
    axes: tuple[str, ...] = ('',)


MASS = Kind('payload.mass', (1, 0, 0), 0.002, 0.02, LIFT, 0.2)
MOMENT = Kind('payload.position', (1, 1, 0), 0.002, 0.01, ROCK, 0.2, ('x', 'y', 'z'))
MASSES = Kind('mass_scale', (0, 0, 0), 0.005, 0.02, WEIGH, 0.2)
WRENCHES = Kind('wrench.*.scale', (0, 0, 0), 0.005, 0.03, WEIGH)
WRENCH = Kind('wrench.{}.scale', (0, 0, 0), 0.005, 0.03, LIFT)
FORCE = Kind('wrench.{}.offset', (1, 0, 1), 0.002, 0.01, LIFT, axes=('fx', 'fy', 'fz'))
TORQUE = Kind('wrench.{}.offset', (1, 1, 1), 0.0005, 0.003, LIFT, axes=('tx', 'ty', 'tz'))
ROTATION = Kind('wrench.{}.rotation', (0, 0, 0), 0.01, 0.02, LIFT, 0.3, ('x', 'y', 'z'))
EFFORTS = Kind('joints.effort_scale', (0, 0, 0), 0.005, 0.03, WEIGH)
EFFORT = Kind('joint.{}.effort_scale', (0, 0, 0), 0.02, 0.05, SWING)
FRICTION = Kind('joint.{}.friction', (1, 1, 1), 0.0005, 0.002, SWING)
DAMPING = Kind('joint.{}.damping', (1, 1.5, 0.5), 0.001, 0.01, SWING)
ROTOR = Kind('joint.{}.rotor_inertia', (1, 2, 0), 0.0003, 0.005, SWING)
# Always fitted and never reported, so that they do not pass for something else.
INERTIA = Kind('', (1, 2, 0), 0, 0, '', 0.03, ('xx', 'xy', 'yy', 'xz', 'yz', 'zz'))
TILT = Kind('', (0, 0, 1), 0, 0, '', 0.02, ('x', 'y'))  # of the estimated vertical

HEFT = 0  # the column of the mass
HIDDEN = (INERTIA, TILT)
WEIGHTS = (MASS, MASSES)
COMMON = (WRENCHES, EFFORTS)
SCALES = (*COMMON, WRENCH, EFFORT)
OF_MOTION = (FRICTION, DAMPING, ROTOR)


@dataclass(frozen=True)
class Unknown:
    kind: Kind
    subject: str
    axis: str

    @property
    def parameter(self) -> str:
        return self.kind.name.format(self.subject)

    def __str__(self) -> str:
        return f'{self.parameter} ({self.axis})' if self.axis else self.parameter


class Unknowns(list[Unknown]):
    """In the order of the equations' columns. Of two that explain as much, the first is taken."""

    def __init__(self, robot: Robot) -> None:
        feet, joints = [foot.name for foot in robot.feet], robot.joint_names
        subjects = {
            **dict.fromkeys((MASS, MOMENT, INERTIA, TILT, MASSES, WRENCHES, EFFORTS), ('',)),
            **dict.fromkeys((WRENCH, FORCE, TORQUE, ROTATION), feet),
            **dict.fromkeys((EFFORT, FRICTION, DAMPING, ROTOR), joints),
        }
        self.columns: dict[Kind, Indices] = {}  # by subject, then axis
        for kind, names in subjects.items():
            first = len(self)
            self += [Unknown(kind, name, axis) for name in names for axis in kind.axes]
            self.columns[kind] = np.arange(first, len(self))
        own = np.array([robot.mass, robot.leg_length, robot.gravity])
        self.units: Array = np.array([np.prod(own**each.kind.powers) for each in self])

    def of(self, *kinds: Kind) -> set[int]:
        """Return the columns of some kinds."""
        return {column for kind in kinds for column in self.columns[kind].tolist()}

    def at(self, columns: Iterable[int]) -> list[Unknown]:
        return [self[column] for column in sorted(columns)]

    def sizes(self, field: str) -> Array:
        """Return `least`, `useful` or `prior` of each, in SI units."""
        return self.units * [getattr(each.kind, field) for each in self]
