"""Which messages make up a sample, whatever their order, rate and stamps."""

import itertools
from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from support import robots
from support.feeding import PERIOD, RATE, START, Run, trot

from benchmarks import faults
from benchmarks.faults import each, joints_of, numbers_of, shifted, stamp_of, stamped
from legged_dynamics.sensing.sensors import Sensors
from legged_dynamics.sensing.wire import SECOND

FOOT = 'wrench/FL_foot'


def assert_same(run, other):
    assert len(other.rows) > 100
    for name in 'stamp', 'torques', 'wrenches', 'pose', 'com':
        np.testing.assert_array_equal(run.column(name), other.column(name))


def every(count, samples, topic):
    """Keep one message of a topic in every `count`."""
    return [
        s if i % count == 0 else each([s], topic, lambda m: [])[0] for i, s in enumerate(samples)
    ]


def delayed(count, samples, topic):
    """Send a topic's messages some periods late."""
    late = [[]] * count + [[m for m in s if m.topic == topic] for s in samples]
    return [a + b for a, b in zip(late, each(samples, topic, lambda m: []), strict=False)]


@pytest.fixture(scope='module')
def samples():
    return trot()[:250]


@pytest.fixture(scope='module')
def clean(samples):
    return Run(samples)


def test_every_sample_is_answered_in_its_own_period(clean, samples):
    assert list(clean.column('stamp')) == [stamp_of(sample[0]) for sample in samples]
    assert list(clean.column('index')[1:]) == list(range(1, len(samples)))
    assert clean.complaints() == {}


@pytest.mark.parametrize('orders', [1, 3, 250])
def test_joint_order_changes_nothing(clean, samples, orders):
    rng = np.random.default_rng(orders)
    shuffles = itertools.cycle([rng.permutation(12) for _ in range(orders)])
    assert_same(Run(each(samples, 'joint', lambda m: [joints_of(m, next(shuffles))])), clean)


@pytest.mark.parametrize('order', ['joints first', 'shuffled'])
def test_message_order_changes_nothing_and_costs_no_period(clean, samples, order):
    rng = np.random.default_rng(0)
    run = Run([s[::-1] if order == 'joints first' else rng.permutation(s) for s in samples])
    assert_same(run, clean)
    np.testing.assert_array_equal(run.column('index'), clean.column('index'))


@pytest.mark.parametrize('shares', [2, 4])
def test_several_publishers_make_one_sample(clean, samples, shares):
    rng = np.random.default_rng(shares)
    parts = np.array_split(np.arange(12), shares)
    run = Run(each(samples, 'joint', lambda m: [joints_of(m, p) for p in rng.permutation(parts)]))
    assert_same(run, clean)
    assert run.complaints() == {}


@pytest.mark.parametrize('dying', [0, 1])
def test_a_leg_publisher_dies_and_comes_back(dying):
    halves = [slice(6), slice(6, 12)]
    both = each(trot(), 'joint', lambda m: [joints_of(m, half) for half in halves])
    run = Run(both[:50]).play(
        each(trot()[50:200], 'joint', lambda m: [joints_of(m, halves[1 - dying])])
    )
    assert not run.column('index', start=80).size
    assert 'It used to have' in run.complaints()['joints']
    run.play(both[200:]).assert_like(Run(trot()))


