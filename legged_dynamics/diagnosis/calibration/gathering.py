"""Recorded messages as intervals, and which unknowns those can say anything about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.intervals import Interval, Intervals
from legged_dynamics.estimation.estimator import Estimator
from legged_dynamics.model import Robot
from legged_dynamics.model.mechanism import STICTION
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.sensors import Sensors
from legged_dynamics.sensing.wire import Record

PERIOD = 0.01  # s
SETTLING = 0.2  # s after a start or a gap, while the base's estimate finds its feet
MOVING = 0.05  # of the time, each way, for a joint's friction to show


@dataclass(frozen=True)
class Gathered:
    sensors: Sensors
    intervals: list[Interval]

    @property
    def moved(self) -> Mask:
        """Which joints went both ways, fast enough to slide."""
        velocities = np.array([interval.state.velocities for interval in self.intervals])
        ways = [(sign * velocities > 2 * STICTION).mean(axis=0) > MOVING for sign in (1, -1)]
        return np.asarray(ways[0] & ways[1])


def gather(robot: Robot, parameters: Parameters, messages: Iterable[Record]) -> Gathered:
    """Estimate without the running checks, which would stop the forces that are to be fitted."""
    estimator, cutter = Estimator(robot, parameters), Intervals(robot, PERIOD)
    intervals: list[Interval] = []
    settled, steps = 0.0, np.zeros(6)
    nudges: list[tuple[Interval, Array]] = []

    def answer(sample: Sample) -> None:
        nonlocal settled
        if (estimate := estimator.update(sample)) is None:
            return
        steps[:] += estimator.base_step
        estimator.correct(estimate)
        if interval := cutter.add(estimate):
            settled = interval.joined * settled + interval.duration
            interval.joined = settled > SETTLING + interval.duration
            if settled > SETTLING:
                intervals.append(interval)
                if sample.imu and sample.imu.acceleration is not None and not sample.odometry:
                    nudges.append(
                        (interval, interval.acceleration[:6] - steps / interval.duration)
                    )
            steps[:] = 0.0

    sensors = Sensors(robot, parameters, answer)
    for topic, data, arrival in messages:
        if topic in sensors.topics:
            sensors.receive(topic, data, arrival)
    sensors.flush()
    # The feet's corrections of the base follow the gait, so they would pass for a payload. Only
    # their mean is kept, which is the accelerometer's bias.
    bias = np.mean([nudge for _, nudge in nudges], axis=0) if nudges else 0.0
    for interval, nudge in nudges:
        interval.acceleration[:6] -= nudge - bias
    return Gathered(sensors, intervals)
