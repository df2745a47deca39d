"""Faults are planted in simulated and recorded runs, so the right answer is known."""

import math
import tracemalloc

import numpy as np
import pytest
from support import runs

from benchmarks import planting
from benchmarks.runs import ACCELEROMETER, EFFORT, POSITION, QUATERNION
from legged_dynamics.diagnosis.checks import Checker
from legged_dynamics.sensing.wire import SECOND

SENSOR_SETS = [
    {},
    {'efforts': False},
    {'feet': 'none'},
    {'feet': 'one_axis'},
    {'feet': 'none', 'efforts': False},
    {'velocities': False, 'imu': 'raw'},
    {'imu': 'none'},
]
NEED_AN_EDIT = {'silent_topic', 'frozen_value', 'impossible_inertia'}


def named(findings):
    return [(fault.kind, fault.subject) for fault in findings.faults]


def assert_named_and_cured(run, kind, subject):
    findings = run.check()
    assert named(findings) == [(kind, subject)]
    assert findings.cure or kind in NEED_AN_EDIT
    if findings.cure:
        assert named(run.configure(findings.cure).check()) == []
    return findings.faults[0]


@pytest.mark.parametrize('plant', planting.PLANTERS, ids=lambda plant: plant.__name__)
@pytest.mark.parametrize('name', runs.WALKS)
def test_a_planted_fault_is_named_alone_and_its_cure_works(name, plant):
    run = runs.walk(name)
    subject = plant(run, np.random.default_rng(len(name) + len(plant.__name__)))
    assert_named_and_cured(run, plant.__name__, subject)


@pytest.mark.parametrize('sensors', SENSOR_SETS, ids=str)
@pytest.mark.parametrize('name', runs.WALKS)
def test_honest_errors_raise_no_fault(name, sensors):
    run = planting.roughen(runs.walk(name, **sensors), np.random.default_rng(0))
    assert named(run.check()) == []


@pytest.mark.parametrize('name', ['icub_walk', 'leg_hop'])
def test_the_hardware_recordings_are_sound(name):
    assert named(runs.recorded(name).check()) == []


@pytest.mark.parametrize(
    ('name', 'kind'),
    [
        ('icub_walk', 'wrench_sign'),
        ('icub_walk', 'swapped_feet'),
        ('icub_walk', 'imu_mounting'),
        ('icub_walk', 'mass'),
        ('leg_hop', 'wrench_sign'),
        ('leg_hop', 'effort_sign'),
    ],
)
def test_a_fault_shows_through_the_errors_of_real_hardware(name, kind):
    run = runs.recorded(name)
    assert_named_and_cured(run, kind, getattr(planting, kind)(run, np.random.default_rng(1)))


@pytest.mark.parametrize(
    'situation',
    [
        {'noise': 0.0},
        {'disturb': runs.lean},
        {'disturb': runs.pick_up, 'efforts': False},
        {'pose': runs.ON_ITS_SIDE},
    ],
    ids=['noise-free', 'leant on', 'picked up', 'on its side'],
)
def test_a_robot_that_does_not_walk_is_sound_and_is_told_what_was_not_tested(situation):
    findings = runs.held(2.0, **situation).check()
    assert named(findings) == []
    assert any('no step' in line or 'did not stand' in line for line in findings.untested)


def test_independent_causes_are_each_named_the_most_basic_first():
    run = runs.walk('go2')
    run.feet['RL_foot'].numbers *= -1
    run.field(POSITION)[:] *= 180 / math.pi
    run.tracks['imu'].numbers[:, ACCELEROMETER] /= 9.81
    findings = run.check()
    assert named(findings) == [
        ('position_units', 'joints'),
        ('imu_units', 'imu'),
        ('wrench_sign', 'RL_foot'),
    ]
    assert findings.cure == {
        'joints.position_scale': pytest.approx(math.pi / 180),
        'imu.accelerometer_scale': 9.81,
        'wrench.RL_foot.scale': -1,
    }


def test_a_mirrored_leg_is_found_from_efforts_alone():
    run = runs.walk('go2', feet='none')
    joints = ['FR_hip_joint', 'FR_thigh_joint', 'FR_calf_joint']
    for joint in joints:
        run.field(EFFORT, joint)[:] *= -1
    assert sorted(named(run.check())) == sorted(('effort_sign', joint) for joint in joints)


def test_a_cure_builds_on_the_config():
    run = runs.walk('go2').configure({'wrench.FL_foot.scale': 2.0})
    run.feet['FL_foot'].numbers /= 2
    run.feet['FL_foot'].numbers[:, 2] += 15.0
    fault = assert_named_and_cured(run, 'wrench_offset', 'FL_foot')
    assert fault.cure['wrench.FL_foot.offset'] == pytest.approx([0, 0, 15, 0, 0, 0], abs=0.5)


@pytest.mark.parametrize('seed', range(6))
def test_honest_errors_neither_bend_the_gain_of_one_foot_nor_pass_it_off_as_mass(seed):
    rng = np.random.default_rng(seed)
    run = planting.roughen(runs.walk('talos', efforts=False), rng)
    foot, gain = rng.choice(list(run.feet)), [0.05, 1.4, 200.0][seed % 3]
    run.feet[foot].numbers *= gain
    cure = assert_named_and_cured(run, 'wrench_scale', foot).cure
    assert cure[f'wrench.{foot}.scale'] == pytest.approx(1 / gain, rel=0.05)


