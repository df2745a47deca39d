"""A robot's messages as arrays that can be changed, and checked or played again."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np

from legged_dynamics.arrays import Array, Indices
from legged_dynamics.diagnosis.checks import Checker, Findings
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message, Record
from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Readings

POSITION, VELOCITY, EFFORT = range(3)
QUATERNION, GYROSCOPE, ACCELEROMETER = slice(0, 4), slice(13, 16), slice(25, 28)


@dataclass
class Track:
    """One topic's messages as arrays, a row each."""

    type: str
    texts: list[str]
    counts: list[int]
    stamps: Indices
    arrivals: Indices
    numbers: Array

    def keep(self, rows: slice | Array) -> None:
        self.stamps, self.arrivals = self.stamps[rows], self.arrivals[rows]
        self.numbers = self.numbers[rows]


@dataclass
class Run:
    robot: Robot
    parameters: Parameters
    tracks: dict[str, Track] = field(default_factory=dict)

    @classmethod
    def of(
        cls, robot: Robot, parameters: Parameters, messages: Iterable[tuple[Message, int]]
    ) -> 'Run':
        """Take in messages with their arrivals. Each topic must keep to one layout."""
        run, topics = cls(robot, parameters), defaultdict(list)
        for message, arrival in messages:
            topics[message.topic, message.type].append((message.data, arrival))
        for (topic, type), pairs in topics.items():
            layout = wire.Template(type, like=pairs[0][0])
            run.tracks[topic] = Track(
                type,
                layout.texts,
                layout.counts,
                np.array([layout.stamp(data) for data, _ in pairs]),
                np.array([arrival for _, arrival in pairs]),
                np.array([layout.numbers(data) for data, _ in pairs]),
            )
        return run

    @classmethod
    def simulated(
        cls, robot: Robot, parameters: Parameters, readings: Iterable[Readings], **sensors: object
    ) -> 'Run':
        """Take in a simulation's readings, as a robot with some `simulator.sensors` sends them."""
        values = {f'simulator.sensors.{name}': value for name, value in sensors.items()}
        driver = Driver(robot, parameters := updated(parameters, values))
        messages = [(message, r.stamp) for r in readings for message in driver.messages(r)]
        return cls.of(robot, parameters, messages)

    def copy(self) -> 'Run':
        return Run(self.robot, self.parameters, copy.deepcopy(self.tracks))

    def messages(self) -> list[tuple[Message, int]]:
        messages = []
        for topic, track in self.tracks.items():
            write = wire.Template(track.type, track.texts, track.counts).write
            rows = zip(track.stamps.tolist(), track.numbers, track.arrivals.tolist(), strict=True)
            messages += [(Message(topic, track.type, write(s, n)), at) for s, n, at in rows]
        return sorted(messages, key=lambda pair: pair[1])

    def records(self) -> list[Record]:
        return [(message.topic, message.data, arrival) for message, arrival in self.messages()]

    def configure(self, values: dict[str, object]) -> 'Run':
        self.parameters = updated(self.parameters, values)
        if any(name.startswith(('payload', 'mass_scale', 'robot_description')) for name in values):
            self.robot = load_robot(self.parameters)
        return self

    def check(self, records: list[Record] | None = None) -> Findings:
        checker = Checker(self.robot, self.parameters)
        for record in records or self.records():
            if record[0] in checker.topics:
                checker.receive(*record)
        return checker.findings({topic: track.type for topic, track in self.tracks.items()})

    @property
    def joints(self) -> Track:
        return self.tracks['joint_states']

    @property
    def feet(self) -> dict[str, Track]:
        """The foot sensors, by the foot's name."""
        topics = {foot.name: self.parameters.wrench_topic(foot.name) for foot in self.robot.feet}
        return {foot: self.tracks[topic] for foot, topic in topics.items() if topic in self.tracks}

    @property
    def legs(self) -> list[str]:
        """The leg joints that are reported."""
        names = {self.robot.joint_names[j] for foot in self.robot.feet for j in foot.joints}
        return [name for name in self.joints.texts[1:] if name in names]

    def field(self, which: int, joint: str | None = None) -> Array:
        """Return a view of the positions, velocities or efforts: of one joint, or of all."""
        counts = self.joints.counts[1:]
        values = self.joints.numbers[:, sum(counts[:which]) : sum(counts[: which + 1])]
        return values if joint is None else values[:, self.joints.texts.index(joint) - 1]

    def has(self, sensor: str) -> bool:
        if sensor in ('velocities', 'efforts'):
            return bool(self.field(VELOCITY if sensor == 'velocities' else EFFORT).size)
        wrenches = any(track.numbers[:, :2].any() for track in self.feet.values())
        return {
            'imu': 'imu' in self.tracks,
            'inputs': len(self.tracks) > 1,
            'wrenches': wrenches,
            'feet': wrenches and len(self.feet) > 1,
            'scales': self.robot.floating and (wrenches or self.has('efforts')),
        }[sensor]

    def edit_urdf(self, edit: Callable[[ElementTree.Element], None]) -> str:
        """Change the `<inertial>` of the heaviest link, and return that link's name."""
        root = ElementTree.fromstring(self.robot.urdf)
        link = max(self.robot.links, key=self.robot.description.mass)
        edit(root.find(f"link[@name='{link}']/inertial"))
        self.configure({'urdf': '', 'robot_description': ElementTree.tostring(root, 'unicode')})
        return link
