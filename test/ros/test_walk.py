"""Simulator, dynamics and planner as three processes, closing the loop over real topics."""

import signal

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from support import robots
from support.ros import PATIENCE, Probe, stamp_of

from legged_dynamics.sensing import wire
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import course

HURRIED = {'simulator.speed': 100, 'simulator.await_audience': True}


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe


def start_all(probe, config, parameters):
    nodes = 'dynamics', 'lip_planner', 'simulator'
    return [probe.start(node, HURRIED | parameters, config) for node in nodes]


def resent(samples):
    return len(samples) > 1 and stamp_of(samples[-1]) == stamp_of(samples[-2])


def position(message):
    return np.array([message.point.x, message.point.y, message.point.z])


def test_a_quadruped_walks_the_same_way_however_long_the_others_stall(probe):
    coms = probe.listen(wire.POINT, 'simulator/com')
    samples = probe.listen(wire.JOINT_STATE, 'joint_states')
    dynamics, planner, simulator = start_all(probe, 'go2', {'simulator.course': ['forward']})
    for stalled, count in ((planner, 600), (dynamics, 1200)):
        probe.wait(lambda count=count: len(coms) > count)
        stalled.popen.send_signal(signal.SIGSTOP)
        samples.clear()
        try:
            probe.wait(lambda: resent(samples))
        finally:
            stalled.popen.send_signal(signal.SIGCONT)
    probe.wait(lambda: not simulator.alive)
    assert simulator.popen.returncode == 0, simulator.log

    robot = robots.robot('go2')
    ticks = simulate(robot, robots.parameters('go2'), course(robot, ['forward']))
    expected = {tick.truth.stamp: tick.truth.com for tick in ticks}[stamp_of(coms[-1])]
    assert expected[0] > 0.8
    assert position(coms[-1]) == pytest.approx(expected, abs=0.02)


def test_a_biped_is_steered_by_cmd_vel(probe):
    coms, clock = probe.listen(wire.POINT, 'simulator/com'), probe.listen(wire.CLOCK, '/clock')
    description = probe.listen(wire.STRING, 'robot_description', latched=True)
    # The others take the robot from the simulator, as they would from a driver.
    simulator = probe.start('simulator', {'simulator.await_audience': True}, 'talos')
    for node in ('dynamics', 'lip_planner'):
        probe.start(node, {'feet': [foot.name for foot in robots.robot('talos').feet]})
    steering, command = probe.publisher(wire.TWIST, 'lip_planner/cmd_vel'), Twist()
    command.linear.x = 0.2
    probe.node.create_timer(0.02, lambda: steering.publish(command))
    probe.wait(lambda: not simulator.alive or (coms and position(coms[-1])[0] > 0.5))
    assert simulator.stop() == 0, simulator.log
    assert position(coms[-1])[1:] == pytest.approx([0, robots.robot('talos').com_height], abs=0.12)
    assert 'leg_left_6_joint' in description[0].data
    assert clock[-1].clock.sec >= 2


def test_with_nobody_to_answer_it_resends_and_then_says_so(probe):
    samples = probe.listen(wire.JOINT_STATE, 'joint_states')
    probe.listen(wire.POINT, 'simulator/com')
    simulator = probe.start('simulator', HURRIED | {'simulator.patience': 2}, 'go2')
    probe.wait(lambda: not simulator.alive)
    assert simulator.popen.wait(PATIENCE) == 1
    assert 'No answer on' in simulator.log
    assert 'dynamics/bodies' in simulator.log
    assert 'Traceback' not in simulator.log
    stamps = [stamp_of(sample) for sample in samples]
    assert len(set(stamps)) < len(stamps) < 12
