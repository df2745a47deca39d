"""An excerpt as arrays, read as the pipeline reads it but with no estimator behind.

An estimator that is fed a wrong input gets everything wrong, and so hides the cause.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from legged_dynamics.arrays import Array, Indices
from legged_dynamics.diagnosis.checks.traffic import Traffic
from legged_dynamics.diagnosis.excerpt import stamp_of
from legged_dynamics.diagnosis.reach import leg_joints
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.parameters.sensors import JointParameters, WrenchParameters
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.sensors import Sensors
from legged_dynamics.sensing.stream import Stream
from legged_dynamics.sensing.wire import SECOND, Record

SHRINK = 2.0**-12  # brings readings in milli-units within what the sensors accept


@dataclass(frozen=True)
class Heard:
    """What came, whatever the parameters make of it."""

    messages: Sequence[Record]
    traffic: Mapping[str, Traffic]
    available: Mapping[str, str]  # every topic that the robot has, with its type
    end: int  # ns

    @cached_property
    def times(self) -> dict[str, Indices]:
        """Each topic's stamps and arrivals in ns, (2, messages)."""
        pairs = defaultdict(list)
        for topic, data, arrival in self.messages:
            pairs[topic].append((stamp_of(data), arrival))
        return {topic: np.array(values, np.int64).T for topic, values in pairs.items()}


class Signals:
    """A row for each joint sample. An input is NaN where it was stale, and `None` if absent."""

    def __init__(self, robot: Robot, parameters: Parameters, heard: Heard) -> None:
        self.robot, self.parameters, self.heard = robot, parameters, heard
        self.leg_joints = leg_joints(robot)
        samples, shrink = self._read(parameters), 1.0
        if any(s.dropped > 0.02 * s.count and 'scale' in s.problem for s in self.streams.values()):
            samples, shrink = self._read(updated(parameters, self._shrunk())), SHRINK

        self.time = np.array([s.stamp - samples[0].stamp for s in samples]) / SECOND
        self.positions = np.array([sample.positions for sample in samples])
        self.velocities = _column([sample.velocities for sample in samples])
        self.efforts = _column([sample.efforts for sample in samples])
        self.measured_efforts = np.any([sample.measured_efforts for sample in samples], axis=0)

        imus = [sample.imu for sample in samples]
        self.turning = _column([imu and imu.angular_velocity for imu in imus])
        self.acceleration = _column([imu and imu.acceleration for imu in imus], shrink)
        self.orientation = _column([imu and imu.orientation for imu in imus])
        usable = self.acceleration is not None or self.orientation is not None
        self.imu_mount = next((imu.mount for imu in imus if imu and usable), None)

        # Scaled, but in each sensor's own axes.
        self.wrenches = _column([sample.wrenches for sample in samples], shrink)
        self.loads = _column([sample.loads for sample in samples], shrink)
        if self.wrenches is not None:
            back = np.linalg.pinv([sensor.transform for sensor in self.sensors.wrenches])
            self.wrenches = wrenches = np.einsum('fij,tfj->tfi', back, self.wrenches)
            if all(sensor.one_axis for sensor in self.sensors.wrenches):
                self.wrenches, self.loads = None, wrenches[..., 2]

    @property
    def streams(self) -> dict[str, Stream[Any]]:
        """Every input by its topic, the joints first."""
        return {self.sensors.trigger_topic: self.sensors.joints.trigger, **self.sensors.streams}

    def joint(self, index: int) -> JointParameters:
        return self.parameters.joint.get(self.robot.joint_names[index], JointParameters())

    def wrench(self, foot: int) -> WrenchParameters:
        return self.parameters.wrench.get(self.robot.feet[foot].name, WrenchParameters())

    def without(self, topic: str) -> dict[str, Any]:
        """Return the parameters that do without an input, if the pipeline can."""
        key, source = self.streams[topic].key, self.parameters.contact_source
        if topic == self.sensors.trigger_topic:
            return {}
        if key == 'joints':
            return {'joints.effort_topic': ''} | self.without_efforts()
        if not key.startswith('wrench.'):
            return {f'{key}.topic': ''}
        cure = {f'{sensor.key}.topic': '' for sensor in self.sensors.wrenches}
        return cure | ({'contact_source': 'auto'} if source == 'wrenches' else {})

    def without_efforts(self) -> dict[str, Any]:
        chosen = self.parameters.contact_source == 'efforts'
        return {'joints.use_efforts': False, **({'contact_source': 'auto'} if chosen else {})}

    def _read(self, parameters: Parameters) -> list[Sample]:
        samples: list[Sample] = []
        self.sensors = sensors = Sensors(self.robot, parameters, samples.append)
        self.sensors.keep_glitches()
        for topic, data, arrival in self.heard.messages:
            if topic in sensors.topics:
                sensors.receive(topic, data, arrival)
        sensors.flush()
        return samples

    def _shrunk(self) -> dict[str, Any]:
        values: dict[str, Any] = {
            f'wrench.{foot.name}.scale': [SHRINK * scale for scale in self.wrench(index).scale]
            for index, foot in enumerate(self.robot.feet)
        }
        values['imu.accelerometer_scale'] = SHRINK * self.parameters.imu.accelerometer_scale
        return values


def _column(values: Sequence[Any], shrink: float = 1.0) -> Array | None:
    """Return an input's values, if it has them in most samples since it began."""
    given = [value is not None for value in values]
    if not any(given) or 2 * sum(given) <= len(given) - given.index(True):
        return None
    known = np.array([value for value in values if value is not None])
    column = np.full((len(values), *known.shape[1:]), np.nan)
    column[given] = known / shrink
    return column
