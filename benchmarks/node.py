"""The nodes against a tutorial-style one, as separate processes over real DDS.

A simulated walk is played at 1 kHz, each sample as a burst that ends with `joint_states`.
Contenders take turns, and each figure is the median of the rounds.
"""

import argparse
import compileall
import subprocess
import sys
import time
from functools import cache, partial
from pathlib import Path

import numpy as np

import legged_dynamics
from benchmarks.rig import TORQUES, Rig, product, tutorial, walk
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.ros.dynamics_messages import outputs
from legged_dynamics.sensing import wire

ROUNDS, SAMPLES = 5, 2500
samples = cache(partial(walk, seconds=5.0))  # so long that a round never starts it over


def cost():
    """CPU and latency, Go2, with torques, CoM and momentum subscribed."""
    first = [sample[::-1] for sample in samples('go2')]
    contenders = {
        'Tutorial node': (tutorial('go2'), samples('go2')),
        '  on EventsExecutor': (tutorial('go2', 'events'), samples('go2')),
        'dynamics_node': (product('go2'), samples('go2')),
        '  joint_states sent first': (product('go2'), first),
    }
    rounds = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, (command, played) in contenders.items():
            with Rig([command], played) as rig:
                result = rig.play(SAMPLES, 1000)
                cpu = result.cpu[0] / result.answered  # a dropped sample is less work
                rounds[name].append([cpu, *np.percentile(result.latency, [50, 99])])
    print(f'{"µs, and ratio":28}{"CPU per sample":>16}{"median latency":>16}{"99th":>16}')
    peer = np.median(rounds['Tutorial node'], axis=0)
    for name, figures in rounds.items():
        cells = zip(np.median(figures, axis=0), peer, strict=True)
        print(f'{name:28}' + ''.join(f'{ours:9.0f} {ours / its:5.2f}×' for ours, its in cells))


def rate():
    """The highest rate at which 99.9% of 2 s of samples are answered, in one of three tries."""
    best = {}
    for name, command in ('Tutorial node', tutorial('go2')), ('dynamics_node', product('go2')):
        with Rig([command], samples('go2')) as rig:
            best[name] = 0.0
            for asked in 500 * 1.2 ** np.arange(20):
                tries = (rig.play(round(2 * asked), asked) for _ in range(3))
                result = next((r for r in tries if r.answered >= 0.999), None)
                if result is None or result.rate < 0.95 * asked:  # the node or the driver is spent
                    break
                best[name] = asked
        print(
            f'{name:16}{best[name]:7.0f} Hz {best[name] / (best["Tutorial node"] or np.nan):5.1f}×'
        )


def sizes():
    """CPU and memory by robot, with the tutorial's outputs and with every topic subscribed."""
    for config in ('single_leg', 'go2', 'g1', 'talos'):
        parameters = load_parameters(config, {'tf': 'none'})
        robot = load_robot(parameters)
        topics = {t: output.type for t, output in outputs(robot, parameters, 'world').items()}
        topics |= {'dynamics/model_errors': DIAGNOSTICS, '/diagnostics': DIAGNOSTICS}
        cells = []
        for subscribed in ((), (topics,)):
            with Rig([product(config)], samples(config), *subscribed) as rig:
                result = rig.play(3000, 1000)
                cells.append(f'{result.cpu[0]:4.0f} µs, {result.answered:.2%} answered')
                memory = rig.memory()
        name = f'{config:11}{len(robot.joint_names):3} joints'
        print(f'{name}: {cells[0]}; all topics {cells[1]}, {memory:.0f} MB')


def others():
    """The planner and the markers beside the dynamics, in % of a core at 1 kHz."""
    subscribed = {
        TORQUES: wire.JOINT_STATE,
        'lip_planner/cop_reference': wire.POINT,
        'lip_planner/plan': wire.PLAN,
        'markers': 'visualization_msgs/msg/MarkerArray',
    }
    nodes = ('dynamics', 'lip_planner', 'marker')
    for config in ('go2', 'talos'):
        with Rig([product(config, node) for node in nodes], samples(config), subscribed) as rig:
            rig.play(SAMPLES, 1000)
            loads = zip(nodes, rig.play(SAMPLES, 1000).cpu, strict=True)
        print(f'{config:7}' + ', '.join(f'{node} {cpu / 10:.1f}%' for node, cpu in loads))


def start():
    """From process start to Talos's first torques, against importing rclpy and Pinocchio."""
    compileall.compile_dir(Path(legged_dynamics.__file__).parent, quiet=1)  # as an install does
    rounds = []
    for _ in range(4 * ROUNDS):
        began = time.monotonic()
        subprocess.check_call([sys.executable, '-c', 'import rclpy, pinocchio'])
        imports = time.monotonic() - began
        with Rig([product('talos')], samples('talos')) as rig:
            rounds.append((imports, rig.start_up))
    imports, ours = np.median(rounds, axis=0)
    print(f'Imports {imports:.2f} s, first output {ours:.2f} s: {ours / imports:.1f}×')
    print('Each start:', *(f'{start / imports:.1f}' for _, start in sorted(rounds, key=max)))


def main():
    parts = {part.__name__: part for part in (cost, rate, sizes, others, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--parts', nargs='+', choices=parts, default=list(parts))
    for name in parser.parse_args().parts:
        print(f'\n{parts[name].__doc__}', flush=True)
        parts[name]()


if __name__ == '__main__':
    main()
