"""Wrong numbers, lengths and frames, and sensors that die: named, dropped and got over."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support import robots
from support.feeding import RATE, Run, trot
from support.trot import open_loop_trot

from benchmarks import faults
from benchmarks.faults import each, joints_of, numbers_of, reframed, stamp_of, written
from legged_dynamics.sensing import wire
from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Sensors

FOOT = 'wrench/FL_foot'
# Where each field starts among its message's numbers, and a finite value that cannot be right.
FIELDS = {
    'position': ('joint_states', 1, 3.0),
    'velocity': ('joint_states', 14, 60.0),
    'effort': ('joint_states', 25, 500.0),
    'force': (FOOT, 2, 2800.0),
    'moment': (FOOT, 4, -125.0),
    'orientation': ('imu', 0, 5.0),
    'angular velocity': ('imu', 13, 30.0),
    'acceleration': ('imu', 27, -150.0),
    'pose': ('odometry', 2, 20.0),
    'rotation': ('odometry', 3, 5.0),
    'twist': ('odometry', 43, 20.0),
}


def raw_imu(samples):
    return each(samples, 'imu', lambda m: [written(m, slice(5), [0, 0, 0, 1, -1])])


def one_axis(samples, sideways=math.nan):
    return each(samples, 'wrench', lambda m: [written(m, [0, 1, 3, 4, 5], sideways)])


def bare(samples):
    return each(samples, 'joint', lambda m: [joints_of(m, fields=['position'])])


@pytest.mark.parametrize('field', FIELDS)
def test_a_bad_value_is_as_good_as_a_lost_message(field):
    topic, place, glitch = FIELDS[field]
    samples = trot(odometry=topic == 'odometry')[:110]
    lost = Run(samples[:90] + each(samples[90:91], topic, lambda m: []) + samples[91:])
    for value in *faults.WILD, glitch:
        bad = each(samples[90:91], topic, lambda m, value=value: [written(m, place, value)])
        run = Run(samples[:90] + bad + samples[91:])
        np.testing.assert_array_equal(run.column('torques'), lost.column('torques'))
        assert run.values(topic)['dropped'] == 1
        assert run.complaints().keys() == {topic}


@pytest.mark.parametrize('field', FIELDS)
@pytest.mark.parametrize('times', [math.nan, 10.0])
def test_lasting_nonsense_stops_the_torques_until_it_ends(field, times):
    topic, place, glitch = FIELDS[field]
    if field == 'pose' and times == times:  # elsewhere for good is where the robot now is
        times = 1e9
    samples = trot(odometry=topic == 'odometry')
    bad = each(samples[100:300], topic, lambda m: [written(m, place, times * glitch)])
    run = Run(samples[:100] + bad)
    if field == 'effort' and times != times:  # measured forces still give the torques
        assert run.rows[-1].external is None
    else:
        assert all(torques is None for torques in run.column('torques', start=130))
        assert run.complaints().keys() & {topic, 'joints'}
    run.play(samples[300:]).assert_sane()
    run.assert_like(Run(samples))


def test_joints_that_are_put_elsewhere_cost_one_sample_and_no_jolt():
    samples = bare(trot()[:50])
    moved = each(samples[30:], 'joint', lambda m: [written(m, 1, numbers_of(m)[1] + 1.0)])
    run = Run(samples[:30] + moved)
    assert len(run.rows) == 49
    assert abs(run.column('torques')).max() < 20


def test_a_joint_that_wraps_around_is_no_glitch():
    samples = trot()[:50]
    turned = each(samples[30:], 'joint', lambda m: [written(m, 1, numbers_of(m)[1] - math.tau)])
    assert Run(samples[:30] + turned).values('joint_states')['dropped'] == 0


def test_degrees_are_named_and_can_be_looked_into():
    def degrees(message):
        return [written(message, slice(24), np.degrees(numbers_of(message)[:24]))]

    samples = each(trot(), 'joint', degrees)
    run, lenient = Run(samples), Run()
    assert 'degrees' in run.complaints()['checks']
    assert not run.rows
    lenient.pipeline.sensors.keep_glitches()
    assert lenient.play(samples).values('joint_states')['dropped'] == 0


@pytest.mark.parametrize('counts', [(11, 12, 12), (12, 13, 12), (12, 12, 1)])
def test_wrong_lengths_are_named(counts):
    samples = trot()[:20]
    joints = samples[10][-1]
    texts = wire.Template(joints.type, like=joints.data).texts
    data = wire.Template(joints.type, texts, [12, *counts]).write(stamp_of(joints), 0.0)
    run = Run([*samples[:10], [replace(joints, data=data)], *samples[11:]])
    assert '12 names but' in run.complaints()['joint_states']
    assert len(run.rows) == 19


@pytest.mark.parametrize('seed', range(10))
def test_a_bag_may_hold_damaged_messages(seed):
    rng, samples = np.random.default_rng(seed), trot(odometry=True)

    def damage(message):
        data = bytearray(message.data)
        data[rng.integers(len(data))] = rng.integers(256)
        return [replace(message, data=bytes(data[: rng.integers(3 * len(data))]))]

    run = Run(samples[:50] + each(samples[50:300], '', damage) + samples[300:])
    run.assert_sane()
    run.assert_like(Run(samples))


@pytest.mark.parametrize(
    ('topic', 'without', 'change', 'lost'),
    [
        (FOOT, [], list, 'wrenches are stale'),
        (FOOT, [], one_axis, 'wrenches are stale'),
        ('wrench', ['imu'], bare, 'wrenches are stale'),
        ('imu', [], list, 'imu input is stale'),
        ('odometry', [], list, 'odometry input is stale'),
    ],
)
def test_a_dead_sensor_stops_what_depends_on_it(topic, without, change, lost):
    samples = change(trot(*without, odometry=topic == 'odometry'))
    run = Run(samples[:100] + each(samples[100:300], topic, lambda m: []))
    assert lost in run.complaints()['sources']
    assert 'silent' in run.complaints()[FOOT if topic == 'wrench' else topic]
    late = [row for row in run.rows if row.index > 130]
    assert all(row.torques is None and row.wrenches is None for row in late)
    assert len(late) == (169 if 'wrench' in topic else 0)
    run.play(samples[300:]).assert_like(Run(samples))
    assert run.complaints() == {}


@pytest.mark.parametrize(
    ('place', 'status', 'words'),
    [(slice(12, 24), 'joints', 'velocities'), (slice(24, 36), 'sources', 'efforts are stale')],
)
@pytest.mark.parametrize('how', ['empty', 'NaN'])
def test_a_lost_joint_field_is_not_quietly_replaced(place, status, words, how):
    def lose(message):
        kept = ['position', 'effort' if status == 'joints' else 'velocity']
        return [
            written(message, place, math.nan) if how == 'NaN' else joints_of(message, fields=kept)
        ]

    samples = trot('wrench')
    run = Run(samples[:100] + each(samples[100:300], 'joint', lose))
    assert words in run.complaints()[status]
    assert all(torques is None for torques in run.column('torques', start=101))
    run.play(samples[300:]).assert_like(Run(samples))


@pytest.mark.parametrize('sideways', [math.nan, 0.0])
def test_a_stray_value_does_not_give_a_sensor_more_axes(sideways):
    samples = one_axis(trot()[:100], sideways)
    stray = each(samples[50:51], FOOT, lambda m: [written(m, 0, 3.0)])
    run = Run(samples[:50] + stray + samples[51:])
    np.testing.assert_array_equal(run.column('wrenches'), Run(samples).column('wrenches'))


def test_an_unknown_frame_names_the_parameter():
    samples = each(trot()[:50], FOOT, lambda m: [reframed(m, 'FL_fot')])
    complaint = Run(samples).complaints()[FOOT]
    assert "set 'wrench.FL_foot.frame'" in complaint
    assert "'FL_foot'?" in complaint
    Run(samples, {'wrench.FL_foot.frame': 'FL_foot'}).assert_like(Run(trot()[:50]))


SENSORS = {
    'all': trot,
    'odometry': lambda: trot(odometry=True),
    'efforts and a raw IMU': lambda: raw_imu(trot('wrench')),
    'one axis': lambda: one_axis(trot()),
    'no IMU': lambda: trot('imu'),
    'positions alone': lambda: bare(trot('wrench', 'imu')),
}


@pytest.mark.parametrize('sensors', SENSORS)
def test_any_mix_of_faults_is_got_over_within_a_second(sensors):
    samples = SENSORS[sensors]()
    clean = Run(samples, plan=True)
    kinds = [f for f in faults.FAULTS if sensors != 'positions alone' or f != faults.stray_joints]
    for seed in range(3):
        rng = np.random.default_rng([seed, len(sensors)])
        mixed = faults.with_faults(rng, samples, rng.permutation(kinds), 40, len(samples) - RATE)
        run = Run(mixed, plan=True)
        run.assert_sane()
        run.assert_like(clean)
        assert run.plans[-1].feasible == clean.plans[-1].feasible


def test_hard_landings_are_no_glitches():
    parameters = robots.parameters('go2', {'simulator.ground.softness': 0.002})
    run, peak = Run(), 0.0
    driver, sensors = Driver(run.robot, parameters), Sensors(run.robot, parameters.simulator)
    for truth in open_loop_trot(run.robot, parameters, 1.8, lift=0.2):
        run.play([driver.messages(sensors.read(truth))])
        peak = max(peak, truth.wrenches.max())
    assert peak > 4 * run.robot.weight
    assert [run.values(topic)['dropped'] for topic in driver.topics] == [0] * 6


@pytest.mark.parametrize('seed', range(8))
@pytest.mark.parametrize('without', [(), ('wrench',)])
def test_glitches_that_pass_for_impacts_give_nothing_beyond_the_robot(seed, without):
    samples, rng = trot(*without), np.random.default_rng(seed)
    run = Run(samples[:50])
    for start in range(50, 250, 25):
        run.play(faults.glitches(rng, samples[start : start + 25]))
    for row in run.rows:
        if row.torques is not None:
            assert abs(row.torques).max() < 200  # the strongest motor gives 45 N·m
            assert abs(row.wrenches).max() < 20 * run.robot.weight
    run.play(samples[250:]).assert_sane()


def test_a_withheld_torque_is_named():
    samples = trot()[:300]
    kicked = each(samples[100:102], 'wrench/FL', lambda m: [written(m, slice(3), 800.0)])
    run = Run([*samples[:100], *kicked])
    assert run.rows[-1].torques is None
    assert "N·m at 'FL_" in run.complaints()['checks']
    assert not run.play(samples[102:]).complaints()
