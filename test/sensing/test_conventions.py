"""What real drivers send, on a Talos that stands still: expected values are closed forms."""

import math

import numpy as np
import pinocchio as pin
import pytest
from support import robots
from support.feeding import PERIOD, START, Run

from legged_dynamics.model import Dynamics
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message, Template

LEFT, RIGHT = 'wrench/left_sole_link', 'wrench/right_sole_link'


@pytest.fixture(scope='module')
def talos():
    return robots.robot('talos')


@pytest.fixture(scope='module')
def standing(talos):
    return Dynamics(talos, talos.standing_state())


def played(*inputs, parameters=None, count=20):
    """Play the same `(topic, template, numbers)` for some periods."""
    samples = [
        [Message(topic, t.type, t.write(START + i * PERIOD, n)) for topic, t, n in inputs]
        for i in range(count)
    ]
    return Run(samples, parameters, robot='talos')


def joints(talos, names=None, **fields):
    names = talos.joint_names if names is None else names
    at = dict(zip(talos.joint_names, talos.standing, strict=True))
    rows = [
        [at.get(name, 0.3) for name in names],
        *(np.full(len(names), v) for v in fields.values()),
    ]
    return 'joint_states', wire.joint_state(names, 'position', *fields), np.ravel(rows)


def wrench(topic, numbers, frame=''):
    return topic, Template(wire.WRENCH, [frame]), numbers


def feet(talos, sign=1.0):
    return [wrench(topic, [1, 0, sign * talos.weight / 2, 0, 0, 0]) for topic in (LEFT, RIGHT)]


def imu(frame, axes, orientation=(0, 0, 0, 1), covariance=0.0):
    numbers = np.zeros(37)
    numbers[:5], numbers[13:16] = (*orientation, covariance), 1e-9
    numbers[25:28] = 9.81 * axes[2]
    return 'imu', Template(wire.IMU, [frame]), numbers


def tilt(run):
    return math.acos(pin.XYZQUATToSE3(run.rows[-1].pose).rotation[2, 2].clip(max=1))


@pytest.mark.parametrize(
    'fields', [{}, {'velocity': math.nan, 'effort': math.nan}, {'velocity': 0.0, 'effort': 0.0}]
)
def test_empty_nan_and_zero_fields_count_as_absent(talos, fields):
    run = played(joints(talos, **fields))
    assert run.values('sources')['forces'] == 'model'
    assert run.values('sources')['velocities'] == 'filtered from positions'
    assert run.rows[-1].wrenches[:, 2].sum() == pytest.approx(talos.weight, rel=0.01)
    assert run.complaints() == {}


def test_amperes_become_torques(talos):
    run = played(joints(talos, effort=0.5), parameters={'joints.effort_scale': 40})
    np.testing.assert_allclose(run.rows[-1].sample.efforts, 20.0)


def test_joints_may_be_unreported_or_unknown(talos):
    names = [name for name in talos.joint_names if not name.startswith('head')]
    run = played(joints(talos, [*names, 'lidar_joint']))
    assert run.values('joints') == {
        'not reported': 'head_1_joint, head_2_joint',
        'not in the URDF': 'lidar_joint',
    }
    assert run.complaints() == {}
    assert len(run.rows) == 20


def test_a_leg_joint_under_another_name_is_named_with_its_cure(talos):
    names = [name.replace('leg_left_4', 'left_knee') for name in talos.joint_names]
    run = played(joints(talos, names))
    assert not run.rows
    assert "'joint.leg_left_4_joint.name'" in run.complaints()['joints']
    cure = {'joint.leg_left_4_joint.name': 'left_knee_joint'}
    assert played(joints(talos, names), parameters=cure).rows


def test_a_standing_pose_as_init_writes_it_does_not_excuse_a_missing_knee(talos):
    knee = 'leg_left_4_joint'
    samples = joints(talos, [name for name in talos.joint_names if name != knee])
    run = played(samples, parameters={f'joint.{knee}.standing': 0.8})
    assert not run.rows
    assert f"'joint.{knee}.locked'" in run.complaints()['joints']
    locked = played(samples, parameters={f'joint.{knee}.locked': 0.7})
    assert locked.rows[-1].sample.positions[talos.joint_names.index(knee)] == 0.7


