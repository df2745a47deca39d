"""Does `check` name a planted fault first, and leave a sound robot alone?

Each robot walks a short course in MuJoCo once: stand, forward, turn, a push. A trial draws a
robot, a set of sensors and one fault that those sensors can have. Every other trial also has the
honest errors of hardware (friction, crosstalk, a crooked IMU, lost messages). A fault is named if
the first one reported has its kind and subject, and cured if `check` passes with its parameters.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.planting import PLANTERS, planters, roughen
from benchmarks.runs import Run
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, load_parameters, shipped_configs
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import course
from legged_dynamics.simulation.sensors import Readings

ROBOTS = ('go2', 'talos', 'solo12', 'g1')
SENSORS: dict[str, dict[str, object]] = {
    'wrenches and efforts': {},
    'wrenches': {'efforts': False},
    'efforts': {'feet': 'none'},
    'efforts and one-axis feet': {'feet': 'one_axis'},
    'neither': {'feet': 'none', 'efforts': False},
    'no velocities': {'velocities': False},
    'IMU with no orientation': {'imu': 'raw'},
    'no IMU': {'imu': 'none'},
    'efforts and no IMU': {'feet': 'none', 'imu': 'none'},
    'odometry': {'odometry': True},
}
DURATIONS = 1.5, 2.0, 1.0, 1.5  # s, of the course's first stages
SPANS = {'standing': (0.0, 1.5), 'walking': (1.0, 4.5), 'whole': (0.0, 6.0)}


@cache
def walked(name: str) -> tuple[Robot, Parameters, list[Readings]]:
    """Simulate a shipped config, or a URDF of example-robot-data."""
    if name in shipped_configs():
        parameters = load_parameters(name)
    else:
        parameters = load_parameters(None, {'urdf': f'package://example-robot-data/robots/{name}'})
    robot = load_robot(parameters)
    stages = [replace(s, duration=d) for s, d in zip(course(robot), DURATIONS, strict=False)]
    return robot, parameters, [tick.readings for tick in simulate(robot, parameters, stages)]


@cache
def sound_run(name: str, sensors: str, span: str) -> Run:
    robot, parameters, readings = walked(name)
    start, end = SPANS[span]
    chosen = [r for r in readings if start <= r.stamp / SECOND < end]
    return Run.simulated(robot, parameters, chosen, **SENSORS[sensors])


def false_alarms(robots: list[str], rng: np.random.Generator) -> Iterator[bool]:
    for name in robots:
        for sensors in SENSORS:
            for span in 'standing', 'whole':
                clean = sound_run(name, sensors, span)
                for run in clean, roughen(clean.copy(), rng):
                    faults = run.check().faults
                    for fault in faults:
                        print(f'False alarm, {name} {span} with {sensors}: {fault.evidence}')
                    yield bool(faults)


def trials(robots: list[str], span: str, count: int, rng: np.random.Generator) -> Counter:
    tally: Counter = Counter()
    for trial in range(count):
        name, sensors = rng.choice(robots), rng.choice(list(SENSORS))
        run = sound_run(name, sensors, span).copy()
        run = roughen(run, rng) if trial % 2 else run
        plant = rng.choice(planters(run))
        kind, subject = plant.__name__, plant(run, rng)
        faults = run.check().faults
        named = bool(faults) and (faults[0].kind, faults[0].subject) == (kind, subject)
        curable = named and bool(faults[0].cure)
        cured = curable and not run.configure(dict(faults[0].cure)).check().faults
        outcome = [True, named, named and len(faults) == 1, curable, cured]
        tally.update((row, i) for row in (kind, 'all') for i, hit in enumerate(outcome) if hit)
        if not outcome[2] or curable != cured:
            found = ', '.join(f'{fault.kind} of {fault.subject}' for fault in faults) or 'nothing'
            print(f'{Path(name).stem} with {sensors}, {kind} of {subject}: found {found}')
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument('--robots', nargs='+', default=list(ROBOTS))
    parser.add_argument('--trials', type=int, default=300)
    parser.add_argument('--span', choices=('walking', 'standing'), default='walking')
    parser.add_argument('--seed', type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)

    tally = trials(arguments.robots, arguments.span, arguments.trials, rng)
    table = Table('Fault', 'Planted', 'Named first', 'And alone', 'Has parameters', 'Cured')
    for kind in [*(plant.__name__ for plant in PLANTERS), 'all']:
        table.add_row(kind, *(str(tally[kind, column]) for column in range(5)))
    Console().print(table)
    print(f'Named first: {tally["all", 1] / tally["all", 0]:.1%}')
    alarms = list(false_alarms(arguments.robots, rng))
    print(f'Sound runs with a fault raised: {sum(alarms)} of {len(alarms)}')

    run = sound_run(arguments.robots[0], 'wrenches and efforts', 'whole')
    records, began = run.records(), time.process_time()
    run.check(records)
    share = (time.process_time() - began) / sum(DURATIONS)
    print(f'CPU time of a check, against the time that its data span: {share:.3f}')


if __name__ == '__main__':
    main()
