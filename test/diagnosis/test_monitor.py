"""The running checks, through the whole pipeline."""

import math

import numpy as np
import pytest
from support import runs

from benchmarks import planting
from benchmarks.runs import ACCELEROMETER, EFFORT, POSITION
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level


def play(run):
    """Return the times of the published torques, and each warning or error with its time."""
    published, complaints = [], []

    def note(estimate):
        if estimate.torques is not None:
            published.append(estimate.stamp / SECOND)

    pipeline = Pipeline(run.robot, run.parameters, note)
    for count, record in enumerate(run.records()):
        pipeline.receive(*record)
        if count % 100 == 99:
            statuses = (s for s in pipeline.health() if s.name in ('checks', 'collision'))
            complaints += [(record[2] / SECOND, s) for s in statuses if s.level]
    pipeline.flush()
    return np.array(published), complaints


def flip_wrench(run, rows):
    run.feet['FL_foot'].numbers[rows] *= -1


def enlarge_wrenches(run, rows):
    for track in run.feet.values():
        track.numbers[rows] *= 2.5


def shrink_wrenches(run, rows):
    for track in run.feet.values():
        track.numbers[rows] /= 9.81


def freeze_wrench(run, rows):
    run.feet['FL_foot'].numbers[rows] = [5.0, 0.0, 30.0, 0.0, 0.0, 0.0]


def flip_efforts(run, rows):
    run.field(EFFORT)[rows] *= -1


def freeze_efforts(run, rows):
    run.field(EFFORT)[rows] = run.field(EFFORT)[rows][0]


def use_degrees(run, rows):
    run.field(POSITION)[rows] *= 180 / math.pi


def use_g(run, rows):
    run.tracks['imu'].numbers[rows, ACCELEROMETER] /= 9.81


@pytest.mark.parametrize(
    ('spoil', 'sensors', 'within', 'word'),
    [
        (flip_wrench, {'efforts': False}, 0.0, 'FL_foot'),
        (enlarge_wrenches, {'efforts': False}, 0.35, 'scale'),
        (shrink_wrenches, {}, 0.35, 'by the efforts'),
        (freeze_wrench, {'efforts': False}, 0.8, 'FL_foot'),
        (flip_efforts, {'feet': 'none'}, 0.35, 'sign'),
        (freeze_efforts, {'feet': 'none'}, 0.6, 'stays exactly the same'),
        (use_degrees, {}, 0.0, 'degrees'),
        (use_g, {}, 0.35, 'accelerometer_scale'),
    ],
)
def test_bad_input_stops_the_torques_until_it_is_good_again(spoil, sensors, within, word):
    run = runs.walk('go2', **sensors)
    spoil(run, slice(runs.RATE))
    published, complaints = play(run)
    assert not ((within < published) & (published < 1.0)).any()
    assert any(s.level == Level.ERROR and word in s.message for _, s in complaints)
    assert (published > 2.0).sum() == (run.joints.stamps > 2 * SECOND).sum()


def test_an_imu_on_its_side_stops_every_output():
    run = runs.walk('go2', feet='none')
    planting.turn_imu(run, np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]))
    published, complaints = play(run)
    assert published.max() < 0.35
    assert 'imu.rotation' in complaints[-1][1].message


@pytest.mark.parametrize('name', ['go2', 'talos', 'icub_walk', 'leg_hop'])
def test_a_sound_run_raises_nothing(name):
    run = runs.walk(name) if name in runs.WALKS else runs.recorded(name)
    published, complaints = play(run)
    assert len(published) >= len(np.unique(run.joints.stamps)) - 1
    assert complaints == []


@pytest.mark.parametrize(
    'situation',
    [
        {'noise': 0.0},
        {'disturb': runs.lean, 'feet': 'none'},
        {'disturb': runs.pick_up},
        {'pose': runs.DROPPED, 'feet': 'none'},
        {'pose': runs.ON_ITS_SIDE},
    ],
    ids=['noise-free', 'leant on', 'picked up', 'dropped', 'on its side'],
)
def test_a_sound_robot_keeps_its_output_whatever_happens_to_it(situation):
    run = runs.held(1.5, **situation)
    published, complaints = play(run)
    assert len(published) == len(run.joints.stamps)
    assert all(status.level == Level.WARN for _, status in complaints)


@pytest.mark.parametrize('leg', ['FL', 'RR'])
def test_the_limb_that_is_hit_is_named(leg):
    def hit(world, time):
        body = world.model.joint(f'{leg}_calf_joint').bodyid[0]
        world.data.xfrc_applied[body, 1] = 25.0 * (0.6 < time < 0.75)

    _, complaints = play(runs.held(1.0, hit))
    assert {status.values['limb'] for _, status in complaints} == {f'{leg}_foot'}
    assert 0.6 < complaints[0][0] < 0.8


def test_a_hit_arm_is_named_rather_than_the_torso_that_carries_it():
    run = runs.walk('talos')
    for joint, torque in ('torso_1_joint', 60.0), ('arm_left_1_joint', 45.0):
        run.field(EFFORT, joint)[400:450] += torque
    _, complaints = play(run)
    assert {status.values['limb'] for _, status in complaints} == {
        'gripper_left_motor_double_link'
    }
