import numpy as np
import pinocchio as pin
import pytest
from support import robots

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import Dynamics
from legged_dynamics.simulation.world import SimulationError, World

MIMIC = 'talos_data/robots/talos_full_v2.urdf'
IMPOSSIBLE_INERTIAS = 'romeo_description/urdf/romeo_small.urdf'


def make_world(name, overrides=None):
    return World(robots.robot(name), robots.parameters(name, overrides))


def limp(world):
    return np.zeros(len(world.robot.joint_names))


def stiff(world, seconds):
    """Hold the standing pose with joint springs, and return the last truth."""
    robot, torques = world.robot, limp(world)
    for _ in range(round(seconds * 1e9 / world.period)):
        truth = world.step(torques)
        torques = 150 * (robot.standing - truth.state.positions) - 3 * truth.state.velocities
    return truth


def lift(world, height=1.0, x=0.0, heading=0.0):
    pose = world.robot.standing_state().base_pose + np.array([x, 0, height, 0, 0, 0, 0])
    pose[3:] = 0, 0, np.sin(heading / 2), np.cos(heading / 2)
    world.place(world.robot.standing, pose)


@pytest.mark.parametrize('name', ['go2', 'g1', 'single_leg', IMPOSSIBLE_INERTIAS])
def test_the_scene_has_the_robots_masses_and_geometry(name):
    world, rng = make_world(name), np.random.default_rng(0)
    robot = world.robot
    state = robots.random_state(robot, rng)
    state.base_pose[2] += 10 * robot.floating
    world.place(state.positions, state.base_pose)
    for _ in range(10):
        truth = world.step(limp(world))
    dynamics = Dynamics(robot, truth.state)
    assert truth.com == pytest.approx(dynamics.com, abs=1e-5)
    assert truth.foot_positions == pytest.approx(dynamics.foot_positions, abs=1e-9)
    assert truth.momentum == pytest.approx(dynamics.centroidal_momentum, abs=1e-3 * robot.mass)


def test_nothing_holds_the_robot_up():
    world = make_world('go2')
    lift(world)
    for _ in range(100):
        truth = world.step(limp(world))
    assert truth.momentum[2] == pytest.approx(-world.robot.weight * 0.2, rel=1e-4)
    assert not truth.contacts.any()
    assert truth.cop is None
    assert truth.imu[7:] == pytest.approx(np.zeros(3), abs=1e-6)


def test_at_rest_the_ground_carries_the_weight_under_the_com():
    world = make_world('go2')
    truth = stiff(world, 5.0)
    assert truth.contacts.all()
    assert truth.wrenches[:, :3].sum(axis=0) == pytest.approx([0, 0, world.robot.weight], abs=0.2)
    assert truth.cop[:2] == pytest.approx(truth.com[:2], abs=1e-3)
    assert truth.wrenches[:, 3:] == pytest.approx(np.zeros((4, 3)), abs=0.05)
    assert truth.imu[7:] == pytest.approx([0, 0, 9.81], abs=0.2)


def test_the_wrenches_of_flat_feet_are_what_changes_the_momentum():
    world = make_world('talos', {'simulator.rate': 1000})
    torques = np.random.default_rng(1).normal(size=len(limp(world)))
    for _ in range(20):
        before = world.step(torques)
    truth = world.step(torques)
    forces, moments = truth.wrenches[:, :3], truth.wrenches[:, 3:]
    force = forces.sum(axis=0) - (0, 0, world.robot.weight)
    moment = (moments + np.cross(truth.foot_positions - truth.com, forces)).sum(axis=0)
    assert truth.contacts.all()
    assert (truth.momentum - before.momentum) * 1000 == pytest.approx([*force, *moment], abs=1.0)


def test_a_push_gives_its_impulse_along_the_robots_own_axes():
    push = {'simulator.push.times': [0.02], 'simulator.push.velocity': [0.1, 0.4]}
    world = make_world('go2', push)
    lift(world, heading=np.pi / 2)
    velocities = [world.step(limp(world)).momentum[:2] / world.robot.mass for _ in range(100)]
    assert velocities[9] == pytest.approx([0, 0], abs=1e-9)
    assert velocities[-1] == pytest.approx([-0.4, 0.1], abs=2e-3)


@pytest.mark.parametrize('height', [0.08, -0.08])
def test_a_step_changes_the_ground_beyond_it(height):
    for x, level in ((0.0, 0.0), (2.0, height)):
        world = make_world('go2', {'simulator.ground.step_height': height})
        lift(world, level + 0.01, x)
        assert stiff(world, 0.4).foot_positions[:, 2] == pytest.approx([level] * 4, abs=2e-3)


def test_motors_give_no_more_than_their_limits():
    world = make_world('go2')
    assert world.step(limp(world) - 1e4).torques == pytest.approx(-world.robot.effort_limits)


def test_mimic_joints_follow_their_leaders():
    world = make_world(MIMIC)
    robot, model = world.robot, world.robot.model
    leader = abs(robot.coupling).sum(axis=0).argmax() - 6
    lift(world)
    positions = robot.standing.copy()
    positions[leader] = -0.5
    world.place(positions, world.step(limp(world)).state.base_pose)
    torques = limp(world)
    torques[leader] = robot.friction[leader] + 0.05
    for _ in range(50):
        state = world.step(torques).state
    expected = pin.difference(model, pin.neutral(model), robot.configuration(state.positions))
    assert state.positions[leader] > -0.48
    simulated = [world.data.joint(name).qpos[0] for name in list(model.names)[2:]]
    assert simulated == pytest.approx(expected[6:], abs=5e-3)


def test_a_fixed_base_stays_put_while_its_leg_moves():
    world = make_world('single_leg')
    for _ in range(50):
        state = world.step(limp(world) - 2.0).state
    assert list(state.base_pose) == [0, 0, 0, 0, 0, 0, 1]
    assert abs(state.positions - world.robot.standing).max() > 0.05


def test_an_imu_on_another_link_reads_in_that_links_axes():
    world = make_world('talos', {'simulator.sensors.imu_link': 'imu_link'})
    robot, truth = world.robot, world.step(limp(world))
    data = robot.model.createData()
    q = robot.configuration(truth.state.positions, truth.state.base_pose)
    pin.framesForwardKinematics(robot.model, data, q)
    rotation = pin.Quaternion(truth.imu[:4]).matrix()
    assert rotation == pytest.approx(data.oMf[robot.frame('imu_link')].rotation)
    assert rotation[2, 2] == pytest.approx(-1, abs=1e-3)


def test_an_unknown_imu_link_is_refused():
    with pytest.raises(ConfigError, match='imu_link'):
        make_world('talos', {'simulator.sensors.imu_link': 'imu_lnk'})


def test_a_run_that_diverges_ends_instead_of_starting_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where MuJoCo leaves its log
    world = make_world('go2')
    stiff(world, 0.01)
    world.data.qvel = 1e12
    with pytest.raises(SimulationError, match='diverged'):
        world.step(limp(world))
    with pytest.raises(SimulationError, match='diverged'):
        make_world('go2').step(limp(world) + np.nan)
