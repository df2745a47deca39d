"""Every gait, followed by a robot that is exactly the pendulum."""

from itertools import pairwise

import numpy as np
import pytest
from support.pendulum import SECOND, TICK, PendulumRobot, check, outside, settings

GAITS = {
    'stand': ('go2', {'gait': 'stand'}),
    'walk': ('talos', {}),
    'trot': ('go2', {}),
    'trot with no overlap': ('solo12', {'duty_factor': 0.5}),
    'crawl': ('anymal_c', {'gait': 'crawl'}),
    'tripod': ('hexapod', {}),
    'amble': (
        'go2',
        {'gait': 'custom', 'phase_offsets': [0.25, 0.75, 0, 0.5], 'duty_factor': 0.7},
    ),
}


def assert_continuous(plans, cop_change):
    """Each plan goes on from the last, and asks for little that the last did not."""
    for last, plan in pairwise(plans):
        before, now = last.at(plan.stamp), plan.at(plan.stamp)
        for name in ('com', 'com_velocity', 'cop', 'foot_positions', 'heading'):
            assert abs(np.subtract(getattr(before, name), getattr(now, name))).max() < 4e-3, name
        assert abs(before.foot_velocities - now.foot_velocities).max() < 0.02
        soon = plan.stamp + TICK
        assert np.linalg.norm(last.at(soon).cop - plan.at(soon).cop) < cop_change


@pytest.mark.parametrize('gait', GAITS)
def test_plans_obey_the_pendulum_stay_in_the_support_and_end_capturable(gait):
    rng, (name, values) = np.random.default_rng(list(GAITS).index(gait)), GAITS[gait]
    walker = PendulumRobot(name, rng.normal(size=2) * 50, rng.uniform(-3, 3), **values)
    for _ in range(3):
        for plan in walker.run(0.9, *rng.normal(size=3) * 0.3):
            check(plan.trajectory, walker.robot)
            start = plan.at(plan.stamp)
            assert start.com[:2] == pytest.approx(walker.com[:2], abs=1e-9)
            assert start.com_velocity[:2] == pytest.approx(walker.velocity, abs=0.01)
        walker.velocity += rng.normal(size=2) * 0.03


@pytest.mark.parametrize(
    ('name', 'command'), [('go2', (0.6, 0.1, 0.4)), ('talos', (0.2, -0.05, -0.2))]
)
def test_it_walks_the_commanded_arc_and_stands_when_the_command_lapses(name, command):
    walker = PendulumRobot(name, heading=3.0)
    stance = np.linalg.norm(walker.feet[0] - walker.feet[-1])
    plans = walker.walk(0.1) + walker.walk(3, *command)
    cycle = walker.planner.status().values['cycle (s)']
    span = round(3 * cycle * SECOND / TICK) * TICK / SECOND
    start, heading = complex(*walker.com[:2]), walker.heading
    plans += walker.walk(span, *command)
    velocity, turning = complex(*command[:2]) * np.exp(1j * heading), command[2]
    arc = velocity * (np.exp(1j * turning * span) - 1) / (1j * turning)
    assert walker.heading - heading == pytest.approx(turning * span, rel=0.02)
    assert abs(complex(*walker.com[:2]) - start - arc) < 0.1 * abs(arc)

    plans += walker.walk(0.46)
    assert plans[-1].footsteps[-1].touch_down > plans[-1].stamp + 1.5 * SECOND
    plans += walker.walk(1 + 3 * cycle)
    assert not plans[-1].footsteps
    assert np.linalg.norm(walker.velocity) < 0.01
    assert np.linalg.norm(walker.feet[0] - walker.feet[-1]) == pytest.approx(stance, abs=0.04)
    assert_continuous(plans, 0.02)


