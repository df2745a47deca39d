"""Pushes, feet that land early or late, and bad input."""

import numpy as np
import pytest
from support.pendulum import SECOND, TICK, PendulumRobot, check, outside, settings

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.planning import Footstep
from legged_dynamics.status import Level


@pytest.mark.parametrize(('name', 'speed', 'push'), [('go2', 0.3, 0.9), ('talos', 0.2, 0.3)])
@pytest.mark.parametrize('adapts', [True, False])
def test_only_adapted_footholds_survive_a_push(name, speed, push, adapts):
    walker = PendulumRobot(name, adapt_footholds=adapts)
    walker.walk(2.1, speed)
    walker.velocity[1] += push
    levels = set()
    for plan in walker.run(2.5, speed):
        check(plan.trajectory, walker.robot)
        assert (walker.feet[::2, 1] > walker.feet[1::2, 1]).all()
        levels.add(walker.planner.status().level)
        if walker.fallen:
            break
    assert walker.fallen != adapts
    assert plan.feasible == adapts
    assert adapts or Level.ERROR in levels


@pytest.mark.parametrize(('push', 'hurried'), [(0.1, False), (0.7, True)])
def test_a_push_that_footholds_can_hold_hurries_the_next_plan(push, hurried):
    walker = PendulumRobot('go2')
    before = walker.walk(2.1, 0.3)[-1].footsteps[3].touch_down
    walker.velocity[1] += push
    first, second = walker.walk(0.04, 0.3)
    assert first.feasible and second.feasible
    assert first.footsteps[3].touch_down == pytest.approx(before, abs=1000)
    assert (second.footsteps[3].touch_down < before - SECOND // 100) == hurried


def test_a_standing_robot_steps_out_of_a_push_and_stands_again():
    walker = PendulumRobot('go2')
    walker.walk(0.1)
    walker.velocity[1] = 0.3
    assert not any(plan.footsteps for plan in walker.run(1))
    walker.velocity[1] = 1.0
    plans = walker.walk(3)
    assert walker.feet[:, 1].mean() > 0.15
    assert not plans[-1].footsteps
    assert np.linalg.norm(walker.velocity) < 0.01


@pytest.mark.parametrize('name', ['go2', 'talos'])
def test_small_disturbances_do_not_keep_it_from_standing(name):
    walker, rng = PendulumRobot(name), np.random.default_rng(0)
    walker.walk(1.5, 0.2)
    last = walker.walk(0.6)[-1].footsteps[-1].touch_down
    for plan in walker.run((last - walker.stamp) / SECOND + 0.3):
        walker.velocity += rng.normal(size=2) * 0.01
        assert plan.feasible
    assert not plan.footsteps


def test_a_hopeless_push_gets_the_best_plan_and_an_error():
    walker = PendulumRobot('talos', gait='stand', margin=0.0)
    walker.velocity[0] = 2.0
    plan = walker.planner.update(walker.bodies())
    check(plan.trajectory, walker.robot)
    toes = walker.feet[0, 0] + walker.robot.feet[0].size[0] / 2
    capture_point = walker.com[0] + 2.0 * (walker.com[2] / 9.81) ** 0.5
    assert not plan.feasible
    assert plan.shortfall == pytest.approx(capture_point - toes, abs=0.01)
    assert plan.at(plan.stamp + TICK).cop[0] == pytest.approx(toes, abs=1e-4)
    assert walker.planner.status().level == Level.ERROR


def in_first_swing(name):
    walker = PendulumRobot(name)
    step = walker.walk(0.02, 0.2)[0].footsteps[0]
    walker.walk(((step.lift_off + step.touch_down) / 2 - walker.stamp) / SECOND, 0.2)
    return walker, [foot.name for foot in walker.robot.feet].index(step.foot), step


def test_a_foot_that_lands_early_becomes_support_where_it_is():
    walker, foot, step = in_first_swing('talos')
    walker.floor[foot] = 0.02
    plan = next(plan for plan in walker.run(1, 0.2) if walker.contacts[foot])
    assert plan.stamp < step.touch_down - 2 * TICK
    assert plan.at(plan.stamp).contacts[foot]
    assert plan.at(step.touch_down).foot_positions[foot] == pytest.approx(walker.feet[foot])


@pytest.mark.parametrize('name', ['talos', 'go2'])
def test_a_late_foot_is_lowered_and_the_others_wait_for_it(name):
    walker, foot, step = in_first_swing(name)
    walker.floor[foot] = -0.08
    for plan in walker.run(1, 0.2):
        check(plan.trajectory, walker.robot)
        if walker.contacts[foot]:
            break
        now = plan.at(plan.stamp)
        if plan.stamp > step.touch_down + 3 * TICK:
            assert not now.contacts[foot]
            assert now.foot_positions[foot, 2] < walker.feet[foot, 2]
            assert (
                outside(now.cop, walker.robot, walker.feet, walker.headings, walker.contacts)
                < 1e-6
            )
    assert plan.stamp > step.touch_down + 3 * TICK
    assert walker.feet[foot, 2] == pytest.approx(-0.08)


def test_a_contact_sensor_that_dies_in_a_trot_is_named_and_causes_no_fall():
    walker = PendulumRobot('go2')
    walker.walk(0.6, 0.1)
    for _ in range(200):
        walker.contacts[0] = False
        walker.walk(0.02, 0.1)
    status = walker.planner.status()
    assert np.linalg.norm(walker.velocity) < 0.3
    assert status.level == Level.WARN
    assert walker.robot.feet[0].name in status.message


def test_steps_are_given_up_for_a_foot_that_stays_in_the_air():
    walker = PendulumRobot('go2', gait='crawl')
    walker.walk(0.1, 0.1)
    for _ in range(50):
        walker.feet[0, 2], walker.contacts[0] = 0.05, False
        (plan,) = walker.walk(0.02, 0.1)
        assert plan.trajectory.contacts[0].tolist() == [False, True, True, True]
    assert not plan.footsteps


@pytest.mark.parametrize('name', ['talos', 'go2'])
def test_with_no_command_it_balances_over_the_feet_measured_to_be_down(name):
    walker = PendulumRobot(name)
    walker.walk(0.1)
    walker.feet[0, 2], walker.contacts[0] = 0.05, False
    plan = walker.planner.update(walker.bodies())
    check(plan.trajectory, walker.robot)
    assert (plan.trajectory.contacts == walker.contacts).all()
    assert plan.at(plan.end).cop[:2] == pytest.approx(walker.feet[1:, :2].mean(axis=0))


def test_it_replans_once_on_each_tick_of_its_grid():
    walker, planned = PendulumRobot('go2'), []
    for milliseconds in (7, 13, 19, 21, 21, 15, 39, 44, 101, 102, -5000, -4990, -4980):
        walker.stamp = 100 * SECOND + milliseconds * 10**6
        planned += [milliseconds] * bool(walker.planner.update(walker.bodies()))
    assert planned == [7, 21, 44, 101, -5000, -4980]


@pytest.mark.parametrize('jump', [-50, 5, 10**9])
def test_a_jump_in_time_ends_the_walk(jump):
    walker = PendulumRobot('go2')
    walker.walk(0.3, 0.3)
    walker.stamp += jump * SECOND
    assert not walker.walk(0.1)[-1].footsteps
    assert walker.walk(0.1, 0.3)[-1].footsteps


@pytest.mark.parametrize('value', [np.nan, np.inf, -1e300, 1e12])
def test_a_bad_number_anywhere_gives_no_plan_and_leaves_no_trace(value):
    walker, twin = PendulumRobot('talos'), PendulumRobot('talos')
    for each in (walker, twin):
        each.walk(0.1, 0.2)
    for name in ('poses', 'twists', 'wrenches'):
        for index in np.ndindex(getattr(walker.bodies(), name).shape):
            bodies = walker.bodies()
            getattr(bodies, name)[index] = value
            assert walker.planner.update(bodies) is None
    assert walker.planner.status().level == Level.ERROR
    with pytest.raises(LeggedDynamicsError, match='finite'):
        walker.planner.command(0.0, np.nan)
    one, other = (each.walk(0.6, 0.2)[-1].trajectory for each in (walker, twin))
    assert np.array_equal(one.motion, other.motion)
    assert walker.planner.status().level == Level.OK


def test_there_is_no_plan_in_flight_and_there_is_one_on_landing():
    walker, plans = PendulumRobot('go2'), []
    walker.walk(1, 0.3)
    for down in [False] * 10 + [True]:
        walker.contacts[:], walker.stamp = down, walker.stamp + TICK
        plans.append(walker.planner.update(walker.bodies()))
    assert not any(plans[6:10])
    check(plans[10].trajectory, walker.robot)


def test_a_fixed_base_takes_no_steps_and_cannot_fall():
    stand = PendulumRobot('single_leg')
    stand.planner.command(0.3)
    stand.velocity[0] = 1.0
    assert not stand.planner.update(stand.bodies()).footsteps
    assert stand.planner.status().level == Level.OK


def test_a_fallen_robot_takes_no_steps():
    walker = PendulumRobot('go2')
    walker.walk(1, 0.3)
    bodies = walker.bodies()
    bodies.poses[0, 3:] = 0.5**0.5, 0, 0, 0.5**0.5
    plan = walker.planner.update(bodies)
    check(plan.trajectory, walker.robot)
    assert not plan.footsteps
    assert 'fallen' in walker.planner.status().message


@pytest.mark.parametrize('seed', range(6))
def test_plans_stay_sound_whatever_happens(seed):
    rng = np.random.default_rng(seed)
    walker, command = PendulumRobot(('go2', 'g1', 'hexapod')[seed % 3]), (0.2, 0, 0)
    feet, checked = len(walker.feet), 0
    for _ in range(150):
        foot, start = rng.integers(feet), walker.stamp + int(rng.uniform(-0.1, 0.5) * SECOND)
        try:
            match rng.integers(50):
                case 0 | 1:
                    command = rng.normal(size=3) * rng.choice([0, 0.2, 100])
                case 2 | 3:
                    values = {
                        'gait': str(rng.choice(['auto', 'crawl', 'custom', 'stand'])),
                        'phase_offsets': list(rng.integers(8, size=feet) / 8),
                        'duty_factor': rng.choice([0.5, 0.75, rng.uniform(0.3, 0.95)]),
                        'step_time': rng.uniform(0.1, 1),
                        'margin': rng.choice([0, 0.02, 1]),
                    }
                    walker.planner.configure(settings(**values))
                case 4:
                    name, place = walker.robot.feet[foot].name, walker.feet[foot] + [0.05, 0, 0]
                    walker.planner.follow([Footstep(name, start, start + SECOND // 4, place)])
                case 5:
                    walker.velocity += rng.normal(size=2) * 0.4
                case 6 | 7:
                    walker.contacts[foot] ^= True
                case 8:
                    walker.floor = rng.normal(size=feet) * 0.015
                case 9:
                    walker.stamp += int(rng.choice([0.001, 0.1, 0.3, -0.1, -3]) * SECOND)
                case 10:
                    walker.heading += rng.normal()
        except LeggedDynamicsError:
            pass
        walker.planner.command(*command)
        if plan := walker.planner.update(walker.bodies()):
            check(plan.trajectory, walker.robot)
            walker.follow(plan.trajectory)
            checked += 1
        else:
            walker.contacts[:], walker.stamp = True, walker.stamp + TICK
        if walker.fallen:
            walker.com[:2], walker.velocity[:] = walker.feet[:, :2].mean(axis=0), 0
    assert checked > 100
