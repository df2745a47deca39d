"""The controller alone, on the true state: what MuJoCo then does is the oracle."""

from dataclasses import replace

import numpy as np
import pytest
from support import robots

from legged_dynamics.simulation.controller import Controller
from legged_dynamics.simulation.references import standing
from legged_dynamics.simulation.world import World


def follow(name, reference, samples, friction=0.7):
    """Return the truths of a robot that is given one reference, and the torques asked of it."""
    robot = robots.robot(name)
    world, controller = World(robot, robots.parameters(name)), Controller(robot, friction)
    truths, torques, state = [], [], robot.standing_state()
    for _ in range(samples):
        torques.append(controller.torques(state, reference))
        truths.append(world.step(torques[-1]))
        state = truths[-1].state
    return truths, np.array(torques)


@pytest.mark.parametrize('name', ['go2', 'solo12', 'talos'])
def test_a_cop_off_the_com_gives_the_pendulums_motion(name):
    robot, rest = robots.robot(name), standing(robots.robot(name))
    offset = 0.04 * robot.leg_length * np.array([1, -1, 0])
    truth = follow(name, replace(rest, cop=rest.cop + offset), 100)[0][-1]
    assert truth.cop[:2] == pytest.approx((rest.cop + offset)[:2], abs=1e-3)
    phase = 0.2 * np.sqrt(robot.gravity / robot.com_height)
    assert (truth.com - rest.com)[:2] == pytest.approx(offset[:2] * (1 - np.cosh(phase)), rel=0.15)


def test_a_cop_beyond_the_soles_does_not_tip_them():
    robot, rest = robots.robot('talos'), standing(robots.robot('talos'))
    truth = follow('talos', replace(rest, cop=rest.cop + np.array([0.3, 0, 0])), 60)[0][-1]
    ahead = (truth.cop - rest.foot_positions[0])[0] / (robot.feet[0].size[0] / 2)
    assert 0.8 < ahead < 0.95
    assert truth.foot_positions == pytest.approx(rest.foot_positions, abs=2e-3)


def test_forces_stay_in_the_friction_cone():
    rest = standing(robots.robot('go2'))
    hard = replace(rest, cop=rest.cop + np.array([0.1, 0, 0]))

    def steepest(friction):
        wrenches = follow('go2', hard, 40, friction)[0][-1].wrenches
        return (abs(wrenches[:, 0]) / wrenches[:, 2]).max()

    assert steepest(0.1) < 0.115
    assert steepest(0.7) > 0.3


def test_a_foot_out_of_reach_takes_no_joint_past_its_limits():
    robot, rest = robots.robot('single_leg'), standing(robots.robot('single_leg'))
    far = rest.foot_positions + np.array([0.6, 0, 0.1])
    reference = replace(rest, foot_positions=far, contacts=np.array([False]))
    truths, torques = follow('single_leg', reference, 300)
    positions = np.array([truth.state.positions for truth in truths])
    assert (abs(torques) / robot.effort_limits).max() == pytest.approx(1, abs=1e-3)
    assert (positions > robot.lower_limits).all()
    assert (positions < robot.upper_limits).all()
    assert truths[-1].foot_positions[0, 0] > rest.foot_positions[0, 0] + 0.3


def test_a_free_foot_goes_where_it_is_told():
    rest = standing(robots.robot('single_leg'))
    target = rest.foot_positions + np.array([0.05, -0.03, 0.06])
    lifted = replace(rest, foot_positions=target, contacts=np.array([False]))
    assert follow('single_leg', lifted, 150)[0][-1].foot_positions == pytest.approx(
        target, abs=1e-3
    )
