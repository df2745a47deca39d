"""A command's short visit to a running robot. It only listens."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.ros.runtime import Runtime, started
from legged_dynamics.ros.transport import Inlet
from legged_dynamics.sensing.wire import SECOND, STRING, Template

PATIENCE = 10 * SECOND  # for a first message: discovery takes seconds on a busy network
SETTLED = SECOND  # with no new topic for this long, discovery is over
BACKLOG = 4096  # messages for each topic, while the command works on those before


class Listener:
    """Topics are named as a parameter would name them: relative, if they are in the namespace."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._prefix = runtime.node.get_namespace().rstrip('/') + '/'
        self._deadline = time.monotonic_ns() + PATIENCE

    def topics(self) -> dict[str, str]:
        """Return the topics that others publish, each with its type, once discovery is over."""
        found: dict[str, str] = {}
        now = changed = time.monotonic_ns()
        while now < changed + SETTLED or (not found and now < self._deadline):
            self._runtime.wait([])
            now, latest = time.monotonic_ns(), self.known_topics()
            if latest.keys() - found.keys():
                found, changed = found | latest, now
        return found

    def known_topics(self) -> dict[str, str]:
        """Return those that have been discovered so far."""
        node = self._runtime.node
        ours = dict(
            node.get_publisher_names_and_types_by_node(node.get_name(), node.get_namespace())
        )
        return {
            name.removeprefix(self._prefix): types[0]
            for name, types in node.get_topic_names_and_types()
            if name not in ours and node.count_publishers(name)
        }

    def description(self, topic: str = 'robot_description') -> str:
        """Return the text of `robot_description`."""
        inlet = self._runtime.subscribe(STRING, topic, latched=True)
        for _, data, _ in self._taken({'': inlet}, PATIENCE):
            return Template(STRING, like=data).texts[0]
        raise LeggedDynamicsError(
            f'Nothing publishes {inlet.topic}. Start the robot, or name its URDF; see --help.'
        )

    def messages(
        self, topics: Mapping[str, str], seconds: float
    ) -> Iterator[tuple[str, bytes, int]]:
        """Yield topic, bytes and arrival in order of arrival, for a time from the first on."""
        subscribe = self._runtime.subscribe
        inlets = {topic: subscribe(type, topic, depth=BACKLOG) for topic, type in topics.items()}
        return self._taken(inlets, round(seconds * SECOND))

    def _taken(
        self, inlets: Mapping[str, Inlet], duration: int
    ) -> Iterator[tuple[str, bytes, int]]:
        deadline, heard = time.monotonic_ns() + PATIENCE, False
        batch: list[Any] = []
        while time.monotonic_ns() < deadline:
            self._runtime.wait([], SECOND // 50)
            # A message that comes during the sweep may be newer than one that it missed.
            swept = time.time_ns()
            for topic, inlet in inlets.items():
                batch += [(topic, *taken) for taken in iter(inlet.take, None)]
            if batch and not heard:
                deadline, heard = time.monotonic_ns() + duration, True
            batch.sort(key=lambda message: message[2])
            yield from (message for message in batch if message[2] <= swept)
            batch = [message for message in batch if message[2] > swept]
        yield from batch


@contextmanager
def listening(namespace: str = '') -> Iterator[Listener]:
    """Join the ROS graph in a namespace. Ctrl-C raises KeyboardInterrupt."""
    arguments = ['--ros-args', '-r', f'__ns:=/{namespace.strip("/")}']
    with started('legged_dynamics_listener', arguments) as runtime:
        yield Listener(runtime)
