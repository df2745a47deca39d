"""The options that say which robot, topics and parameters a command works with."""

import argparse
import os
from typing import Any

import yaml

from legged_dynamics.errors import ConfigError
from legged_dynamics.parameters import Parameters, load_parameters, shipped_configs
from legged_dynamics.parameters.files import read_values

TOPICS = {
    '--joint-states': ('joints.topic', 'the JointState topic'),
    '--efforts': ('joints.effort_topic', 'a second JointState topic that carries the efforts'),
    '--imu': ('imu.topic', "the Imu topic; '' for none"),
    '--odometry': ('odometry.topic', "the Odometry topic; '' for none"),
}


def add_robot_options(parser: argparse.ArgumentParser) -> None:
    """Add `--config` and `--urdf`."""
    group = parser.add_argument_group('the robot', 'By default the one in robot_description.')
    group.add_argument(
        '--config',
        metavar='FILE',
        help=f'a parameter file, or a shipped config ({", ".join(shipped_configs())})',
    )
    group.add_argument('--urdf', help='a URDF or xacro file, or its package:// URI')


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Add `--namespace`, an option for each input topic, and `--set`."""
    group = parser.add_argument_group('its topics and parameters', 'These override the config.')
    group.add_argument('--namespace', metavar='NAME', help='where relative topic names start')
    for option, (name, description) in TOPICS.items():
        group.add_argument(option, dest=name, metavar='TOPIC', help=description)
    group.add_argument(
        '--wrench',
        action='append',
        default=[],
        type=_pair,
        metavar='FOOT=TOPIC',
        help="a foot's WrenchStamped topic; once for each foot",
    )
    group.add_argument(
        '--set',
        action='append',
        default=[],
        type=_pair,
        metavar='NAME=VALUE',
        help='any parameter, such as payload.mass=2 or feet=[left,right]; repeatable',
    )


def given_values(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return what the config and the options set, by dotted name."""
    options = vars(arguments)
    values = read_values(options['config']) if options.get('config') else {}
    if urdf := options.get('urdf'):
        values['urdf'] = urdf if '://' in urdf else os.path.abspath(os.path.expanduser(urdf))
    values |= {name: options[name] for name, _ in TOPICS.values() if options[name] is not None}
    values |= {f'wrench.{foot}.topic': topic for foot, topic in arguments.wrench}
    for name, text in arguments.set:
        try:
            values[name] = yaml.safe_load(text) if text else ''
        except (yaml.YAMLError, ValueError):
            raise ConfigError(f'--set {name}: write the value as in a config.') from None
    return values


def given_parameters(arguments: argparse.Namespace) -> Parameters:
    """Return the defaults, changed by the config and then by the options."""
    return load_parameters(None, given_values(arguments))


def _pair(text: str) -> tuple[str, str]:
    name, separator, value = text.partition('=')
    if not (name and separator):
        raise argparse.ArgumentTypeError(f"'{text}' lacks its name or its '='")
    return name.removesuffix(':'), value  # ROS's habit is `name:=value`
