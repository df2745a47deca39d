"""The robot's own estimate of where it is."""

import math
from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from legged_dynamics.errors import MessageError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.glitches import Gate
from legged_dynamics.sensing.imu import rotation_of
from legged_dynamics.sensing.inputs import Input
from legged_dynamics.sensing.samples import OdometrySample

FURTHEST = 2e7  # m: room for UTM coordinates
FASTEST = 100.0  # m/s or rad/s
POSE_LEAP = 0.3  # m, or rad
TWIST_LEAP, USUAL_TWIST = 5.0, 25.0  # m/s or rad/s


class OdometryInput(Input[OdometrySample]):
    type = wire.ODOMETRY

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._own = own = parameters.odometry
        super().__init__(robot, parameters, own, own.topic, 'odometry')
        if own.frame:
            robot.frame(own.frame)
        self._poses = Gate(self, POSE_LEAP, math.inf)
        self._twists = Gate(self, TWIST_LEAP, USUAL_TWIST)
        self._pose: Sequence[float] = (math.nan,) * 12
        self._twist: Sequence[float] = (math.nan,) * 6

    def _attach(self, frames: Sequence[str]) -> None:
        self._placed = self._mount(self._own.frame or frames[1] or self._robot.base_link)
        self._world_frame = frames[0]

    def _read(self, stamp: int, numbers: tuple[float, ...]) -> OdometrySample:
        position, quaternion, twist = numbers[:3], numbers[3:7], numbers[43:49]
        if not (math.hypot(*position) < FURTHEST and math.hypot(*twist) < FASTEST):
            raise MessageError('its position or twist is NaN or absurd')
        if not 0.9 < math.hypot(*quaternion) < 1.1:
            raise MessageError('its orientation is not a unit quaternion')
        rotation = rotation_of(quaternion)
        entries = [*position, *rotation.ravel().tolist()]
        if problem := self._twists.refusal(twist, self._twist, stamp):
            raise MessageError(f'its twist {problem}')
        if problem := self._poses.refusal(entries, self._pose, stamp):
            raise MessageError(f'its pose {problem}')
        self._pose, self._twist = entries, twist
        pose = pin.SE3(rotation, np.array(position))
        return OdometrySample(
            self._placed, stamp, self._world_frame, pose, pin.Motion(np.array(twist))
        )