def test_efforts_on_a_slower_topic_are_held(samples):
    def split(message):
        efforts = replace(joints_of(message, fields=['effort']), topic='torques')
        return [efforts, joints_of(message, fields=['position', 'velocity'])]

    run = Run(
        every(5, each(samples, 'joint', split), 'torques'), {'joints.effort_topic': 'torques'}
    )
    for index, row in enumerate(run.rows):
        np.testing.assert_array_equal(
            row.sample.efforts, numbers_of(samples[index // 5 * 5][-1])[24:]
        )
    assert list(run.column('index')[5:]) == list(range(5, len(samples)))
    assert run.complaints() == {}


def test_a_slow_input_is_held_and_never_waited_for(clean, samples):
    run = Run(every(4, samples, 'wrench'))
    assert list(run.column('index')[5:]) == list(range(5, len(samples)))
    for index, row in enumerate(run.rows):
        np.testing.assert_array_equal(
            row.sample.wrenches, clean.rows[index // 4 * 4].sample.wrenches
        )


def test_a_fast_imu_is_averaged_between_joint_samples(samples):
    run = Run(every(2, samples, 'joint'))
    readings = np.array([numbers_of(sample[-2])[25:28] for sample in samples])
    means = (readings[19:-1:2] + readings[20::2]) / 2
    np.testing.assert_allclose([row.sample.imu.acceleration for row in run.rows[10:]], means)


@pytest.mark.parametrize('periods', [1, 3])
def test_a_habitually_late_input_is_not_waited_for(samples, periods):
    run = Run(delayed(periods, samples, FOOT))
    settled = run.rows[20:]
    assert [(row.stamp - START) // PERIOD for row in settled] == [row.index for row in settled]
    assert all(row.torques is not None for row in settled)


@pytest.mark.parametrize('count', [1, 20])
def test_an_input_that_dies_holds_back_only_a_few_samples(samples, count):
    sparse = every(count, samples, 'imu')
    run = Run(sparse[:101] + each(sparse[101:], 'imu', lambda m: []), {'input_timeout': 1.0})
    late = [row for row in run.rows[50:] if (row.stamp - START) // PERIOD != row.index]
    assert len(run.rows) == len(samples)
    assert 1 <= len(late) <= 5


@pytest.mark.parametrize('order', list(itertools.permutations(['wrench', 'imu', 'joint'])))
def test_topics_may_appear_in_any_order(order):
    samples = trot()[:400]
    for place, topic in enumerate(order):
        samples[: 40 * place] = each(samples[: 40 * place], topic, lambda m: [])
    run = Run(samples)
    assert (run.values('sources')['base'], run.values('sources')['forces']) == (
        'imu and legs',
        'wrenches',
    )
    assert run.complaints() == {}
    run.assert_like(Run(trot()[:400]))


@pytest.mark.parametrize('topic', ['', 'joint', 'wrench', 'imu'])
def test_zero_stamps_stand_for_the_arrival(clean, samples, topic):
    run = Run(each(samples, topic, lambda m: [stamped(m, 0)]))
    run.assert_like(clean)
    assert all(row.torques is not None for row in run.rows[5:])


@pytest.mark.parametrize('joints_first', [False, True])
def test_zero_stamps_find_their_sample_in_a_slow_simulation(clean, samples, joints_first):
    run = Run()
    for sample in each(samples, 'wrench', lambda m: [stamped(m, 0)]):
        run.play([sample[::-1] if joints_first else sample, [], [], [], []])
    for ours, theirs in zip(run.rows[-100:], clean.rows[-100:], strict=True):
        np.testing.assert_array_equal(ours.sample.wrenches, theirs.sample.wrenches)


@pytest.mark.parametrize(('topic', 'key'), [('joint_states', 'joints'), ('imu', 'imu')])
def test_a_stamp_that_never_moves_is_named_with_its_cure(clean, samples, topic, key):
    stuck = each(samples, topic, lambda m: [stamped(m, START)])
    complaint = Run(stuck).complaints()[topic]
    assert 'repeated' in complaint
    assert f"'{key}.stamps: arrival'" in complaint
    Run(stuck, {f'{key}.stamps': 'arrival'}).assert_like(clean)


@pytest.mark.parametrize(('seconds', 'word'), [(7, 'ahead of'), (-7, 'behind')])
def test_another_clock_is_named_with_its_cure(clean, samples, seconds, word):
    skewed = each(samples, 'imu', lambda m: shifted([[m]], seconds * SECOND)[0])
    assert f'7.000 s {word}' in Run(skewed).complaints()['imu']
    assert_same(Run(skewed, {'imu.time_offset': -seconds}), clean)


@pytest.mark.parametrize('topic', ['', 'joint_states', 'imu', FOOT])
@pytest.mark.parametrize('seconds', [1, 5, 10**9, -50, -200])
def test_one_wild_stamp_costs_only_its_message(clean, samples, topic, seconds):
    wild = each(samples[100:101], topic, lambda m: shifted([[m]], seconds * SECOND)[0])
    run = Run(samples[:100] + wild + samples[101:])
    assert set(clean.column('stamp')) - set(run.column('stamp')) <= {stamp_of(samples[100][0])}
    assert set(run.column('stamp')) <= set(clean.column('stamp'))
    assert 'its stamp' in run.complaints()[topic or 'imu']
    run.assert_like(clean)


def test_the_first_stamp_may_be_the_wild_one(clean, samples):
    Run(shifted(samples[:1], 10**9 * SECOND) + samples[1:]).assert_like(clean)


def test_duplicates_change_nothing(clean, samples):
    run = Run(faults.duplicates(np.random.default_rng(0), samples))
    assert_same(run, clean)
    assert 'repeated' in run.complaints()['joint_states']


@pytest.mark.parametrize('fault', [faults.loss, faults.reordering])
def test_answers_go_on_in_order_through(fault):
    run, clean = Run(fault(np.random.default_rng(0), trot())), Run(trot())
    assert (np.diff(run.column('stamp')) > 0).all()
    assert len(run.rows) > 0.6 * len(clean.rows)
    expected = clean.column('torques')[(run.column('stamp', 10) - START) // PERIOD]
    assert np.median(abs(run.column('torques', 10) - expected)) < 0.2


@pytest.mark.parametrize(('silence', 'seconds'), [(5, 5), (0, 5), (0, -0.1), (0, -5), (1, -90)])
@pytest.mark.parametrize('odometry', [False, True])
def test_estimates_are_normal_a_second_after_a_break_in_time(silence, seconds, odometry):
    samples = trot(odometry=odometry)
    run = Run(samples[:-RATE]).play([[]] * silence * RATE)
    if silence:
        assert 'silent' in run.complaints()['joint_states']
    run.play(shifted(samples[-RATE:], round(seconds * SECOND)))
    run.assert_sane()
    run.assert_like(Run(samples))


@pytest.mark.parametrize('start', [210, 225, 270])
def test_positions_alone_find_level_when_they_begin_in_mid_stride(start):
    samples = each(trot('wrench', 'imu'), 'joint', lambda m: [joints_of(m, fields=['position'])])
    tilt = 2 * np.hypot(*Run(samples[start : start + RATE]).rows[-1].pose[3:5])
    assert tilt < 0.02


@pytest.mark.parametrize('begins', [3, 1100, 1107])
def test_a_polled_sensor_that_starts_late_is_soon_used_for_every_sample(begins):
    robot, answers = robots.robot('go2'), []
    sensors = Sensors(robot, robots.parameters('go2'), answers.append)
    queues = {topic: deque() for topic in sensors.topics}
    takes = {topic: lambda q=q: q.popleft() if q else None for topic, q in queues.items()}
    for index in range(begins + 50):
        (sample,) = shifted(trot()[:1], index * PERIOD)
        for message in sample:
            if message.topic in queues and (index >= begins or message.topic != 'imu'):
                queues[message.topic].append((message.data, START + index * PERIOD))
        sensors.start(*queues['joint_states'].popleft())
        sensors.pull(takes)
    assert len(answers) == begins + 50
    assert all(answer.imu for answer in answers[begins + 16 :])
