"""The terms of the equations of motion, against oracles that share nothing with Pinocchio."""

from copy import deepcopy
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import robots, urdfs
from support.link_by_link import LinkByLink, rate, skew
from support.urdfs import X, Y, Z, joint, link

from legged_dynamics.model import Dynamics, State, capture_point, centre_of_pressure

SHIPPED = ['go2', 'go1', 'anymal_c', 'solo12', 'talos', 'g1', 'single_leg']
BOLT = 'bolt_description/robots/bolt.urdf'
TERMS = [n for n in vars(Dynamics) if not n.startswith('_') and not callable(getattr(Dynamics, n))]


def oddity():
    """Return a quadruped with a continuous, a prismatic and a mimic joint."""
    mimic = '<mimic joint="turret_joint" multiplier="-0.7" offset="0.3"/>'
    return urdfs.load(
        urdfs.quadruped(
            joint('base', 'turret', '0.1 0 0.1', Z, kind='continuous'),
            link('turret', 0.7, '0.1 0 0'),
            joint('turret', 'mast', '0.2 0 0', X, kind='prismatic', rpy='0.1 0.2 0.3'),
            link('mast', 0.4, '0 0.1 0'),
            joint('mast', 'flap', '0 0.1 0.1', Y, extra=mimic),
            link('flap', 0.3, '0.1 0 0.1'),
        ),
        rotor_inertia=0.02,
    )


@pytest.fixture(params=[*SHIPPED, 'nao', 'leg_hop', 'oddity'])
def robot(request):
    return oddity() if request.param == 'oddity' else robots.robot(request.param)


def states(robot, count=2):
    return [robots.random_state(robot, np.random.default_rng(seed)) for seed in range(count)]


def test_the_terms_equal_the_link_by_link_construction(robot):
    oracle = LinkByLink(robot)
    for state in states(robot):
        terms, (M, C, G) = Dynamics(robot, state), oracle.terms(state)
        assert_allclose(terms.mass_matrix, M, atol=1e-9)
        assert_allclose(terms.generalized_gravity, G, atol=1e-9)
        assert_allclose(terms.bias_forces, C @ terms.velocity + G, atol=1e-6)
        # C is not unique, but these two are.
        assert_allclose(terms.coriolis_matrix @ terms.velocity, C @ terms.velocity, atol=1e-6)
        assert_allclose(terms.coriolis_matrix + terms.coriolis_matrix.T, C + C.T, atol=1e-6)


def test_the_coriolis_matrix_and_its_transpose_sum_to_the_rate_of_the_mass_matrix(robot):
    for state in states(robot):
        C = Dynamics(robot, state).coriolis_matrix
        assert_allclose(C + C.T, rate(lambda s: Dynamics(robot, s).mass_matrix, state), atol=1e-6)


def test_the_drifts_are_the_rates_at_constant_velocity(robot):
    for state in states(robot):
        terms = Dynamics(robot, state)
        momentum = rate(lambda s: Dynamics(robot, s).centroidal_momentum, state)
        assert_allclose(terms.centroidal_drift, momentum, atol=1e-6)
        jacobians = rate(lambda s: Dynamics(robot, s).foot_jacobians, state)
        assert_allclose(terms.foot_drift, jacobians @ terms.velocity, atol=1e-7)
        velocity = rate(lambda s: Dynamics(robot, s).com, state)
        assert_allclose(terms.com_velocity, velocity, atol=1e-8)


def test_the_feet_are_where_the_urdf_puts_them_with_jacobians_in_world_axes(robot):
    (state,) = states(robot, 1)
    terms, links = Dynamics(robot, state), {n: rest for n, *rest in LinkByLink(robot).links(state)}
    rows = []
    for index, foot in enumerate(robot.feet):
        rotation, position, jacobian = links[foot.name]
        lever = rotation @ foot.offset - [0.0, 0.0, foot.radius]
        expected = np.vstack((jacobian[:3] - skew(lever) @ jacobian[3:], jacobian[3:]))
        assert_allclose(terms.foot_positions[index], position + lever, atol=1e-12)
        assert_allclose(terms.foot_jacobians[index], expected, atol=1e-12)
        assert_allclose(terms.foot_twists[index], expected @ terms.velocity, atol=1e-11)
        axes = Rotation.from_quat(terms.foot_quaternions[index]).as_matrix()
        assert_allclose(axes, terms.foot_rotations[index], atol=1e-12)
        rows.append(expected[: 6 if foot.flat else 3])
    assert_allclose(terms.contact_jacobian, np.vstack(rows), atol=1e-12)


