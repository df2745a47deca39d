"""A Go2's LowState at 1 kHz through the bridge and the dynamics node, against the tutorial node.

The tutorial node gets the same walk as standard messages, so it has nothing to convert.
"""

import struct
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from benchmarks.rig import TUTORIAL_OUTPUTS, Rig, product, tutorial, walk
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.unitree import GO, LAYOUTS

ROUNDS, SAMPLES, RATE = 3, 2000, 1000


class Ticking:
    """A walk's samples over and over, with a tick that goes on counting."""

    def __init__(self, samples):
        self._samples = samples

    def __len__(self):
        return 2**31

    def __getitem__(self, tick):
        (message,) = self._samples[tick % len(self._samples)]
        data = bytearray(message.data)
        struct.pack_into('<I', data, LAYOUTS[GO].tick, tick)
        return [replace(message, data=bytes(data))]


def main():
    if not find_spec('unitree_go'):
        print('Skipped: unitree_go is not built. Run make test first.')
        return
    unitree = Ticking(walk('go2', overrides={'driver': 'unitree'}))
    dynamics, bridge = product('go2'), product('go2', 'unitree_bridge')
    hosting = [*dynamics, '-p', 'driver:=unitree']
    watched = {**TUTORIAL_OUTPUTS, 'joint_states': wire.JOINT_STATE}
    contenders = {
        'Tutorial node': ([tutorial('go2')], walk('go2')),
        'Dynamics node with the bridge in it': ([hosting], unitree),
        '  and joint_states subscribed too': ([hosting], unitree, watched),
        'Bridge node and dynamics node': ([bridge, dynamics], unitree),
    }
    results = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, setup in contenders.items():
            with Rig(*setup) as rig:
                results[name].append(rig.play(SAMPLES, RATE))
    # Per answer, since a node that drops samples on a busy machine has done less work.
    costs = {
        name: np.median([sum(result.cpu) / result.answered for result in rounds])
        for name, rounds in results.items()
    }
    print(f'{"":36} µs per answer   ratio   answered')
    for name, cost in costs.items():
        answered = min(result.answered for result in results[name])
        print(f'{name:36} {cost:13.0f} {cost / costs["Tutorial node"]:7.2f} {answered:10.1%}')


if __name__ == '__main__':
    main()
