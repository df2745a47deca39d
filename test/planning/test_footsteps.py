from dataclasses import replace

import numpy as np
import pytest
from support.pendulum import SECOND, PendulumRobot, check

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.planning import Footstep

LEFT, RIGHT = 'left_sole_link', 'right_sole_link'


def footstep(walker, foot, lift_off, touch_down, position, heading=0.0):
    times = (walker.stamp + round(time * SECOND) for time in (lift_off, touch_down))
    return Footstep(foot, *times, position, heading)


@pytest.fixture
def walker():
    walker = PendulumRobot('talos')
    walker.walk(0.02)
    return walker


def test_a_biped_takes_the_given_steps_at_the_given_times(walker):
    steps = [
        footstep(walker, LEFT, 1.0, 1.5, (0.15, 0.11, 0.0), 0.1),
        footstep(walker, RIGHT, 1.5, 2.1, (0.3, -0.07, 0.0), 0.2),
        footstep(walker, LEFT, 3.0, 3.5, (0.26, 0.14, 0.0), 0.2),
    ]
    for _ in range(5):  # sending them again changes nothing
        if walker.stamp < steps[-1].lift_off:
            walker.planner.follow(steps)
        for plan in walker.run(1.1):
            check(plan.trajectory, walker.robot)
            assert plan.feasible
            for foot, name in enumerate((LEFT, RIGHT)):
                mine = [step for step in steps if step.foot == name]
                if all(abs(plan.stamp - step.touch_down) > SECOND // 6 for step in mine):
                    swinging = any(step.lift_off <= plan.stamp < step.touch_down for step in mine)
                    assert plan.at(plan.stamp).contacts[foot] != swinging
    assert walker.feet == pytest.approx(np.array([steps[2].position, steps[1].position]), abs=1e-4)
    assert walker.com[:2] == pytest.approx([0.28, 0.035], abs=0.005)
    assert [walker.heading, *walker.headings] == pytest.approx([0.2] * 3, abs=1e-3)


def test_a_quadruped_faces_the_way_its_footholds_do():
    walker = PendulumRobot('go2', heading=2.0)
    walker.walk(0.02)
    places = (walker.feet @ [1, 1j, 0]) * np.exp(0.2j)
    walker.planner.follow(
        [
            footstep(walker, foot.name, 0.6 + 0.4 * k, 0.85 + 0.4 * k, (p.real, p.imag, 0.0))
            for k, (foot, p) in enumerate(zip(walker.robot.feet, places, strict=True))
        ]
    )
    for plan in walker.run(2.5):
        check(plan.trajectory, walker.robot)
    assert walker.heading == pytest.approx(2.2, abs=1e-3)


def test_a_step_up_raises_the_com(walker):
    height = walker.com[2]
    walker.planner.follow(
        [
            footstep(walker, LEFT, 0.9, 1.4, (0.25, 0.1, 0.1)),
            footstep(walker, RIGHT, 1.6, 2.1, (0.25, -0.1, 0.1)),
        ]
    )
    for _ in walker.run(3):
        walker.floor = 0.1 * (walker.feet[:, 0] > 0.2)
    assert walker.com[2] == pytest.approx(height + 0.1)
    assert not walker.fallen


def test_an_empty_list_cancels(walker):
    walker.planner.follow([footstep(walker, LEFT, 1.0, 1.5, (0.1, 0.1, 0.0))])
    assert walker.walk(0.1)[-1].footsteps
    walker.planner.follow([])
    assert not walker.walk(0.1)[-1].footsteps


@pytest.mark.parametrize(
    ('changes', 'message'),
    [
        ([{'foot': 'left_sole'}], "Did you mean 'left_sole_link'"),
        ([{'position': (np.nan, 0, 0)}], 'finite'),
        ([{'position': (5, 0, 0)}], 'cannot reach'),
        ([{'touch_down': 0}], 'must take'),
        ([{'lift_off': 0, 'touch_down': SECOND}], 'in the past'),
        ([{}, {}], 'again before it lands'),
        ([{}, {'foot': RIGHT}], 'No foot is down'),
    ],
)
def test_bad_footsteps_are_refused_and_change_nothing(walker, changes, message):
    good = footstep(walker, LEFT, 1.0, 1.5, (0.1, 0.1, 0.0))
    walker.planner.follow([good])
    with pytest.raises(LeggedDynamicsError, match=message):
        walker.planner.follow([replace(good, **change) for change in changes])
    assert [step.position for step in walker.walk(0.02)[-1].footsteps] == [good.position]
