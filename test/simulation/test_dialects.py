"""The simulator's dialects have their drivers' quirks, as read by a deserialiser not ours."""

import numpy as np
import pytest
from support import robots
from support.drivers import gazebo_go2, read, xyz

from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.sensing.unitree import GO, HG
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage


def stand(parameters, seconds=0.2):
    """Return the robot, the last tick, and every message by topic."""
    robot, heard = load_robot(parameters), {}
    for tick in simulate(robot, parameters, [Stage(seconds)]):
        for message in tick.messages:
            heard.setdefault(message.topic, []).append(message)
    return robot, tick, heard


def test_ros2_control_sends_nan_for_what_it_lacks_and_efforts_apart():
    values = {'driver': 'ros2_control', 'joints.effort_topic': 'efforts'}
    values |= {'simulator.sensors.feet': 'one_axis', 'simulator.sensors.velocities': False}
    robot, _, heard = stand(robots.parameters('go2', values))
    joints, efforts = read(heard['joint_states'][-1]), read(heard['efforts'][-1])
    assert joints.name != list(robot.joint_names)
    assert np.isnan([joints.velocity, joints.effort, efforts.position]).all()
    assert np.isfinite([joints.position, efforts.effort]).all()
    assert len(heard['joint_states']) == 5 * len(heard['efforts'])
    assert len(heard['joint_states']) == len(heard['imu_sensor_broadcaster/imu'])
    wrench = read(heard['FL_foot_broadcaster/wrench'][-1]).wrench
    assert np.isnan([*xyz(wrench.force), *xyz(wrench.torque)]).tolist() == [1, 1, 0, 1, 1, 1]


def test_gazebo_has_scoped_frames_zero_efforts_and_an_orientation_from_its_start():
    values = {'robot_description': gazebo_go2(), 'driver': 'gazebo', 'simulator.noise.scale': 0}
    _, tick, heard = stand(load_parameters(None, values))
    joints, imu = read(heard['joint_states'][-1]), read(heard['imu'][-1])
    assert 'FL_foot_joint' in joints.name
    assert joints.effort.tolist() == [0] * 15
    assert imu.header.frame_id == 'go2_description/base/trunk'
    assert abs(imu.orientation.w) == pytest.approx(1, abs=1e-3)
    assert xyz(imu.linear_acceleration) == pytest.approx([0, 9.79, 0.69], abs=0.3)

    flipped, knee = read(heard['ft/b'][-1]), read(heard['ft/d'][-1])
    assert flipped.header.frame_id == 'go2_description/FR_foot_joint/ft_b'
    assert flipped.wrench.force.z < -20
    ground = tick.truth.wrenches[3, :3] - [0, 0, 0.194 * 9.81]
    assert np.linalg.norm(xyz(knee.wrench.force)) == pytest.approx(np.linalg.norm(ground), 1e-4)


@pytest.mark.parametrize(
    ('name', 'type', 'index', 'joint'),
    [('go2', GO, 2, 'FR_calf_joint'), ('g1', HG, 9, 'right_knee_joint')],
)
def test_unitree_sends_one_low_state(name, type, index, joint):
    robot, tick, heard = stand(robots.parameters(name, {'driver': 'unitree'}))
    assert {topic: sent[0].type for topic, sent in heard.items()} == {'lowstate': type}
    state, readings, i = read(heard['lowstate'][-1]), tick.readings, robot.joint_names.index(joint)
    motor = state.motor_state[index]
    assert state.tick == 200
    assert (motor.q, motor.dq, motor.tau_est) == pytest.approx(
        (readings.positions[i], readings.velocities[i], readings.efforts[i])
    )
    assert state.imu_state.quaternion == pytest.approx([1, 0, 0, 0], abs=0.02)
    if type == GO:
        assert (abs(state.foot_force - robot.weight / 4) > 10).all()  # counts, not newtons
