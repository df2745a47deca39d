"""One replan, from state to finished plan, against PlaCo and qpmpc.

Our states are those estimated while a robot walks in MuJoCo and is pushed. `calm` is the mean over
all replans of the steady walk, and `pushed` over those after the push that need ProxSuite. A
replan counts as finished once its CoP and CoM are known at 32 steps of 50 ms. Rounds alternate
between the peers and us, and each time is the median over the rounds.
"""

import argparse
import json
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from legged_dynamics.estimation.bodies import Bodies
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.planning import Plan, Planner
from legged_dynamics.ros.plan_messages import PlanWriter
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage

PEERS = Path(__file__).parents[1] / 'out' / 'replan_peers'
REQUIREMENTS = ('placo==0.13.0', 'qpmpc==3.3.0', 'proxsuite==0.8.4')
STEPS = [0.05 * step for step in range(1, 33)]
# Each robot's speed, and the push forward and to the left, in m/s.
WALKS = {'talos': (0.2, (0.1, 0.25)), 'go2': (0.5, (0.3, 1.0))}
STEADY, PUSHED, END = 2.0, 4.4, 5.4  # s


def peers_python() -> Path:
    """Return the interpreter that has the peers, which pin another Pinocchio than ours."""
    python, done = PEERS / 'bin' / 'python', PEERS / 'requirements.txt'
    if not done.exists() or done.read_text().split() != list(REQUIREMENTS):
        venv.create(PEERS, with_pip=True, clear=True)
        subprocess.run([python, '-I', '-m', 'pip', 'install', '-q', *REQUIREMENTS], check=True)
        done.write_text('\n'.join(REQUIREMENTS))
    return python


class Walk:
    """A recorded walk, which a new planner replays to the same plans."""

    def __init__(self, name: str) -> None:
        self.speed, push = WALKS[name]
        self.parameters = load_parameters(name)
        self.robot = load_robot(self.parameters)
        self.writer = PlanWriter([foot.name for foot in self.robot.feet], 'world')
        self.states: list[Bodies] = []
        stages = [Stage(PUSHED, (self.speed, 0, 0)), Stage(END - PUSHED, (self.speed, 0, 0), push)]
        for _ in simulate(self.robot, self.parameters, stages, self._record):
            pass

    def replay(self, finish: Callable[[Plan], object]) -> dict[str, list[float]]:
        planner = Planner(self.robot, self.parameters)
        times: dict[str, list[float]] = {'calm': [], 'pushed': []}
        for bodies in self.states:
            solved = planner.status().values['constrained replans']
            start = time.perf_counter()
            planner.command(self.speed)
            if plan := planner.update(bodies):
                finish(plan)
            elapsed = time.perf_counter() - start
            if STEADY <= bodies.stamp / SECOND < PUSHED:
                times['calm'].append(elapsed)
            elif bodies.stamp / SECOND > PUSHED:
                constrained = planner.status().values['constrained replans'] != solved
                times['pushed'] += [elapsed] * constrained
        return times

    def _record(self, estimate: Estimate) -> None:
        period = round(self.parameters.planner.period * SECOND)
        due = not self.states or estimate.stamp // period > self.states[-1].stamp // period
        if due and (bodies := estimate.bodies):
            arrays = bodies.poses.copy(), bodies.twists.copy(), bodies.wrenches.copy()
            self.states.append(Bodies(bodies.stamp, *arrays))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--rounds', type=int, default=15)
    rounds = parser.parse_args().rounds
    walks = {name: Walk(name) for name in WALKS}
    results: dict[str, list[dict[str, list[float]]]] = {}
    command = [peers_python(), '-I', Path(__file__).with_name('replan_peers.py')]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as peers:
        assert peers.stdin and peers.stdout
        for _ in range(rounds):
            print(file=peers.stdin)
            if not (line := peers.stdout.readline()):
                sys.exit('The peers failed.')
            times = json.loads(line)
            for name, walk in walks.items():
                times[f'ours, {name}'] = walk.replay(lambda plan: plan.pendulum.sample(STEPS))
            for name, walk in walks.items():
                times[f'ours, {name}, with feet, as a message'] = walk.replay(walk.writer.plan)
            for name, cases in times.items():
                results.setdefault(name, []).append(cases)

    table = Table('Planner', 'Calm (µs)', "Of PlaCo's", 'Pushed (µs)', "Of PlaCo's")
    means = {
        name: [np.median([run[case] for run in runs], axis=0).mean() for case in runs[0]]
        for name, runs in results.items()
    }
    for name, row in means.items():
        pairs = zip(row, means['PlaCo'], strict=True)
        table.add_row(name, *(c for t, p in pairs for c in (f'{1e6 * t:.0f}', f'{t / p:.2f}')))
    Console(width=120).print(table)


if __name__ == '__main__':
    main()
