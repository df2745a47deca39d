"""All inputs joined: serialised messages in, one aligned sample per joint message out.

A sample is answered as soon as it is complete. It waits only for an input whose message for that
stamp usually comes within a fraction of the period, and at most until the next joint message.
"""

from collections.abc import Callable, Mapping
from typing import Any

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.imu import ImuInput
from legged_dynamics.sensing.inputs import Input, JointClock
from legged_dynamics.sensing.joint_messages import JointReading
from legged_dynamics.sensing.joints import Joints
from legged_dynamics.sensing.odometry import OdometryInput
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.stream import Stream
from legged_dynamics.sensing.timeline import JUMP
from legged_dynamics.sensing.wrench import Wrenches
from legged_dynamics.status import Level, Status

PROMPT = 0.75  # of the period between joint messages
# After this many joint messages, a topic that was never heard is looked at only at every so many.
SETTLED, SELDOM = 1000, 16


class Sensors:
    def __init__(
        self, robot: Robot, parameters: Parameters, on_sample: Callable[[Sample], None]
    ) -> None:
        self.joints = Joints(robot, parameters)
        self.imu = ImuInput(robot, parameters)
        self.odometry = OdometryInput(robot, parameters)
        self._feet = Wrenches(robot, parameters)
        self.wrenches = self._feet.inputs
        self.on_sample = on_sample
        base: list[Input[Any]] = [self.imu, self.odometry] if robot.floating else []
        self._inputs = [item for item in (*self.wrenches, *base) if item.topic]

        own = parameters.joints
        self.trigger_topic = own.topic
        self.topics = {own.topic: wire.JOINT_STATE}  # each with its type
        self.streams: dict[str, Stream[Any]] = {}  # by topic, the trigger aside
        self._receivers: dict[str, Callable[[bytes, int, JointClock], None]] = {}
        for item in self._inputs:
            self._listen(item, item.type, item.receive)
        if own.effort_topic:
            efforts = self.joints.others['efforts']
            self._listen(efforts, wire.JOINT_STATE, self.joints.receive_efforts)
        self._routes = [(t, stream, self._receivers[t]) for t, stream in self.streams.items()]
        self._heard = self._routes

        self.pending: JointReading | None = None
        self.awaited: list[Stream[Any]] = []
        self._slack = self._pace = 0

    def keep_glitches(self) -> None:
        """Drop only what no unit could explain, so that a wrong unit can be seen and named."""
        for stream in (self.joints.trigger, *self._inputs):
            stream.gated = False

    def receive(self, topic: str, data: bytes, arrival: int) -> None:
        """Take in a message that arrived at a time in ns, and answer if a sample is complete."""
        if topic == self.trigger_topic:
            self.start(data, arrival)
        else:
            self._receivers[topic](data, arrival, self.joints.clock)
        self._settle()

    def start(self, data: bytes, arrival: int) -> None:
        """Take in a joint message. Follow it with `pull`."""
        trigger = self.joints.trigger
        last_arrival = trigger.arrival
        if reading := self.joints.receive(data, arrival, self.flush):
            self.pending = reading
            self._slack, self._pace = trigger.period >> 1, arrival - last_arrival

    def pull(self, queues: Mapping[str, Callable[[], tuple[bytes, int] | None]]) -> None:
        """Take from each input's queue what the pending sample needs, and answer if complete."""
        stamp, clock = self.pending.stamp if self.pending else -2 * JUMP, self.joints.clock
        slack = self._slack
        overdue = stamp - slack  # the usual case, which needs no closer look
        count = self.joints.trigger.count
        thorough = count < SETTLED or not (count % SELDOM and self.pending)
        for topic, stream, receive in self._routes if thorough else self._heard:
            while stream.stamp < overdue or (stream.stamp != stamp and stream.lacks(stamp, slack)):
                if not (taken := queues[topic]()):
                    break
                receive(taken[0], taken[1], clock)
        if thorough:
            self._heard = [route for route in self._routes if route[1].heard]
        self._settle()

    def _settle(self) -> None:
        """Answer the pending sample, unless an input is worth waiting for."""
        if self.pending is None:
            return
        trigger, stamp = self.joints.trigger, self.pending.stamp
        if trigger.count == 1:  # the others may be just behind, and nothing is known of them yet
            self.awaited = [trigger]
            return
        self.awaited = []
        for streams in (self._inputs, self.joints.others.values()):
            for stream in streams:
                if 0 < stream.stamp < stamp:
                    pace = max(trigger.period, min(self._pace, 20 * trigger.period))
                    prompt_until = trigger.arrival + int(PROMPT * pace)
                    if stream.awaits(stamp, self._slack, prompt_until):
                        self.awaited.append(stream)
        if not self.awaited:
            self.flush()

    def flush(self) -> None:
        """Answer the pending sample with what there is."""
        reading, self.pending = self.pending, None
        if reading is None:
            return
        stamp, slack = reading.stamp, self._slack or self.joints.trigger.period >> 1
        sample = self.joints.sample(reading, slack)
        imu = self.imu.at(stamp, slack)
        odometry = self.odometry.at(stamp, slack) if self.odometry.count else None
        if sample is None:
            return
        sample.imu, sample.odometry = imu, odometry
        self._feet.fill(sample, slack)
        self.on_sample(sample)

    def health(self, now: int) -> list[Status]:
        """Report on each input. One that the robot seems simply not to have is no fault."""
        trigger = self.joints.trigger
        if self.pending and trigger.count == 1 and not trigger.dropped:  # nothing is judged yet
            return [Status(self.trigger_topic, Level.OK, 'Starting.')]
        statuses = list(self.joints.statuses(now))
        sensed_feet = any(wrench.heard for wrench in self.wrenches)
        for item in self._inputs:
            status = item.status(trigger, now)
            if not (item.heard or (sensed_feet and item in self.wrenches)):
                status = Status(item.topic, Level.OK, 'Not published, so not used.', status.values)
            statuses.append(status)
        return statuses

    def _listen(
        self, stream: Stream[Any], type: str, receiver: Callable[[bytes, int, JointClock], None]
    ) -> None:
        if stream.topic in self.topics:
            raise ConfigError(
                f"Two inputs share the topic '{stream.topic}'. Change it under '{stream.key}'."
            )
        self.topics[stream.topic] = type
        self.streams[stream.topic] = stream
        self._receivers[stream.topic] = receiver
