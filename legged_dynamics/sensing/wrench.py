"""One foot's force sensor."""

import math
from collections.abc import Sequence

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import MessageError
from legged_dynamics.model import Foot, Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import WrenchParameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.inputs import Input

MOST = 100.0  # body weights: more than any landing
MOST_COUNTS = 2.0**16  # of a one-axis sensor, which may be uncalibrated


class WrenchInput(Input[Array]):
    """Its values hold the wrench in the model frame `frame`, then the scaled `force.z` alone."""

    type = wire.WRENCH

    def __init__(self, robot: Robot, parameters: Parameters, foot: Foot) -> None:
        self._own = own = parameters.wrench.get(foot.name, WrenchParameters())
        topic, key = parameters.wrench_topic(foot.name), f'wrench.{foot.name}'
        super().__init__(robot, parameters, own, topic, key)
        if own.frame:
            robot.frame(own.frame)
        self.frame = foot.contact_frame
        self.one_axis = own.one_axis is not False  # until it shows a sideways force
        self.lacks_axes = bool(own.one_axis)  # and says so with NaN, rather than zeros
        self._foot = foot
        self._given = np.zeros(6, bool)
        self._complete = False
        self.gain = np.zeros((7, 7))  # from a raw reading and a 1 to the value
        self._most = MOST * robot.weight / (max(map(abs, own.scale)) or 1.0)
        self._most += math.hypot(*own.offset)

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
        transform *= own.scale
        self.gain = np.column_stack([transform, -transform @ own.offset])

    def _read(self, stamp: int, numbers: tuple[float, ...]) -> Array:
        if not (self._complete and math.hypot(*numbers) < self._most):
            numbers = self._checked(numbers)
        return np.dot(self.gain, (*numbers, 1.0))  # type: ignore[no-any-return]

    def _checked(self, numbers: tuple[float, ...]) -> tuple[float, ...]:
        """Fill in the axes that the sensor lacks. NaN on one that it has is a bad sample."""
        given = ~np.isnan(numbers)
        if not given[2] or (self._given > given).any():
            raise MessageError('it holds NaN')
        numbers = tuple(np.where(given, numbers, self._own.offset).tolist())
        sideways = numbers[:2] != self._own.offset[:2] and any(numbers[:2])
        one_axis = self.one_axis and (self._own.one_axis or not (sideways or any(numbers[3:])))
        if not math.hypot(*numbers) < (max(self._most, MOST_COUNTS) if one_axis else self._most):
            raise MessageError(
                f"it reads over {MOST:g} times the robot's weight; see '{self.key}.scale'"
            )
        self._given, self.one_axis = given, one_axis
        self._complete = bool(given.all()) and not one_axis
        self.lacks_axes = one_axis and (bool(self._own.one_axis) or not given[:2].any())
        return numbers
