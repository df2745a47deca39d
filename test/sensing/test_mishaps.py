"""A simulated Go2 that is off its feet for a while, and is then stood up again."""

from functools import cache

import numpy as np
import pinocchio as pin
import pytest
from support import robots
from support.feeding import RATE, Run

from benchmarks.faults import each
from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Sensors
from legged_dynamics.simulation.world import World
from legged_dynamics.status import Level

# The words by which the planner, or else the checks, tell each.
MISHAPS = {
    'picked up': 'No foot is on the ground',
    'in flight': 'No foot is on the ground',
    'lying down': 'lying',
    'fallen': 'fallen|No foot is on the ground',
}
BEGINS, WORST, ENDS, LENGTH = (round(RATE * seconds) for seconds in (0.2, 1.0, 2.0, 3.0))


@cache
def happening(mishap):
    """Return the samples and the truth. A hand on the trunk does all that is done to it."""
    robot, parameters = robots.robot('go2'), robots.parameters('go2', {'simulator.rate': RATE})
    world, sensors = World(robot, parameters), Sensors(robot, parameters.simulator)
    driver, truths = Driver(robot, parameters), [world.step(np.zeros(12))]
    for step in range(LENGTH):
        state, during = truths[-1].state, BEGINS <= step < WORST
        pose = pin.XYZQUATToSE3(state.base_pose)
        velocity, rate = state.base_twist.reshape(2, 3) @ pose.rotation.T
        height = robot.standing_height + 0.3 * during * (mishap == 'picked up')
        roll = 1.7 * during * (mishap == 'fallen')
        lift = robot.weight + robot.mass * (
            100 * (height - pose.translation[2]) - 20 * velocity[2]
        )
        turn = 60 * pin.log3(pin.rpy.rpyToMatrix(roll, 0.0, 0.0) @ pose.rotation.T) - 6 * rate
        hand = np.array([*-10 * robot.mass * velocity[:2], lift, *turn])
        if step < BEGINS or step > ENDS - RATE // 5 or (during and mishap == 'lying down'):
            hand[:] = 0.0
        elif during and mishap == 'in flight':
            hand[:] = 0, 0, 4 * robot.weight * (step < BEGINS + RATE // 7), 0, 0, 0
        elif during and mishap == 'fallen':
            hand[2] = 0.0
        world.data.xfrc_applied[1] = hand
        servo = 60 * (robot.standing - state.positions) - 1.5 * state.velocities
        limp = during and mishap == 'lying down'
        truths.append(world.step(-0.3 * state.velocities if limp else servo))
    return [driver.messages(sensors.read(truth)) for truth in truths], truths


@pytest.mark.parametrize('without', ['nothing', 'wrench', 'imu'])
@pytest.mark.parametrize('mishap', MISHAPS)
def test_it_is_named_and_got_over(mishap, without):
    samples, truths = happening(mishap)
    samples = each(samples, without, lambda message: [])
    run = Run(samples[: WORST - RATE // 10], plan=True)
    words = MISHAPS[mishap].split('|')
    assert any(word in run.planner.status().message for word in words)

    run.play(samples[WORST - RATE // 10 :]).assert_sane()
    for plan in filter(None, run.plans):
        assert abs(plan.at(plan.stamp).cop).max() < 10
    assert run.planner.status().level == Level.OK
    assert not run.complaints().keys() & {'checks', 'sources'}
    row, truth = run.rows[-1], truths[-1]
    assert row.stamp == truth.stamp
    np.testing.assert_allclose(row.velocity, truth.state.base_twist[:3], atol=0.05)
    np.testing.assert_allclose(row.wrenches[:, 2], truth.wrenches[:, 2], atol=4.0)
    np.testing.assert_allclose(row.torques, truth.torques, atol=1.0)
