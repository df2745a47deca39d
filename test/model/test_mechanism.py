"""Joints, limits and the parameters that correct a URDF."""

import math
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import robots
from support.urdfs import Y, Z, joint, link, load, quadruped

from legged_dynamics.errors import ConfigError, UrdfError
from legged_dynamics.model import Dynamics
from legged_dynamics.parameters import shipped_configs

RUBBING = '<dynamics friction="0.3" damping="0.1"/>'


def finger(name, leader=None, extra=''):
    mimic = f'<mimic joint="{leader}_joint" multiplier="-2" offset="0.1"/>' if leader else ''
    return joint('base', name, axis=Y, extra=mimic + extra) + link(name)


def position(robot, q, name):
    first = robot.model.joints[robot.model.getJointId(f'{name}_joint')]
    return q[first.idx_q : first.idx_q + first.nq]


def test_a_continuous_joint_takes_one_position_and_two_entries_of_q():
    robot = load(quadruped(joint('base', 'A', axis=Z, kind='continuous'), link('A')))
    angles = np.linspace(7.0, 8.0, 13)
    q, index = robot.configuration(angles), robot.joint_names.index('A_joint')
    assert_allclose(position(robot, q, 'A'), [math.cos(angles[index]), math.sin(angles[index])])
    assert position(robot, q, 'HR_shin') == angles[robot.joint_names.index('HR_shin_joint')]
    assert (robot.lower_limits[index], robot.upper_limits[index]) == (-math.inf, math.inf)


def test_mimic_joints_follow_their_leader_even_through_one_another():
    robot = load(quadruped(finger('c'), finger('b', 'c'), finger('a', 'b')))
    q = robot.configuration(np.full(13, 0.5))
    assert (robot.nv, robot.model.nv) == (19, 21)
    assert_allclose([position(robot, q, name)[0] for name in 'cba'], [0.5, -0.9, 1.9])


def test_a_mimic_of_nothing_moves_on_its_own_and_one_of_itself_is_refused():
    robot = load(quadruped(finger('a', 'gone')))
    assert 'a_joint' in robot.joint_names
    assert "'a_joint' mimics 'gone_joint'" in robot.guesses[0]
    with pytest.raises(UrdfError, match='in a circle'):
        load(quadruped(finger('a', 'b'), finger('b', 'a')))


def test_friction_is_the_urdfs_with_that_of_mimics_unless_a_parameter_replaces_it():
    text = quadruped(finger('a', extra=RUBBING), finger('b', 'a', RUBBING))
    robot, changed = load(text), load(text, **{'joint.a_joint.friction': 0.05})
    index = robot.joint_names.index('a_joint')
    assert_allclose([robot.friction[index], robot.damping[index]], [0.3 * 3, 0.1 * 5])
    assert_allclose([changed.friction[index], changed.damping[index]], [0.05, 0.5])
    assert np.count_nonzero(robot.friction) == 1


def test_friction_is_left_out_of_the_bias_forces():
    rubbing, smooth = load(quadruped(finger('a', extra=RUBBING))), load(quadruped(finger('a')))
    state = robots.random_state(smooth, np.random.default_rng(0))
    assert_allclose(Dynamics(rubbing, state).bias_forces, Dynamics(smooth, state).bias_forces)


def test_rotor_inertia_adds_to_the_diagonal_of_joints_that_turn():
    text = quadruped(joint('base', 'z', axis=Z, kind='prismatic'), link('z'))
    bare = load(text)
    geared = load(text, rotor_inertia=0.02, **{'joint.FL_hip_joint.rotor_inertia': 0.5})
    added, acceleration = np.array([0.0] * 6 + [0.5] + [0.02] * 11 + [0.0]), np.arange(19.0)
    with_rotors, without = Dynamics(geared), Dynamics(bare)
    assert_allclose(with_rotors.mass_matrix - without.mass_matrix, np.diag(added), atol=1e-12)
    torques = with_rotors.inverse_dynamics(acceleration) - without.inverse_dynamics(acceleration)
    assert_allclose(torques, added * acceleration, atol=1e-12)


