import math

import numpy as np
import pytest
from support import robots
from support.urdfs import biped, load, quadruped

from legged_dynamics.diagnosis import shapes
from legged_dynamics.diagnosis.drawing import Drawing
from legged_dynamics.estimation.bodies import COM, FEET, Bodies
from legged_dynamics.model import Dynamics
from legged_dynamics.planning import Trajectory

QUADRUPED, BIPED = load(quadruped()), load(biped())


def standing(robot, shares, velocity=(0, 0, 0)):
    dynamics, rows = Dynamics(robot), 2 + len(robot.feet)
    bodies = Bodies(0, np.eye(7)[[6] * rows], np.zeros((rows, 6)), np.zeros((rows, 6)))
    bodies.poses[COM, :3], bodies.poses[FEET, :3] = dynamics.com, dynamics.foot_positions
    bodies.twists[COM, :3], bodies.wrenches[FEET, 2] = velocity, np.multiply(shares, robot.weight)
    return bodies


def drawn(robot, bodies):
    found = Drawing(robot, 0.5).measured(bodies, np.zeros(3))
    return {(shape.group, shape.index): shape for shape in found}


def test_the_points_of_balance_are_where_the_formulas_put_them():
    bodies = standing(QUADRUPED, [0.5, 0.25, 0.25, 0], (0.3, 0, 0))
    found, com, feet = drawn(QUADRUPED, bodies), bodies.poses[COM, :3], bodies.poses[FEET, :3]
    cop = [0.5, 0.25, 0.25, 0] @ feet
    capture = com[0] + 0.3 * math.sqrt(com[2] / 9.81), com[1], 0
    assert found['com', 0].points[0] == pytest.approx(com)
    assert found['cop', 0].points[0] == pytest.approx(cop, abs=1e-6)
    assert found['capture_point', 0].points[0] == pytest.approx(capture, abs=1e-6)
    assert found['pendulum', 0].points == pytest.approx(np.array([cop, com]), abs=1e-6)
    assert {index for group, index in found if group == 'forces'} == {0, 1, 2}
    corners = {tuple(point) for point in found['support', 1].points[:, :2].round(6)}
    assert corners == {tuple(foot) for foot in feet[:3, :2].round(6)}


def test_a_force_that_leaves_its_cone_turns_red():
    bodies = standing(QUADRUPED, [0.5, 0, 0, 0.5])
    bodies.wrenches[FEET, 0] = bodies.wrenches[FEET, 2] * [0.45, 0, 0, 0.55]
    found = drawn(QUADRUPED, bodies)
    assert [found['forces', foot].colour for foot in (0, 3)] == [shapes.GREEN, shapes.RED]
    rim = found['friction_cones', 0].points[0] - bodies.poses[2, :3]
    assert math.hypot(*rim[:2]) / rim[2] == pytest.approx(0.5)
    assert ('support', 1) not in found  # two points have a line for support, and no area


def test_a_flat_foot_is_its_own_support_and_pushes_from_its_cop():
    bodies = standing(BIPED, [1, 0])
    bodies.wrenches[2, 4] = -0.04 * BIPED.weight
    found = drawn(BIPED, bodies)
    assert np.ptp(found['support', 0].points, axis=0) == pytest.approx([0.2, 0.1, 0])
    assert found['forces', 0].points[0] - bodies.poses[2, :3] == pytest.approx([0.04, 0, 0])


def test_in_flight_there_is_only_the_com():
    assert drawn(BIPED, standing(BIPED, [0, 0])).keys() == {('com', 0)}


def test_sizes_follow_the_robot():
    small, large = robots.robot('solo12'), robots.robot('anymal_c')
    ones, others = (drawn(robot, standing(robot, [0.25] * 4)) for robot in (small, large))
    ratio = large.leg_length / small.leg_length
    assert others['com', 0].width == pytest.approx(ratio * ones['com', 0].width)
    one, other = (np.ptp(found['forces', 0].points[:, 2]) for found in (ones, others))
    assert other == pytest.approx(ratio * one)


def test_a_joint_grows_and_reddens_towards_its_limit():
    names = QUADRUPED.joint_names[:3]
    balls = list(Drawing(QUADRUPED, 0.5).loads(dict(zip(names, (5.0, -30.0, 48.0), strict=True))))
    assert [ball.colour for ball in balls] == [shapes.GREEN, shapes.ORANGE, shapes.RED]
    assert balls[0].width < balls[1].width < balls[2].width
    assert [f'{ball.link}_joint' for ball in balls] == list(names)


def test_only_the_footsteps_still_to_come_are_drawn():
    motion = np.zeros((3, 3, 4, 4))
    motion[:, 0, 2, 0], motion[:, 0, 3, 0] = [0, 0.3, 0.3], [0.15, 0.15, 0.45]
    motion[2, 0, 3, 3] = math.pi / 2
    contacts = np.array([[False, True], [True, False], [True, True]])
    plan = Trajectory(10**9, np.array([0, 10**9, 2 * 10**9]), motion, contacts)
    found = {(s.group, s.index): s for s in Drawing(BIPED, 0.5).planned(plan, 25 * 10**8)}
    assert ('footsteps', 0) not in found
    sole = found['footsteps', 1].points[:, :2]
    assert (*sole.mean(axis=0), *np.ptp(sole, axis=0)) == pytest.approx((0.45, 0, 0.1, 0.2))
    assert found['swings', 1].points[[0, -1], 0] == pytest.approx([0.3, 0.45])
