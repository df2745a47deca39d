"""Statuses onto `/diagnostics`, and their changes into the log."""

import time
from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.time import Time

from legged_dynamics.ros.transport import DISCOVERY, Outlet, log
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

DIAGNOSTICS = 'diagnostic_msgs/msg/DiagnosticArray'
LONGEST_PAUSE = 600 * SECOND


def diagnostic_array(stamp: int, statuses: Sequence[Status], prefix: str = '') -> DiagnosticArray:
    array = DiagnosticArray()
    array.header.stamp = Time(nanoseconds=stamp).to_msg()
    array.status = [
        DiagnosticStatus(
            level=bytes([status.level]),
            name=f'{prefix}: {status.name}' if prefix else status.name,
            message=status.message,
            hardware_id=prefix,
            values=[
                KeyValue(key=key, value=f'{value:.6g}' if isinstance(value, float) else str(value))
                for key, value in status.values.items()
            ],
        )
        for status in statuses
    ]
    return array


class Diagnostics:
    """Publishes once a second, and at once when a level changes."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._outlet = Outlet(node, DIAGNOSTICS, '/diagnostics', depth=10)
        self._levels: dict[str, Level] = {}
        self._due = 0
        self._settled = time.monotonic_ns() + DISCOVERY  # until then, inputs may yet be found
        self._logged: dict[str, Level] = {}
        self._quiet: dict[str, tuple[int, int]] = {}  # until when, and for how long next time

    def report(self, statuses: Sequence[Status], now: int) -> None:
        levels = {status.name: status.level for status in statuses}
        if (now >= self._due or levels != self._levels) and self._outlet.subscribers():
            stamp = self._node.get_clock().now().nanoseconds
            name = self._node.get_fully_qualified_name().lstrip('/')
            self._outlet.send(diagnostic_array(stamp, statuses, name))
            self._levels, self._due = levels, now + SECOND
        for status in statuses:
            if status.level != self._logged.get(status.name, Level.OK):
                self._log(status, now)

    def _log(self, status: Status, now: int) -> None:
        """Log a change. Each doubles the pause before the next, so a flapping input dies down."""
        until, pause = self._quiet.get(status.name, (self._settled, SECOND))
        if now < until:
            return
        if now > until + LONGEST_PAUSE:  # this fault is a new one
            pause = SECOND
        self._logged[status.name] = status.level
        self._quiet[status.name] = now + pause, min(2 * pause, LONGEST_PAUSE)
        severity = LoggingSeverity.WARN if status.level else LoggingSeverity.INFO
        log(self._node, f'{status.name}: {status.message}', severity)
