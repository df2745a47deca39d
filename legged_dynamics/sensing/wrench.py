"""One foot's force sensor."""

import math
import operator
import struct
from collections.abc import Callable, Sequence

import numpy as np

from legged_dynamics.errors import MessageError
from legged_dynamics.model import Foot, Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import WrenchParameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.glitches import Gate
from legged_dynamics.sensing.inputs import Input
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.timeline import CONFIRMATIONS

# In body weights.
LEAP, USUAL = 10.0, 20.0  # a landing on rigid ground is no glitch
LEVER = 0.1  # leg lengths: times those, for the moment
MOST = 100.0  # more than any landing
MOST_COUNTS = 2.0**16  # of a one-axis sensor, which may be uncalibrated


class WrenchInput(Input[tuple[float, ...]]):
    """Its values are raw readings. `Wrenches` applies `gain` to all feet at once."""

    type = wire.WRENCH

    def __init__(
        self, robot: Robot, parameters: Parameters, foot: Foot, changed: Callable[[], None]
    ) -> None:
        self._own = own = parameters.wrench.get(foot.name, WrenchParameters())
        topic, key = parameters.wrench_topic(foot.name), f'wrench.{foot.name}'
        super().__init__(robot, parameters, own, topic, key)
        if own.frame:
            robot.frame(own.frame)
        self.frame = foot.contact_frame
        self.one_axis = own.one_axis is not False  # until it shows a sideways force
        self.lacks_axes = bool(own.one_axis)  # and says so with NaN, rather than zeros
        self._foot, self._changed = foot, changed
        self._given = [False] * 6
        self._complete = False
        self._changes = 0  # messages in a row that show other axes than those known
        # From a reading and a 1, to the wrench in `frame` and `force.z`.
        self.gain = np.zeros((7, 7))
        # A fixed base can press far harder than the robot weighs.
        weight = robot.weight / (max(map(abs, own.scale)) or 1.0)
        offset, force = math.hypot(*own.offset), weight if robot.floating else USUAL * weight
        self._most = MOST * weight + offset
        self._forces, self._moments = (
            Gate(self, LEAP * unit, USUAL * unit + offset)
            for unit in (force, force * LEVER * robot.leg_length)
        )
        self._leap = min(self._forces.leap, self._moments.leap)
        self._last: tuple[float, ...] = (math.nan,) * 6

    def _attach(self, frames: Sequence[str]) -> None:
        own, robot = self._own, self._robot
        mount = self._mount(own.frame or frames[0] or self._foot.name, own.rotation)
        contact = robot.model.frames[self._foot.contact_frame]
        transform = np.zeros((7, 6))
        transform[6, 2] = 1.0
        if mount.joint == contact.parentJoint:
            self.frame = self._foot.contact_frame
            transform[:6] = contact.placement.actInv(mount.placement).toDualActionMatrix()
        else:
            self.frame = robot.frame(mount.link)
            axes = robot.model.frames[self.frame].placement
            transform[:3, :3] = axes.rotation.T @ mount.placement.rotation
        self.mount, self.transform = mount, transform[:6].copy()  # from its axes to `frame`
        transform *= own.scale
        self.gain = np.column_stack([transform, -transform @ own.offset])
        self._changed()

    def _read(self, stamp: int, numbers: tuple[float, ...]) -> tuple[float, ...]:
        if self._complete and math.dist(numbers, self._last) < self._leap:
            self._last = numbers
            return numbers
        fx, _, fz = numbers[:3]
        if self.lacks_axes and abs(fz) < MOST_COUNTS and (fx != fx or self._own.one_axis):
            self._changes = 0
            return 0.0, 0.0, fz, 0.0, 0.0, 0.0
        return self._checked(stamp, numbers)

    def _checked(self, stamp: int, numbers: tuple[float, ...]) -> tuple[float, ...]:
        """Fill in the axes that the sensor lacks. NaN on one that it has is a bad sample."""
        given = [number == number for number in numbers]
        if not given[2] or (not self.one_axis and any(map(operator.gt, self._given, given))):
            raise MessageError('it holds NaN')
        numbers = tuple(n if n == n else o for n, o in zip(numbers, self._own.offset, strict=True))
        sideways = numbers[:2] != self._own.offset[:2] and any(numbers[:2])
        one_axis = self.one_axis and (self._own.one_axis or not (sideways or any(numbers[3:])))
        if not math.hypot(*numbers) < (max(self._most, MOST_COUNTS) if one_axis else self._most):
            raise MessageError(
                f"it reads over {MOST:g} times the robot's weight; see '{self.key}.scale'"
            )
        if not one_axis:
            self._judge(stamp, numbers)
        self._last = numbers
        changed = given != self._given or one_axis != self.one_axis
        self._changes = self._changes + 1 if changed else 0
        if changed and (self._changes >= CONFIRMATIONS or not self.count):  # as it is for good
            self._given, self.one_axis = given, one_axis
            self._complete = all(given) and not one_axis
            self.lacks_axes = one_axis and (bool(self._own.one_axis) or not any(given[:2]))
            self._changed()
        return numbers

    def _judge(self, stamp: int, numbers: tuple[float, ...]) -> None:
        force = self._forces.refusal(numbers[:3], self._last[:3], stamp)
        used = self.frame == self._foot.contact_frame  # a force plate's moment is not
        moment = used and self._moments.refusal(numbers[3:], self._last[3:], stamp)
        if force or moment:
            problem = f'force {force}' if force else f'moment {moment}'
            raise MessageError(f"its {problem}; if that lasts, see '{self.key}.scale'")