def in_mujoco(robot, state):
    """Return MuJoCo's own reading of the URDF at a state, and the map to its velocities."""
    mujoco = pytest.importorskip('mujoco')
    tree = ElementTree.fromstring(robot.urdf)
    for parent in [tree, *tree.findall('link')]:
        parent[:] = [child for child in parent if child.tag in ('link', 'joint', 'inertial')]
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(tree, encoding='unicode'))
    spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True
    if robot.floating:
        spec.body(robot.base_link).add_freejoint()
    model = spec.compile()
    data, basis = mujoco.MjData(model), np.eye(robot.nv)
    first = 6 * robot.floating
    dofs = [model.joint(name).dofadr[0] for name in robot.joint_names]
    model.dof_armature[dofs] = robot.model.armature[first:]
    basis[first:] = 0.0
    basis[dofs, range(first, robot.nv)] = 1.0
    data.qpos[[model.joint(name).qposadr[0] for name in robot.joint_names]] = state.positions
    if robot.floating:
        data.qpos[:7] = state.base_pose[[0, 1, 2, 6, 3, 4, 5]]
        basis[:3, :3] = Rotation.from_quat(state.base_pose[3:]).as_matrix()
    data.qvel = basis @ np.concatenate((state.base_twist[:first], state.velocities))
    mujoco.mj_forward(model, data)
    mujoco.mj_subtreeVel(model, data)
    mass_matrix = np.zeros((robot.nv, robot.nv))
    for row, unit in zip(mass_matrix, np.eye(robot.nv), strict=True):
        mujoco.mj_mulM(model, data, row, unit)
    return model, data, mass_matrix, basis


# MuJoCo refuses the impossible inertias of go1 and anymal_c.
@pytest.mark.parametrize(
    'name', ['go2', 'solo12', 'talos', 'g1', 'single_leg', BOLT, 'aliengo', 'h1']
)
def test_the_terms_equal_mujocos(name):
    robot = robots.robot(name)
    for state in states(robot):
        terms, (model, data, M, basis) = Dynamics(robot, state), in_mujoco(robot, state)
        # MuJoCo's base velocity is in world axes, so it changes while ours is constant.
        turning = np.zeros(robot.nv)
        turning[:3] = basis[:3, :3] @ np.cross(state.base_twist[3:], state.base_twist[:3])
        momentum = np.concatenate((robot.mass * data.subtree_linvel[0], data.subtree_angmom[0]))
        close = {'atol': 2e-5 * robot.mass, 'rtol': 0.0}  # MuJoCo evens out a few link inertias
        assert robot.mass == pytest.approx(model.body_mass.sum())
        assert_allclose(terms.com, data.subtree_com[0], atol=1e-9)
        assert_allclose(terms.mass_matrix, basis.T @ M @ basis, **close)
        assert_allclose(terms.bias_forces, basis.T @ (data.qfrc_bias + M @ turning), **close)
        assert_allclose(terms.centroidal_momentum, momentum, **close)
        assert_allclose(terms.centroidal_map @ terms.velocity, momentum, **close)


@pytest.mark.parametrize('base_type', ['floating', 'fixed'])
def test_the_centroidal_inertia_is_that_of_all_links_about_the_com(base_type):
    robot = urdfs.load(urdfs.quadruped(), base_type=base_type)
    bolted = Dynamics(robot, State.at_rest([0, 0, 0, 0, 0, 0, 1], robot.standing))
    free = urdfs.load(urdfs.quadruped())
    M, _, _ = LinkByLink(free).terms(State.at_rest([0, 0, 0, 0, 0, 0, 1], robot.standing))
    expected = M[3:6, 3:6] - M[3:6, :3] @ M[:3, 3:6] / 11.2
    assert_allclose(bolted.centroidal_inertia, expected, atol=1e-12)


@pytest.mark.parametrize('name', SHIPPED[:-1])
def test_no_result_depends_on_where_the_world_is_or_which_way_it_faces(name):
    robot, rng = robots.robot(name), np.random.default_rng(3)
    state, turn, shift = (
        robots.random_state(robot, rng),
        Rotation.from_euler('z', 2.0),
        [90, -40, 7],
    )
    pose = turn.apply(state.base_pose[:3]) + shift
    pose = np.concatenate((pose, (turn * Rotation.from_quat(state.base_pose[3:])).as_quat()))
    here = Dynamics(robot, state)
    there = Dynamics(robot, State(pose, state.base_twist, state.positions, state.velocities))
    R, R6 = turn.as_matrix(), np.kron(np.eye(2), turn.as_matrix())
    wrenches = rng.normal(size=(len(robot.feet), 6)) + np.eye(6)[2] * 5.0
    pairs = [
        (there.mass_matrix, here.mass_matrix),
        (there.coriolis_matrix, here.coriolis_matrix),
        (there.generalized_gravity, here.generalized_gravity),
        (there.bias_forces, here.bias_forces),
        (there.com, R @ here.com + shift),
        (there.centroidal_map, R6 @ here.centroidal_map),
        (there.centroidal_drift, R6 @ here.centroidal_drift),
        (there.centroidal_inertia, R @ here.centroidal_inertia @ R.T),
        (there.foot_jacobians, R6 @ here.foot_jacobians),
        (there.foot_drift, here.foot_drift @ R6.T),
        (there.generalized_force(wrenches @ R6.T), here.generalized_force(wrenches)),
        (
            centre_of_pressure(there.foot_positions, wrenches @ R6.T, 7.0),
            R @ centre_of_pressure(here.foot_positions, wrenches, 0.0) + shift,
        ),
        (
            capture_point(there.com, there.com_velocity, 0.5, 9.81),
            R @ capture_point(here.com, here.com_velocity, 0.5, 9.81) + shift,
        ),
    ]
    for moved, expected in pairs:
        assert_allclose(moved, expected, atol=1e-7)


def test_no_result_depends_on_the_order_of_asking_or_is_changed_by_a_later_update(robot):
    first, second = states(robot)
    alone = {name: getattr(Dynamics(robot, first), name) for name in TERMS}
    terms, rng = Dynamics(robot, second), np.random.default_rng(0)
    for _ in range(3):
        terms.update(first)
        kept = {name: getattr(terms, name) for name in rng.permutation(TERMS)}
        terms.update(second)
        assert not any(np.array_equal(getattr(terms, name), kept[name]) for name in TERMS)
        for name in TERMS:
            assert_allclose(kept[name], alone[name], atol=1e-12, err_msg=name)


def test_a_state_that_is_changed_after_the_update_is_not_seen():
    robot = robots.robot('go2')
    (state,) = states(robot, 1)
    expected, terms = Dynamics(robot, state).bias_forces, Dynamics(robot, state)
    for array in vars(state).values():
        array *= 2.0
    assert_allclose(terms.bias_forces, expected)


def test_a_copy_keeps_its_state_and_then_goes_its_own_way(robot):
    first, second = states(robot)
    terms = Dynamics(robot, first)
    copy = deepcopy(terms)
    terms.update(second)
    for state in first, robot.standing_state():
        for name in TERMS:
            assert_allclose(getattr(copy, name), getattr(Dynamics(robot, state), name), atol=1e-12)
        copy.update(robot.standing_state())


def test_a_quaternion_is_x_y_z_w_and_need_not_have_unit_length():
    robot = urdfs.load(urdfs.quadruped())
    level = Dynamics(robot, State.at_rest([0, 0, 0, 0, 0, 0, 1], robot.standing)).foot_positions
    turned = Dynamics(robot, State.at_rest([0, 0, 0, 0, 0, 3, 3], robot.standing)).foot_positions
    assert_allclose(turned, level[:, [1, 0, 2]] * [-1, 1, 1], atol=1e-12)


def test_a_robot_of_one_joint_keeps_its_matrices_two_dimensional():
    text = urdfs.urdf(link('base'), joint('base', 'leg', axis=Y), link('leg', 2.0, '0 0 -0.1'))
    robot = urdfs.load(text, base_type='fixed', feet=['leg'])
    terms = Dynamics(robot, State.at_rest(np.zeros(7), [0.5]))
    assert_allclose(terms.mass_matrix, [[0.01 + 2.0 * 0.1**2]])
    assert_allclose(terms.generalized_gravity, [2.0 * 9.81 * 0.1 * np.sin(0.5)])
    assert terms.coriolis_matrix.shape == (1, 1)
    assert terms.centroidal_map.shape == (6, 1)
    assert terms.contact_jacobian.shape == (3, 1)