def test_the_missing_mass_is_measured():
    run = runs.walk('go2')
    true = run.robot.mass
    run.configure({'mass_scale': 0.8})
    assert_named_and_cured(run, 'mass', 'robot')
    assert run.robot.mass == pytest.approx(true, rel=0.01)


def test_swapped_one_axis_sensors_are_found_in_raw_counts():
    run = runs.walk('go2', feet='one_axis')
    left, right = run.feet['FL_foot'], run.feet['FR_foot']
    left.numbers, right.numbers = 7 * right.numbers, 7 * left.numbers
    assert_named_and_cured(run, 'swapped_feet', 'FL_foot, FR_foot')


def test_a_quaternion_in_the_wrong_order_is_named():
    run = runs.walk('go2')
    quaternions = run.tracks['imu'].numbers[:, QUATERNION]
    quaternions[:] = np.roll(quaternions, 1, axis=1)
    assert_named_and_cured(run, 'imu_orientation', 'imu')


def test_a_knee_that_counts_backwards_is_named():
    run = runs.walk('go2', velocities=False)
    run.field(POSITION, 'FL_calf_joint')[:] *= -1
    assert_named_and_cured(run, 'position_range', 'FL_calf_joint')


def test_unusable_messages_are_named():
    run = runs.walk('go2')
    run.feet['FL_foot'].texts[0] = 'ft_sensor'
    assert_named_and_cured(run, 'unknown_frame', 'wrench/FL_foot')
    run.tracks['imu'].numbers[5:] = math.nan
    assert_named_and_cured(run, 'bad_messages', 'imu')


def test_a_wrench_that_is_published_late_is_named_by_its_steps():
    run = runs.walk('go2')
    track = run.feet['FL_foot']
    track.numbers = np.roll(track.numbers, runs.RATE // 10, axis=0)
    assert named(run.check()) == [('skewed_stamps', 'wrench/FL_foot')]


def test_one_wild_message_is_no_fault_but_a_dead_effort_is():
    run = runs.walk('go2')
    run.feet['FL_foot'].numbers[300] = 5000.0
    assert named(run.check()) == []
    run.field(EFFORT, 'FL_calf_joint')[:] = 0.0
    assert_named_and_cured(run, 'frozen_value', 'FL_calf_joint')


def test_too_little_data_is_not_called_sound():
    run = runs.walk('go2')
    assert not any(run.check(run.records()[:count]).enough for count in (6, 7, 30, 300))


def test_memory_is_bounded_and_a_late_silence_is_still_seen():
    run = runs.walk('go2', feet='none')
    checker, second = Checker(run.robot, run.parameters), run.records()[:500:25]
    tracemalloc.start()
    sizes = []
    for start in range(0, 2000 * SECOND, SECOND):
        for topic, data, arrival in second:
            if topic != 'imu' or not 1501 * SECOND < start < 1505 * SECOND:
                checker.receive(topic, data, start + arrival)
        if start in (200 * SECOND, 1999 * SECOND):
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < 2 * sizes[0]
    assert named(checker.findings())[0] == ('silent_topic', 'imu')


def begun_late(run, prefix):
    """Drop the first 60% of one topic, as if its publisher had been found after the others."""
    track = next(track for topic, track in run.tracks.items() if topic.startswith(prefix))
    track.keep(slice(len(track.stamps) * 3 // 5, None))
    return run


@pytest.mark.parametrize('late', ['joint_states', 'imu', 'wrench/'])
@pytest.mark.parametrize('name', runs.WALKS)
def test_a_topic_that_begins_late_is_no_fault(name, late):
    findings = begun_late(runs.walk(name), late).check()
    assert findings.enough
    assert named(findings) == []


def test_a_topic_that_begins_late_is_still_checked():
    run = runs.walk('go2')
    run.tracks['imu'].numbers[:, ACCELEROMETER] /= 9.81
    run.feet['FL_foot'].numbers *= -1
    findings = begun_late(begun_late(run, 'imu'), 'wrench/FL').check()
    assert named(findings) == [('imu_units', 'imu'), ('wrench_sign', 'FL_foot')]


@pytest.mark.parametrize('seed', range(12))
def test_topics_may_begin_and_end_at_any_time(seed):
    run, rng = runs.walk('go2'), np.random.default_rng(seed)
    for track in run.tracks.values():
        count = len(track.stamps)
        track.keep(slice(int(count * rng.random() ** 3), count - int(count * rng.random() ** 9)))
    assert {kind for kind, _ in named(run.check())} <= {'silent_topic', 'missing_topic'}


def test_a_moment_of_a_walk_does_not_turn_the_imu():
    for start in range(500, 700, 20):
        run = runs.walk('go2')
        for track in run.tracks.values():
            track.keep((start * 1e6 < track.stamps) & (track.stamps < (start + 1400) * 1e6))
        assert named(run.check()) == []