def test_parameters_change_in_a_walk_without_a_jump():
    walker = PendulumRobot('go2')
    plans = walker.walk(1.2, 0.15)
    assert plans[-1].trajectory.contacts.sum(axis=1).min() == 2
    walker.planner.configure(settings(gait='crawl', step_time=0.4, height=0.3))
    plans += walker.walk(1.2, 0.15)
    assert plans[-1].trajectory.contacts.sum(axis=1).min() == 3
    assert np.diff([step.lift_off for step in plans[-1].footsteps]) == pytest.approx(0.4 * SECOND)
    assert walker.com[2] == pytest.approx(0.3)
    walker.planner.configure(settings(gait='stand', height=0.3))
    plans += walker.walk(3, 0.15)
    assert not plans[-1].footsteps
    assert_continuous(plans, 0.02)


@pytest.mark.parametrize('name', ['go2', 'talos'])
@pytest.mark.parametrize('command', [(50, 0, 0), (0, -50, 0), (0, 0, 50)])
def test_any_command_keeps_the_feet_within_reach_and_apart(name, command):
    walker = PendulumRobot(name)
    robot, standing = walker.robot, walker.feet - walker.com
    for _ in walker.run(3, *command):
        feet = ((walker.feet - walker.com) @ [1, 1j, 0]) * np.exp(-1j * walker.heading)
        assert abs(feet - standing @ [1, 1j, 0]).max() < 0.45 * robot.leg_length
        assert (feet[::2] - feet[1::2]).imag.min() > robot.feet[0].size[1] + 0.01
    assert 0.1 < np.abs(walker.planner.velocity).max() < 5
    assert walker.planner.status().values['command limited']


def test_a_swing_clears_the_ground_and_has_a_point_at_each_end():
    plan = PendulumRobot('talos', step_height=0.07).walk(0.1, 0.2)[-1]
    step = plan.footsteps[0]
    foot = ['left_sole_link', 'right_sole_link'].index(step.foot)
    for stamp in (step.lift_off, step.touch_down):
        assert abs(plan.trajectory.times + plan.stamp - stamp).min() <= 1
    stamps = np.linspace(step.lift_off + 2, step.touch_down - 2, 201).astype(int).tolist()
    references = [plan.at(stamp) for stamp in stamps]
    assert not any(reference.contacts[foot] for reference in references)
    path, velocity, acceleration = (
        np.array([getattr(reference, f'foot_{name}')[foot] for reference in references])
        for name in ('positions', 'velocities', 'accelerations')
    )
    assert path[-1] == pytest.approx(step.position, abs=1e-6)
    assert path[:, 2].max() == pytest.approx(0.07, abs=1e-4)
    interval = (stamps[1] - stamps[0]) / SECOND
    assert np.gradient(path, interval, axis=0) == pytest.approx(velocity, abs=1e-3)
    assert np.gradient(velocity, interval, axis=0)[1:-1] == pytest.approx(
        acceleration[1:-1], abs=0.02
    )


def test_the_cop_keeps_its_margin_under_a_push():
    walker = PendulumRobot('go2', gait='stand', margin=0.05)
    walker.velocity[1] = 1.0
    plan = walker.walk(0.02)[0]
    cop = plan.trajectory.motion[:, 0, 1]
    assert cop[:, 1].max() == pytest.approx(walker.feet[:, 1].max() - 0.05, abs=1e-6)
    assert outside(cop[0], walker.robot, walker.feet, walker.headings, walker.contacts) < 1e-9


def test_moving_and_turning_the_world_changes_nothing_else():
    here, there = PendulumRobot('talos'), PendulumRobot('talos', (700, -300), 2.0)
    one, other = (
        walker.walk(1.5, 0.3, 0.05, 0.2)[-1].trajectory.motion for walker in (here, there)
    )
    moved = (one[:, 0] @ [1, 1j, 0, 0]) * np.exp(2j) + (700 - 300j)
    assert other[:, 0] @ [1, 1j, 0, 0] == pytest.approx(moved, abs=1e-6)
