"""Serialised messages in and out, past the executor. All use of rclpy's private API is here.

The executor and message conversion cost several times more than the dynamics, so a node waits on
its trigger alone and takes its other inputs when it needs them.
"""

import os
import time
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Messages held per topic: a quarter of a second at 1 kHz, to ride out a scheduler's hiccup.
DEPTH = 256
RECOUNT, PAUSE = 25_000_000, 5_000_000  # ns
# ns until a new node has found every running one. Fast DDS greets them before it listens, so it
# often misses an answer, and then finds that node by its next announcement: one comes every 3 s.
DISCOVERY = 4_000_000_000


def calm_middleware() -> None:
    """Give Fast DDS our profile, unless the user has one. Call it before the first node.

    By default each publish wakes a timer's thread, which costs a fourteenth of a node's CPU. The
    profile lets that timer run for 50 ms. It also asks for lost messages more often, to make up
    for the requests that are ignored meanwhile. And a node announces itself often for its first
    3 s, so that those launched with it find it at once; see `DISCOVERY`.

    The library's name tells which dialect it reads.
    """
    variables = {name: f'{name.upper()}_DEFAULT_PROFILES_FILE' for name in ('fastrtps', 'fastdds')}
    if not any(map(os.environ.get, variables.values())):
        loaded = Path('/proc/self/maps').read_bytes()
        for name, variable in variables.items():
            if f'/lib{name}.so'.encode() in loaded:
                os.environ[variable] = str(Path(__file__).parent / 'profiles' / f'{name}.xml')


def message_class(type: str) -> Any:
    """Return the class of a type such as `sensor_msgs/msg/Imu`."""
    package, _, name = type.split('/')
    return getattr(import_module(f'{package}.msg'), name)


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Inlet:
    """A subscription that is polled. Best-effort by default, which matches any publisher."""

    def __init__(
        self,
        node: Node,
        type: str,
        topic: str,
        *,
        reliable: bool = False,
        latched: bool = False,
        depth: int = DEPTH,
    ) -> None:
        kind = _class_for(node, type, topic)
        subscription = node.create_subscription(
            kind,
            topic,
            lambda data: None,
            _qos(reliable or latched, latched, depth),
            callback_group=_NeverExecuted(),
            raw=True,
        )
        self.topic: str = subscription.topic_name  # after remapping
        self.handle = subscription.handle
        self.close = partial(node.destroy_subscription, subscription)
        self._take = partial(self.handle.take_message, kind, True)

    def take(self) -> tuple[bytes, int] | None:
        """Return the oldest waiting message and its arrival in ns of wall time, if any."""
        taken = self._take()
        # Not every middleware fills in the arrival time.
        return taken and (taken[0], taken[1]['received_timestamp'] or time.time_ns())


class Outlet:
    """A reliable publisher. `publish` takes serialised bytes, `send` a message object."""

    def __init__(
        self, node: Node, type: str, topic: str, *, latched: bool = False, depth: int = DEPTH
    ) -> None:
        kind, qos = _class_for(node, type, topic), _qos(True, latched, depth)
        publisher = node.create_publisher(kind, topic, qos, callback_group=_NeverExecuted())
        self.topic: str = publisher.topic_name
        self.send = publisher.publish
        self.publish = publisher.handle.publish_raw
        self.subscribers = publisher.handle.get_subscription_count


class Recount:
    """When to look at who subscribes: now and then in a stream, and at once after a pause."""

    def __init__(self) -> None:
        self._next = self._last = 0

    def due(self) -> bool:
        last, now = self._last, time.monotonic_ns()
        self._last = now
        if now < self._next and now - last < PAUSE:
            return False
        self._next = now + RECOUNT
        return True


class Waiter:
    """Blocks until one of some inlets has a message."""

    def __init__(self, node: Node, capacity: int = 256) -> None:
        self._set = rclpy_implementation.WaitSet(capacity, 0, 0, 0, 32, 0, node.context.handle)
        self._node = node

    def wait(self, inlets: Sequence[Inlet], timeout: int) -> None:
        """Return on a message, or after `timeout` ns."""
        wait_set = self._set
        wait_set.clear_entities()
        for inlet in inlets:
            wait_set.add_subscription(inlet.handle)
        wait_set.wait(timeout)

    def has_requests(self) -> bool:
        """Tell whether a service is being called: asking the executor costs far more."""
        self._set.clear_entities()
        for service in self._node.services:
            self._set.add_service(service.handle)
        self._set.wait(0)
        return bool(self._set.get_ready_entities('service'))


def log(node: Node, line: str, severity: LoggingSeverity = LoggingSeverity.INFO) -> None:
    """Log a line. rclpy's logger first inspects the stack, which stalls a node for 30 ms."""
    name = node.get_logger().name
    rclpy_implementation.rclpy_logging_rcutils_log(severity, name, line, '', '', 0)


def _class_for(node: Node, type: str, topic: str) -> Any:
    """Refuse a second type on one topic, for which rcl prints pages about its allocator."""
    kind, name = message_class(type), node.resolve_topic_name(topic)
    for other in (*node.publishers, *node.subscriptions):
        if other.msg_type is not kind and other.topic_name == name:
            raise ValueError(f'it already carries {other.msg_type.__name__}, not {kind.__name__}')
    return kind


def _qos(reliable: bool, latched: bool, depth: int) -> QoSProfile:
    return QoSProfile(
        depth=1 if latched else depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )
