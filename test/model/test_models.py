"""The leg and the four models, each against the one above it where its assumptions hold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation
from support import robots, urdfs
from support.link_by_link import LinkByLink, rate

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import (
    CentroidalModel,
    Dynamics,
    Leg,
    PendulumModel,
    RigidBodyModel,
    SingleRigidBodyModel,
    State,
    capture_point,
    centre_of_pressure,
)


@pytest.fixture(params=['go2', 'anymal_c', 'solo12', 'talos', 'g1', 'nao', 'human'])
def robot(request):
    y_up = 'human_description/robots/human.urdf'
    return robots.robot(y_up if request.param == 'human' else request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def loads(robot, rng):
    """Return wrenches and torques of the robot's own scale."""
    wrenches = rng.normal(size=(len(robot.feet), 6)) * robot.weight * np.repeat([0.3, 0.003], 3)
    return wrenches, rng.normal(size=len(robot.joint_names)) * robot.weight * 1e-4


def test_a_leg_is_an_arm_built_link_by_link(robot, rng):
    held, (wrenches, torques) = robots.random_state(robot, rng), loads(robot, rng)
    leg = Leg(robot, robot.feet[-1].name, held)
    state = State.at_rest(held.base_pose, held.positions)
    state.velocities[leg.joints] = held.velocities[leg.joints]
    M, C, G = LinkByLink(robot).terms(state)
    rows, count = leg.joints + 6, len(leg.joints)
    M, C, G = M[np.ix_(rows, rows)], C[np.ix_(rows, rows)], G[rows]
    x, u = leg.reduce(state, wrenches, torques)
    x_dot = leg.derivative(x, u)
    force = u[:count] + Dynamics(robot, state).foot_jacobians[-1][:, rows].T @ wrenches[-1]
    assert_allclose(x_dot[:count], x[count:])
    assert_allclose(M @ x_dot[count:] + C @ x[count:] + G, force, atol=1e-6)
    assert_allclose(leg.mass_matrix, M, atol=1e-9)
    assert_allclose(leg.coriolis_matrix + leg.coriolis_matrix.T, C + C.T, atol=1e-6)

    expected = leg.momentum_rate(wrenches[-1], u[:count])
    ahead, behind = (leg.update(*np.split(x + dt * x_dot, 2)).momentum for dt in (1e-6, -1e-6))
    assert_allclose((ahead - behind) / 2e-6, expected, atol=1e-6 * robot.weight)


def test_a_legs_foot_follows_the_closed_form():
    leg = Leg(urdfs.load(urdfs.quadruped(), base_type='fixed'), 'FL_foot')
    leg.update(np.array([0.0, 0.3, -1.0]), np.zeros(3))
    x, z = -0.2 * (np.sin(0.3) + np.sin(-0.7)), -0.2 * (np.cos(0.3) + np.cos(-0.7))
    assert leg.joint_names == ('FL_hip_joint', 'FL_thigh_joint', 'FL_shin_joint')
    assert_allclose(leg.foot_position, [0.2 + x, 0.1, z - 0.02])


def test_rigid_body_motion_solves_the_equations_built_link_by_link(robot, rng):
    state, (wrenches, torques) = robots.random_state(robot, rng), loads(robot, rng)
    model, terms = RigidBodyModel(robot), Dynamics(robot, state)
    x_dot = model.derivative(*model.reduce(state, wrenches, torques))
    acceleration, (M, C, G) = x_dot[-robot.nv :], LinkByLink(robot).terms(state)
    force = sum(J.T @ wrench for J, wrench in zip(terms.foot_jacobians, wrenches, strict=True))
    force[6:] += torques
    assert_allclose(M @ acceleration + C @ terms.velocity + G, force, atol=1e-5)
    assert_allclose(x_dot, rate(State.vector, state, acceleration), rtol=1e-6, atol=1e-6)
    assert_allclose(model.actuated_rows(state, wrenches, acceleration), torques, atol=1e-7)
    assert_allclose(model.unactuated_rows(state, wrenches, acceleration), 0.0, atol=1e-7)


def test_a_fixed_base_stays_put_and_has_no_unactuated_rows(rng):
    robot = robots.robot('single_leg')
    state, (wrenches, torques) = robots.random_state(robot, rng), loads(robot, rng)
    model, leg = RigidBodyModel(robot), Leg(robot, 'FL_foot')
    x_dot = State.from_vector(model.derivative(*model.reduce(state, wrenches, torques)))
    expected = leg.derivative(*leg.reduce(state, wrenches, torques))
    assert_allclose(np.concatenate((x_dot.positions, x_dot.velocities)), expected)
    assert not x_dot.base_pose.any() and not x_dot.base_twist.any()
    assert model.unactuated_rows(state, wrenches, np.ones(3)).shape == (0,)


def test_in_flight_the_com_falls_freely_and_angular_momentum_is_kept(rng):
    robot = robots.robot('go2')
    state, model = robots.random_state(robot, rng), RigidBodyModel(robot)
    x, u = model.reduce(state, np.zeros((4, 6)), rng.normal(size=12) * 0.1)
    path = solve_ivp(lambda _, x: model.derivative(x, u), (0.0, 0.3), x, rtol=1e-9, atol=1e-9)
    before, after = Dynamics(robot, state), Dynamics(robot, State.from_vector(path.y[:, -1]))
    fall = before.com_velocity * 0.3 - [0.0, 0.0, 9.81 * 0.3**2 / 2.0]
    assert_allclose(after.com, before.com + fall, atol=1e-7)
    assert_allclose(after.centroidal_momentum[3:], before.centroidal_momentum[3:], atol=1e-7)


