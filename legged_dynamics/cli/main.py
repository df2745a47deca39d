"""Chooses the subcommand, and turns each way it can end into one line and an exit status.

A subcommand is a module beside this one with `configure(parser)` and `run(arguments) -> int`.
Only the chosen one is imported, so none pays for another's libraries or needs them installed.
"""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from legged_dynamics import __version__
from legged_dynamics.errors import LeggedDynamicsError

COMMANDS = {
    'demo': 'Walk a simulated robot, and show the estimates against the truth.',
    'init': 'Print a short, commented config for a robot.',
    'check': 'Name wiring and model faults, live or from a bag.',
    'calibrate': 'Print the parameters that correct the model and the sensors.',
    'analyze': "Write a bag's estimates as CSV, and a report on them.",
}

COULD_NOT_RUN = 2
INTERRUPTED = 128 + signal.SIGINT
READER_GONE = 128 + signal.SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    # Read when NumPy loads. On matrices this small, more threads only spin.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    # Most of what a command makes is kept, or freed at once: collecting often finds nothing.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # nor do Python's last collections, which take 0.1 s
    # `kill` unwinds the stack as Ctrl-C does, so child processes and partial files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        status = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return READER_GONE
    except (LeggedDynamicsError, OSError) as error:
        print(f'legged-dynamics: {error}', file=sys.stderr)
        return COULD_NOT_RUN


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog='legged-dynamics',
        description='Dynamics, state estimation and CoP planning for any legged robot.',
    )
    parser.add_argument('--version', action='version', version=f'%(prog)s {__version__}')
    subparsers = parser.add_subparsers(title='commands', metavar='COMMAND', required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            command = import_module(f'legged_dynamics.cli.{name}')
            command.configure(subparser)
            subparser.set_defaults(run=command.run)
    return parser.parse_args(argv or ['--help'])
