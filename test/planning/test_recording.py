import numpy as np
import pytest
from support import robots
from support.pendulum import PendulumRobot, check, outside

from legged_dynamics.pipeline import Pipeline
from legged_dynamics.planning import Planner
from legged_dynamics.recording.bag import Bag
from legged_dynamics.status import Level


def test_the_reference_follows_a_real_robot_that_another_controller_walks():
    robot, parameters = robots.robot('icub_walk'), robots.parameters('icub_walk')
    planner, errors, single = Planner(robot, parameters), [], 0

    def plan_for(estimate):
        nonlocal single
        if (bodies := estimate.bodies) and (plan := planner.update(bodies)):
            check(plan.trajectory, robot)
            cop, feet = plan.at(plan.stamp).cop, bodies.poses[2:]
            headings = 2 * np.arctan2(feet[:, 5], feet[:, 6])
            assert outside(cop, robot, feet, headings, bodies.contacts) < 1e-6
            assert not plan.footsteps
            assert planner.status().level == Level.OK
            errors.append(np.linalg.norm((cop - estimate.cop)[:2]))
            single += bodies.contacts.sum() == 1

    pipeline = Pipeline(robot, parameters, plan_for)
    with Bag(robots.shared('recordings/icub_walk/bag')) as bag:
        for record in bag.messages(pipeline.topics):
            pipeline.receive(*record)
    assert len(errors) > 550
    assert single > 100
    assert max(errors[:200]) < 0.04  # while it stands, both want the CoP in about one place


def test_a_robot_whose_base_faces_backwards_walks_toes_first():
    walker = PendulumRobot('icub_walk')
    start = walker.com.copy()
    walker.walk(2.5, 0.1)
    assert walker.com[0] - start[0] < -0.1
    assert walker.planner.velocity == pytest.approx((0.1, 0, 0))