class Wrenches:
    """The sensors of all feet."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.inputs = [WrenchInput(robot, parameters, f, self._survey) for f in robot.feet]
        self._chosen = parameters.contact_source == 'wrenches'
        self._balls = tuple(f.contact_frame for f in robot.feet if robot.floating and not f.flat)
        # NumPy is far slower than `struct` at taking in a list.
        layout = struct.Struct(f'{1 + 6 * len(robot.feet)}d')
        self._pack, self._buffer = layout.pack_into, bytearray(layout.size)
        self._readings = np.frombuffer(self._buffer)
        self._survey()

    def fill(self, sample: Sample, slack: int) -> None:
        """Add the wrenches to a sample, or the loads if one axis is all that the sensors give."""
        numbers, stamp, readings = [1.0], sample.stamp, self._readings
        heard = False
        for sensor in self.inputs:
            if sensor.heard:
                heard = True
                numbers += sensor.at(stamp, slack) or ()
        if len(numbers) < len(readings):
            sample.lacks_wrenches = heard
            return
        self._pack(self._buffer, 0, *numbers)
        if self._lacking or (self._doubtful and sample.efforts is not None):
            sample.loads = self._load_gain.dot(readings)
        else:
            sample.wrenches = self._wrench_gain.dot(readings).reshape(-1, 6)
            sample.wrench_frames = self._frames

    def _survey(self) -> None:
        feet = len(self.inputs)
        gain = np.zeros((feet, 7, 1 + 6 * feet))
        for foot, sensor in enumerate(self.inputs):
            gain[foot, :, 0] = sensor.gain[:, 6]
            gain[foot, :, 1 + 6 * foot : 7 + 6 * foot] = sensor.gain[:, :6]
        self._wrench_gain, self._load_gain = gain[:, :6].reshape(6 * feet, -1), gain[:, 6].copy()
        self._frames = tuple(sensor.frame for sensor in self.inputs)
        # Zeros on the sideways axes may be real. They are taken so, unless efforts can do better,
        # or the axes are those of a walking robot's ball feet, which hardly ever stand upright.
        self._doubtful = all(sensor.one_axis for sensor in self.inputs) and not self._chosen
        self._lacking = any(sensor.lacks_axes for sensor in self.inputs) or (
            self._doubtful and self._frames == self._balls
        )
