"""One conversion of LowState, for the bridge node and for bags."""

import struct
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from legged_dynamics.arrays import Indices
from legged_dynamics.errors import ConfigError, MessageError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.unitree.layouts import LAYOUTS
from legged_dynamics.sensing.unitree.motors import imu_link, motor_joints, sensed_feet
from legged_dynamics.sensing.unitree.ticks import TickClock
from legged_dynamics.sensing.wire import SECOND, Message, Template
from legged_dynamics.status import Level, Status

Writer = Callable[[int, bytes], bytes | None]  # from a stamp and a LowState
Records = Iterator[wire.Record]

_TICK, _COUNTS = struct.Struct('<I'), struct.Struct('<4h')
_IMU_FIELDS = np.r_[0:4, 13:16, 25:28]  # an Imu's numbers, less its covariances


class Bridge:
    """Gives the inputs that the parameters name. Values pass as they are: `sensing` checks them.

    `topics` has each one's type, and `writers` its serialiser. `joint_states` comes last.
    """

    def __init__(self, robot: Robot, parameters: Parameters, type: str) -> None:
        self._type, self._layout = type, LAYOUTS[type]
        self._motors = motors = motor_joints(robot, parameters)
        if any(motors[len(self._layout.motors) :]):
            raise ConfigError(
                f"A {type} has only {len(self._layout.motors)} motors. Is this the robot's URDF? "
                "If so, set 'unitree.motors'."
            )
        self.topics: dict[str, str] = {}
        self.writers: dict[str, Writer] = {}
        prefix = parameters.frame_prefix
        for index, foot in enumerate(
            sensed_feet(robot, motors) if self._layout.foot_force else ()
        ):
            template = Template(wire.WRENCH, [prefix + foot])
            write = partial(self._foot_force, template, index)
            self._add(parameters.wrench_topic(foot), wire.WRENCH, write)

        template = Template(wire.IMU, [prefix + imu_link(robot, parameters)])
        words = self._layout.imu // 4 + np.array([1, 2, 3, 0, 4, 5, 6, 7, 8, 9])
        self._add(parameters.imu.topic, wire.IMU, partial(self._imu, template, words))

        template = wire.joint_state(list(filter(None, motors)), 'position', 'velocity', 'effort')
        starts = np.array([self._layout.motors[i] // 4 for i, name in enumerate(motors) if name])
        words = np.concatenate((starts, starts + 1, starts + 3))
        self._add(
            parameters.joints.topic, wire.JOINT_STATE, partial(self._joints, template, words)
        )

        self._clock = TickClock(parameters.unitree.stamps)
        self._inertial, self._senses_feet = np.zeros(37), False
        self._count = self._dropped = self._arrival = self._refusal = 0
        self._problem = ''  # why the last dropped message was dropped

    def convert(self, data: bytes, arrival: int) -> list[Message]:
        """Return the messages of a LowState that arrived at a time in ns: none if it is bad."""
        if (stamp := self.admit(data, arrival)) is None:
            return []
        return [
            Message(topic, self.topics[topic], written)
            for topic, write in self.writers.items()
            if (written := write(stamp, data))
        ]

    def relay(
        self, source: str, read: Callable[[Mapping[str, str]], Records], topics: Mapping[str, str]
    ) -> Records:
        """Yield what `read(topics)` would with a bridge node on the LowState topic `source`."""
        others = {topic: type for topic, type in topics.items() if topic not in self.topics}
        for topic, data, arrival in read({**others, source: self._type}):
            if topic != source:
                yield topic, data, arrival
                continue
            for message in self.convert(data, arrival):
                if message.topic in topics:
                    yield message.topic, message.data, arrival
        if self._dropped > 9 * self._count:
            raise MessageError(f'{source} is of no use: {self._problem}')

    def admit(self, data: bytes, arrival: int) -> int | None:
        """Return the stamp to give to the `writers`, or count the message as dropped."""
        layout = self._layout
        try:
            if not 0 <= len(data) - layout.size < 8:
                raise MessageError(f'it is not the {layout.size} bytes of a {self._type}')
            if data[1] != 1:
                raise MessageError('it is not in little-endian CDR')
            if layout.mode_pr and data[layout.mode_pr]:
                raise MessageError(
                    "its ankles are in A/B mode. Command 'mode_pr' 0 for joint angles"
                )
            stamp = self._clock.stamp(_TICK.unpack_from(data, layout.tick)[0], arrival)
        except MessageError as error:
            self._dropped += 1
            self._problem, self._refusal = f'{error}.', arrival
            return None
        self._count += 1
        self._arrival = arrival
        return stamp

    def status(self, now: int) -> Status:
        """Report on the LowState topic at an arrival time."""
        values = {
            'type': self._type,
            'motors': ', '.join(name or '-' for name in self._motors),
            'foot forces': 'raw counts' if self._senses_feet else 'none',
            'received': self._count,
            'dropped': self._dropped,
        }
        if self._count and now - self._arrival < SECOND // 2:
            return Status('lowstate', Level.OK, 'OK', values)
        if self._dropped and now - self._refusal < SECOND // 2:
            message = f'Every message is dropped: {self._problem}'
            return Status('lowstate', Level.ERROR, message, values)
        if self._count:
            message = f'Stale: silent for {(now - self._arrival) / SECOND:.1f} s.'
            return Status('lowstate', Level.ERROR, message, values)
        return Status('lowstate', Level.WARN, 'No message yet.', values)

    def _add(self, topic: str, type: str, write: Writer) -> None:
        if topic:
            self.topics[topic], self.writers[topic] = type, write

    def _imu(self, template: Template, words: Indices, stamp: int, data: bytes) -> bytes:
        self._inertial[_IMU_FIELDS] = np.frombuffer(data, '<f4', self._layout.size // 4)[words]
        return template.write(stamp, self._inertial)

    def _joints(self, template: Template, words: Indices, stamp: int, data: bytes) -> bytes:
        return template.write(stamp, np.frombuffer(data, '<f4', self._layout.size // 4)[words])

    def _foot_force(self, template: Template, index: int, stamp: int, data: bytes) -> bytes | None:
        counts = _COUNTS.unpack_from(data, self._layout.foot_force or 0)
        # A robot without the sensors sends zeros for ever.
        self._senses_feet = self._senses_feet or any(counts)
        return template.write(stamp, (0, 0, counts[index], 0, 0, 0)) if self._senses_feet else None