@pytest.mark.parametrize('knee', [(0, 0), (-1.79769e308, 1.79769e308), ('-inf', 'inf')])
def test_limits_that_an_exporter_left_at_zero_or_endless_are_unknown(knee):
    text = quadruped(knee=knee).replace('effort="50"', 'effort="0"', 1)
    robot = load(text.replace('velocity="20"', '', 1))
    assert robot.effort_limits[:2].tolist() == [math.inf, 50.0]
    assert robot.velocity_limits[:2].tolist() == [math.inf, 20.0]
    assert robot.lower_limits[1:3].tolist() == [-3.0, -math.inf]
    assert robot.upper_limits[1:3].tolist() == [3.0, math.inf]


@pytest.mark.parametrize('mass', [2.0, -1.0])
def test_a_payload_moves_the_mass_and_the_com(mass):
    text = quadruped(
        joint('base', 'tray', '0.1 0 0', rpy='0 0 1.5707963267948966'), link('tray', 0)
    )
    payload = {'payload.mass': mass, 'payload.link': 'tray', 'payload.position': [0.1, 0, 0.2]}
    bare, loaded = load(text), load(text, gravity=3.7, **payload)
    state = bare.standing_state()
    moment = 11.2 * Dynamics(bare).com + mass * (state.base_pose[:3] + np.array([0.1, 0.1, 0.2]))
    assert loaded.weight == pytest.approx((11.2 + mass) * 3.7)
    assert Dynamics(loaded).generalized_gravity[2] == pytest.approx(loaded.weight)
    assert_allclose(Dynamics(loaded, state).com, moment / (11.2 + mass))


def test_omitted_links_leave_the_model_and_the_urdf():
    robot = load(quadruped(), omit_links=['FR_hip', 'HL_hip', 'HR_hip'], base_type='fixed')
    assert [foot.name for foot in robot.feet] == ['FL_foot']
    assert robot.mass == pytest.approx(6.55)
    assert 'FR_' not in robot.urdf


@pytest.mark.parametrize(
    ('values', 'message'),
    [
        ({'feet': ['FL_fot']}, "'feet': the robot has no link 'FL_fot'. Did you mean 'FL_foot'?"),
        ({'feet': ['FL_foot_joint']}, "no link 'FL_foot_joint'"),
        ({'feet': ['FL_foot', 'FL_foot']}, 'twice'),
        ({'feet': ['base']}, 'part of the trunk'),
        ({'wrench.FL_fot.scale': -1}, "'wrench.FL_fot': the robot has no such foot. Did you"),
        ({'foot.FL_shin.radius': 0.1}, "'foot.FL_shin': the robot has no such foot"),
        ({'joint.FL_shin.friction': 1}, "Did you mean 'FL_shin_joint'?"),
        ({'payload.link': 'bse'}, "'payload.link': the robot has no link 'bse'"),
        ({'payload.mass': -6}, "takes 6 kg from 'base', which has 5 kg"),
        ({'omit_links': ['FL_hp']}, "Did you mean 'FL_hip'?"),
        ({'foot_size': [0.1, 0.1], 'foot_radius': 0.02}, "both a sole's size and a ball's"),
    ],
)
def test_a_parameter_that_does_not_fit_the_robot_is_refused(values, message):
    with pytest.raises(ConfigError) as error:
        load(quadruped(), **values)
    assert message in str(error.value)


def test_an_unknown_frame_is_an_error_and_not_an_index_past_the_end():
    with pytest.raises(ConfigError, match="Did you mean 'FL_foot'"):
        robots.robot('go2').frame('FL_fot')


@pytest.mark.parametrize('name', ['go2', 'go1', 'anymal_c', 'solo12', 'talos', 'g1', 'single_leg'])
def test_a_shipped_config_leaves_nothing_to_guess(name):
    assert name in shipped_configs()
    assert robots.robot(name).guesses == ()


def test_loading_a_robot_imports_nothing_slow():
    script = (
        'import sys; from legged_dynamics import model, parameters;'
        "model.load_robot(parameters.load_parameters('talos')); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, '-c', script], text=True).split()
    assert 'pinocchio' in modules
    assert not {'scipy', 'xacro', 'mujoco', 'rclpy', 'rich'} & set(modules)
