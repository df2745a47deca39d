"""The largest sideways impulse that a robot survives, with footholds adapted and with them fixed.

In MuJoCo, on the state estimated from noisy sensors. The push lasts 0.1 s and acts on the base.
A seed sets the noise, the side and the moment in the gait's cycle. A robot has survived if it is
upright 3 s later, and the largest impulse is found by bisection.
"""

import argparse
import math
from multiprocessing import Pool

import numpy as np
from rich.console import Console
from rich.table import Table

from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.planning.tuning import Tuning
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.world import SimulationError

CASES = ('go2:0.5', 'talos:0.2', 'go2:0', 'talos:0')
AFTER = 3.0  # s
LEAST, MOST, HALVINGS = 0.02, 1.28, 6  # impulses over mass √(g leg); the answer is good to 7%


def largest(name: str, speed: float, adapts: bool, seed: int) -> float:
    """Return the largest impulse that was survived, in N·s."""
    values = {'simulator.seed': seed, 'planner.adapt_footholds': adapts}
    parameters = load_parameters(name, values)
    robot = load_robot(parameters)
    tuning, unit = Tuning(robot, parameters.planner), math.sqrt(robot.gravity * robot.leg_length)
    phase = seed * (math.sqrt(5) - 1) / 2 % 1  # evenly spread, for any number of seeds
    before = tuning.lead + (1 + phase) * tuning.gait.cycle if speed else 0.5
    low, high = LEAST * unit, MOST * unit
    for _ in range(HALVINGS):
        push, walk = math.sqrt(low * high), (speed, 0.0, 0.0)
        stages = [Stage(before, walk), Stage(AFTER, walk, (0.0, push * (-1) ** seed))]
        try:
            for _ in simulate(robot, parameters, stages):
                pass
            low = push
        except SimulationError:
            high = push
    return robot.mass * low


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('cases', nargs='*', default=CASES, help='CONFIG:SPEED, in m/s')
    parser.add_argument('--seeds', type=int, default=10)
    parser.add_argument('--jobs', type=int, help='processes; by default one for each core')
    arguments = parser.parse_args()
    table = Table('Robot', 'Speed (m/s)', 'Adapted (N·s)', 'Fixed (N·s)', 'Ratio')
    table.caption = 'Means over the seeds, with the least and greatest'
    with Pool(arguments.jobs) as pool:
        for case in arguments.cases:
            name, _, speed = case.rpartition(':')
            seeds = range(arguments.seeds)
            runs = [(name, float(speed), adapts, s) for adapts in (True, False) for s in seeds]
            adapted, fixed = np.reshape(pool.starmap(largest, runs, 1), (2, -1))
            columns = (
                (adapted.mean(), adapted),
                (fixed.mean(), fixed),
                (adapted.mean() / fixed.mean(), adapted / fixed),
            )
            cells = [
                f'{mean:.2f} ({each.min():.2f} to {each.max():.2f})' for mean, each in columns
            ]
            table.add_row(name, speed, *cells)
    Console(width=120).print(table)


if __name__ == '__main__':
    main()
