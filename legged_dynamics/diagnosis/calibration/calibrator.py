"""From recorded messages to corrections, and to what the recording could not tell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from legged_dynamics.diagnosis.calibration import unknowns as kinds
from legged_dynamics.diagnosis.calibration.corrections import Correction, Corrections
from legged_dynamics.diagnosis.calibration.equations import Equations
from legged_dynamics.diagnosis.calibration.gathering import Gathered, gather
from legged_dynamics.diagnosis.calibration.regression import Regression
from legged_dynamics.diagnosis.calibration.selection import Fit, Selection
from legged_dynamics.diagnosis.calibration.unknowns import HEFT, Unknown
from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.wire import Record
from legged_dynamics.status import Level

FEWEST_WINDOWS = 10
WEIGHING = 0.001  # the deviation of a weighed mass, as a share of it


class CalibrationError(LeggedDynamicsError):
    """A recording holds too little to fit, or no calibration explains it."""


@dataclass(frozen=True)
class Calibration:
    seconds: float  # of data that was used
    unexplained: tuple[float, float]  # before and after, as a share of the weight
    corrections: list[Correction]
    confirmed: list[Unknown]  # the data tells them, and agrees with the config
    assumed: list[Unknown]  # changed as the simplest explanation, though others fit too
    rivals: list[tuple[Unknown, Unknown]]  # one of the two is off, so neither is changed
    untold: list[Unknown]  # the data cannot separate them from the rest
    scale_doubt: float  # kg: the mass's deviation if all sensors may be off by one factor


def calibrate(
    robot: Robot, parameters: Parameters, messages: Iterable[Record], mass: float | None = None
) -> Calibration:
    """Fit a recording. `mass` is the whole robot's in kg, if it has been weighed."""
    data = gather(robot, parameters, messages)
    equations = Equations(robot, parameters, data.sensors.wrenches)
    regression, unknowns = Regression(equations, data.intervals), equations.unknowns
    if regression.windows < FEWEST_WINDOWS:
        raise CalibrationError(_lack(data))
    free, weights = set(regression.present), unknowns.of(*kinds.WEIGHTS)
    if mass is not None:
        row = np.zeros(len(unknowns) + 1)
        row[[*sorted(weights), -1]] = 1.0, robot.mass - parameters.payload.mass, mass - robot.mass
        regression.impose(row / (WEIGHING * mass))
    still = {i for kind in kinds.OF_MOTION for i in unknowns.columns[kind][~data.moved].tolist()}
    selection = Selection(regression, unknowns, sorted(free - still))

    fit = selection.best()
    _refuse_flips(unknowns, fit)
    rivals = {i: r for i in sorted(fit.chosen) if (r := selection.rival(fit, i)) is not None}
    doubtful, moments = {*rivals, *rivals.values()}, unknowns.of(kinds.MOMENT)
    heavy = abs(parameters.payload.mass + fit.solution[HEFT]) > unknowns.sizes('useful')[HEFT]
    if weights & doubtful:
        doubtful |= moments
    elif heavy and fit.solution[[HEFT, *moments]].any():
        fit = _placed(selection, fit, moments)
    accepted = fit.chosen - doubtful

    # Only the legs' own inertia tells the mass from one factor on all sensors: that is said apart.
    common = unknowns.of(*kinds.COMMON) & free
    told = selection.told((*kinds.WEIGHTS, *kinds.COMMON))
    told |= selection.told((kinds.MASSES, *kinds.SCALES)) & {HEFT}
    told |= set() if mass is None else weights
    rest = free - accepted - doubtful - common - unknowns.of(kinds.MASSES, *kinds.HIDDEN)
    changed = {unknowns[index].parameter for index in accepted}
    return Calibration(
        seconds=sum(interval.duration for interval in data.intervals),
        unexplained=(
            regression.unexplained(0 * fit.solution),
            regression.unexplained(fit.solution),
        ),
        corrections=Corrections(robot, parameters, unknowns).of(fit, accepted),
        confirmed=[each for each in unknowns.at(rest & told) if each.parameter not in changed],
        assumed=unknowns.at(accepted - told - common - moments),
        rivals=[(unknowns[index], unknowns[rival]) for index, rival in rivals.items()],
        untold=unknowns.at(rest - told),
        scale_doubt=math.sqrt(
            selection.solve((fit.chosen - weights) | common | ({HEFT} & free)).covariance[
                HEFT, HEFT
            ]
        )
        * (mass is None),
    )


def _refuse_flips(unknowns: kinds.Unknowns, fit: Fit) -> None:
    for index in sorted(unknowns.of(*kinds.SCALES)):
        if fit.solution[index] < -1.0:
            raise CalibrationError(
                f'{unknowns[index]} comes out with the opposite sign, which is a matter of '
                'wiring. Run `legged-dynamics check` first.'
            )


def _placed(selection: Selection, fit: Fit, moments: set[int]) -> Fit:
    """Fit each coordinate of a payload that the data tells, even where it is near zero."""
    for index in sorted(moments.intersection(selection.candidates)):
        trial = selection.solve(fit.chosen | {index})
        fit = trial if selection.tells(trial, index) and selection.is_firm(trial) else fit
    return fit


def _lack(data: Gathered) -> str:
    trigger = data.sensors.joints.trigger
    for status in data.sensors.health(trigger.arrival):
        if status.level > Level.OK and not data.intervals:
            return f'{status.name}: {status.message} Run `legged-dynamics check`.'
    if len(data.intervals) < 10 * FEWEST_WINDOWS:
        return 'under a second of unbroken data. Record ten seconds or more, in motion.'
    return 'calibration needs joint efforts or six-axis foot wrenches, and this data has neither.'
