"""`legged-dynamics init`: print a short, commented config for a robot."""

import argparse
import os
import sys
from typing import Any

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.cli.source import duration
from legged_dynamics.cli.survey import survey_bag, survey_robot
from legged_dynamics.diagnosis.survey import Wiring
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.parameters.writing import Setting, config_text

ALIKE = 3e-4  # m
DIGITS = 4  # a tenth of a millimetre, or of a milliradian


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = 'What is in doubt is marked GUESS.'
    parser.add_argument(
        'urdf',
        nargs='?',
        default='',
        metavar='URDF',
        help='a URDF or xacro file, or its package:// URI; by default robot_description',
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument('--bag', help='find the topics in this ROS 2 bag')
    source.add_argument(
        '--live', action='store_true', help="find the running robot's topics; implied with no URDF"
    )
    parser.add_argument('--namespace', metavar='NAME', help="where the robot's topics start")
    parser.add_argument(
        '--duration',
        type=duration,
        default=2.0,
        metavar='SECONDS',
        help='how long to listen to a running robot (default: %(default)g)',
    )
    parser.add_argument(
        '--feet', nargs='+', default=[], metavar='LINK', help='the links that touch the ground'
    )
    parser.add_argument(
        '--base-type',
        choices=('floating', 'fixed'),
        help='whether the base is free or bolted down',
    )


def run(arguments: argparse.Namespace) -> int:
    """Print the config."""
    urdf, survey = arguments.urdf, None
    if arguments.bag:
        survey = survey_bag(arguments.bag, arguments.namespace, not urdf)
    elif arguments.live or not urdf:
        survey = survey_robot(arguments.namespace, not urdf, arguments.duration)
    if urdf:
        # A relative path would mean something else once the config is saved in another folder.
        urdf = urdf if '://' in urdf else os.path.abspath(os.path.expanduser(urdf))
    robot, doubt = _robot(arguments, urdf, survey.description if survey else '')
    heading, settings = summary(robot), [Setting('urdf', urdf)] * bool(urdf)
    settings += robot_settings(robot, doubt)
    if survey:
        wiring = Wiring(robot, survey.topics)
        heading += ['The URDF comes from the topic robot_description.'] * (not urdf)
        if namespace := survey.namespace.strip('/'):
            heading.append(f'Topics start at /{namespace}, so give every command that namespace.')
        heading, settings = heading + wiring.notes, settings + wiring.settings
    sys.stdout.buffer.write(config_text(heading, settings).encode())
    return 0


def _robot(arguments: argparse.Namespace, urdf: str, description: str) -> tuple[Robot, str]:
    """Return the robot, and any doubt about the kind of its base."""
    values = {'urdf': urdf, 'robot_description': description, 'feet': arguments.feet}
    values['base_type'] = arguments.base_type or 'floating'
    robot = load_robot(load_parameters(None, values))
    doubt = '' if arguments.base_type else robot.guessed.get('base_type', '')
    if doubt and len(robot.feet) == 1:
        robot = load_robot(load_parameters(None, {**values, 'base_type': 'fixed'}))
        doubt = 'One leg joined to the world was taken for a leg on a stand.'
    return robot, doubt


def summary(robot: Robot) -> list[str]:
    """Return the sentences that head a robot's config."""
    lines = [
        f'{robot.name}: {robot.mass:.4g} kg, {len(robot.joint_names)} joints, legs of '
        f'{robot.leg_length:.3f} m. Standing, its CoM is {robot.com_height:.3f} m high.'
    ]
    if np.trace(robot.upright) < 3.0:
        forward, _, up = (_axis(row) for row in robot.upright)
        lines.append(f"It stands with the {up} of '{robot.base_link}' up and its {forward} ahead.")
    if robot.heading:
        lines.append('Its toes point backwards in the base, and cmd_vel x walks it toes first.')
    return lines + [f'GUESS: {robot.guessed[key]}' for key in robot.guessed.keys() & {'urdf'}]


def robot_settings(robot: Robot, base_doubt: str = '') -> list[Setting]:
    """Return what was found in the URDF, as the settings that would give the same robot."""
    settings = []
    if base_doubt or not robot.floating:
        kind = 'floating' if robot.floating else 'fixed'
        settings.append(Setting('base_type', kind, guess=base_doubt))
    names = [foot.name for foot in robot.feet]
    doubt = robot.guessed.get('feet', '')
    settings.append(Setting('feet', names, 'The links that touch the ground.', doubt))
    return settings + _geometry(robot) + _standing(robot)


def _geometry(robot: Robot) -> list[Setting]:
    """Return one setting where all feet agree, and else one for each."""
    feet, settings = robot.feet, []
    columns: list[tuple[str, dict[str, Any], str]] = [
        ('size', {f.name: f.size for f in feet if f.flat}, "The sole's length and width, in m."),
        ('radius', {f.name: f.radius for f in feet if not f.flat}, "A point foot's radius, in m."),
        (
            'offset',
            {f.name: f.offset for f in feet},
            'Where its centre is in the foot link, in m.',
        ),
        ('tilt', {f.name: f.tilt for f in feet if any(f.tilt)}, 'Roll and pitch at zero, in rad.'),
    ]
    guess = robot.guessed.get('foot_offset', '')
    for key, column, comment in columns:
        values = {name: _rounded(value) for name, value in column.items()}
        named = {f'foot.{name}.{key}': value for name, value in values.items()}
        shared = key != 'tilt' and len(values) == len(feet)
        if shared and np.ptp(list(values.values()), axis=0).max() < ALIKE:
            named = {f'foot_{key}': values[feet[0].name]}
        for name, value in named.items():
            settings.append(Setting(name, value, comment, guess))
            comment = guess = ''
    return settings


def _standing(robot: Robot) -> list[Setting]:
    settings = []
    comment, guess = 'The standing pose, in rad or m.', robot.guessed.get('joint', '')
    for name, position in zip(robot.joint_names, _rounded(robot.standing), strict=True):
        if position:
            settings.append(Setting(f'joint.{name}.standing', position, comment, guess))
            comment = guess = ''
    return settings


def _rounded(value: Array) -> Any:
    return (np.round(value, DIGITS) + 0.0).tolist()


def _axis(direction: Array) -> str:
    index = int(np.argmax(abs(direction)))
    return ('+' if direction[index] > 0.0 else '-') + 'xyz'[index]
