"""LowState into standard messages, against the serialiser of rosbags and Unitree's own indices."""

import numpy as np
import pytest
from support import robots, urdfs
from support.drivers import filled, read, serialised, xyz

from legged_dynamics.errors import ConfigError, MessageError
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.sensing.unitree import GO, HG, Bridge, low_state_topic
from legged_dynamics.sensing.unitree.motors import motor_joints
from legged_dynamics.sensing.unitree.ticks import TickClock
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level

NOW, MS = 1_700_000_000 * SECOND, SECOND // 1000

H1 = {'right_hip_roll': 0, 'left_knee': 5, 'torso': 6, 'right_hip_yaw': 8, 'left_ankle': 10}
INDICES = {
    'go2': {'FR_hip': 0, 'FR_calf': 2, 'FL_thigh': 4, 'RR_hip': 6, 'RL_calf': 11},
    'g1': {'left_hip_pitch': 0, 'right_knee': 9, 'waist_pitch': 14, 'right_wrist_yaw': 28},
    'h1': {**H1, 'right_elbow': 15, 'left_elbow': 19},
}


def bridge(name, type, overrides=None):
    return Bridge(robots.robot(name), robots.parameters(name, overrides), type)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ('name', 'type', 'imu_link'),
    [
        ('go2', GO, 'imu'),
        ('go2', HG, 'imu'),
        ('g1', HG, 'imu_in_pelvis'),
        ('h1', GO, 'imu_link'),
        ('h1', HG, 'imu_link'),
    ],
)
def test_every_number_reaches_its_place(name, type, imu_link, rng):
    state = filled(type, rng)
    messages = bridge(name, type).convert(serialised(state), NOW)
    assert messages[-1].topic == 'joint_states'
    found = {message.topic: read(message) for message in messages}
    assert {(m.header.stamp.sec, m.header.stamp.nanosec) for m in found.values()} == {
        divmod(NOW, SECOND)
    }

    joints, imu = found.pop('joint_states'), found.pop('imu')
    assert sorted(joints.name) == sorted(robots.robot(name).joint_names)
    for joint, index in INDICES[name].items():
        i, motor = joints.name.index(f'{joint}_joint'), state.motor_state[index]
        given = joints.position[i], joints.velocity[i], joints.effort[i]
        assert given == (motor.q, motor.dq, motor.tau_est)
    assert imu.header.frame_id == imu_link
    assert (xyz(imu.orientation, 'wxyz') == state.imu_state.quaternion).all()
    assert (xyz(imu.angular_velocity) == state.imu_state.gyroscope).all()
    assert (xyz(imu.linear_acceleration) == state.imu_state.accelerometer).all()

    feet = ['FR_foot', 'FL_foot', 'RR_foot', 'RL_foot'] if (name, type) == ('go2', GO) else []
    assert list(found) == [f'wrench/{foot}' for foot in feet]
    for index, foot in enumerate(feet):
        message = found[f'wrench/{foot}']
        assert message.header.frame_id == foot
        assert xyz(message.wrench.force).tolist() == [0, 0, state.foot_force[index]]


def test_a_robot_without_foot_sensors_gets_no_wrenches(rng):
    state, converter = filled(GO, rng), bridge('go2', GO)
    state.foot_force[:] = 0
    assert len(converter.convert(serialised(state), NOW)) == 2
    state.tick, state.foot_force[2] = state.tick + 2, -3
    assert len(converter.convert(serialised(state), NOW + 2 * MS)) == 6


def test_it_follows_the_configs_topics_and_prefix(rng):
    values = {'frame_prefix': 'a/', 'joints.topic': 'legs', 'wrench_topics': '', 'imu.topic': 'i'}
    messages = bridge('go2', GO, values).convert(serialised(filled(GO, rng)), NOW)
    assert [message.topic for message in messages] == ['i', 'legs']
    assert read(messages[0]).header.frame_id == 'a/imu'


@pytest.mark.parametrize(
    ('spoil', 'cause'),
    [
        (lambda data: data[:-8], '2092 bytes'),
        (lambda data: data + bytes(280), '2092 bytes'),
        (lambda data: b'', '2092 bytes'),
        (lambda data: bytes(4) + data[4:], 'little-endian'),
        (lambda data: data[:12] + b'\1' + data[13:], 'mode_pr'),
    ],
)
def test_a_bad_message_is_dropped_and_named(spoil, cause, rng):
    converter, data = bridge('g1', HG), serialised(filled(HG, rng))
    assert converter.convert(spoil(data), NOW) == []
    assert converter.status(NOW).level == Level.ERROR
    assert cause in converter.status(NOW).message
    assert converter.convert(data, NOW + MS)
    assert converter.status(NOW + MS).level == Level.OK
    assert 'silent' in converter.status(NOW + SECOND).message


def legs(*parts):
    """Return a biped with no arms, whose joints have Unitree's names."""
    axes = {'yaw': urdfs.Z, 'roll': urdfs.X}
    text = urdfs.link('pelvis', 5.0)
    for side, y in (('left', 0.1), ('right', -0.1)):
        at = {parts[0]: f'0 {y} 0', 'knee': '0 0 -0.3', 'ankle_pitch': '0 0 -0.3'}
        segments = [
            (f'{side}_{p}', at.get(p, '0 0 0'), axes.get(p.split('_')[-1], urdfs.Y), (-2, 2))
            for p in (*parts, 'knee', 'ankle_pitch', 'ankle_roll')
        ]
        text += urdfs.chain('pelvis', *segments)
    values = {'feet': ['left_ankle_roll', 'right_ankle_roll'], 'foot_size': [0.2, 0.1]}
    return load_robot(load_parameters(None, {'robot_description': urdfs.urdf(text), **values}))


