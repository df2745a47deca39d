"""All inputs joined: serialised messages in, one aligned sample per joint message out.

A sample is answered as soon as it is complete. It waits only for an input whose message for that
stamp usually comes within a fraction of the period, and at most until the next joint message.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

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
from legged_dynamics.sensing.wrench import WrenchInput
from legged_dynamics.status import Level, Status

PROMPT = 0.75  # of the period between joint messages


class Sensors:
    def __init__(
        self, robot: Robot, parameters: Parameters, on_sample: Callable[[Sample], None]
    ) -> None:
        self.joints = Joints(robot, parameters)
        self.imu = ImuInput(robot, parameters)
        self.odometry = OdometryInput(robot, parameters)
        self.wrenches = [WrenchInput(robot, parameters, foot) for foot in robot.feet]
        self._on_sample = on_sample
        self._wrenches_chosen = parameters.contact_source == 'wrenches'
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

        self.pending: JointReading | None = None
        self.awaited: list[Stream[Any]] = []
        self._slack = self._pace = self._previous = 0

    def receive(self, topic: str, data: bytes, arrival: int) -> None:
        """Take in a message that arrived at a time in ns, and answer if a sample is complete."""
        if topic == self.trigger_topic:
            self.start(data, arrival)
        else:
            self.store(topic, data, arrival)
        self.settle()

    def start(self, data: bytes, arrival: int) -> None:
        """Take in a joint message. With `store` and `settle`, this is `receive` in steps."""
        trigger = self.joints.trigger
        last_arrival = trigger.arrival
        if reading := self.joints.receive(data, arrival, self.flush):
            self.pending = reading
            self._slack = trigger.period >> 1
            self._pace = max(trigger.period, min(arrival - last_arrival, 20 * trigger.period))

    def store(self, topic: str, data: bytes, arrival: int) -> None:
        self._receivers[topic](data, arrival, self.joints.clock)

    def lacks(self, stream: Stream[Any]) -> bool:
        """Tell whether it is worth reading more of an input before answering."""
        return self.pending is None or stream.lacks(self.pending.stamp, self._slack)

    def settle(self) -> None:
        """Answer the pending sample, unless an input is worth waiting for."""
        if self.pending is None:
            return
        trigger, stamp = self.joints.trigger, self.pending.stamp
        if trigger.count == 1:  # the others may be just behind, and nothing is known of them yet
            self.awaited = [trigger]
            return
        prompt_until = trigger.arrival + int(PROMPT * self._pace)
        self.awaited = [
            stream
            for stream in (*self._inputs, *self.joints.others.values())
            if 0 < stream.stamp < stamp and stream.awaits(stamp, self._slack, prompt_until)
        ]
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
        readings = [wrench.at(stamp, slack) for wrench in self.wrenches]
        previous, self._previous = self._previous, stamp
        if sample is None:
            return
        if imu and 0 < 3 * self.imu.period < 4 * slack and previous < stamp:
            margin = self.imu.period >> 1
            imu = self.imu.mean(max(previous, stamp - 4 * slack) + margin, stamp + margin, imu)
        sample.imu, sample.odometry = imu, odometry
        if all([wrench.fresh for wrench in self.wrenches]):
            self._add_wrenches(sample, np.array(readings))
        else:
            sample.lacks_wrenches = any(wrench.heard for wrench in self.wrenches)
        self._on_sample(sample)

    def health(self, now: int) -> list[Status]:
        """Report on each input. One that the robot seems simply not to have is no fault."""
        if self.joints.trigger.count == 1 and self.pending:  # nothing has been judged yet
            return [Status(self.trigger_topic, Level.OK, 'Starting.')]
        statuses = list(self.joints.statuses(now))
        sensed_feet = any(wrench.heard for wrench in self.wrenches)
        for item in self._inputs:
            status = item.status(self.joints.trigger, now)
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

    def _add_wrenches(self, sample: Sample, readings: Any) -> None:
        # Zeros on the sideways axes may be real. They are taken so, unless efforts can do better.
        doubt = sample.efforts is not None and not self._wrenches_chosen
        sensors = self.wrenches
        if any([w.lacks_axes for w in sensors]) or (doubt and all([w.one_axis for w in sensors])):
            sample.loads = readings[:, 6]
        else:
            sample.wrenches = readings[:, :6]
            sample.wrench_frames = tuple([wrench.frame for wrench in self.wrenches])
