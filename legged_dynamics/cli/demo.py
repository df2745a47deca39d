"""`legged-dynamics demo`: the simulation's nodes walk a course, scored against the truth."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from legged_dynamics.cli.scoreboard import TYPES, Scoreboard
from legged_dynamics.errors import LeggedDynamicsError, require, require_ros
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, load_parameters, shipped_configs
from legged_dynamics.parameters.files import read_values
from legged_dynamics.parameters.simulator import STAGES
from legged_dynamics.parameters.writing import Setting, config_text
from legged_dynamics.recording.output import replacing
from legged_dynamics.sensing.wire import Message, Reader
from legged_dynamics.simulation.course import course
from legged_dynamics.simulation.driver import WIRING, Driver


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        '--robot',
        default='go2',
        metavar='NAME',
        help=f'a shipped config ({", ".join(shipped_configs())}), a config file, or a URDF',
    )
    parser.add_argument(
        '--out', type=Path, metavar='DIR', help='for the bag and the report; by default out/NAME'
    )
    parser.add_argument('--seed', type=int, help="of the sensors' noise")
    parser.add_argument('--viewer', action='store_true', help="open MuJoCo's viewer")


def run(arguments: argparse.Namespace) -> int:
    """Walk the course, and return 1 if the robot fell or strayed."""
    require_ros()
    require('mujoco', 'simulation')
    require('legged_dynamics.recording.analysis', 'bags')
    values = _values(arguments)
    parameters = load_parameters(overrides=values)
    robot = load_robot(parameters)
    folder = (arguments.out or Path('out', Path(arguments.robot).stem)).expanduser()
    with replacing(folder) as draft:
        config, settings = draft / 'config.yaml', [Setting(*item) for item in values.items()]
        config.write_text(config_text(['The robot as the demo simulated it.'], settings), 'utf-8')
        messages, failure = _walk(robot, parameters, config)
        if messages:
            _record(robot, parameters, messages, folder / 'bag', draft)
            print(f'Wrote {folder / "report.html"}, from the bag {folder / "bag"}.')
    if failure:
        print(f'legged-dynamics: {failure}', file=sys.stderr)
    return 1 if failure else 0


def _values(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the robot's parameters as the simulation needs them."""
    if Path(urdf := arguments.robot).suffix in ('.urdf', '.xacro'):
        given = {'urdf': urdf if '://' in urdf else os.path.abspath(os.path.expanduser(urdf))}
    else:
        given = read_values(arguments.robot)
    values = {name: value for name, value in given.items() if not WIRING.fullmatch(name)}
    values['simulator.course'] = values.get('simulator.course') or STAGES
    values['simulator.await_audience'] = True
    if arguments.seed is not None:
        values['simulator.seed'] = arguments.seed
    if arguments.viewer:
        values['simulator.viewer'] = True
    return values


def _walk(robot: Robot, parameters: Parameters, config: Path) -> tuple[list[Message], str]:
    """Run the course. Return the driver's messages, and what went wrong if anything did."""
    from legged_dynamics.ros.demonstration import run_course

    stages = course(robot, parameters.simulator.course)
    board = Scoreboard(stages if robot.floating else [replace(s, name='tread') for s in stages])
    topics = Driver(robot, parameters).topics | TYPES
    recorded: list[Message] = []

    def receive(messages: list[Message]) -> None:
        recorded.extend(message for message in messages if message.topic not in TYPES)
        board.show([message for message in messages if message.topic in TYPES])

    nodes = ['dynamics', *['lip_planner'] * robot.floating, 'simulator']
    print(f'Simulating {robot.name}, {robot.mass:.1f} kg. Nodes: {", ".join(nodes)}.', flush=True)
    failure = run_course(nodes, config, topics, receive)
    if not failure and not board.complete:
        raise LeggedDynamicsError('simulator_node was stopped.')
    board.finish()
    return recorded, failure


def _record(
    robot: Robot, parameters: Parameters, messages: list[Message], bag: Path, out: Path
) -> None:
    """Write the bag, in simulated time and without what was sent twice, and report on it."""
    from legged_dynamics.recording.analysis import analyze
    from legged_dynamics.recording.bag import Bag
    from legged_dynamics.recording.replay import Replay
    from legged_dynamics.recording.writer import write_bag

    readers = {topic: Reader(type) for topic, type in Driver(robot, parameters).topics.items()}
    order = list(readers)
    unique = {
        (readers[m.topic].template(m.data).stamp(m.data), order.index(m.topic)): m
        for m in messages
    }
    write_bag(bag, ((unique[key], key[0]) for key in sorted(unique)), robot.urdf)
    with Bag(bag) as opened:
        analyze(Replay(opened, parameters), out)
