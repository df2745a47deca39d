"""Unitree's LowState in; `joint_states`, `imu` and foot forces out. No robot obeys those.

It runs alone as `unitree_bridge_node`, or inside the dynamics node, where it spares six messages
a sample their way through the middleware.
"""

import time
from collections import deque
from typing import Any

from legged_dynamics.model import Robot
from legged_dynamics.parameters import updated
from legged_dynamics.ros.runtime import Runtime
from legged_dynamics.ros.transport import DEPTH, Inlet, Recount
from legged_dynamics.sensing.unitree import LAYOUTS, Bridge, require_messages
from legged_dynamics.sensing.unitree.bridge import Writer
from legged_dynamics.status import Level, Status

Taken = tuple[bytes, int]


class UnitreeBridge:
    """Waits for the robot to appear, since only its topic tells which LowState it sends."""

    def __init__(self, runtime: Runtime, robot: Robot) -> None:
        parameters = runtime.parameters
        simulated = runtime.node.get_parameter('use_sim_time').value
        if simulated and parameters.unitree.stamps == 'auto':  # a simulator's tick is its clock
            parameters = updated(parameters, {'unitree.stamps': 'tick'})
        require_messages(*LAYOUTS)
        require_messages(type := _published_type(runtime, parameters.unitree.topic))
        self._bridge = bridge = Bridge(robot, parameters, type)
        self._outlets = {topic: runtime.advertise(t, topic) for topic, t in bridge.topics.items()}
        self.inlet = runtime.subscribe(type, parameters.unitree.topic)
        self._trigger = parameters.joints.topic
        self._queues: dict[str, deque[Taken]] = {}
        self._wanted: list[tuple[Writer, deque[Taken] | None, Any]] = []
        self._recount = Recount()

    def inlets(self) -> dict[str, Inlet]:
        """Return stand-ins for subscriptions to its topics. Taking the joints' drives it."""
        self._queues = {topic: deque(maxlen=DEPTH) for topic in self._outlets}
        return {
            topic: _Tap(self, outlet.topic, self._queues[topic], topic == self._trigger)
            for topic, outlet in self._outlets.items()
        }

    def relay(self) -> bool:
        """Pass on the oldest waiting LowState, and tell whether there was one."""
        if not (taken := self.inlet.take()):
            return False
        data, arrival = taken
        if (stamp := self._bridge.admit(data, arrival)) is None:
            return True
        if self._recount.due():
            self._wanted = [
                (self._bridge.writers[topic], self._queues.get(topic), wanted and outlet.publish)
                for topic, outlet in self._outlets.items()
                if (wanted := outlet.subscribers()) or self._queues
            ]
        for write, queue, publish in self._wanted:
            if message := write(stamp, data):
                if queue is not None:
                    queue.append((message, arrival))
                if publish:
                    publish(message)
        return True

    def health(self) -> list[Status]:
        return [self._bridge.status(time.time_ns())]


class _Tap(Inlet):
    def __init__(
        self, bridge: UnitreeBridge, topic: str, queue: deque[Taken], drives: bool
    ) -> None:
        self.topic, self.handle = topic, bridge.inlet.handle
        self._queue, self._relay = queue, bridge.relay if drives else None

    def take(self) -> Taken | None:
        queue = self._queue
        while self._relay and not queue and self._relay():
            pass
        return queue.popleft() if queue else None


def _published_type(runtime: Runtime, topic: str) -> str:
    name = runtime.node.resolve_topic_name(topic)
    waiting = f"Waiting for a LowState on {name}. If its topic is another, set 'unitree.topic'."
    runtime.health = lambda: [Status('lowstate', Level.WARN, waiting)]
    while True:
        for publisher in runtime.node.get_publishers_info_by_topic(name):
            if publisher.topic_type in LAYOUTS:
                return str(publisher.topic_type)
        runtime.wait([])
