"""A short simulated trot, and a pipeline to play it into, with or without faults."""

from functools import cache
from types import SimpleNamespace

import numpy as np
from support import robots

from benchmarks.faults import each, shifted, stamp_of
from legged_dynamics.model import load_robot
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.planning import Planner
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage

RATE = 250
PERIOD = SECOND // RATE
START = 100 * SECOND
WALL = 1_700_000_000 * SECOND  # arrivals are on another clock than the stamps


@cache
def ticks():
    """Return 2.2 s of a Go2 that stands and then trots."""
    overrides = {'simulator.sensors.odometry': True}
    parameters = robots.parameters('go2', overrides)
    stages = [Stage(0.2), Stage(2.0, (0.3, 0.0, 0.0))]
    run = [t for t in simulate(robots.robot('go2'), parameters, stages) if t.messages]
    return run[:: round(parameters.simulator.rate / RATE)]


def trot(*without, odometry=False):
    """Return the trot's samples, less the topics that start as one of `without` does."""
    samples = _samples()
    for topic in without + ('odometry',) * (not odometry):
        samples = each(samples, topic, lambda message: [])
    return samples


@cache
def _samples():
    samples = [tick.messages for tick in ticks()]
    return shifted(samples, START - stamp_of(samples[0][0]))


class Run:
    """Plays samples one period apart. `rows` has each answer by the index it was given at."""

    def __init__(self, samples=(), parameters=None, plan=False, robot='go2'):
        self.parameters = robots.parameters(robot, parameters)
        self.robot = load_robot(self.parameters) if parameters else robots.robot(robot)
        self.pipeline = Pipeline(self.robot, self.parameters, self._keep)
        self.planner = Planner(self.robot, self.parameters) if plan else None
        self.rows, self.plans, self.index = [], [], 0
        self.play(samples)

    @property
    def now(self):
        return WALL + self.index * PERIOD

    def play(self, samples):
        for sample in samples:
            for place, message in enumerate(sample):
                if message.topic in self.pipeline.topics:
                    self.pipeline.receive(message.topic, message.data, self.now + 1000 * place)
            self.index += 1
        return self

    def complaints(self):
        """Return the message of each status that is not OK, by its name."""
        return {s.name: s.message for s in self.pipeline.health(self.now) if s.level}

    def values(self, name):
        return next(s.values for s in self.pipeline.health(self.now) if s.name == name)

    def column(self, name, start=0):
        return np.array([getattr(row, name) for row in self.rows if row.index >= start])

    def assert_sane(self):
        """Assert that every number given is finite, and within what the robot could meet."""
        weight = self.robot.weight
        bounds = {'torques': 30 * weight, 'wrenches': 100 * weight, 'com': 1e3, 'velocity': 50}
        for name in ('torques', 'external', 'wrenches', 'com', 'velocity', 'cop', 'capture_point'):
            values = [value for row in self.rows if (value := getattr(row, name)) is not None]
            assert np.abs(values).max(initial=0) < bounds.get(name, 1e4), name

    def assert_like(self, other, last=30):
        """Assert that the last answers agree, as far as a robot's own senses can tell."""
        ours, theirs = self.rows[-last:], other.rows[-last:]
        assert [self.index - row.index for row in ours] == [other.index - r.index for r in theirs]
        for name, tolerance in ('torques', 1.0), ('velocity', 0.05), ('height', 0.01):
            errors = [
                np.ravel(getattr(a, name) - getattr(b, name))
                for a, b in zip(ours, theirs, strict=True)
            ]
            assert np.median(np.abs(errors).max(axis=-1, initial=0)) < tolerance, name

    def _keep(self, estimate):
        if self.planner and self.planner.due(estimate.stamp) and (bodies := estimate.bodies):
            self.plans.append(self.planner.update(bodies))
        row = SimpleNamespace(
            index=self.index,
            stamp=estimate.stamp,
            sample=estimate.sample,
            source=estimate.source,
            torques=estimate.torques,
            external=estimate.external_torques,
            wrenches=estimate.wrenches,
            pose=estimate.state.base_pose,
            velocity=estimate.state.base_twist[:3],
            com=estimate.com.copy(),
            height=estimate.com[2] - estimate.dynamics.foot_positions[:, 2].min(),
            cop=estimate.cop,
            capture_point=estimate.capture_point,
        )
        self.rows.append(row)
