"""The estimator against MuJoCo's truth and the textbook, with default parameters.

Torque is scored with wrenches, and force with efforts alone; the IMU gives no orientation. Each is
the RMS error as a share of the true RMS, then as a ratio to the best textbook method's.
"""

import argparse

import pytest
from rich.console import Console
from rich.table import Table
from support import recordings, robots
from support.scoring import SENSOR_SETS, estimated, read, score, sensor_set
from support.trot import open_loop_trot

from benchmarks.textbook import best_errors
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import updated
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage, course

SEED = {'simulator.seed': 7}


def trot(**options):
    return lambda robot, parameters: open_loop_trot(robot, parameters, 10, **options)


def walk(seconds=10, speed=None):
    def truths(robot, parameters):
        velocity = (speed, 0, 0) if speed else course(robot, ['forward'])[0].velocity
        stages = [Stage(0.5), Stage(seconds - 0.5, velocity)]
        return (tick.truth for tick in simulate(robot, parameters, stages))

    return truths


# Name, robot, motion, parameters, and the factor by which the URDF's masses are wrong.
RUNS = {
    'tuned': [
        ('Go2, open-loop trot', 'go2', trot(), {}, 1),
        ('Go2, planned trot', 'go2', walk(speed=0.5), {}, 1),
        ('Solo12, open-loop trot', 'solo12', trot(), {}, 1),
        ('Talos, walk', 'talos', walk(speed=0.2), {}, 1),
    ],
    'untuned': [
        ('Go2, dragging trot', 'go2', trot(smooth=True, lift=0.25), {}, 1),
        ('Go1, open-loop trot', 'go1', trot(speed=0.3), {}, 1),
        ('ANYmal C, open-loop trot', 'anymal_c', trot(speed=0.15), {}, 1),
        ('Go2, crawl', 'go2', walk(speed=0.1), {'planner.gait': 'crawl'}, 1),
        ('G1, walk', 'g1', walk(), {}, 1),
        ('Go2, 3× the noise', 'go2', trot(), {'simulator.noise.scale': 3}, 1),
        ('Go2, 1 kHz', 'go2', trot(), {'simulator.rate': 1000}, 1),
        ('Go2, 200 Hz', 'go2', walk(speed=0.5), {'simulator.rate': 200}, 1),
        ('Go2, masses 10% high', 'go2', trot(), {}, 1.1),
        ('Go2, masses 10% low', 'go2', trot(), {}, 0.9),
    ],
    'height': [
        ('Go2, open-loop, 60 s', 'go2', lambda r, p: open_loop_trot(r, p, 60), {}, 1),
        ('Go2, soft ground, 60 s', 'go2', walk(60, 0.3), {'simulator.ground.softness': 0.02}, 1),
        (
            'Go2, up an 8 cm step',
            'go2',
            walk(10, 0.25),
            {'simulator.ground.step_height': 0.08, 'planner.step_height': 0.13},
            1,
        ),
    ],
}


def compare(title, config, motion, overrides, mass):
    parameters = robots.parameters(config, {**SEED, **overrides})
    robot, believed = load_robot(parameters), load_robot(parameters)
    for joint, inertia in enumerate(believed.model.inertias):
        believed.model.inertias[joint] = type(inertia).FromDynamicParameters(
            mass * inertia.toDynamicParameters()
        )
    believed.mass, believed.weight = mass * robot.mass, mass * robot.weight
    truths = list(motion(robot, parameters))
    readings = read(robot, parameters, truths)
    torque, force = best_errors(believed, truths, readings)
    sensed, driven = (
        score(truths, estimated(believed, updated(parameters, sensor_set(name)), readings))
        for name in ('wrenches', 'efforts')
    )
    return (
        title,
        f'{sensed.torque:.1%}, {sensed.torque / torque:.2f}×',
        f'{driven.force:.1%}, {driven.force / force:.2f}×',
        f'{sensed.contacts:.1%} / {driven.contacts:.1%}',
        f'{sensed.drift:.1%} / {driven.drift:.1%}',
        f'{1e3 * sensed.height:+.1f} / {1e3 * driven.height:+.1f}',
    )


def sensor_rows():
    parameters, robot = robots.parameters('go2', SEED), robots.robot('go2')
    truths = list(trot()(robot, parameters))
    readings = read(robot, parameters, truths)
    for name in SENSOR_SETS:
        s = score(truths, estimated(robot, updated(parameters, sensor_set(name)), readings))
        shares = (f'{share:.1%}' for share in (s.torque, s.force, s.contacts, s.drift))
        yield name, *shares, f'{1e3 * s.height:+.1f}'


def show(title, rows):
    table = Table(title, 'Torque', 'Force', 'Contacts right', 'Drift', 'Height drift (mm)')
    for row in rows:
        table.add_row(*row)
    Console(width=120).print(table)


def main():
    parts = [*RUNS, 'sensors', 'recordings']
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--parts', nargs='+', choices=parts, default=parts)
    for part in parser.parse_args().parts:
        if part in RUNS:
            show(f'{part} (pairs: wrenches / efforts)', (compare(*run) for run in RUNS[part]))
        elif part == 'sensors':
            show('Go2, open-loop trot', sensor_rows())
        else:
            try:
                knee, force = recordings.hop_errors()
                print(f'leg_hop: knee torque {knee:.3f} N·m, force from efforts {force:.2f} N')
                print(f'icub_walk: base position {1e3 * recordings.walk_error():.1f} mm')
            except pytest.skip.Exception as reason:
                print(f'Skipped: {reason}')


if __name__ == '__main__':
    main()
