"""The commands that read a bag, against only deserialising that bag with rosbags.

Each is a whole command, start-up included, timed by the clock and by the CPU that its processes
used. The simulated bags repeat one short walk with shifted stamps.
"""

import argparse
import itertools
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.sensing.wire import SECOND, Message
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import course

RECORDINGS = Path(__file__).parents[2] / 'shared' / 'recordings'
RECORDED = {
    'icub_walk': ['--set', 'feet=[l_sole, r_sole]'],
    'leg_hop': ['--set', 'feet=[contact]', '--set', 'base_type=fixed'],
}
CASES = ['go2:10', 'talos:10', 'go2:600', *RECORDED]
CASES += ['go2:60:none', 'go2:60:wrench:none', 'go2:60:none:none']  # with fewer sensors
COMMANDS = ['analyze', 'check', 'calibrate']
DESERIALISE = """
import sys
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
typestore = get_typestore(Stores.ROS2_JAZZY)
with Reader(sys.argv[1]) as reader:
    for connection, _, data in reader.messages():
        typestore.deserialize_cdr(data, connection.msgtype)
"""
# A child's peak memory starts at its parent's, so a small process in between measures it.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
run = subprocess.run(sys.argv[1:], capture_output=True, text=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(run.stderr if run.returncode > 1 or 'Traceback' in run.stderr else 0)
"""


def repeated_walk(
    config: str, seconds: int, feet: str = 'wrench', imu: str = 'orientation'
) -> Iterator[tuple[Message, int]]:
    """Yield a walk that starts and ends standing, again and again, each message with its stamp."""
    parameters = load_parameters(
        config, {'simulator.sensors.feet': feet, 'simulator.sensors.imu': imu}
    )
    robot = load_robot(parameters)
    ticks = simulate(robot, parameters, course(robot, ['stand', 'forward', 'stop']))
    walk = [(message, tick.truth.stamp) for tick in ticks for message in tick.messages]
    for shift in itertools.count(0, walk[-1][1]):
        for message, stamp in walk:
            if stamp + shift > seconds * SECOND:
                return
            stamped = struct.pack('<iI', *divmod(stamp + shift, SECOND))
            data = message.data[:4] + stamped + message.data[12:]
            yield Message(message.topic, message.type, data), stamp + shift


def measure(*arguments: object) -> list[float]:
    """Run Python. Return its seconds, its CPU seconds and its largest process's peak MB."""
    command = [sys.executable, '-c', MEASURE, sys.executable, *map(str, arguments)]
    return list(map(float, subprocess.check_output(command).split()))


def compare(case: str, commands: list[str], folder: Path) -> None:
    seconds = '0'
    if ':' in case:
        config, seconds, *sensors = case.split(':')
        bag, options = folder / case.replace(':', '_'), ['--config', config]
        if not bag.exists():
            write_bag(bag, repeated_walk(config, int(seconds), *sensors))
    elif (bag := RECORDINGS / case / 'bag').exists():
        options = ['--urdf', str(bag.with_name('robot.urdf')), *RECORDED[case]]
    else:
        print(f'{case:<18} skipped: ../shared/recordings is absent')
        return
    runs = {'rosbags': ['-c', DESERIALISE, str(bag)]}
    for command in commands:
        out = ['--out', str(folder / 'out')] * (command == 'analyze')
        runs[command] = ['-m', 'legged_dynamics.cli', command, str(bag), *options, *out]
    repeats = 1 if int(seconds) > 60 else 3
    rounds = [[measure(*run) for run in runs.values()] for _ in range(repeats)]
    best = [min(results) for results in zip(*rounds, strict=True)]
    for name, (*times, megabytes) in zip(runs, best, strict=True):
        ratios = (f'{t:8.2f} {t / peer:6.1f}×' for t, peer in zip(times, best[0], strict=False))
        print(f'{case:<18} {name:<10}', *ratios, f'{megabytes:6.0f}')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        'cases', nargs='*', default=CASES, help='CONFIG:SECONDS[:FEET[:IMU]], or a recording'
    )
    parser.add_argument('--commands', nargs='+', default=COMMANDS, choices=COMMANDS)
    parser.add_argument('--keep', type=Path, metavar='DIR', help='keep and reuse the bags there')
    arguments = parser.parse_args()
    print(f'{"bag":<18} {"command":<10} time (s)   ratio  CPU (s)   ratio     MB')
    with TemporaryDirectory() as scratch:
        for case in arguments.cases:
            compare(case, arguments.commands, arguments.keep or Path(scratch))


if __name__ == '__main__':
    main()
