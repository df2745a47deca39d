"""Do the planner's references make robots walk? In MuJoCo, on the state estimated from noise.

course   five robots walk the demo's course. Each seed also draws the push's moment and side.
others   the same for every other robot of example-robot-data with three or more joints a leg.
speed    a command is held for 60 s. The true speed of each 10 s must be within 10% of it.

A course also scores the measured CoP against the reference being followed, push included.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, load_parameters, shipped_configs
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import CommandedPath, Stage, course
from legged_dynamics.simulation.world import SimulationError

ROBOTS = ('go2', 'anymal_c', 'solo12', 'talos', 'g1')
OTHERS = (
    'go1',
    'a1_description/urdf/a1.urdf',
    'laikago_description/urdf/laikago.urdf',
    'b1_description/urdf/b1.urdf',
    'b1_description/urdf/b1-z1.urdf',
    'anymal_b_simple_description/robots/anymal.urdf',
    'anymal_b_simple_description/robots/anymal-kinova.urdf',
    'hyq_description/robots/hyq_no_sensors.urdf',
    'g1_description/urdf/g1_29dof_with_hand_rev_1_0.urdf',
    'talos_data/robots/talos_full_v2.urdf',
    'romeo_description/urdf/romeo.urdf',
    'icub_description/robots/icub.urdf',
    'simple_humanoid_description/urdf/simple_humanoid.urdf',
    'human_description/robots/human.urdf',
    'alexander_description/urdf/alexander_v1.lowerBodyOnly.urdf',
    'bolt_description/robots/bolt.urdf',
)
SPEEDS = (('go2', 0.5), ('go2', 1.0), ('talos', 0.2), ('talos', 0.4))
RUN_UP, HELD, WINDOW = 5, 60, 10  # s


def load(name: str, seed: int) -> tuple[Robot, Parameters]:
    values: dict[str, object] = {'simulator.seed': seed}
    if name not in shipped_configs():
        values['urdf'] = f'package://example-robot-data/robots/{name}'
    parameters = load_parameters(name if name in shipped_configs() else None, values)
    return load_robot(parameters), parameters


def seeded_course(robot: Robot, seed: int) -> list[Stage]:
    stand, forward, turn, push, stop = course(robot)
    wait = replace(forward, duration=np.random.default_rng(seed).uniform(0, 1))
    if seed % 2 and push.push:
        push = replace(push, push=(push.push[0], -push.push[1]))
    return [stand, forward, turn, wait, push, stop]


def walk_course(name: str, seed: int) -> list[float]:
    """Return the greatest distance from the commanded path, and the CoP's RMS error."""
    robot, parameters = load(name, seed)
    path, measured, errors, distance = CommandedPath(robot), [], [], 0.0

    def measure(estimate: Estimate) -> None:
        if estimate.cop is not None:
            measured.append(estimate.cop)

    for tick in simulate(robot, parameters, seeded_course(robot, seed), measure):
        path.check(tick.stage, tick.truth)
        distance = max(distance, path.distance)
        if measured:
            errors.append(np.sum(np.square(measured.pop() - tick.reference.cop)[:2]))
    return [distance, float(np.sqrt(np.mean(errors)))]


def hold_speed(name: str, speed: float, seed: int) -> list[float]:
    """Return the true speed of the CoM over each window."""
    robot, parameters = load(name, seed)
    ticks = simulate(robot, parameters, [Stage(RUN_UP + HELD, (speed, 0, 0))])
    marks = [t.truth.com[:2] for t in ticks if t.truth.stamp % (WINDOW * 10**9) == RUN_UP * 10**9]
    return list(np.linalg.norm(np.diff(marks, axis=0), axis=1) / WINDOW)


def attempt(run: Callable[..., list[float]], *arguments: object) -> list[float] | None:
    try:
        return run(*arguments)
    except SimulationError as error:
        Console(stderr=True).print(f'seed {arguments[-1]}: {error}', markup=False)
        return None


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument('--rows', nargs='+', choices=('course', 'others', 'speed'))
    parser.add_argument('--robots', nargs='+', help='only these, named as in the table')
    parser.add_argument('--seeds', nargs='+', type=int, default=range(10), help='by default 0-9')
    parser.add_argument('--jobs', type=int, help='processes; by default one for each core')
    arguments = parser.parse_args(argv)
    cases = [('course', name, 0.0) for name in ROBOTS] + [('speed', *case) for case in SPEEDS]
    cases += [('others', name, 0.0) for name in OTHERS]
    table = Table('Robot', 'Task', 'Passed', 'Over all seeds')
    with Pool(arguments.jobs) as pool:
        for row, name, speed in cases:
            label = Path(name).stem
            if row not in (arguments.rows or [row]) or label not in (arguments.robots or [label]):
                continue
            task = (hold_speed, name, speed) if speed else (walk_course, name)
            runs = pool.starmap(attempt, [(*task, seed) for seed in arguments.seeds], 1)
            results = np.array([run for run in runs if run])
            passed, figures = summary(results, speed) if len(results) else (0, '')
            goal = f'{speed} m/s' if speed else 'course'
            table.add_row(label, goal, f'{passed} of {len(runs)}', figures)
    Console(width=120).print(table)


def summary(results: np.ndarray, speed: float) -> tuple[int, str]:
    if speed:
        held = (abs(results / speed - 1) <= 0.1).all(axis=1)
        return held.sum(), f'{results.min():.3f} to {results.max():.3f} m/s'
    distances, errors = results.T
    return len(results), (
        f'at most {distances.max():.2f} m off the path; CoP error '
        f'{1e3 * errors.mean():.1f} mm RMS, worst seed {1e3 * errors.max():.1f} mm'
    )


if __name__ == '__main__':
    main()
