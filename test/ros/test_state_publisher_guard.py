"""robot_state_publisher starts only where the driver has none. `echo` stands in for it."""

import shutil
import subprocess
import sys

from support.ros import Probe

JOINT_STATE = 'sensor_msgs/msg/JointState'


def guarded(probe):
    """Return what the guarded command printed, beside a driver whose topic is remapped."""
    probe.publisher(JOINT_STATE, 'legs')
    command = [sys.executable, '-m', 'legged_dynamics.ros.state_publisher_guard']
    command += [shutil.which('echo'), '--ros-args', '-r', f'__ns:={probe.namespace}']
    process = subprocess.Popen([*command, '-r', 'joint_states:=legs'], stdout=subprocess.PIPE)
    probe.callback(process.kill)
    probe.wait(lambda: process.poll() is not None)
    assert process.returncode == 0
    return process.communicate()[0]


def test_it_starts_beside_a_driver_that_publishes_only_a_sensors_frame():
    with Probe() as probe:
        probe.publisher('tf2_msgs/msg/TFMessage', '/tf_static', latched=True)
        assert guarded(probe).endswith(b' -r joint_states:=legs\n')


def test_it_gives_way_to_a_node_that_turns_the_joint_states_into_tf():
    with Probe() as probe:
        probe.listen(JOINT_STATE, 'legs')
        probe.publisher('tf2_msgs/msg/TFMessage', '/tf_static', latched=True)
        assert guarded(probe) == b''
