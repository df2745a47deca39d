"""Faults planted in a robot's messages, or in its URDF, as a real bring-up would have them."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Indices
from legged_dynamics.diagnosis.checks import Checker, Findings
from legged_dynamics.diagnosis.checks.rotations import SQUARE
from legged_dynamics.diagnosis.excerpt import Record
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message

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

    def check(self) -> Findings:
        checker = Checker(self.robot, self.parameters)
        for record in self.records():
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


# A planter changes a run, and returns the fault's subject.
Random = np.random.Generator


def missing_topic(run: Run, rng: Random) -> str:
    topic = _pick(rng, [topic for topic in run.tracks if topic != 'odometry'])
    track = run.tracks.pop(topic)
    if track.type != wire.WRENCH or not run.feet or rng.random() < 0.5:
        run.tracks[f'driver/{topic}'] = track
    return topic


def silent_topic(run: Run, rng: Random) -> str:
    track = run.tracks[topic := _pick(rng, run.tracks)]
    track.keep(slice(round(len(track.stamps) * rng.uniform(0.2, 0.7))))
    return topic


def slow_topic(run: Run, rng: Random) -> str:
    track = run.tracks[topic := _pick(rng, [topic for topic in run.tracks if topic != 'odometry'])]
    rate = SECOND / np.median(np.diff(track.stamps))
    track.keep(slice(None, None, round(rate / rng.uniform(5, 25))))
    return topic


def zero_stamps(run: Run, rng: Random) -> str:
    run.tracks[topic := _pick(rng, run.tracks)].stamps[:] = 0
    return topic


def skewed_stamps(run: Run, rng: Random) -> str:
    """From 40 ms to a quarter of an hour. Two topics alone cannot show which is off."""
    topics = [t for t in run.tracks if t != 'odometry']
    topic = _pick(rng, [t for t in topics if t != 'joint_states' or len(topics) > 2])
    skew = round(SECOND * _spread(rng, 0.04, 900.0))
    late = rng.random() < 0.5
    for name, track in run.tracks.items():
        track.stamps += skew * ((name == topic) != late)
    return topic


def joint_names(run: Run, rng: Random) -> str:
    texts, style = (
        run.joints.texts,
        _pick(rng, ['robot/{}'.format, str.swapcase, '{}_motor'.format]),
    )
    if rng.random() < 0.5:
        texts[1:] = map(style, texts[1:])
        return 'joints'
    joint = _pick(rng, run.legs)
    texts[texts.index(joint)] = style(joint)
    return joint


def frozen_value(run: Run, rng: Random) -> str:
    joint = _pick(rng, run.legs)
    options = [(joint, run.field(which, joint)) for which in range(3) if run.field(which).size]
    options += [(foot, track.numbers) for foot, track in run.feet.items()][:2]
    options += [('imu', run.tracks['imu'].numbers)] if run.has('imu') else []
    subject, values = _pick(rng, options)
    start = round(len(values) * rng.uniform(0.0, 0.5))
    values[start:] = values[start]
    return subject


def position_units(run: Run, rng: Random) -> str:
    for which in [POSITION, VELOCITY][: rng.integers(1, 3)]:
        run.field(which)[:] *= 180 / math.pi
    return 'joints'


def velocity_mismatch(run: Run, rng: Random) -> str:
    joint = _pick(rng, [None, _pick(rng, run.legs)])
    run.field(VELOCITY, joint)[:] *= _pick(rng, [-1, -1, 2, 0.3, 30 / math.pi, 180 / math.pi])
    return joint or 'joints'


def effort_sign(run: Run, rng: Random) -> str:
    run.field(EFFORT, joint := _pick(rng, run.legs))[:] *= -1
    return joint


def effort_units(run: Run, rng: Random) -> str:
    run.field(EFFORT)[:] *= _spread(rng, 1.6, 100.0) ** _pick(rng, [-1, 1])
    return 'joints'


def wrench_sign(run: Run, rng: Random) -> str:
    subject, tracks = _some_feet(run, rng)
    for track in tracks:
        track.numbers *= -1
    return subject


def wrench_axes(run: Run, rng: Random) -> str:
    subject, tracks = _some_feet(run, rng)
    rotation = _pick(rng, SQUARE[1:])
    for track in tracks:
        track.numbers = (track.numbers.reshape(-1, 3) @ rotation).reshape(-1, 6)
    return subject


def wrench_scale(run: Run, rng: Random) -> str:
    subject, tracks = _some_feet(run, rng)
    gain = _spread(rng, 1.6 if subject == 'feet' else 1.3, 1000.0) ** _pick(rng, [-1, 1])
    for track in tracks:
        track.numbers *= gain
    return subject


def wrench_offset(run: Run, rng: Random) -> str:
    size = run.robot.weight * rng.uniform(0.06, 0.3) * _pick(rng, [-1, 1])
    run.feet[foot := _pick(rng, run.feet)].numbers[:, _pick(rng, [0, 1, 2, 2])] += size
    return foot


def swapped_feet(run: Run, rng: Random) -> str:
    """Either the cables are swapped, or the topics together with their frames."""
    feet = list(run.feet)
    names = [feet[index] for index in sorted(rng.permutation(len(feet))[:2])]
    a, b = (run.feet[name] for name in names)
    a.numbers, b.numbers, a.stamps, b.stamps = b.numbers, a.numbers, b.stamps, a.stamps
    a.arrivals, b.arrivals = b.arrivals, a.arrivals
    if rng.random() < 0.3:
        a.texts, b.texts = b.texts, a.texts
    return ', '.join(names)


def imu_mounting(run: Run, rng: Random) -> str:
    numbers, rotation = run.tracks['imu'].numbers, _pick(rng, SQUARE[1:])
    for vector in GYROSCOPE, ACCELEROMETER:
        numbers[:, vector] = numbers[:, vector] @ rotation
    if numbers[0, 4] != -1:
        turn = pin.Quaternion(rotation.copy())
        numbers[:, QUATERNION] = [(pin.Quaternion(q) * turn).coeffs() for q in numbers[:, :4]]
    return 'imu'


def imu_units(run: Run, rng: Random) -> str:
    units = [(GYROSCOPE, 180 / math.pi), (ACCELEROMETER, 1 / 9.81), (ACCELEROMETER, 1000 / 9.81)]
    vector, gain = _pick(rng, units)
    run.tracks['imu'].numbers[:, vector] *= gain
    return 'imu'


def mass(run: Run, rng: Random) -> str:
    """The robot's mass is 10% to 25% off, all of it in the heaviest link."""
    error = run.robot.mass * rng.uniform(0.1, 0.25)

    def edit(inertial: ElementTree.Element) -> None:
        given = float(inertial.find('mass').get('value'))
        sign = _pick(rng, [1, -1] if error < 0.9 * given else [1])
        inertial.find('mass').set('value', str(given + sign * error))

    run.edit_urdf(edit)
    return 'robot'


