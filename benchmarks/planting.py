"""Faults planted in a robot's messages, or in its URDF, as a real bring-up would have them."""

import math
from collections.abc import Callable, Iterable
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin
from scipy.ndimage import uniform_filter1d

from benchmarks.runs import (
    ACCELEROMETER,
    EFFORT,
    GYROSCOPE,
    POSITION,
    QUATERNION,
    VELOCITY,
    Run,
    Track,
)
from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.rotations import SQUARE
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND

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
    turn_imu(run, _pick(rng, SQUARE[1:]))
    return 'imu'


def turn_imu(run: Run, rotation: Array) -> None:
    numbers = run.tracks['imu'].numbers
    for vector in GYROSCOPE, ACCELEROMETER:
        numbers[:, vector] = numbers[:, vector] @ rotation
    if numbers[0, 4] != -1:
        turn = pin.Quaternion(rotation.copy())
        numbers[:, QUATERNION] = [(pin.Quaternion(q) * turn).coeffs() for q in numbers[:, :4]]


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


def roughen(run: Run, rng: Random) -> Run:
    """Give a run the honest errors of real hardware, none of which is a fault."""
    robot = run.robot
    moment = robot.weight * robot.leg_length
    if run.has('efforts'):  # from motor current: a gain, friction and a zero
        efforts, speeds = run.field(EFFORT), np.gradient(run.field(POSITION), axis=0)
        speeds = (
            uniform_filter1d(speeds, 15, axis=0) * SECOND / np.median(np.diff(run.joints.stamps))
        )
        gains, frictions, zeros = rng.uniform(-1, 1, (3, efforts.shape[1]))
        efforts *= 1 + 0.05 * gains
        efforts += moment * (0.003 * (1 + frictions) * np.tanh(speeds / 0.1) + 0.002 * zeros)
    if run.has('velocities'):  # filtered in the driver
        run.field(VELOCITY)[:] = uniform_filter1d(run.field(VELOCITY), 7, axis=0, origin=3)
    run.field(POSITION)[:] += rng.uniform(-0.005, 0.005, run.field(POSITION).shape[1])
    for track in run.feet.values() if run.has('wrenches') else ():
        crosstalk = np.eye(3) + rng.uniform(-0.03, 0.03, (3, 3))
        track.numbers = (track.numbers.reshape(-1, 3) @ crosstalk).reshape(-1, 6)
        track.numbers[:, :3] += robot.weight * rng.uniform(-0.005, 0.005, 3)
    if run.has('imu'):
        turn_imu(run, pin.exp3(rng.uniform(-0.025, 0.025, 3)))
        run.tracks['imu'].numbers[:, ACCELEROMETER] *= rng.uniform(0.97, 1.03)
    for track in run.tracks.values():
        track.arrivals += rng.integers(0, SECOND // 1000, len(track.arrivals))
        track.keep(rng.random(len(track.stamps)) > 0.03)
    return run


def _some_feet(run: Run, rng: Random) -> tuple[str, list[Track]]:
    if len(run.feet) > 1 and rng.random() < 0.3:
        return 'feet', list(run.feet.values())
    return (foot := _pick(rng, run.feet)), [run.feet[foot]]


def _pick(rng: Random, options: Iterable) -> object:
    options = list(options)
    return options[rng.integers(len(options))]


def _spread(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
