"""The dynamics node over real topics: every output, every set of sensors, both recordings."""

from functools import cache

import numpy as np
import pinocchio as pin
import pytest
from support import robots
from support.recordings import recorded, rms
from support.ros import Probe, stamp_of
from support.scoring import read, sensor_set
from support.trot import open_loop_trot

from legged_dynamics.model import Dynamics, State
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.sensing import wire
from legged_dynamics.simulation.driver import Driver


@cache
def trot():
    robot, parameters = robots.robot('go2'), robots.parameters('go2')
    truths = list(open_loop_trot(robot, parameters, 1.6))
    return {truth.stamp: truth for truth in truths}, read(robot, parameters, truths)


def driven(sensors):
    driver = Driver(robots.robot('go2'), robots.parameters('go2', sensor_set(sensors)))
    return [driver.messages(reading) for reading in trot()[1]]


def stamp(sample):
    joints = next(m.data for m in sample if m.type == wire.JOINT_STATE)
    return wire.Template(wire.JOINT_STATE, like=joints).stamp(joints)


def play(probe, samples, answers):
    """Send the samples, a few at a time, each few once the last have been answered."""
    for message in samples[0]:
        probe.publisher(message.type, message.topic)
    probe.connect()
    for start in range(0, len(samples), 10):
        for sample in samples[start : start + 10]:
            probe.publish(sample)
        last = stamp(sample)
        patience = 10.0 if answers else 0.5
        probe.poll(lambda last=last: answers and stamp_of(answers[-1]) >= last, patience)
    # The first few may come before the node has found the probe in turn.
    assert len(answers) > 0.9 * len(samples) - 50
    assert stamp_of(answers[-1]) == last


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def pose_of(position, q):
    return pin.SE3(pin.Quaternion(q.w, q.x, q.y, q.z).matrix(), xyz(position))


def status(probe, diagnostics, name, condition=lambda status: True):
    def latest():
        found = [
            s
            for d in diagnostics
            for s in d.status
            if s.name.endswith(f'{probe.namespace[1:]}/dynamics: {name}')
        ]
        return found and condition(found[-1]) and found[-1]

    return probe.wait(latest)


@pytest.mark.parametrize(
    ('sensors', 'error', 'sources'),
    [
        ('wrenches', 0.12, {'forces': 'wrenches', 'base': 'imu and legs'}),
        ('efforts', 0.04, {'torques': 'the efforts, so not independent of them'}),
        ('efforts, one-axis feet', 0.04, {'forces': 'efforts', 'contacts': 'one-axis sensors'}),
        ('neither', 0.5, {'forces': 'model', 'contacts': 'kinematics'}),
        ('no velocities', 0.25, {'velocities': 'filtered from positions'}),
        ('IMU with orientation', 0.12, {'base': 'imu and legs'}),
        ('no IMU', 0.15, {'base': 'legs'}),
    ],
)
def test_each_set_of_sensors(sensors, error, sources):
    truths = trot()[0]
    with Probe() as probe:
        probe.start('dynamics', config='go2')
        torques = probe.listen(wire.JOINT_STATE, 'dynamics/estimated_torques')
        com = probe.listen(wire.POINT, 'dynamics/com')
        diagnostics = probe.listen(DIAGNOSTICS, '/diagnostics')
        play(probe, driven(sensors), torques)
        status(
            probe,
            diagnostics,
            'sources',
            lambda s: sources.items() <= {(v.key, v.value) for v in s.values},
        )
    true = np.array([truths[stamp_of(message)].torques for message in torques])
    assert rms(([message.effort for message in torques] - true)[100:]) < error * rms(true)
    assert xyz(com[-1].point) == pytest.approx(truths[stamp_of(com[-1])].com, abs=0.02)


