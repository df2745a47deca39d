"""What the wrench, IMU and odometry inputs share: stamps, frames and the path of a message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pinocchio as pin

from legged_dynamics.errors import MessageError, suggestion
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import InputParameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.frames import named_link, scoped_link
from legged_dynamics.sensing.samples import Mount
from legged_dynamics.sensing.stream import Stream
from legged_dynamics.sensing.timeline import JUMP, Timeline

Value = TypeVar('Value')


@dataclass(slots=True)
class JointClock:
    """How the joints' stamps relate to arrival times, for inputs with no usable stamp."""

    joints: Timeline
    stamped: bool = True  # or else the joints go by their arrival too

    def stamp(self, arrival: int, last: int) -> int:
        """Return the stamp that an arrival stands for, in a stream whose `last` stamp is given."""
        joints = self.joints
        if not (self.stamped and joints.count):
            return arrival
        # A simulator's clock may run slow, but this is no later than its next sample.
        stamp = joints.stamp + min(arrival - joints.arrival, joints.period or JUMP)
        return last + 1 if 0 <= last - stamp < JUMP else stamp


class Input(Stream[Value]):
    """A topic of one fixed-size type. A subclass gives `_attach` and `_read`."""

    type: str

    def __init__(
        self, robot: Robot, parameters: Parameters, own: InputParameters, topic: str, key: str
    ) -> None:
        super().__init__(topic, key, parameters.input_timeout)
        self._robot = robot
        self._prefix, self._gazebo = parameters.frame_prefix, parameters.driver == 'gazebo'
        self._stamped = own.stamps == 'header'
        self._offset = round(own.time_offset * wire.SECOND)
        self._reader = wire.Reader(self.type)
        self._template: wire.Template | None = None
        self._refused: tuple[wire.Template | None, str] = None, ''

    def receive(self, data: bytes, arrival: int, clock: JointClock) -> None:
        try:
            template = self._template
            if template is None or not template.matches(data):
                template = self._adopt(self._reader.template(data))
            numbers = template.unpack(data)
            stamp = numbers[0] * wire.SECOND + numbers[1]
            if stamp and self._stamped and clock.stamped:
                stamp += self._offset
            else:
                stamp = clock.stamp(arrival, self.stamp)
            self.add(stamp, arrival, self._read(stamp, numbers[2:]))
        except MessageError as error:
            self.drop(str(error), arrival)

    def _adopt(self, template: wire.Template) -> wire.Template:
        """Switch to other frames. A refusal is kept, since finding its hint is slow."""
        if template is self._refused[0]:
            raise MessageError(self._refused[1])
        try:
            self._attach(template.texts)
        except MessageError as error:
            self._refused = template, str(error)
            raise
        self._template = template
        return template

    def _attach(self, frames: Sequence[str]) -> None:
        """Take in the frame names of the messages to come."""
        raise NotImplementedError

    def _read(self, stamp: int, numbers: tuple[float, ...]) -> Value:
        """Turn a message's numbers into a value, or raise MessageError."""
        raise NotImplementedError

    def _mount(self, frame: str, rotation: Sequence[float] = (0.0, 0.0, 0.0)) -> Mount:
        link = named_link(self._robot, frame, self._prefix)
        if not link and (link := scoped_link(self._robot, frame)) and not self._gazebo:
            raise MessageError(
                f"its frame '{frame}' is Gazebo's, so set 'driver: gazebo' or '{self.key}.frame'"
            )
        if not link:
            raise MessageError(
                f"its frame '{frame}' is not in the URDF, so set '{self.key}.frame'. "
                + suggestion(frame, self._robot.links)
            )
        found = self._robot.model.frames[self._robot.frame(link)]
        turn = pin.SE3(pin.rpy.rpyToMatrix(*rotation), np.zeros(3))
        return Mount(link, found.parentJoint, found.placement * turn)
