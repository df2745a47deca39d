"""Each driver's dialect over real topics: from `init` to a passing `check` to good estimates."""

import json
import math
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

UNDER_WAY = 0.02  # m that the CoM has truly moved when the scored part of a walk begins
SCORED_FOR = 24 * SECOND // 10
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


def faults(probe, config, seconds=2):
    """Run `check`. On a busy machine the simulation is slow, so it may ask to listen longer."""
    check = command(probe, 'check', '--json', '--config', config, '--duration', str(seconds))
    probe.wait(lambda: check.poll() is not None)
    if check.returncode == 2 and seconds < 30 and 'too little data' in check.stderr.read():
        return faults(probe, config, 4 * seconds)
    return json.loads(output(probe, check))['faults']


class Walk:
    """Scores the start of a walk, whenever that comes: nodes take up to seconds to connect."""

    def __init__(self):
        self._scorer, self._origin, self._stamps = Scorer(), None, {}
        self.start = None

    def add(self, quantity, true, stamp, values):
        self._scorer.add(quantity, true, stamp, values)
        self._stamps[quantity, true] = stamp
        if true and quantity == 'com' and not self.start:
            self._origin = self._origin or tuple(values[:2])
            if math.dist(values[:2], self._origin) > UNDER_WAY:
                self.start = stamp

    def connected(self):
        return len(self._stamps) == 2 * len(SCORED)

    def done(self):
        return self.start and min(self._stamps.values()) > self.start + SCORED_FOR

    def score(self):
        return self._scorer.score(self.start, self.start + SCORED_FOR)


def plain_score(parameters, speed):
    """Return the score of the same robot with the same sensors, on plain topics."""
    walk = Walk()

    def add(true, source):
        for quantity in SCORED:
            if (values := getattr(source, quantity)) is not None:
                walk.add(quantity, true, source.stamp, values.copy())

    stages = [Stage(0.1), Stage(math.inf, (speed, 0, 0))]
    for tick in simulate(load_robot(parameters), parameters, stages, lambda e: add(False, e)):
        add(True, tick.truth)
        if walk.done():
            return walk.score()


def watch(probe, speed):
    """Subscribe, which starts the simulator. Command a walk once the estimates come too."""
    walk, forward = Walk(), wire.Template(wire.TWIST).write(0, (speed, 0, 0, 0, 0, 0))
    inlets = [
        (quantity, true, wire.Reader(type), Inlet(probe.node, type, topic, depth=10**4))
        for quantity, (type, name) in SCORED.items()
        for true, topic in ((False, f'dynamics/{name}'), (True, f'simulator/{quantity}'))
    ]

    def tend():
        for quantity, true, reader, inlet in inlets:
            for data, _ in iter(inlet.take, None):
                template = reader.template(data)
                walk.add(quantity, true, template.stamp(data), template.numbers(data))
        if walk.connected():
            probe.publisher(wire.TWIST, 'lip_planner/cmd_vel').publish(forward)

    probe.node.create_timer(0.05, tend)
    return walk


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
        plain = plain_score(load_parameters(None, {**values, 'joints.effort_topic': ''}), speed)
        probe.wait(lambda: probe.node.count_publishers('robot_description'))
        init = command(probe, 'init', '--duration', '0.7')
        probe.wait(lambda: init.poll() is not None or probe.node.count_subscribers('joint_states'))
        walk = watch(probe, speed)
        config.write_text(output(probe, init))

        transforms = Inlet(probe.node, wire.TRANSFORMS, '/tf')
        for node in ('dynamics', 'lip_planner'):
            probe.start(node, config=config)
        probe.wait(walk.connected)
        assert faults(probe, config) == []
        probe.wait(walk.done)
        edges = {
            tuple(wire.Template(wire.TRANSFORMS, like=data).texts)
            for data, _ in iter(transforms.take, None)
        }

    # Ours only hangs from the driver's tree, in which every link already has its parent.
    assert edges == {(robots.robot(name).base_link, 'dynamics_odom')}
    score = walk.score()
    assert score.torque_error < 1.2 * plain.torque_error
    # A few touch-downs make up most of this one, so it varies by 6% between plain runs (1 σ).
    assert score.cop_error < 1.35 * plain.cop_error
    assert score.com_error < plain.com_error + 0.005