@pytest.mark.parametrize(
    'hip', [('hip_pitch', 'hip_roll', 'hip_yaw'), ('hip_yaw', 'hip_pitch', 'hip_roll')]
)
def test_the_legs_of_a_g1_and_of_an_h1_2_are_told_apart(hip):
    motors = motor_joints(legs(*hip), load_parameters())
    assert motors[6:9] == tuple(f'right_{part}_joint' for part in hip)
    assert not any(motors[12:])


def test_a_g1_with_fewer_joints_leaves_their_entries_unused():
    parameters = robots.parameters('g1', {'omit_links': ['left_wrist_pitch_link']})
    motors = motor_joints(load_robot(parameters), parameters)
    assert motors[19:23] == ('left_wrist_roll_joint', '', '', 'right_shoulder_pitch_joint')


def test_other_names_need_the_order_spelt_out(rng):
    with pytest.raises(ConfigError, match=r"Set 'unitree\.motors'"):
        bridge('solo12', GO)
    order = [f'{leg}_{j}' for leg in ('FR', 'FL', 'HR', 'HL') for j in ('HAA', 'HFE', 'KFE')]
    messages = bridge('solo12', GO, {'unitree.motors': order}).convert(
        serialised(filled(GO, rng)), NOW
    )
    assert messages[2].topic == 'wrench/HR_FOOT'
    assert read(messages[-1]).name == order


@pytest.mark.parametrize(
    ('name', 'motors', 'message'),
    [
        ('go2', ['FR_hip'], "Did you mean 'FR_hip_joint'"),
        ('go2', ['FR_hip_joint'] * 2, 'twice'),
        ('g1', [], 'only 20 motors'),
    ],
)
def test_an_order_that_cannot_be_is_refused(name, motors, message):
    with pytest.raises(ConfigError, match=message):
        bridge(name, GO, {'unitree.motors': motors})


def test_the_fast_topic_of_the_only_robot_is_chosen():
    assert low_state_topic({'/a/lf/lowstate': GO, '/a/lowstate': GO}, '/lowstate') == '/a/lowstate'
    assert low_state_topic({'/lf/lowstate': GO, '/lowstate': GO}, '/lf/lowstate') == '/lf/lowstate'
    assert low_state_topic({'/a/lowstate': GO, '/b/lowstate': HG}, '/lowstate') == ''


@pytest.mark.parametrize('first', [5000, 2**32 - 9000])
@pytest.mark.parametrize('drift', [-2e-4, 2e-4])
def test_stamps_have_the_ticks_steps_and_the_computers_time(first, drift, rng):
    clock, steps = TickClock('auto'), rng.choice([2, 2, 2, 4], 10_000)
    elapsed = np.cumsum(steps)
    true = NOW + (elapsed * MS * (1 + drift)).astype(int)
    arrivals = true + rng.exponential(0.4 * MS, len(true)).astype(int)
    arrivals[0] += 3 * MS
    ticks = (first + elapsed) % 2**32
    stamps = np.array(
        [clock.stamp(*pair) for pair in zip(ticks.tolist(), arrivals.tolist(), strict=True)]
    )
    assert np.diff(stamps) == pytest.approx(steps[1:] * MS, rel=1.01e-3)
    assert abs(stamps - true)[-1000:].max() < MS


def test_a_repeated_or_late_tick_is_no_sample():
    clock = TickClock('auto')
    clock.stamp(100, NOW)
    for tick in (100, 98):
        with pytest.raises(MessageError, match='stamps: arrival'):
            clock.stamp(tick, NOW + MS)
    assert clock.stamp(102, NOW + 2 * MS) == NOW + 2 * MS


@pytest.mark.parametrize(
    ('ticks', 'arrivals'),
    [
        ([9000, 9002, 4, 6], [0, 2, 30_000, 30_002]),  # the robot restarts
        ([9000, 10**9, 9004, 9006], [0, 2, 4, 6]),  # one wild tick
        ([9000, 9002, 9004, 9006], [0, 2, 10**9, 10**9 + 2]),  # the computer's clock is set
        ([0, 0, 0, 0], [0, 3, 4, 7]),  # a simulator that does not count
    ],
)
def test_stamps_return_to_the_arrivals_after_a_break(ticks, arrivals):
    clock, arrivals = TickClock('auto'), [NOW + arrival * MS for arrival in arrivals]
    assert list(map(clock.stamp, ticks, arrivals)) == arrivals


def test_either_clock_can_be_chosen():
    assert TickClock('tick').stamp(1500, NOW) == 1500 * MS
    assert TickClock('arrival').stamp(1500, NOW) == NOW


def test_a_stream_of_no_use_is_an_error_rather_than_silence():
    records = [('lowstate', bytes(100), NOW)] * 20
    with pytest.raises(MessageError, match='1180 bytes'):
        list(bridge('go2', GO).relay('lowstate', lambda topics: iter(records), {}))
