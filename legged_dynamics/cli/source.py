"""Where a command's messages come from: the bag that it was given, or else the running robot."""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial

from legged_dynamics.cli.options import add_input_options, add_robot_options, given_parameters
from legged_dynamics.errors import require_ros
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.sensing.drivers import wired
from legged_dynamics.sensing.unitree import Bridge, low_state_topic, require_messages
from legged_dynamics.sensing.wire import SECOND, Record


@dataclass(frozen=True)
class Source:
    robot: Robot
    parameters: Parameters
    messages: Callable[[Mapping[str, str]], Iterator[Record]]  # for `Pipeline.topics`
    topics: Callable[[], dict[str, str]]  # all that it has, with their types
    end: Callable[[], int]  # after `messages`: the time by which more were due, or 0


def add_source_options(parser: argparse.ArgumentParser, seconds: float) -> None:
    """Add the bag, the robot, its topics, and how long to listen by default."""
    parser.add_argument(
        'bag', nargs='?', metavar='BAG', help='a ROS 2 bag; with none, the running robot is heard'
    )
    parser.add_argument(
        '--duration',
        type=duration,
        default=seconds,
        metavar='SECONDS',
        help='how long to listen to a running robot (default: %(default)g)',
    )
    add_robot_options(parser)
    add_input_options(parser)


def open_source(arguments: argparse.Namespace) -> AbstractContextManager[Source]:
    return _live(arguments) if arguments.bag is None else _recorded(arguments)


@contextmanager
def _recorded(arguments: argparse.Namespace) -> Iterator[Source]:
    from legged_dynamics.cli.bags import open_replay, with_progress

    with open_replay(arguments) as replay:
        topics = replay.bag.types
        messages = partial(with_progress, replay)
        yield Source(replay.robot, replay.parameters, messages, lambda: topics, lambda: 0)


@contextmanager
def _live(arguments: argparse.Namespace) -> Iterator[Source]:
    parameters = given_parameters(arguments)
    require_ros()
    from legged_dynamics.ros.listening import listening

    with listening(arguments.namespace or '') as listener:
        if not (parameters.urdf or parameters.robot_description):
            parameters = updated(parameters, {'robot_description': listener.description()})
        robot = load_robot(parameters)
        messages = partial(listener.messages, seconds=arguments.duration)
        types = listener.topics() if parameters.driver == 'unitree' else {}
        if low_state := low_state_topic(types, parameters.unitree.topic):  # needs no bridge node
            require_messages(types[low_state])
            bridge = Bridge(robot, parameters, types[low_state])
            messages = partial(bridge.relay, low_state, messages)
        print(f'Listening to {robot.name} for {arguments.duration:g} s.', file=sys.stderr)
        yield Source(
            robot,
            wired(robot, parameters),
            messages,
            listener.known_topics,
            lambda: time.time_ns() - SECOND,
        )


def duration(text: str) -> float:
    """Read an option in seconds."""
    if not 0 < (seconds := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' must be a time above zero")
    return seconds
