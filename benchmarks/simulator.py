"""The simulator node's CPU per sample, beside the bare MuJoCo steps that a sample takes.

The node walks in lockstep with the dynamics node and the planner, over real topics and as fast
as they allow. A run that only stands is subtracted, which leaves out start-up.
"""

import os
import subprocess
import sys
import time

import mujoco
from rich.console import Console
from rich.table import Table

from benchmarks.rig import product
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.simulation.course import course
from legged_dynamics.simulation.world import World

WALK = ['forward', 'turn']


def node_time(config: str, stages: list[str]) -> float:
    """Return the CPU seconds of a simulator node's whole life."""
    options = ['-p', f'simulator.course:={stages}', '-p', 'simulator.speed:=1000']
    *others, simulator = (
        subprocess.Popen(
            [sys.executable, *product(config, node), *options], stderr=subprocess.DEVNULL
        )
        for node in ('dynamics', 'lip_planner', 'simulator')
    )
    try:
        _, status, usage = os.wait4(simulator.pid, 0)
    finally:
        for process in (*others, simulator):
            process.terminate()
            process.wait()
    if status:
        raise RuntimeError(f'The simulator failed on {config}.')
    return usage.ru_utime + usage.ru_stime


def physics_time(world: World) -> float:
    """Return the CPU seconds that MuJoCo takes over one sample, with the feet on the ground."""
    robot, spent = world.robot, []
    steps = round(1e-9 * world.period / world.model.opt.timestep)
    for _ in range(100):
        world.place(robot.standing, robot.standing_state().base_pose)
        start = time.process_time()
        mujoco.mj_step(world.model, world.data, 10 * steps)
        spent.append((time.process_time() - start) / 10)
    return sum(spent) / len(spent)


def main() -> None:
    table = Table('Robot', 'Node (µs)', 'MuJoCo alone (µs)', 'Ratio', 'Of a core in real time')
    for config in ('go2', 'talos'):
        parameters = load_parameters(config)
        robot, rate = load_robot(parameters), parameters.simulator.rate
        samples = rate * sum(stage.duration for stage in course(robot, WALK))
        node = (node_time(config, ['stand', *WALK]) - node_time(config, ['stand'])) / samples
        bare = physics_time(World(robot, parameters))
        figures = f'{1e6 * node:.0f}', f'{1e6 * bare:.0f}', f'{node / bare:.1f}'
        table.add_row(config, *figures, f'{node * rate:.0%}')
    Console().print(table)


if __name__ == '__main__':
    main()
