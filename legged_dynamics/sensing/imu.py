"""The inertial measurement unit."""

import math
from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import MessageError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.glitches import Gate
from legged_dynamics.sensing.inputs import Input
from legged_dynamics.sensing.samples import ImuSample

# The largest likely leap, the range of a usual IMU, and what is past the range of any.
RATE_LEAP, USUAL_RATE, MOST_RATE = 10.0, 35.0, 200.0  # rad/s
ACCELERATION_LEAP, USUAL_ACCELERATION, MOST_ACCELERATION = 100.0, 160.0, 1000.0  # m/s²

_UNSET, _STILL = (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0)


class ImuInput(Input[ImuSample]):
    """A field counts as absent until it has once held a real reading; after that it must."""

    type = wire.IMU

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._own = own = parameters.imu
        super().__init__(robot, parameters, own, own.topic, 'imu')
        if own.frame:
            robot.frame(own.frame)
        self._scaled = (own.gyroscope_scale, own.accelerometer_scale) != (1, 1)
        self._most_rate = MOST_RATE / (abs(own.gyroscope_scale) or 1.0)
        self._most_acceleration = MOST_ACCELERATION / (abs(own.accelerometer_scale) or 1.0)
        self._rates = Gate(self, RATE_LEAP, USUAL_RATE, own.gyroscope_scale)
        self._pushes = Gate(self, ACCELERATION_LEAP, USUAL_ACCELERATION, own.accelerometer_scale)
        self._rate: tuple[float, ...] = (math.nan,) * 3
        self._acceleration: tuple[float, ...] = self._rate
        self._has_gyroscope = self._has_accelerometer = self._has_orientation = False
        self._complete = False  # it has every field that it is going to be asked for
        self._attitude = 0, np.eye(3)  # with its stamp

    def _merge(self, samples: list[ImuSample]) -> ImuSample:
        """Average a fast IMU between two joint samples, so that impacts are not aliased."""
        newest = samples[-1]
        rate = np.mean([sample.angular_velocity for sample in samples], axis=0).tolist()
        readings = [s.acceleration for s in samples if s.acceleration is not None]
        acceleration = np.mean(readings, axis=0).tolist() if readings else None
        return ImuSample(newest.mount, rate, acceleration, newest.orientation)

    def _attach(self, frames: Sequence[str]) -> None:
        frame = self._own.frame or frames[0] or self._robot.base_link
        self._placed = self._mount(frame, self._own.rotation)

    def _read(self, stamp: int, numbers: tuple[float, ...]) -> ImuSample:
        quaternion, rate, acceleration = numbers[:4], numbers[13:16], numbers[25:28]
        oriented = self._own.use_orientation and numbers[4] != -1
        if not (
            self._complete
            and math.dist(rate, self._rate) < self._rates.leap
            and math.dist(acceleration, self._acceleration) < self._pushes.leap
            and oriented == self._has_orientation
            and (not oriented or 0.9 < math.hypot(*quaternion) < 1.1)
        ):
            self._check(stamp, numbers, oriented)
        self._rate, self._acceleration = rate, acceleration
        orientation = quaternion if self._has_orientation else None
        if self._scaled:
            rate = tuple(value * self._own.gyroscope_scale for value in rate)
            acceleration = tuple(value * self._own.accelerometer_scale for value in acceleration)
        return ImuSample(
            self._placed,
            rate if self._has_gyroscope else self._rate_from(stamp, orientation),
            acceleration if self._has_accelerometer else None,
            orientation,
        )

    def _check(self, stamp: int, numbers: tuple[float, ...], oriented: bool) -> None:
        """Refuse a bad reading, and learn from a good one which fields the IMU has."""
        quaternion, rate, acceleration = numbers[:4], numbers[13:16], numbers[25:28]
        # A covariance that starts with -1 marks an absent field (REP 145).
        unit = 0.9 < math.hypot(*quaternion) < 1.1
        if oriented and self._has_orientation and not unit:
            raise MessageError('its orientation is not a unit quaternion')
        turning, pushed = math.hypot(*rate), math.hypot(*acceleration)
        has_gyroscope = self._has_gyroscope or (numbers[16] != -1 and turning > 0)
        has_accelerometer = self._has_accelerometer or (numbers[28] != -1 and pushed > 0)
        if has_gyroscope and not turning < self._most_rate:
            raise MessageError("its angular velocity is NaN or absurd; see 'imu.gyroscope_scale'")
        if has_accelerometer and not pushed < self._most_acceleration:
            raise MessageError("its acceleration is NaN or absurd; see 'imu.accelerometer_scale'")
        if has_gyroscope and (problem := self._rates.refusal(rate, self._rate, stamp)):
            raise MessageError(
                f"its angular velocity {problem}; if that lasts, see 'imu.gyroscope_scale'"
            )
        before = self._acceleration
        if has_accelerometer and (problem := self._pushes.refusal(acceleration, before, stamp)):
            raise MessageError(
                f"its acceleration {problem}; if that lasts, see 'imu.accelerometer_scale'"
            )
        if not (has_accelerometer or (oriented and unit)):
            raise MessageError('it has neither an acceleration nor an orientation')
        self._has_gyroscope, self._has_accelerometer = has_gyroscope, has_accelerometer
        self._complete = has_gyroscope and has_accelerometer
        # An orientation that was never filled in looks level.
        self._has_orientation = (
            oriented
            and unit
            and (self._has_orientation or quaternion != _UNSET or not has_accelerometer)
        )

    def _rate_from(self, stamp: int, orientation: tuple[float, ...] | None) -> Sequence[float]:
        """Stand in for a gyroscope. A turn too fast to be real is a reset of the driver."""
        (then, before), attitude = self._attitude, rotation_of(orientation or _UNSET)
        self._attitude = stamp, attitude
        if not then or stamp == then:
            return _STILL
        rate = (pin.log3(before.T @ attitude) * wire.SECOND / (stamp - then)).tolist()
        return rate if math.hypot(*rate) < USUAL_RATE else _STILL


def rotation_of(quaternion: Sequence[float]) -> Array:
    """Return the matrix of a quaternion x, y, z, w of any length but zero."""
    x, y, z, w = quaternion
    return pin.Quaternion(w, x, y, z).normalized().matrix()  # type: ignore[no-any-return]
