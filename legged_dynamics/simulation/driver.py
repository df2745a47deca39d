"""Readings as the serialised messages that a robot's driver would publish."""

import re
from collections.abc import Sequence

import numpy as np

from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message, Template
from legged_dynamics.simulation.sensors import Readings

# Parameters that say how a real driver differs from this one, and so do not fit a simulation.
WIRING = re.compile(
    r'(joints|imu|wrench|odometry)\..*|joint\..*\.(name|\w+_scale|position_offset)|frame_prefix'
    r'|driver|wrench_topics|unitree\..*'
)


class Driver:
    """Speaks plain standard messages, for the sensors that `simulator.sensors` says exist.

    `topics` maps each topic to its type. `joint_states` is a sample's last message. A dialect
    may give the `joints` of its readings, and the `frames` of the feet's wrenches.
    """

    def __init__(
        self,
        robot: Robot,
        parameters: Parameters,
        joints: Sequence[str] = (),
        frames: Sequence[str] = (),
    ) -> None:
        self._sensors = sensors = parameters.simulator.sensors
        self._streams: list[tuple[str, Template]] = []
        if sensors.feet != 'none':
            for index, foot in enumerate(robot.feet):
                template = Template(wire.WRENCH, [frames[index] if frames else foot.name])
                self._streams.append((parameters.wrench_topic(foot.name), template))
        if sensors.imu != 'none':
            template = Template(wire.IMU, [sensors.imu_link or robot.base_link])
            self._streams.append((parameters.imu.topic, template))
        if sensors.odometry:
            template = Template(wire.ODOMETRY, ['odom', robot.base_link])
            self._streams.append((parameters.odometry.topic, template))
        fields = ['position', 'velocity' * sensors.velocities, 'effort' * sensors.efforts]
        self._streams.append(
            (parameters.joints.topic, wire.joint_state(joints or robot.joint_names, *fields))
        )
        self.topics = {topic: template.type for topic, template in self._streams if topic}
        self._imu, self._odometry = np.zeros(37), np.zeros(85)
        if sensors.imu == 'raw':
            self._imu[3:5] = 1, -1  # REP 145: a covariance of -1 says there is no orientation

    def messages(self, readings: Readings) -> list[Message]:
        sensors, numbers = self._sensors, []
        if sensors.feet == 'wrench':
            numbers += list(readings.wrenches)
        elif sensors.feet == 'one_axis':
            numbers += [np.array([0, 0, force, 0, 0, 0]) for force in readings.wrenches[:, 2]]
        if sensors.imu != 'none':
            if sensors.imu == 'orientation':
                self._imu[:4] = readings.orientation
            self._imu[13:16], self._imu[25:28] = readings.angular_velocity, readings.acceleration
            numbers.append(self._imu)
        if sensors.odometry:
            self._odometry[:7], self._odometry[43:49] = readings.base_pose, readings.base_twist
            numbers.append(self._odometry)
        joints = [readings.positions]
        joints += [readings.velocities] * sensors.velocities + [readings.efforts] * sensors.efforts
        numbers.append(np.concatenate(joints))
        return [
            Message(topic, template.type, template.write(readings.stamp, values))
            for (topic, template), values in zip(self._streams, numbers, strict=True)
            if topic
        ]