def test_centroidal_dynamics_are_the_unactuated_rows_moved_to_the_com(robot, rng):
    state, (wrenches, torques) = robots.random_state(robot, rng), loads(robot, rng)
    rigid, centroidal, terms = (
        RigidBodyModel(robot),
        CentroidalModel(robot),
        Dynamics(robot, state),
    )
    x_dot = rigid.derivative(*rigid.reduce(state, wrenches, torques))
    x, u = centroidal.reduce(state, wrenches, x_dot[-len(torques) :])
    assert_allclose(centroidal.derivative(x, u), x_dot, rtol=1e-6, atol=1e-6)

    anyhow = rng.normal(size=robot.nv)
    rows = rigid.unactuated_rows(state, wrenches, anyhow).reshape(2, 3)
    force, moment = Rotation.from_quat(state.base_pose[3:]).apply(rows)
    moment += np.cross(state.base_pose[:3] - terms.com, force)
    motion = terms.centroidal_map @ anyhow + terms.centroidal_drift
    assert_allclose(
        motion - centroidal.momentum_rate(state, wrenches), [*force, *moment], atol=1e-8
    )


def test_with_its_joints_locked_standing_the_robot_is_a_single_rigid_body(robot, rng):
    moving, (wrenches, _) = robots.random_state(robot, rng), loads(robot, rng)
    still = np.zeros(len(robot.joint_names))
    state = State(moving.base_pose, moving.base_twist, robot.standing, still)
    centroidal, body = CentroidalModel(robot), SingleRigidBodyModel(robot)
    acceleration = centroidal.derivative(*centroidal.reduce(state, wrenches, still))[-robot.nv :]
    expected = rate(lambda s: body.reduce(s, wrenches)[0], state, acceleration)
    assert_allclose(body.derivative(*body.reduce(state, wrenches)), expected, rtol=1e-6, atol=1e-6)

    bent = State(moving.base_pose, moving.base_twist, moving.positions, still)
    acceleration = centroidal.derivative(*centroidal.reduce(bent, wrenches, still))[-robot.nv :]
    expected = rate(lambda s: body.reduce(s, wrenches)[0], bent, acceleration)
    assert not np.allclose(body.derivative(*body.reduce(bent, wrenches)), expected, rtol=1e-3)


def test_at_constant_height_with_no_rotation_the_body_is_a_pendulum(robot, rng):
    state = robot.standing_state()
    state.base_pose[:3] += [10.0, -4.0, 2.0]
    state.base_twist[:3] = robot.upright.T @ [0.3, -0.2, 0.0]
    body, pendulum, terms = (
        SingleRigidBodyModel(robot),
        PendulumModel(robot),
        Dynamics(robot, state),
    )
    # Any wrenches that hold the weight and have no moment about the CoM.
    levers = terms.foot_positions - terms.com
    grasp = np.hstack(
        [np.block([[np.eye(6)[2]], [np.cross(np.eye(3), p), np.eye(3)]]) for p in levers]
    )
    wrenches = loads(robot, rng)[0].ravel()
    wrenches -= np.linalg.pinv(grasp) @ (grasp @ wrenches - [robot.weight, 0.0, 0.0, 0.0])
    wrenches = wrenches.reshape(-1, 6)
    x_dot = body.derivative(*body.reduce(state, wrenches))
    assert_allclose(x_dot[9:], 0.0, atol=1e-8)
    assert np.linalg.norm(x_dot[7:9]) > 0.1
    assert_allclose(pendulum.derivative(*pendulum.reduce(state, wrenches)), x_dot[[0, 1, 7, 8]])


def test_the_pendulum_follows_its_closed_form_and_its_capture_point_diverges(robot):
    pendulum, x, u = PendulumModel(robot), np.array([0.02, -0.01, 0.1, 0.3]), np.array([0.05, 0.0])
    path = solve_ivp(lambda _, x: pendulum.derivative(x, u), (0.0, 0.4), x, rtol=1e-11, atol=1e-11)
    end, omega = pendulum.advance(x, u, 0.4), np.sqrt(9.81 / robot.com_height)
    assert_allclose(end, path.y[:, -1], atol=1e-8)
    start, finish = (
        capture_point(np.append(s[:2], 1.0), np.append(s[2:], 0.0), robot.com_height, 9.81)
        for s in (x, end)
    )
    assert_allclose(finish[:2] - u, (start[:2] - u) * np.exp(omega * 0.4))
    assert start[2] == pytest.approx(1.0 - robot.com_height)


def test_the_wrenches_have_no_tilting_moment_about_the_centre_of_pressure(rng):
    points, wrenches = rng.normal(size=(3, 3)) + 10.0, rng.normal(size=(3, 6)) + 4.0 * np.eye(6)[2]
    cop = centre_of_pressure(points, wrenches, 9.5)
    moment = (np.cross(points - cop, wrenches[:, :3]) + wrenches[:, 3:]).sum(axis=0)
    assert_allclose([*moment[:2], cop[2]], [0.0, 0.0, 9.5], atol=1e-12)


def test_in_flight_there_is_no_centre_of_pressure():
    assert np.isnan(centre_of_pressure(np.ones((2, 3)), np.zeros((2, 6)), 0.0)[:2]).all()


@pytest.mark.parametrize('model', [CentroidalModel, SingleRigidBodyModel, PendulumModel])
def test_the_simpler_models_refuse_a_fixed_base(model):
    with pytest.raises(ConfigError, match='needs a floating base'):
        model(robots.robot('single_leg'))


def test_an_unknown_foot_and_a_pendulum_under_ground_are_refused():
    with pytest.raises(ConfigError, match="Did you mean 'FL_foot'"):
        Leg(robots.robot('go2'), 'FL_fot')
    with pytest.raises(ConfigError, match='must be positive'):
        PendulumModel(robots.robot('go2'), height=0.0)
