"""`legged-dynamics analyze`: write a bag's estimates as CSV, and a report on them."""

import argparse
import math
from pathlib import Path

from legged_dynamics.cli.options import add_input_options, add_robot_options

SHOWN = 3  # details of each verdict; the report has them all


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument('bag', metavar='BAG', help='a ROS 2 bag: a folder, .mcap or .db3')
    parser.add_argument(
        '--out',
        type=Path,
        default='analysis',
        metavar='DIR',
        help='where report.html and estimates.csv go; by default ./analysis',
    )
    part = parser.add_argument_group('a part of the bag', "In seconds from the bag's start.")
    part.add_argument('--from', dest='start', type=float, default=0.0, metavar='SECONDS')
    part.add_argument('--to', dest='end', type=float, default=math.inf, metavar='SECONDS')
    add_robot_options(parser)
    add_input_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Write both files and print the verdicts. Faults in the data are no failure of this."""
    from legged_dynamics.cli.bags import open_replay, with_progress
    from legged_dynamics.recording.analysis import analyze

    folder = arguments.out.expanduser()
    with open_replay(arguments) as replay:
        replay.bag.narrow(arguments.start, arguments.end)
        verdicts = analyze(replay, folder, with_progress)
    for verdict in verdicts:
        print(f'{verdict.title}: {verdict.headline}')
        for detail in verdict.details[:SHOWN]:
            print(f'  {detail}')
        for subject in () if verdict.details else verdict.untested[:SHOWN]:
            print(f'  Not tested: {subject}')
    print(f'Wrote {folder / "report.html"} and {folder / "estimates.csv"}.')
    return 0
