"""World, sensors, estimator, planner and controller together, scored by MuJoCo's truth."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import robots

from legged_dynamics.estimation.bodies import BASE
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.planning import Planner
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import CommandedPath, Stage, course
from legged_dynamics.simulation.simulator import Simulator
from legged_dynamics.simulation.world import SimulationError


def run(name, stages, overrides=None, **options):
    return list(
        simulate(robots.robot(name), robots.parameters(name, overrides), stages, **options)
    )


@pytest.mark.parametrize('name', ['solo12', 'g1'])
def test_a_robot_finishes_the_course_and_stands(name):
    robot = robots.robot(name)
    path, ticks = CommandedPath(robot), run(name, course(robot))
    for tick in ticks:
        path.check(tick.stage, tick.truth)
    truth = ticks[-1].truth
    assert np.linalg.norm(truth.com[:2]) > robot.leg_length
    assert truth.contacts.all()
    assert np.linalg.norm(truth.momentum[:3]) < 0.01 * robot.mass


def test_talos_walks_at_the_commanded_speed_on_the_reference_cop():
    cops = []
    ticks = run('talos', [Stage(5.0, (0.2, 0, 0))], on_estimate=lambda e: cops.append(e.cop))
    errors = [(cop - tick.reference.cop)[:2] for cop, tick in zip(cops, ticks, strict=True)]
    assert np.sqrt(np.mean(np.sum(np.square(errors), axis=1))) < 0.010
    walked = ticks[-1].truth.com - ticks[-1001].truth.com
    assert walked[0] / 2 == pytest.approx(0.2, rel=0.1)


@pytest.mark.parametrize(
    'sensors',
    [
        {'feet': 'none', 'imu': 'raw'},
        {'feet': 'one_axis', 'velocities': False},
        {'feet': 'none', 'efforts': False},
        {'delay': 0.006, 'odometry': True},
    ],
    ids=str,
)
def test_a_trot_survives_other_sensors(sensors):
    overrides = {f'simulator.sensors.{name}': value for name, value in sensors.items()}
    truth = run('go2', [Stage(2.5, (0.4, 0, 0))], overrides)[-1].truth
    assert 0.5 < truth.com[0] < 1.0


def test_a_hard_push_fells_the_robot():
    with pytest.raises(SimulationError, match='fell at'):
        run('go2', [Stage(0.1), Stage(3.0, push=(0.0, 8.0))])


def test_a_leg_on_a_stand_swings_and_presses():
    robot, ticks = robots.robot('single_leg'), run('single_leg', [Stage(1.5)])
    heights = [tick.truth.foot_positions[0, 2] + robot.standing_height for tick in ticks]
    assert max(heights) > 0.1 * robot.leg_length
    assert max(tick.truth.wrenches[0, 2] for tick in ticks) > 0.2 * robot.weight


def drive(seconds, lift=0.0, hurry=False):
    """Close the loop by hand, with the base's estimate too high or each plan handed over late."""
    robot, parameters = robots.robot('go2'), robots.parameters('go2')
    simulator, planner, plans = Simulator(robot, parameters), Planner(robot, parameters), []

    def answer(estimate):
        assert simulator.awaits_estimate
        bodies = replace(estimate.bodies, poses=estimate.bodies.poses.copy())
        if plan := planner.update(bodies):
            plans.append(plan.trajectory)
        bodies.poses[BASE, 2] += lift
        simulator.observe(bodies)

    pipeline = Pipeline(robot, parameters, answer)
    for tick in simulator.run([Stage(seconds)]):
        planner.command(0.3)
        for message in tick.messages:
            pipeline.receive(message.topic, message.data, tick.truth.stamp)
        pipeline.flush()
        while plans and (hurry or simulator.awaits_plan):
            simulator.follow(plans.pop(0))
        assert not simulator.awaits_estimate
        assert not simulator.awaits_plan
    return tick.truth


def test_when_a_plan_arrives_does_not_change_the_run():
    assert (drive(1.0, hurry=True).state.positions == drive(1.0).state.positions).all()


def test_the_controller_believes_the_estimate_and_not_the_truth():
    assert drive(0.4, lift=0.02).com[2] - drive(0.4).com[2] == pytest.approx(-0.02, abs=2e-3)


def test_the_manuals_example_runs():
    page, names = Path(__file__).parents[2] / 'docs' / 'simulation.md', {}
    exec(re.search(r'```python\n(.*?)```', page.read_text('utf-8'), re.DOTALL)[1], names)
    assert names['ticks'][-1].truth.com[0] > 0.3
