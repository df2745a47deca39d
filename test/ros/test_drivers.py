"""Each driver's dialect over real topics: from `init` to a passing `check` to good estimates."""

import json
import subprocess
import sys

import pytest
from support import drivers, robots
from support.ros import Probe

from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.ros.transport import Inlet
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.score import Scorer

SPAN = SECOND // 2, 2 * SECOND  # of simulated time, for the scores
SCORED = {
    'com': (wire.POINT, 'com'),
    'cop': (wire.POINT, 'cop'),
    'torques': (wire.JOINT_STATE, 'estimated_torques'),
}


def command(probe, *words):
    words = [sys.executable, '-m', 'legged_dynamics.cli', *words, '--namespace', probe.namespace]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    probe.callback(process.communicate)
    probe.callback(process.kill)
    return process


def output(probe, process):
    probe.wait(lambda: process.poll() is not None)
    printed = process.stdout.read()
    assert process.returncode == 0, printed + process.stderr.read()
    return printed


def faults(probe, config, meanwhile, seconds=2):
    """Run `check`. On a busy machine the simulation is slow, so it may ask to listen longer."""
    check = command(probe, 'check', '--json', '--config', config, '--duration', str(seconds))
    probe.wait(lambda: (meanwhile(), check.poll())[1] is not None)
    if check.returncode == 2 and seconds < 30 and 'too little data' in check.stderr.read():
        return faults(probe, config, meanwhile, 4 * seconds)
    return json.loads(output(probe, check))['faults']


def plain_score(parameters, speed):
    """Return the score of the same robot with the same sensors, on plain topics."""
    scorer = Scorer()

    def add(true, source):
        for quantity in SCORED:
            if (values := getattr(source, quantity)) is not None:
                scorer.add(quantity, true, source.stamp, values.copy())

    stages = [Stage(SPAN[1] / SECOND, (speed, 0, 0))]
    for tick in simulate(load_robot(parameters), parameters, stages, lambda e: add(False, e)):
        add(True, tick.truth)
    return scorer.score(*SPAN)


class Scoring:
    """Reads the estimates and the truth. Its subscriptions are what starts the simulator."""

    def __init__(self, probe):
        self.scorer, self.stamp = Scorer(), 0
        self._inlets = [
            (quantity, true, wire.Reader(type), Inlet(probe.node, type, topic, depth=10**4))
            for quantity, (type, name) in SCORED.items()
            for true, topic in ((False, f'dynamics/{name}'), (True, f'simulator/{quantity}'))
        ]

    def done(self):
        for quantity, true, reader, inlet in self._inlets:
            for data, _ in iter(inlet.take, None):
                template = reader.template(data)
                self.stamp = max(self.stamp, template.stamp(data))
                self.scorer.add(quantity, true, template.stamp(data), template.numbers(data))
        return self.stamp > SPAN[1]


CASES = {
    'ros2_control': ('talos', 0.1, {'joints.effort_topic': 'torque_sensors/joint_states'}),
    'gazebo': ('go2', 0.3, {}),
    'unitree': ('go2', 0.3, {'simulator.sensors.feet': 'one_axis'}),
}


@pytest.mark.parametrize('driver', CASES)
def test_from_init_to_estimates_as_good_as_on_plain_topics(driver, tmp_path):
    name, speed, values = CASES[driver]
    if driver == 'unitree':
        pytest.importorskip('unitree_go', reason='make test builds test/interfaces')
    urdf, config = tmp_path / 'robot.urdf', tmp_path / 'robot.yaml'
    urdf.write_text(drivers.gazebo_go2() if driver == 'gazebo' else robots.robot(name).urdf)
    # No URDF tells the rotors' inertia, so here the robot has none and `init` has the whole truth.
    values = {**values, 'urdf': str(urdf), 'simulator.await_audience': True}

    with Probe() as probe:
        probe.start('simulator', {**values, 'driver': driver, 'simulator.patience': 300})
        probe.wait(lambda: probe.node.count_publishers('robot_description'))
        init = command(probe, 'init', '--duration', '0.7')
        plain = plain_score(load_parameters(None, {**values, 'joints.effort_topic': ''}), speed)
        probe.wait(lambda: init.poll() is not None or probe.node.count_subscribers('joint_states'))
        scoring = Scoring(probe)
        config.write_text(output(probe, init))

        transforms = Inlet(probe.node, wire.TRANSFORMS, '/tf')
        steering = probe.publisher(wire.TWIST, 'lip_planner/cmd_vel')
        forward = wire.Template(wire.TWIST).write(0, (speed, 0, 0, 0, 0, 0))
        probe.node.create_timer(0.05, lambda: steering.publish(forward))
        for node in ('dynamics', 'lip_planner'):
            probe.start(node, config=config)
        probe.wait(lambda: scoring.done() or scoring.stamp > SECOND // 10)
        assert faults(probe, config, scoring.done) == []
        probe.wait(scoring.done)
        edges = {
            tuple(wire.Template(wire.TRANSFORMS, like=data).texts)
            for data, _ in iter(transforms.take, None)
        }

    # Ours only hangs from the driver's tree, in which every link already has its parent.
    assert edges == {(robots.robot(name).base_link, 'dynamics_odom')}
    score = scoring.scorer.score(*SPAN)
    assert score.torque_error < 1.2 * plain.torque_error
    assert score.cop_error < 1.2 * plain.cop_error
    assert score.com_error < plain.com_error + 0.005
