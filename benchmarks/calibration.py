"""Plants a 2 kg payload on the simulated Go2, at random, and sees how well `calibrate` finds it.

The torque error is against MuJoCo's, with the forces taken from the wrenches and from the model
alone. Only in the second do the torques depend on a payload on the trunk.
"""

import argparse
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.calibration import calibrate
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import Parameters, load_parameters, updated
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.sensing.wire import Record
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import course

MASS = 2.0
BOX = (-0.15, -0.05, 0.05), (0.15, 0.05, 0.15)  # on the robot's back
STAGES = ('stand', 'forward', 'turn', 'stop')


def torque_error(
    parameters: Parameters, messages: Sequence[Record], truth: Mapping[int, Array]
) -> float:
    """Return the RMS error of the estimated torques in N·m."""
    errors = []

    def score(estimate: Estimate) -> None:
        if estimate.torques is not None:
            errors.append(estimate.torques - truth[estimate.stamp])

    pipeline = Pipeline(load_robot(parameters), parameters, score)
    for message in messages:
        pipeline.receive(*message)
    return float(np.sqrt(np.mean(np.square(errors))))


def trial(seed: int, feet: str, torques: bool) -> list[str]:
    position = np.random.default_rng(seed).uniform(*BOX)
    planted = {'payload.mass': MASS, 'payload.position': position.tolist()}
    nominal = load_parameters('go2', {'simulator.seed': seed, 'simulator.sensors.feet': feet})
    actual = updated(nominal, planted)
    robot, messages, truth = load_robot(actual), [], {}
    for tick in simulate(robot, actual, course(robot, STAGES)):
        messages += [(each.topic, each.data, tick.truth.stamp) for each in tick.messages]
        truth[tick.truth.stamp] = tick.truth.torques
    robot, start = load_robot(nominal), time.process_time()
    found = {each.name: each for each in calibrate(robot, nominal, messages).corrections}
    cost = (time.process_time() - start) / (max(truth) / 1e9)
    mass, place = found['payload.mass'], found['payload.position']
    row = [
        f'{1e3 * (mass.value - MASS):+.0f} ± {1e3 * mass.deviation:.0f}',
        f'{1e3 * np.linalg.norm(place.value - position):.1f} ± '
        f'{1e3 * np.linalg.norm(place.deviation):.1f}',
        str(len(found) - 2),
        f'{cost:.2f}',
    ]
    values: dict[str, Any] = {name: each.value.tolist() for name, each in found.items()}
    for source in ('wrenches', 'model') * torques:
        before, after, best = (
            torque_error(updated(nominal, {**given, 'contact_source': source}), messages, truth)
            for given in ({}, values, planted)
        )
        row.append(f'{before / best:.3f} → {after / best:.3f}')
    return row


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seeds', type=int, nargs='+', default=range(5))
    parser.add_argument('--feet', nargs='+', default=('wrench', 'none'), help='the foot sensors')
    arguments = parser.parse_args(argv)
    table = Table(
        'Feet',
        'Seed',
        'Mass error (g)',
        'Position error (mm)',
        'False finds',
        'CPU s per s',
        "Torque error ÷ true model's: wrenches",
        'model',
        caption='± is the deviation that calibrate gives. Torque errors are before → after.',
    )
    for feet in arguments.feet:
        for seed in arguments.seeds:
            table.add_row(feet, str(seed), *trial(seed, feet, torques=feet == 'wrench'))
    Console(width=120).print(table)


if __name__ == '__main__':
    main()
