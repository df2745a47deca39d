"""What a robot's sensors make of the truth: numbers with noise, bias and delay."""

from collections import deque
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model import Robot
from legged_dynamics.parameters.simulator import SimulatorParameters
from legged_dynamics.simulation.world import Truth


@dataclass(slots=True)
class Readings:
    """One sample of every sensor a robot could have. A driver publishes those that it has."""

    stamp: int  # ns
    positions: Array  # (joints,) in the order of `Robot.joint_names`
    velocities: Array
    efforts: Array
    wrenches: Array  # (feet, 6) of the ground on each foot, in the frame of its link
    orientation: Array  # of the IMU: x, y, z, w
    angular_velocity: Array  # in the IMU's axes
    acceleration: Array  # in the IMU's axes, +g upward at rest
    base_pose: Array  # (7,) as odometry gives it
    base_twist: Array  # (6,) in base axes


class Sensors:
    """Seeded Gaussian noise on every reading, and a constant bias on the IMU's."""

    def __init__(self, robot: Robot, parameters: SimulatorParameters) -> None:
        noise, joints = parameters.noise, len(robot.joint_names)
        channels = [
            np.full(joints, noise.position),
            np.full(joints, noise.velocity),
            np.full(joints, noise.effort * robot.mass),
            np.tile(np.repeat([noise.force, noise.moment], 3), len(robot.feet)) * robot.mass,
            np.repeat([noise.orientation, noise.gyroscope, noise.accelerometer], 3),
            np.repeat([noise.odometry_pose, noise.odometry_twist], 6),
        ]
        ends = np.cumsum([len(channel) for channel in channels])
        self._channels = [slice(a, b) for a, b in zip([0, *ends], ends, strict=False)]
        self._deviations = noise.scale * np.concatenate(channels)
        self._random = np.random.default_rng(parameters.seed)
        biases = np.repeat([noise.gyroscope_bias, noise.accelerometer_bias], 3)
        self.imu_bias = noise.scale * biases * self._random.standard_normal(6)
        self._delay = round(1e9 * parameters.sensors.delay)
        self._under_way: deque[Readings] = deque()

    def read(self, truth: Truth) -> Readings | None:
        """Measure the truth, and return the sample whose delay is now over, if there is one."""
        self._under_way.append(self._measure(truth))
        if self._under_way[0].stamp + self._delay <= truth.stamp:
            return self._under_way.popleft()
        return None

    def _measure(self, truth: Truth) -> Readings:
        noise = self._deviations * self._random.standard_normal(len(self._deviations))
        position, velocity, effort, wrench, imu, odometry = (noise[c] for c in self._channels)
        state, inertial = truth.state, truth.imu[4:] + imu[3:] + self.imu_bias
        base_orientation = _turned(state.base_pose[3:], odometry[3:6])
        return Readings(
            stamp=truth.stamp,
            positions=state.positions + position,
            velocities=state.velocities + velocity,
            efforts=truth.torques + effort,
            wrenches=truth.sensed_wrenches + wrench.reshape(-1, 6),
            orientation=_turned(truth.imu[:4], imu[:3]),
            angular_velocity=inertial[:3],
            acceleration=inertial[3:],
            base_pose=np.concatenate((state.base_pose[:3] + odometry[:3], base_orientation)),
            base_twist=state.base_twist + odometry[6:],
        )


_ROTATIONS = pin.liegroups.SO3()


def _turned(quaternion: Array, rotation_vector: Array) -> Array:
    return _ROTATIONS.integrate(quaternion, rotation_vector)
