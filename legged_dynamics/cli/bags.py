"""How a command opens the bag it was given, and shows its way through it."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from legged_dynamics.cli.options import given_parameters
from legged_dynamics.errors import BagError
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.replay import Replay, low_state_in
from legged_dynamics.sensing.wire import Record

STEP = 2000  # messages for each move of the progress bar


@contextmanager
def open_replay(arguments: argparse.Namespace) -> Iterator[Replay]:
    """Open `arguments.bag` under the shared options. At the end, print what was odd about it."""
    parameters = given_parameters(arguments)
    with Bag(arguments.bag, arguments.namespace or '') as bag:
        joints = parameters.joints.topic
        if arguments.namespace is None and bag.resolve(joints) not in bag.topics:
            found = [name for name in bag.topics if name.endswith(f'/{joints}')]
            if len(found) == 1:
                bag.namespace = found[0].removesuffix(joints)
        if bag.resolve(joints) not in bag.topics and not low_state_in(bag, parameters):
            raise BagError(
                f'{bag.path}: no messages on {bag.resolve(joints)}. Use --joint-states or '
                f'--namespace. Its topics: {bag.listing()}.'
            )
        replay = Replay(bag, parameters)
        yield replay
        for note in replay.notes:
            print(f'legged-dynamics: {note}', file=sys.stderr)


def with_progress(replay: Replay, topics: Mapping[str, str]) -> Iterator[Record]:
    """Return `replay.messages(topics)`, with a progress bar if standard error is a terminal."""
    messages = replay.messages(topics)
    return _tracked(messages, replay.bag) if sys.stderr.isatty() else messages


def _tracked(messages: Iterator[Record], bag: Bag) -> Iterator[Record]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as progress:
        task = progress.add_task('Reading the bag', total=bag.end - bag.start)
        for count, message in enumerate(messages):
            if not count % STEP:
                progress.update(task, completed=message[2] - bag.start)
            yield message
