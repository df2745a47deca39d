"""Topics into the sensors: waits on the joints alone, and reads the rest as a sample needs it."""

import time
from collections.abc import Mapping

from legged_dynamics.ros.runtime import Runtime
from legged_dynamics.ros.transport import DEPTH, Inlet
from legged_dynamics.sensing.sensors import Sensors
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

# A shorter backlog is worked off, and a longer one skipped. It is also the longest that a sample
# waits for an input when no further joint message comes.
PATIENCE = SECOND // 20
WINDOW = 2 * SECOND  # of the timing report


class Feed:
    def __init__(self, runtime: Runtime, sensors: Sensors, given: Mapping[str, Inlet]) -> None:
        """Subscribe to the sensors' topics, but for those whose inlets are `given`."""
        self._runtime, self._sensors = runtime, sensors
        # The trigger last, so that its first sample is unlikely to come before the others connect.
        self.inlets = {
            topic: given.get(topic) or runtime.subscribe(type, topic)
            for topic, type in reversed(sensors.topics.items())
        }
        self._trigger = self.inlets[sensors.trigger_topic]
        self._queues = {topic: inlet.take for topic, inlet in self.inlets.items()}
        self._skipped = self._skipped_at = 0
        self._window = time.time_ns(), time.process_time_ns(), 0
        self._load = self._cost = 0.0

    def spin(self) -> None:
        sensors, wait, idle = self._sensors, self._runtime.wait, [self._trigger]
        timeline = sensors.joints.trigger
        while True:
            if waiting := sensors.pending is not None:
                last = max(sensors.awaited, key=lambda stream: stream.arrival)
                wait(list({self._trigger, self.inlets[last.topic]}), PATIENCE)
                sensors.pull(self._queues)
            else:
                wait(idle)
            if taken := self._trigger.take():
                late = time.time_ns() - taken[1] > min(PATIENCE, DEPTH // 2 * timeline.period)
                for data, arrival in self._newest(taken) if late else (taken,):
                    sensors.start(data, arrival)
                    sensors.pull(self._queues)
            elif not waiting:
                sensors.pull(self._queues)
            elif time.time_ns() - timeline.arrival > PATIENCE:
                sensors.flush()

    def status(self) -> Status:
        now, cpu, count = (
            time.time_ns(),
            time.process_time_ns(),
            self._sensors.joints.trigger.count,
        )
        began, spent, counted = self._window
        if abs(now - began) > WINDOW:
            self._load = (cpu - spent) / (now - began)
            self._cost = (cpu - spent) / (count - counted) if count > counted else 0.0
            self._window = now, cpu, count
        values = {
            'CPU (% of a core)': 100 * self._load,
            'CPU per sample (µs)': self._cost / 1000,
            'skipped': self._skipped,
        }
        if abs(now - self._skipped_at) < WINDOW:
            message = f'Overloaded: skipped to the newest sample, past {self._skipped} so far.'
            return Status('timing', Level.WARN, message, values)
        return Status('timing', Level.OK, 'Keeping up.', values)

    def _newest(self, oldest: tuple[bytes, int]) -> list[tuple[bytes, int]]:
        """Return the joint messages still worth answering, once the oldest has waited too long."""
        backlog = [oldest]
        while len(backlog) <= DEPTH and (taken := self._trigger.take()):
            backlog.append(taken)
        joints = self._sensors.joints
        publishers = 1 + len(joints.others)
        samples = len(backlog) // publishers
        if samples * joints.trigger.period <= PATIENCE and samples < DEPTH // 2:
            return backlog
        self._skipped, self._skipped_at = self._skipped + samples - 1, time.time_ns()
        return backlog[-publishers:]