def test_an_arm_whose_publisher_dies_stays_where_it_was(talos):
    arms = [name for name in talos.joint_names if name.startswith('arm')]
    rest = joints(talos, [name for name in talos.joint_names if name not in arms])
    topic, template, positions = joints(talos, arms)
    run = played((topic, template, positions + 0.2), rest, count=20)
    topic, template, numbers = rest
    for index in range(20, 80):
        run.play(
            [[Message(topic, template.type, template.write(START + index * PERIOD, numbers))]]
        )
    np.testing.assert_array_equal(run.rows[-1].sample.positions, run.rows[10].sample.positions)
    assert 'No longer reported, so held still: arm_left_1_joint' in run.complaints()['joints']


def test_the_other_sign_is_named_with_its_cure(talos):
    run = played(*feet(talos, -1), joints(talos))
    assert all(row.torques is None for row in run.rows)
    assert "'wrench.left_sole_link.scale: -1'" in run.complaints()['checks']
    cure = {f'wrench.{foot.name}.scale': -1 for foot in talos.feet}
    cured = played(*feet(talos, -1), joints(talos), parameters=cure)
    assert cured.rows[-1].wrenches[:, 2].sum() == pytest.approx(talos.weight)


def test_a_sensor_above_the_sole_moves_the_centre_of_pressure(talos):
    reading = [50.0, 0, talos.weight / 2, 0, 0, 0]
    at_sole, at_ankle = (
        played(wrench(LEFT, reading, left), wrench(RIGHT, reading, right), joints(talos))
        for left, right in [('', ''), ('leg_left_6_link', '/leg_right_6_link')]
    )
    shift = at_ankle.rows[-1].cop - at_sole.rows[-1].cop
    np.testing.assert_allclose(shift, [-0.107 * 100 / talos.weight, 0, 0], atol=1e-6)


def test_axes_that_a_sensor_lacks_may_be_nan(talos):
    reading = [1.0, 2.0, talos.weight / 2, *[math.nan] * 3]
    run = played(wrench(LEFT, reading), wrench(RIGHT, reading), joints(talos))
    np.testing.assert_allclose(run.rows[-1].wrenches[0], np.nan_to_num(reading), atol=1e-6)


def test_a_sensor_on_one_foot_only_is_a_fault(talos):
    run = played(feet(talos)[0], joints(talos))
    assert run.rows[-1].torques is None
    assert "'wrench.right_sole_link.topic'" in run.complaints()[RIGHT]


def test_there_is_no_centre_of_pressure_at_low_load(talos):
    assert played(*feet(talos, 0.04), joints(talos)).rows[-1].cop is None


@pytest.mark.parametrize(
    ('orientation', 'covariance'), [((0, 0, 0, 1), 0.0), ((0, 0, 0, 0), 0.0), ((0, 1, 0, 0), -1.0)]
)
def test_an_orientation_that_is_not_filled_in_is_not_believed(talos, orientation, covariance):
    leaning = imu('', pin.rpy.rpyToMatrix(0.0, 0.1, 0.0), orientation, covariance)
    assert tilt(played(leaning, joints(talos))) == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize('covariance', [0.0, -1.0])
def test_an_imu_may_be_upside_down_on_the_torso(talos, standing, covariance):
    axes = standing.placement(talos.frame('imu_link')).rotation
    assert axes[2, 2] < -0.9
    upside_down = imu('imu_link', axes, pin.Quaternion(axes).coeffs(), covariance)
    assert tilt(played(upside_down, joints(talos))) < 1e-3


def test_odometry_may_track_another_link(talos, standing):
    link, velocity = standing.placement(talos.frame('imu_link')), np.array([0.3, 0.0, 0.1])
    numbers = np.zeros(85)
    numbers[:7], numbers[43:46] = pin.SE3ToXYZQUAT(link), link.rotation.T @ velocity
    odometry = 'odometry', Template(wire.ODOMETRY, ['odom', 'imu_link']), numbers
    row = played(odometry, joints(talos)).rows[-1]
    np.testing.assert_allclose(row.com, standing.com, atol=1e-9)
    np.testing.assert_allclose(row.velocity, velocity, atol=1e-9)
