"""Which model holds: the measures of A1 to A6, and each model's error in the measured motion."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.assumptions import Assumptions, Terms
from legged_dynamics.diagnosis.intervals import Interval, Intervals
from legged_dynamics.diagnosis.leg_errors import SPAN, LegErrors
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.status import Level, Status

PERIOD = 0.1  # of an interval, in √(leg length / g): about 20 ms
WINDOW = np.array([1, 2, 3, 2, 1]) / 9  # over intervals: takes out noise, and keeps a step
TOLERANCE = 0.025  # in leg lengths: a model or an assumption holds if it moves the CoP less

ASSUMPTIONS = {
    'A1': 'the links are rigid, and as the URDF has them',
    'A2': "the joints' motion carries no momentum",
    'A3': "the whole body's inertia is constant",
    'A4': "the CoM's height is constant",
    'A5': 'the body does not rotate',
    'A6': 'all footholds are at one height',
}
MODELS = {'LIP': 6, 'SRBD': 3, 'CD': 1}  # the simplest first, with how many of those each makes


@dataclass(frozen=True)
class Measure:
    subject: str  # an assumption or a model
    label: str
    unit: str


MEASURES = {
    key: Measure(key.split('.')[0], label, unit)
    for key, label, unit in [
        ('A1.force', 'unexplained force', 'N'),
        ('A1.moment', 'unexplained moment', 'N·m'),
        ('A2.momentum', "joints' angular momentum", 'N·m·s'),
        ('A3.inertia', 'inertia off nominal', '%'),
        ('A4.height', 'CoM height off its mean', 'mm'),
        ('A4.acceleration', 'vertical acceleration', 'm/s²'),
        ('A5.spin', 'angular velocity', 'rad/s'),
        ('A5.moment', 'rate of angular momentum', 'N·m'),
        ('A6.spread', 'spread of foothold heights', 'mm'),
        *[(f'{name}.cop', 'CoP shift', 'mm') for name in ASSUMPTIONS],
        *[(f'{name}.cop', 'CoP error', 'mm') for name in MODELS],
        *[(f'{name}.linear', 'acceleration error', 'm/s²') for name in MODELS],
        *[(f'{name}.angular', 'angular acceleration error', 'rad/s²') for name in ('CD', 'SRBD')],
        ('leg.torque', 'torque error', 'N·m'),
    ]
}


class ModelErrors:
    """Give it every estimate. It reports RMS values over about the last `memory` seconds."""

    def __init__(self, robot: Robot, memory: float = 5.0) -> None:
        period = max(PERIOD * math.sqrt(robot.leg_length / robot.gravity), 0.01)
        self.intervals, self._legs = Intervals(robot, period), LegErrors(robot)
        self._assumptions = Assumptions(robot) if robot.floating else None
        self._memory, self._tolerance = memory, 1000 * TOLERANCE * robot.leg_length
        self._window: deque[Array] = deque(maxlen=len(WINDOW))
        self._keys: list[str] = []
        self._whole, self._leg = _Mean(), _Mean()
        self._source = ''

    def update(self, estimate: Estimate) -> dict[str, float] | None:
        """Return the present size of the `MEASURES` that are new, about every 20 ms."""
        interval = self.intervals.add(estimate)
        return self.measure(interval) if interval else None

    def measure(self, interval: Interval) -> dict[str, float] | None:
        """Do the rest of `update`, for a caller that gives the estimates to `intervals` itself."""
        self._source, measures = interval.source, {}
        if self._assumptions:
            measures = self._smooth(self._assumptions.terms(interval), interval.duration)
        if (torque := self._legs.update(interval)) is not None:
            measures['leg.torque'] = torque
            self._leg.add(np.array([torque**2]), SPAN * interval.duration / self._memory)
        return measures or None

    @property
    def rms(self) -> dict[str, float]:
        """The RMS of each of the `MEASURES` that is known."""
        keys = self._keys + ['leg.torque'] * len(self._leg.value)
        squares = [*self._whole.value[: len(self._keys)], *self._leg.value]
        return dict(zip(keys, map(math.sqrt, squares), strict=True))

    def statuses(self) -> list[Status]:
        """Return the verdict, then a status for each assumption and model. WARN: it fails."""
        rms, statuses = self.rms, []

        def add(name: str, message: str, holds: bool = True) -> None:
            own = [(m, rms[k]) for k, m in MEASURES.items() if m.subject == name and k in rms]
            values = {f'{measure.label} ({measure.unit})': value for measure, value in own}
            statuses.append(Status(name, Level.OK if holds else Level.WARN, message, values))

        if self._keys:
            holds = {n: rms[f'{n}.cop'] <= self._tolerance for n in (*ASSUMPTIONS, *MODELS)}
            add('verdict', self._verdict(rms, holds), any(holds[name] for name in MODELS))
            for name, claim in ASSUMPTIONS.items():
                shift = f'It moves the CoP by {rms[f"{name}.cop"]:.1f} mm.'
                add(name, f'{"Holds" if holds[name] else "Broken"}: {claim}. {shift}', holds[name])
            for name in reversed(MODELS):
                add(name, self._judged(name, rms), holds[name])
        if 'leg.torque' in rms:
            legs = f'A leg on a still hip explains its torques to {rms["leg.torque"]:.2g} N·m.'
            if not self._assumptions:
                add('verdict', f'The base is fixed, so only the leg model applies. {legs}')
            add('leg', legs)
        return statuses

    def _smooth(self, terms: Terms, duration: float) -> dict[str, float]:
        if not terms:
            self._window.clear()
            return {}
        self._window.append(np.concatenate(list(terms.values()), axis=None))
        if len(self._window) < len(WINDOW):
            return {}
        if not self._keys:
            self._keys, sizes = list(terms), [np.size(term) for term in terms.values()]
            self._starts = np.cumsum([0, *sizes[:-1]])
            units = [1000.0 if MEASURES[key].unit == 'mm' else 1.0 for key in terms]
            self._units = np.repeat(units, sizes)
            starts = [self._starts[self._keys.index(f'{n}.cop')] for n in (*ASSUMPTIONS, *MODELS)]
            self._shifts = np.add.outer(starts, [0, 1])
        smooth = WINDOW.dot(np.array(self._window)) * self._units
        squares, shifts = np.add.reduceat(smooth * smooth, self._starts), smooth[self._shifts]
        overlaps = shifts[len(ASSUMPTIONS) :].dot(shifts[: len(ASSUMPTIONS)].T)
        self._whole.add(np.concatenate((squares, overlaps), axis=None), duration / self._memory)
        return dict(zip(self._keys, np.sqrt(squares).tolist(), strict=True))

    def _judged(self, model: str, rms: dict[str, float], first: int = 0) -> str:
        """Blame the shift that lies most along the model's error, since two may cancel out."""
        overlaps = self._whole.value[len(self._keys) :].reshape(len(MODELS), -1)
        own = overlaps[list(MODELS).index(model), first : MODELS[model]]
        blamed = list(ASSUMPTIONS)[first + own.argmax()]
        return (
            f'The {model} explains the motion to {rms[f"{model}.cop"]:.1f} mm of CoP. '
            f'What it misses most is {blamed} ({ASSUMPTIONS[blamed]}).'
        )

    def _verdict(self, rms: dict[str, float], holds: dict[str, bool]) -> str:
        within = f'within {self._tolerance:.0f} mm'
        simplest = next((name for name in MODELS if holds[name]), None)
        verdict = (
            f'The simplest model that holds {within} is the {simplest}.'
            if simplest
            else f'No model holds {within}. `calibrate` may tell why the forces miss the motion.'
        )
        # What a model that holds also assumes is not why the LIP fails.
        cleared = MODELS[simplest] if simplest and simplest != 'LIP' else 0
        verdict += f' {self._judged("LIP", rms, cleared)}'
        if self._source == 'model':
            verdict += ' No force is measured, so A1 and the CD are hardly tested.'
        return verdict


class _Mean:
    """A running mean, in which a new value weighs at least a given share."""

    def __init__(self) -> None:
        self.value: Array = np.zeros(0)
        self._count = 0

    def add(self, value: Array, share: float) -> None:
        self._count += 1
        before = self.value if self._count > 1 else value
        self.value = before + (value - before) * min(max(share, 1 / self._count), 1.0)
