"""`legged-dynamics calibrate`: print the parameters that correct the model and the sensors."""

import argparse
import math

from legged_dynamics.cli.source import add_source_options, open_source
from legged_dynamics.diagnosis.calibration import calibrate, calibration_text
from legged_dynamics.diagnosis.excerpt import Excerpt
from legged_dynamics.sensing.sensors import Sensors

MOST_CLIPS = 32  # of two seconds each


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = (
        'Let the robot step, walk and rock its body, with nothing holding it. The values that are '
        "printed take the place of the config's own."
    )
    parser.add_argument(
        '--mass', type=_mass, metavar='KG', help="the whole robot's mass, if you have weighed it"
    )
    add_source_options(parser, seconds=20.0)


def run(arguments: argparse.Namespace) -> int:
    """Print a parameter file."""
    excerpt = Excerpt(MOST_CLIPS)
    with open_source(arguments) as source:
        topics = Sensors(source.robot, source.parameters, lambda sample: None).topics
        for message in source.messages(topics):
            excerpt.receive(*message)
    calibration = calibrate(source.robot, source.parameters, excerpt.messages, arguments.mass)
    print(calibration_text(calibration), end='')
    return 0


def _mass(text: str) -> float:
    if not 0 < (mass := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' must be a mass in kg, above zero")
    return mass
