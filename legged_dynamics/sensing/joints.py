"""The joints, from one publisher or several, merged into one sample."""

from collections.abc import Callable, Iterator

import numpy as np

from legged_dynamics.arrays import Mask
from legged_dynamics.errors import MessageError, suggestion
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.inputs import JointClock
from legged_dynamics.sensing.joint_messages import (
    EFFORT,
    POSITION,
    VELOCITY,
    JointDecoder,
    JointReading,
)
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.stream import MEMORY, Stream
from legged_dynamics.status import Level, Status

MOST_PUBLISHERS = 32


class Joints:
    """The messages with the most leg joints trigger samples. The others are inputs to those."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        own = parameters.joints
        self.trigger: Stream[JointReading] = Stream(
            own.topic, 'joints', parameters.input_timeout, 0
        )
        self.others: dict[object, Stream[JointReading]] = {}
        self.clock = JointClock(self.trigger)
        self._robot, self._own, self._timeout = robot, own, parameters.input_timeout
        efforts = (EFFORT,) * own.use_efforts
        fields = (POSITION,) + (VELOCITY,) * own.use_velocities
        fields += efforts * (not own.effort_topic)
        self._decoder = JointDecoder(robot, parameters, fields, self.trigger)
        self._effort_decoder = JointDecoder(robot, parameters, efforts, self.trigger)
        if own.effort_topic:
            self.others['efforts'] = Stream(own.effort_topic, 'joints', self._timeout)

        held = {n: j.locked for n, j in parameters.joint.items() if j.locked is not None}
        self._held = np.array([held.get(name, 0.0) for name in robot.joint_names])
        legs = [set(foot.joints) for foot in robot.feet]
        self._legs = frozenset[int]().union(*legs)
        # A stand's slider or a locked waist may go unreported. A free robot's leg may not.
        optional = set.intersection(*legs) if len(legs) > 1 or not robot.floating else set()
        self._free = [j for j in sorted(self._legs) if robot.joint_names[j] not in held]
        self._needed = [j for j in self._free if j not in optional]
        self._group: frozenset[int] = frozenset()
        self._reported = np.zeros(len(robot.joint_names), bool)
        self._given = np.zeros((3, len(robot.joint_names)), bool)
        self._values = np.zeros(self._given.shape)  # of the last sample
        self._offered = [False, False, False]
        self._filled = [True, False, False]  # some drivers send zeros for what they do not have
        self._usable = self._holding = self._hidden = False
        self._restarts = 0

    def receive(
        self, data: bytes, arrival: int, before_trigger: Callable[[], None]
    ) -> JointReading | None:
        """Take in a message of the main topic, and return it if it starts a new sample."""
        try:
            reading = self._decoder.decode(data)
        except MessageError as error:
            self.trigger.drop(str(error), arrival)
            return None
        stamped = bool(reading.stamp) and self._own.stamps == 'header'
        if reading.group is not self._group and not self._takes_over(reading.group, arrival):
            self._add_other(reading.group, reading, arrival)
            return None
        if not stamped:
            reading.stamp = arrival
        if not self.trigger.add(reading.stamp, arrival, reading):
            return None
        before_trigger()
        self.clock.stamped = stamped
        return reading

    def receive_efforts(self, data: bytes, arrival: int, clock: JointClock) -> None:
        try:
            self._add_other('efforts', self._effort_decoder.decode(data), arrival)
        except MessageError as error:
            self.others['efforts'].drop(str(error), arrival)

    def sample(self, reading: JointReading, slack: int) -> Sample | None:
        """Return the joints' part of a sample, unless the legs' part of that is missing."""
        values, given = reading.values, reading.given
        if self.others:
            values, given = values.copy(), given.copy()
            for key, stream in list(self.others.items()):
                if other := stream.at(reading.stamp, slack):
                    np.copyto(values, other.values, where=other.given > given)
                    given |= other.given
                elif key != 'efforts' and self.trigger.arrival - stream.arrival > MEMORY:
                    del self.others[key]
        if given is not self._given and given.tobytes() != self._given.tobytes():
            self._survey(given)
        self.trigger.fresh, self._values = True, values
        if not self._usable:
            return None
        if self._holding:
            np.copyto(values[POSITION], self._held, where=~given[POSITION])
        offered, filled = self._offered, self._filled
        for field in (VELOCITY, EFFORT):
            if offered[field] and not filled[field]:
                filled[field] = bool(values[field].any())
        restarted, self._restarts = self._restarts != self.trigger.restarts, self.trigger.restarts
        return Sample(
            reading.stamp,
            restarted,
            values[POSITION],
            values[VELOCITY] if offered[VELOCITY] and filled[VELOCITY] else None,
            values[EFFORT] if offered[EFFORT] and filled[EFFORT] else None,
            given[EFFORT],
            self._hidden,
            reading.leapt,
        )

    def statuses(self, now: int) -> Iterator[Status]:
        yield self.trigger.status(self.trigger, now)
        if 'efforts' in self.others:
            yield self.others['efforts'].status(self.trigger, now)
        if self.trigger.count or self._decoder.unknown:
            yield self._coverage()

    def _takes_over(self, group: frozenset[int], arrival: int) -> bool:
        legs, current = group & self._legs, self._group & self._legs
        silent = arrival - self.trigger.arrival > self.trigger.lifetime
        if legs and (legs >= current or len(legs) > len(current) or silent):
            self._group = group
            self.others.pop(group, None)
            return True
        return False

    def _add_other(self, key: object, reading: JointReading, arrival: int) -> None:
        if key not in self.others:
            if not reading.given.any() or len(self.others) >= MOST_PUBLISHERS:
                return
            self.others[key] = Stream(self._own.topic, 'joints', self._timeout)
        stream, usable = self.others[key], reading.stamp and self.clock.stamped
        stamp = reading.stamp if usable else self.clock.stamp(arrival, stream.stamp)
        stream.add(stamp, arrival, reading)

    def _survey(self, given: Mask) -> None:
        legs = [joint for joint in self._legs if given[POSITION, joint]]
        np.copyto(self._held, self._values[POSITION], where=self._given[POSITION])
        self._given = given
        self._reported |= given[POSITION]
        self._offered = [bool(legs and row[legs].all()) for row in given]
        self._offered[POSITION] &= bool(given[POSITION, self._needed].all())
        lost_velocities = self._filled[VELOCITY] and not self._offered[VELOCITY]
        self._usable = self._offered[POSITION] and not lost_velocities
        self._holding = not given[POSITION].all()
        self._hidden = not given[POSITION, self._free].all()

    def _coverage(self) -> Status:
        names, unknown = self._robot.joint_names, self._decoder.unknown
        absent = [name for j, name in enumerate(names) if not self._given[POSITION, j]]
        values = {'not reported': ', '.join(absent), 'not in the URDF': ', '.join(unknown)}
        if not self._offered[POSITION]:
            name = next((names[j] for j in self._needed if names[j] in absent), absent[0])
            cure = (
                f"Set 'joint.{name}.name' to the driver's name. {suggestion(name, unknown)}"
                if unknown
                else f"If it is locked, set 'joint.{name}.locked' to its position."
            )
            if self._reported[names.index(name)]:
                cure = 'It used to have: see to its driver.'
            message = f"{self._own.topic} has no position for the leg joint '{name}'. {cure}"
            return Status('joints', Level.ERROR, message, values)
        if not self._usable:
            message = (
                f"Nothing is published: {self._own.topic} no longer has the legs' velocities. "
                "To do without them, set 'joints.use_velocities: false'."
            )
            return Status('joints', Level.ERROR, message, values)
        if lost := [name for j, name in enumerate(names) if self._reported[j] and name in absent]:
            message = f'No longer reported, so held still: {", ".join(lost)}.'
            return Status('joints', Level.WARN, message, values)
        message = f'{len(absent)} never reported, so held still.' if absent else 'OK'
        return Status('joints', Level.OK, message, values)
