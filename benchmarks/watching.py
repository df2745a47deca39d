"""What watching a robot costs: the markers and `dynamics/model_errors`, at 1 kHz over DDS."""

import argparse
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from benchmarks.rig import TORQUES, Rig, product, walk
from legged_dynamics.parameters import find_config
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.sensing import wire

RATE = 1000
WATCHED = {
    'nothing': {},
    'markers': {'markers': 'visualization_msgs/msg/MarkerArray'},
    'model_errors': {'dynamics/model_errors': DIAGNOSTICS},
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--robots', nargs='+', default=('go2', 'talos'))
    parser.add_argument('--seconds', type=int, default=3)
    arguments = parser.parse_args(argv)
    nodes = 'dynamics', 'lip_planner', 'marker'
    table = Table('Robot', 'Watched', *nodes, 'Answered', title='CPU in % of a core')
    for name in arguments.robots:
        samples, commands = walk(name), [product(find_config(name), node) for node in nodes]
        for watched, topics in WATCHED.items():
            with Rig(commands, samples, {TORQUES: wire.JOINT_STATE, **topics}) as rig:
                result = rig.play(arguments.seconds * RATE, RATE)
            loads = [f'{cpu * result.rate / 1e4:.1f}' for cpu in result.cpu]
            table.add_row(name, watched, *loads, f'{result.answered:.1%}')
    Console(width=120).print(table)


if __name__ == '__main__':
    main()