def test_every_topic_agrees_with_the_truth():
    robot, samples = robots.robot('go2'), driven('odometry')[:540]
    types = {
        wire.JOINT_STATE: ['estimated_torques', 'external_torques', 'contacts'],
        wire.POINT: ['com', 'cop', 'capture_point'],
        wire.VECTOR: ['centroidal_momentum/linear', 'centroidal_momentum/angular'],
        wire.WRENCH: [f'contact_force/{foot.name}' for foot in robot.feet],
        wire.ODOMETRY: ['odometry'],
        wire.BODIES: ['bodies'],
    }
    names = [
        'mass_matrix',
        'coriolis_matrix',
        'generalized_gravity',
        'centroidal_map',
        'contact_jacobian',
    ]
    with Probe() as probe:
        probe.start('dynamics', config='go2')
        order = probe.listen(wire.JOINT_STATE, 'dynamics/coordinates', latched=True)
        bodies = probe.listen(wire.BODIES, 'dynamics/bodies')
        play(probe, samples[:500], bodies)
        heard = {t: probe.listen(kind, f'dynamics/{t}') for kind, ts in types.items() for t in ts}
        matrices = {name: probe.listen(wire.MATRIX, f'dynamics/{name}') for name in names}
        play(probe, samples[500:], bodies)
        end = stamp_of(bodies[-1])
        label = f'row at {end // 10**9}.{end % 10**9:09d}'
        probe.wait(lambda: order and all(m and stamp_of(m[-1]) == end for m in heard.values()))
        probe.wait(
            lambda: all(m and m[-1].layout.dim[0].label == label for m in matrices.values())
        )
    last, truth = {topic: messages[-1] for topic, messages in heard.items()}, trot()[0][end]

    assert order[0].name[6:] == list(robot.joint_names)
    assert {last[t].header.frame_id for t in ('com', 'bodies', 'odometry')} == {'odom'}
    assert last['estimated_torques'].effort == pytest.approx(truth.torques, abs=1.5)
    assert last['external_torques'].effort == pytest.approx(np.zeros(12), abs=0.7)
    assert list(last['contacts'].position) == truth.contacts.tolist()
    assert last['contacts'].effort == pytest.approx(truth.wrenches[:, 2], abs=4)
    assert xyz(last['com'].point) == pytest.approx(truth.com, abs=0.003)
    assert xyz(last['cop'].point) == pytest.approx(truth.cop, abs=0.015)
    ahead = truth.com + truth.momentum[:3] / robot.mass * np.sqrt(truth.com[2] / robot.gravity)
    assert xyz(last['capture_point'].point)[:2] == pytest.approx(ahead[:2], abs=0.01)
    momentum = [xyz(last[f'centroidal_momentum/{part}'].vector) for part in ('linear', 'angular')]
    assert np.ravel(momentum) == pytest.approx(truth.momentum, abs=0.6)
    for foot, wrench in zip(robot.feet, truth.sensed_wrenches, strict=True):
        message = last[f'contact_force/{foot.name}']
        assert message.header.frame_id == foot.name
        assert xyz(message.wrench.force) == pytest.approx(wrench[:3], abs=4)
        assert xyz(message.wrench.torque) == pytest.approx(wrench[3:], abs=0.1)
    places = np.array([xyz(transform.translation) for transform in last['bodies'].transforms])
    assert last['bodies'].joint_names == ['base', 'com', *(foot.name for foot in robot.feet)]
    expected = np.vstack([truth.state.base_pose[:3], truth.com, truth.foot_positions])
    assert places == pytest.approx(expected, abs=0.004)

    reading = next(reading for reading in trot()[1] if reading.stamp == end)
    state = State(reading.base_pose, reading.base_twist, reading.positions, reading.velocities)
    dynamics = Dynamics(robot, state)
    for name, messages in matrices.items():
        shape = [dimension.size for dimension in messages[-1].layout.dim]
        assert np.reshape(messages[-1].data, shape) == pytest.approx(
            getattr(dynamics, name), abs=1e-9
        )


@pytest.mark.parametrize('tf', ['child', 'parent'])
def test_tf_agrees_with_the_odometry(tf):
    pytest.importorskip('tf2_msgs')
    with Probe() as probe:
        remap = ['-r', '/tf:=tf']
        probe.start('dynamics', {'tf': tf, 'frame_prefix': 'a/'}, 'go2', remap)
        odometry = probe.listen(wire.ODOMETRY, 'dynamics/odometry')
        trees = probe.listen(wire.TRANSFORMS, 'tf')
        play(probe, driven('wrenches')[:200], odometry)
        probe.wait(
            lambda: trees and trees[-1].transforms[0].header.stamp == odometry[-1].header.stamp
        )
    (link,), base = trees[-1].transforms, odometry[-1].pose.pose
    frames = ['a/dynamics_odom', f'a/{robots.robot("go2").base_link}']
    pose = pose_of(link.transform.translation, link.transform.rotation)
    if tf == 'child':
        frames, pose = frames[::-1], pose.inverse()
    assert [link.header.frame_id, link.child_frame_id] == frames
    assert pose.homogeneous == pytest.approx(pose_of(base.position, base.orientation).homogeneous)


def recording(name):
    """Return a recording's samples, and the parameters that read it."""
    samples = [[]]
    for message, _ in recorded(name):
        if message.topic != 'mocap':
            samples[-1].append(message)
        if message.type == wire.JOINT_STATE:
            samples.append([])
    return samples[:-1], {'urdf': robots.parameters(name).urdf, **robots.RECORDED[name]}


def test_leg_hop():
    samples, parameters = recording('leg_hop')
    with Probe() as probe:
        probe.start('dynamics', parameters)
        torques = probe.listen(wire.JOINT_STATE, 'dynamics/estimated_torques')
        joints = probe.listen(wire.JOINT_STATE, 'joint_states')
        play(probe, samples, torques)
    efforts = {stamp_of(m): m.effort[m.name.index('KFE')] for m in joints}
    pairs = [(m, efforts[stamp_of(m)]) for m in torques if stamp_of(m) in efforts]
    assert len(pairs) > 0.9 * len(samples)
    assert rms([m.effort[m.name.index('KFE')] - effort for m, effort in pairs]) < 0.18


def test_icub_walk():
    samples, parameters = recording('icub_walk')
    with Probe() as probe:
        probe.start('dynamics', parameters)
        probe.start('lip_planner', parameters)
        bodies = probe.listen(wire.BODIES, 'dynamics/bodies')
        measured = probe.listen(wire.POINT, 'dynamics/cop')
        planned = probe.listen(wire.POINT, 'lip_planner/cop_reference')
        play(probe, samples, bodies)
    snapshots = {stamp_of(message): message for message in bodies}
    assert len(measured) > 0.9 * len(samples)
    assert len(planned) > 300
    reach = np.hypot(*robots.robot('icub_walk').feet[0].size) / 2
    for message in (*measured, *planned):
        if snapshot := snapshots.get(stamp_of(message)):
            rows = zip(snapshot.transforms[2:], snapshot.wrench[2:], strict=True)
            first, *_, second = [xyz(t.translation)[:2] for t, w in rows if w.force.z] * 2
            line = np.linspace(first, second, 20)
            assert np.linalg.norm(line - xyz(message.point)[:2], axis=1).min() < reach
