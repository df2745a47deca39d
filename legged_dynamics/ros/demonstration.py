"""The simulation's nodes as child processes, with no `ros2 launch`, and a tap on their topics."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.ros.confinement import private_network
from legged_dynamics.ros.runtime import started
from legged_dynamics.ros.transport import Inlet
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message

GRACE = 5.0  # s for a node to end before it is killed
BACKLOG = 5000  # messages held for each topic


def run_course(
    nodes: Sequence[str],
    config: Path,
    topics: Mapping[str, str],
    receive: Callable[[list[Message]], None],
) -> str:
    """Run nodes on a private network until one ends, and hand over what they publish.

    The config sets a course and `simulator.await_audience`, and the nodes' logs go beside it.
    Return why the simulator gave up, which is nothing if it did not.
    """
    os.environ.update(private_network())
    confined = ['--ros-args', '-r', f'__ns:=/demo_{os.getpid()}']
    with started('demo', confined) as runtime, _running(nodes, confined, config) as processes:
        inlets: dict[str, Inlet] = {}

        def subscribe(truth: bool) -> None:
            for topic, type in topics.items():
                if topic.startswith('simulator/') == truth:
                    inlets[topic] = runtime.subscribe(type, topic, reliable=True, depth=BACKLOG)

        subscribe(truth=False)
        greeting = runtime.subscribe(wire.JOINT_STATE, 'dynamics/coordinates', latched=True)
        ended = None
        while not ended:
            ended = next((node for node in nodes if processes[node].poll() is not None), None)
            runtime.wait([])
            if greeting.take():  # the dynamics node has found us, so the simulator may start
                subscribe(truth=True)
            receive(
                [
                    Message(topic, topics[topic], data)
                    for topic, inlet in inlets.items()
                    for data, _ in iter(inlet.take, None)
                ]
            )
        runtime.wait([], 0)  # raises if it was Ctrl-C that ended the nodes
    status = processes[ended].returncode
    log = config.with_name(f'{ended}.log').read_text(errors='replace').strip()
    reason = log.rpartition('\n')[2] if status > 0 else f'{ended}_node was stopped.'
    if ended != 'simulator' or status not in (0, 1):
        raise LeggedDynamicsError(reason)
    return reason if status else ''


@contextmanager
def _running(
    nodes: Sequence[str], arguments: Sequence[str], config: Path
) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    with ExitStack() as stack:
        processes = {}
        for node in nodes:
            command = [sys.executable, '-m', f'legged_dynamics.ros.{node}_node', *arguments]
            with config.with_name(f'{node}.log').open('wb') as log:
                processes[node] = subprocess.Popen(
                    [*command, '--params-file', config], stdout=log, stderr=log
                )
            stack.callback(_end, processes[node])
        yield processes


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE)
    process.kill()
    process.wait()
