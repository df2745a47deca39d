"""From what was heard to the settings that wire it, with every doubt marked."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from legged_dynamics.diagnosis.survey.joints import joint_settings
from legged_dynamics.diagnosis.survey.matching import best_pairs, likeness
from legged_dynamics.diagnosis.survey.mounts import Mounts, Source
from legged_dynamics.diagnosis.survey.topics import Heard
from legged_dynamics.errors import ConfigError
from legged_dynamics.model import Foot, Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import WrenchParameters
from legged_dynamics.parameters.writing import Setting
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.drivers import imu_values, wrench_values
from legged_dynamics.sensing.unitree import low_state_topic
from legged_dynamics.sensing.unitree.motors import imu_link, motor_joints

BY_FRAME = 100.0  # outweighs any likeness of names


class Wiring:
    """`settings` are for the config, and `notes` sentences on what was left out of it."""

    def __init__(self, robot: Robot, topics: Sequence[Heard]) -> None:
        self._robot, self._topics = robot, topics
        self.notes: list[str] = []
        simulated = any(heard.type == wire.CLOCK for heard in topics)
        self.settings = [Setting('use_sim_time', True, '/clock is published.')] * simulated
        joints = list(joint_settings(robot, [h for h in topics if h.type == wire.JOINT_STATE]))
        if low_state := low_state_topic({h.topic: h.type for h in topics}, 'lowstate'):
            self.settings += self._unitree(low_state, joints[0].value if joints else '')
            return
        if not joints:
            listing = ', '.join(heard.topic for heard in topics) or 'none'
            raise ConfigError(
                'No JointState with positions was heard, nor one LowState. Is the driver running, '
                f'and --namespace right? Sensor topics: {listing}.'
            )
        self._mounts = mounts = Mounts(robot, topics, simulated)
        if mounts.gazebo:
            self.settings.insert(0, Setting('driver', 'gazebo', "The frames are Gazebo's."))
        if mounts.prefix:
            comment = "The driver's frames start with this."
            self.settings.append(Setting('frame_prefix', mounts.prefix, comment))
        self.settings += joints
        if robot.floating:
            self.settings += [*self._imu(), *self._odometry()]
        self.settings += self._wrenches()
        if silent := [h.topic for h in topics if not h.count and h.type != wire.CLOCK]:
            self.notes.append(f'Nothing came on {", ".join(silent)}.')

    def _unitree(self, topic: str, joints: str) -> Iterator[Setting]:
        robot = self._robot
        doubt = f"If {joints} is not our bridge's, stop its publisher or do without 'driver'."
        yield Setting('driver', 'unitree', 'The bridge gives the inputs.', doubt * bool(joints))
        yield Setting('unitree.topic', topic)
        motors = motor_joints(robot, Parameters())
        unread = ', '.join(name for name in robot.joint_names if name not in motors)
        doubt = f'This order has no motor for {unread}, so compare it with your SDK.'
        yield Setting('unitree.motors', motors, 'The order of motor_state.', doubt * bool(unread))
        link = imu_link(robot, Parameters())
        doubt = 'The URDF has no link for the IMU.' * (link == robot.base_link)
        yield Setting('imu.frame', link, guess=doubt)

    def _imu(self) -> Iterator[Setting]:
        robot = self._robot
        sources = self._mounts.sources(wire.IMU)
        if not sources:
            self.notes.append('No Imu was heard, so the stance feet define level.')
            return

        def rank(source: Source) -> tuple[bool, int, int]:
            joint = self._mounts.joint(source.link) if source.link else 0
            return not source.link, len(robot.model.supports[joint]), -source.heard.count

        first, *rest = sorted(sources, key=rank)
        doubt = f'There is also {", ".join(s.heard.topic for s in rest)}.' if rest else ''
        yield Setting('imu.topic', first.heard.topic, guess=doubt)
        if first.gazebo:
            yield from self._of_gazebo('imu', first, imu_values(first.gazebo))
        elif not first.link:
            yield Setting('imu.frame', imu_link(robot, Parameters()), guess=first.stray)

    def _odometry(self) -> Iterator[Setting]:
        """Take only one that knows the height and the tilt, since it replaces our estimate."""
        usable, sources = [], self._mounts.sources(wire.ODOMETRY)
        for source in sources:
            if not any(numbers[2:5].any() for _, numbers in source.heard.contents()):
                self.notes.append(f'{source.heard.topic} is not used: it is flat.')
            elif not source.link:
                self.notes.append(
                    f"{source.heard.topic} is not used: the URDF lacks its '{source.frame}'. "
                    "To use it, set 'odometry.topic' and 'odometry.frame'."
                )
            else:
                usable.append(source.heard)
        if usable:
            first, *rest = sorted(usable, key=lambda heard: -heard.count)
            doubt = f'There is also {", ".join(heard.topic for heard in rest)}.' if rest else ''
            comment = "It replaces our own estimate of the base. Make it '' to keep ours."
            yield Setting('odometry.topic', first.topic, comment, doubt)
        elif any(source.heard.topic == Parameters().odometry.topic for source in sources):
            yield Setting('odometry.topic', '')

    def _wrenches(self) -> Iterator[Setting]:
        feet, mounts = self._robot.feet, self._mounts
        sources = mounts.sources(wire.WRENCH)
        # `wrench_filtered` repeats `wrench`, later.
        firsts = [s for s in sources if not any(s.repeats(other) for other in sources)]
        scores = [[self._fit(foot, source) for source in firsts] for foot in feet]
        chosen = {feet[r].name: firsts[c] for r, c in best_pairs(np.array(scores))}
        for foot in feet:
            if (source := chosen.get(foot.name)) is None:
                continue
            key, by_frame = f'wrench.{foot.name}', mounts.on_foot(source, foot)
            rivals = [
                other.heard.topic
                for other in sources
                if other is not source and (mounts.on_foot(other, foot) or other.repeats(source))
            ]
            doubt = f'There is also {", ".join(rivals)}. ' * bool(rivals)
            if not by_frame and len(feet) * len(sources) > 1:
                doubt += f"Paired by name, as its frame '{source.frame}' is not on this foot."
            yield Setting(f'{key}.topic', source.heard.topic, guess=doubt)
            if source.gazebo and by_frame:
                yield from self._of_gazebo(key, source, wrench_values(self._robot, source.gazebo))
            elif source.frame and not (by_frame or mounts.on_base(source)):
                yield Setting(f'{key}.frame', foot.name, guess=source.stray)
        if unused := [s.heard.topic for s in firsts if s not in chosen.values()]:
            self.notes.append(f'Not the sensor of a foot, so not used: {", ".join(unused)}.')
        if not chosen:
            self.notes.append(
                "No foot's wrench was heard, so forces come from efforts or a model."
            )
        elif bare := [foot.name for foot in feet if foot.name not in chosen]:
            self.notes.append(
                f'GUESS: no wrench was heard for {", ".join(bare)}, and every foot needs one. '
                "Add their topics, or set 'contact_source' to efforts or model."
            )

    def _fit(self, foot: Foot, source: Source) -> float:
        """Score a sensor as a foot's. One that is elsewhere on a limb, as in a wrist, is not."""
        mounts, alike = self._mounts, likeness(foot.name, f'{source.heard.topic} {source.frame}')
        if mounts.on_foot(source, foot):
            return BY_FRAME + alike
        on_any = any(mounts.on_foot(source, other) for other in self._robot.feet)
        return alike + 1e-6 if on_any or not source.link or mounts.on_base(source) else 0.0

    def _of_gazebo(self, key: str, source: Source, values: dict[str, Any]) -> Iterator[Setting]:
        assert source.gazebo is not None
        doubt = f'This sensor is no use: {source.gazebo.flaw}.' if source.gazebo.flaw else ''
        if not source.declared:
            doubt = "The URDF lacks this sensor, so SDFormat's default axes and sign are assumed."
        for name, value in values.items():
            if value != getattr(WrenchParameters(), name):
                yield Setting(f'{key}.{name}', value, guess=doubt)
                doubt = ''
