"""The bridge as a node of its own, fed by rclpy's serialiser."""

import subprocess
import sys

import numpy as np
import pytest
from support import robots
from support.ros import Probe, stamp_of

from legged_dynamics.ros.transport import message_class
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.unitree import GO, HG

pytest.importorskip('unitree_hg', reason='make test builds test/interfaces')


def publish_standing(probe, type):
    """Publish a level robot at 100 Hz, each of whose motors is at a hundredth of its index."""
    state, publisher = message_class(type)(), probe.publisher(type, 'lowstate')
    state.imu_state.quaternion[0], state.imu_state.accelerometer[2] = 1.0, 9.81
    for index, motor in enumerate(state.motor_state):
        motor.q = index / 100

    def tick():
        state.tick += 10
        publisher.publish(state)

    probe.node.create_timer(0.01, tick)


def test_it_publishes_only_standard_sensor_topics():
    with Probe() as probe:
        joints, imus = (
            probe.listen(wire.JOINT_STATE, 'joint_states'),
            probe.listen(wire.IMU, 'imu'),
        )
        node = probe.start('unitree_bridge', config='g1')
        publish_standing(probe, HG)
        probe.wait(lambda: joints and imus)
        published = probe.wait(
            lambda: (
                'unitree_bridge' in probe.node.get_node_names()
                and probe.node.get_publisher_names_and_types_by_node(
                    'unitree_bridge', probe.namespace
                )
            )
        )
        assert node.stop() == 0
        now = probe.node.get_clock().now().nanoseconds
    topics = {topic.removeprefix(probe.namespace) for topic, _ in published}
    assert topics <= {'/joint_states', '/imu', '/diagnostics', '/rosout', '/parameter_events'}
    assert joints[0].name == list(robots.robot('g1').joint_names)
    assert joints[0].position == pytest.approx(np.arange(29) / 100)
    assert (imus[0].orientation.w, imus[0].header.frame_id) == (1.0, 'imu_in_pelvis')
    assert abs(stamp_of(joints[0]) - now) < 100 * wire.SECOND


def test_beside_a_dynamics_node_that_hosts_one_it_stands_by_and_then_takes_over():
    with Probe() as probe:
        reports = probe.listen('diagnostic_msgs/msg/DiagnosticArray', '/diagnostics')
        joints = probe.listen(wire.JOINT_STATE, 'joint_states')
        coms = probe.listen(wire.POINT, 'dynamics/com')
        dynamics, _ = (
            probe.start(node, {'driver': 'unitree'}, 'go2')
            for node in ('dynamics', 'unitree_bridge')
        )
        publish_standing(probe, GO)
        probe.wait(lambda: coms and any('Standing by' in r.status[0].message for r in reports))
        probe.wait(lambda: len(coms) > 20)  # past the stall in which SciPy is first imported
        start = len(joints)
        probe.wait(lambda: len(joints) > start + 40)
        stamps = {stamp_of(message) for message in joints[start + 20 : start + 40]}
        probe.wait(lambda: stamp_of(coms[-1]) >= max(stamps))
        assert min(np.diff(sorted(stamps))) > 0.009 * wire.SECOND  # each sample once
        assert stamps & set(map(stamp_of, coms))
        assert dynamics.stop() == 0
        end = len(joints)
        probe.wait(lambda: len(joints) > end + 30)


def test_without_unitrees_package_one_line_says_so():
    # An entry of None is how Python marks a module that cannot be imported.
    code = (
        'import sys; sys.modules.update(unitree_go=None, unitree_hg=None);'
        'from legged_dynamics.ros.unitree_bridge_node import main; sys.exit(main())'
    )
    result = subprocess.run([sys.executable, '-c', code], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.count('\n') == 1
    assert 'unitree_go or unitree_hg is not installed' in result.stderr
