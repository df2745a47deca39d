"""A robot at rest, where every answer has a closed form."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from support import robots

from legged_dynamics.estimation.bodies import BASE, COM, FEET
from legged_dynamics.estimation.estimator import Estimator
from legged_dynamics.model import Dynamics, State, load_robot
from legged_dynamics.sensing.samples import Sample


def settled(robot, parameters, positions=None, efforts=None, **fields):
    positions = robot.standing if positions is None else positions
    measured = np.full(len(positions), efforts is not None)
    sample = Sample(
        0, False, positions, np.zeros(len(positions)), efforts, measured, False, **fields
    )
    estimator = Estimator(robot, parameters)
    for step in range(1, 60):
        estimate = estimator.update(replace(sample, stamp=step * 2_000_000))
        estimator.correct(estimate)
    return estimate


def holding(dynamics):
    """Return the least vertical forces that carry the robot, and the torques that go with them."""
    robot = dynamics.robot
    rows = robot.contact_rows & [False, False, True, True, True, False]
    wrenches = np.zeros(rows.shape)
    jacobian = dynamics.foot_jacobians[rows]
    wrenches[rows] = np.linalg.pinv(jacobian[:, :6].T) @ dynamics.generalized_gravity[:6]
    return wrenches, (dynamics.generalized_gravity - wrenches[rows] @ jacobian)[6:]


@pytest.mark.parametrize('name', ['go2', 'solo12', 'talos', 'h1', 'nao', 'phantomx'])
def test_wrenches_and_efforts_each_give_the_other(name):
    robot, parameters = robots.robot(name), robots.parameters(name)
    dynamics = Dynamics(robot)
    wrenches, torques = holding(dynamics)
    scale = robot.weight * robot.leg_length
    local = (wrenches.reshape(-1, 2, 3) @ dynamics.foot_rotations).reshape(-1, 6)
    frames = tuple(foot.contact_frame for foot in robot.feet)

    sensed = settled(robot, parameters, wrenches=local, wrench_frames=frames, efforts=torques)
    assert sensed.torques == pytest.approx(torques, abs=2e-3 * scale)
    assert sensed.external_torques == pytest.approx(0, abs=2e-3 * scale)
    assert sensed.cop[:2] == pytest.approx(sensed.com[:2], abs=2e-3 * robot.leg_length)
    assert sensed.bodies.wrenches[COM, :3] == pytest.approx(
        [0, 0, robot.weight], abs=2e-3 * robot.weight
    )

    driven = settled(robot, parameters, efforts=torques)
    assert driven.wrenches[:, :3] == pytest.approx(wrenches[:, :3], abs=0.01 * robot.weight)

    modelled = settled(robot, parameters)
    assert modelled.wrenches[:, 2].sum() == pytest.approx(robot.weight, rel=1e-3)
    assert modelled.cop[:2] == pytest.approx(modelled.com[:2], abs=2e-3 * robot.leg_length)


def test_a_push_on_a_limb_is_an_external_torque():
    robot = robots.robot('go2')
    wrenches, torques = holding(Dynamics(robot))
    frames, push = (robot.frame(robot.base_link),) * 4, np.eye(12)[4] * 3.0
    estimate = settled(
        robot,
        robots.parameters('go2'),
        wrenches=wrenches,
        wrench_frames=frames,
        efforts=torques - push,
    )
    assert estimate.external_torques == pytest.approx(push, abs=1e-3)


def test_the_mass_below_a_sensor_is_added_back():
    robot = robots.robot('talos')
    below = {f'wrench.{foot.name}.mass_below': 1.5 for foot in robot.feet}
    wrenches = np.tile([0, 0, robot.weight / 2 - 1.5 * robot.gravity, 0, 0, 0], (2, 1))
    frames = tuple(foot.contact_frame for foot in robot.feet)
    parameters = robots.parameters('talos', below)
    estimate = settled(robot, parameters, wrenches=wrenches, wrench_frames=frames)
    assert estimate.wrenches[:, 2] == pytest.approx(robot.weight / 2, rel=1e-4)


@pytest.mark.parametrize('knee', [0.0, 1e-4, 1e-3, 1e-2])
def test_a_straight_knee_invents_no_force(knee):
    robot, parameters = robots.robot('single_leg'), robots.parameters('single_leg')
    positions = np.array([0.0, knee / 2, -knee])
    gravity = Dynamics(robot, State.at_rest(np.eye(7)[6], positions)).generalized_gravity
    estimate = settled(robot, parameters, positions, efforts=gravity + np.array([0, 0, 0.1]))
    # Solved exactly, that 0.1 N·m would be 0.1 / (0.1 m × knee): 100 N and more.
    assert np.linalg.norm(estimate.wrenches[0, :3]) < 5


def test_straight_legs_still_carry_a_floating_robot():
    robot = robots.robot('talos')
    positions = np.where(['leg' in name for name in robot.joint_names], 0.0, robot.standing)
    wrenches, torques = holding(Dynamics(robot, State.at_rest(np.eye(7)[6], positions)))
    estimate = settled(robot, robots.parameters('talos'), positions, efforts=torques)
    assert estimate.wrenches[:, 2] == pytest.approx(wrenches[:, 2], rel=0.03)


def test_friction_and_rotor_inertia_are_in_the_torques():
    """One joint speeds up steadily, so the extra torque is `friction + damping·v + rotor·a`."""
    name = robots.robot('single_leg').joint_names[2]
    drive = {
        f'joint.{name}.{k}': v
        for k, v in [('friction', 0.3), ('damping', 0.2), ('rotor_inertia', 0.05)]
    }
    torques = []
    for overrides in (dict.fromkeys(drive, 0.0), drive):
        parameters = robots.parameters('single_leg', overrides)
        robot = load_robot(parameters)
        estimator, knee = Estimator(robot, parameters), np.eye(3)[2]
        for step in range(1, 251):
            time = step / 500
            positions, velocities = robot.standing + 2 * time**2 * knee, 4 * time * knee
            sample = Sample(step * 2_000_000, False, positions, velocities, None, knee < 0, False)
            estimator.correct(estimate := estimator.update(sample))
        torques.append(estimate.torques[2])
    assert torques[1] - torques[0] == pytest.approx(0.3 + 0.2 * 2 + 0.05 * 4, rel=1e-3)


def test_a_lifted_foot_has_exactly_no_wrench():
    robot = robots.robot('go2')
    positions = robot.standing + np.array([0, 0.3, -0.6] + [0] * 9)
    bodies = settled(robot, robots.parameters('go2'), positions).bodies
    assert bodies.contacts.tolist() == [False, True, True, True]
    assert bodies.poses[FEET][1:, 2] == pytest.approx(0, abs=1e-4)
    assert pin.Quaternion(bodies.poses[BASE, 3:]).matrix()[2, 2] == pytest.approx(1, abs=1e-4)
