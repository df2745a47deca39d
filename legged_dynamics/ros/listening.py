"""A command's short visit to a running robot. It only listens."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from legged_dynamics.diagnosis.excerpt import stamp_of
from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.ros.runtime import Runtime, started
from legged_dynamics.ros.transport import DISCOVERY, Inlet
from legged_dynamics.sensing.wire import JOINT_STATE, SECOND, STRING, Record, Template

PATIENCE = 10 * SECOND  # for a first message: discovery takes seconds on a busy network
SETTLED = SECOND // 2  # while new topics come more often than this, discovery goes on
SLOWEST = 10  # times slower than the wall clock
BACKLOG = 4096  # messages for each topic, while the command works on those before


class Listener:
    """Topics are named as a parameter would name them: relative, if they are in the namespace."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._prefix = runtime.node.get_namespace().rstrip('/') + '/'
        self._joined = time.monotonic_ns()

    def topics(self) -> dict[str, str]:
        """Return the topics that others publish, each with its type, once discovery is over."""
        found: dict[str, str] = {}
        now = changed = time.monotonic_ns()
        while now < max(changed + SETTLED, self._joined + (DISCOVERY if found else PATIENCE)):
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
        deadline = time.monotonic_ns() + PATIENCE
        while time.monotonic_ns() < deadline:
            self._runtime.wait([inlet])
            if taken := inlet.take():
                return Template(STRING, like=taken[0]).texts[0]
        raise LeggedDynamicsError(
            f'Nothing publishes {inlet.topic}. Start the robot, or name its URDF; see --help.'
        )

    def messages(self, topics: Mapping[str, str], seconds: float) -> Iterator[Record]:
        """Yield topic, bytes and arrival in order of arrival, until each topic has had its time.

        A simulator that runs slowly is heard for longer, until its joints' stamps span that time.
        """
        subscribe = self._runtime.subscribe
        inlets = {topic: subscribe(type, topic, depth=BACKLOG) for topic, type in topics.items()}
        duration, start = round(seconds * SECOND), time.monotonic_ns()
        unheard, heard, first, last = set(topics), 0, 0, 0
        for batch in self._batches(inlets):
            yield from batch
            now = time.monotonic_ns()
            for topic, data, _ in batch:
                heard = now
                if topic in unheard:
                    unheard.remove(topic)
                    start, first = now, last
                if topics[topic] == JOINT_STATE:
                    last = stamp_of(data)
                    first = first or last
            if unheard and now < self._joined + DISCOVERY:
                continue
            lagging = 0 < last - first < 0.9 * duration and now - heard < 2 * SECOND
            if now - start > (duration * (SLOWEST if lagging else 1) if heard else PATIENCE):
                return

    def _batches(self, inlets: Mapping[str, Inlet]) -> Iterator[list[Record]]:
        waiting: list[Record] = []
        while True:
            self._runtime.wait([], SECOND // 50)
            # A message that comes during the sweep may be newer than one that it missed.
            swept = time.time_ns()
            for topic, inlet in inlets.items():
                waiting += [(topic, *taken) for taken in iter(inlet.take, None)]
            waiting.sort(key=lambda message: message[2])
            yield [message for message in waiting if message[2] <= swept]
            waiting = [message for message in waiting if message[2] > swept]


@contextmanager
def listening(namespace: str = '') -> Iterator[Listener]:
    """Join the ROS graph in a namespace. Ctrl-C raises KeyboardInterrupt."""
    arguments = ['--ros-args', '-r', f'__ns:=/{namespace.strip("/")}']
    with started('legged_dynamics_listener', arguments) as runtime:
        yield Listener(runtime)
