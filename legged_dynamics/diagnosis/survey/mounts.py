"""Where on the robot each sensor topic comes from, by its frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from legged_dynamics.diagnosis.survey.topics import Heard
from legged_dynamics.model import Foot, Robot
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.frames import named_link, scoped_link
from legged_dynamics.sensing.gazebo import GazeboSensor, declared

GAZEBO_KINDS = {wire.IMU: 'imu', wire.WRENCH: 'force_torque'}


@dataclass(frozen=True)
class Source:
    heard: Heard
    frame: str  # as its messages give it; of odometry, the child's
    link: str  # empty if that is not in the URDF
    gazebo: GazeboSensor | None = None
    declared: bool = False  # the URDF has the tags of that sensor

    @property
    def stray(self) -> str:
        """Why a link had to be guessed for it."""
        if not self.frame:
            return 'Its messages name no frame.'
        place = "is another foot's" if self.link else 'is not in the URDF'
        return f"Its frame '{self.frame}' {place}."

    def repeats(self, other: 'Source') -> bool:
        """Tell whether this seems to be another topic's readings, processed."""
        stem = other.heard.topic
        return self.frame == other.frame and self.heard.topic.startswith((f'{stem}_', f'{stem}/'))


class Mounts:
    """`prefix` is what the driver puts before the links' names, `gazebo` whether it is Gazebo."""

    def __init__(self, robot: Robot, topics: Sequence[Heard], simulated: bool) -> None:
        self._robot, self._simulated = robot, simulated
        frames = [
            (heard, contents[0][0].texts[-1])
            for heard in topics
            if heard.type in (wire.IMU, wire.WRENCH, wire.ODOMETRY)
            and (contents := heard.contents())
        ]
        prefixes = {
            frame.lstrip('/').removesuffix(link)
            for _, frame in frames
            if (link := frame.rpartition('/')[2]) in robot.links and not scoped_link(robot, frame)
        }
        self.prefix = prefixes.pop() if len(prefixes) == 1 else ''
        self._sources = [self._source(heard, frame) for heard, frame in frames]
        self.gazebo = any(source.gazebo for source in self._sources)

    def sources(self, type: str) -> list[Source]:
        return [source for source in self._sources if source.heard.type == type]

    def joint(self, link: str) -> int:
        """Return the joint of the model that moves a link."""
        return int(self._robot.model.frames[self._robot.frame(link)].parentJoint)

    def on_foot(self, source: Source, foot: Foot) -> bool:
        return bool(source.link) and self.joint(source.link) == self.joint(foot.name)

    def on_base(self, source: Source) -> bool:
        """Tell whether it is in axes fixed to the base, as are a force plate's under a stand."""
        return bool(source.link) and self.joint(source.link) == self.joint(self._robot.base_link)

    def _source(self, heard: Heard, frame: str) -> Source:
        robot = self._robot
        link, scoped = named_link(robot, frame, self.prefix), scoped_link(robot, frame)
        # A real robot's URDF may hold Gazebo's tags too, and its driver use the same frames.
        if heard.type in GAZEBO_KINDS and frame and (self._simulated or not link):
            for sensor in declared(robot, GAZEBO_KINDS[heard.type]):
                if sensor.sent(frame):
                    return Source(heard, frame, sensor.link, sensor, declared=True)
            if scoped and not link:
                return Source(heard, frame, scoped, GazeboSensor('', scoped))
        return Source(heard, frame, link)