def com(run: Run, rng: Random) -> str:
    """The robot's CoM is 5% to 12% of a leg off, in a level direction."""
    robot, heading = run.robot, rng.uniform(0, math.tau)
    link = max(robot.links, key=robot.description.mass)
    data, pose = robot.model.createData(), robot.standing_state().base_pose
    pin.framesForwardKinematics(robot.model, data, robot.configuration(robot.standing, pose))
    shift = (
        np.array([math.cos(heading), math.sin(heading), 0]) @ data.oMf[robot.frame(link)].rotation
    )
    shift *= rng.uniform(0.05, 0.12) * robot.leg_length * robot.mass / robot.description.mass(link)

    def edit(inertial: ElementTree.Element) -> None:
        origin = inertial.find('origin')
        origin = ElementTree.SubElement(inertial, 'origin') if origin is None else origin
        centre = np.array(origin.get('xyz', '0 0 0').split(), float) + shift
        origin.set('xyz', ' '.join(map(str, centre)))

    run.edit_urdf(edit)
    return 'robot'


def impossible_inertia(run: Run, rng: Random) -> str:
    def edit(inertial: ElementTree.Element) -> None:
        inertia, key = inertial.find('inertia'), _pick(rng, ['ixx', 'iyy', 'izz'])
        trace = sum(float(inertia.get(name)) for name in ('ixx', 'iyy', 'izz'))
        inertia.set(key, str(trace * _pick(rng, [-0.3, 2, 10, 1000])))

    return run.edit_urdf(edit)


# Each kind of fault, and the sensors without which it cannot exist or cannot show.
PLANTERS: dict[Callable[[Run, Random], str], str] = {
    missing_topic: '',
    silent_topic: 'inputs',
    slow_topic: '',
    zero_stamps: '',
    skewed_stamps: 'inputs',
    joint_names: '',
    frozen_value: '',
    position_units: '',
    velocity_mismatch: 'velocities',
    effort_sign: 'efforts',
    effort_units: 'efforts',
    wrench_sign: 'wrenches',
    wrench_axes: 'wrenches',
    wrench_scale: 'wrenches',
    wrench_offset: 'wrenches',
    swapped_feet: 'feet',
    imu_mounting: 'imu',
    imu_units: 'imu',
    mass: 'scales',
    com: 'scales',
    impossible_inertia: '',
}


def planters(run: Run) -> list[Callable[[Run, Random], str]]:
    """Return those that suit a run's sensors. Each is named as the kind of its fault."""
    return [planter for planter, need in PLANTERS.items() if not need or run.has(need)]


def _some_feet(run: Run, rng: Random) -> tuple[str, list[Track]]:
    if len(run.feet) > 1 and rng.random() < 0.3:
        return 'feet', list(run.feet.values())
    return (foot := _pick(rng, run.feet)), [run.feet[foot]]


def _pick(rng: Random, options: Iterable) -> object:
    options = list(options)
    return options[rng.integers(len(options))]


def _spread(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
