"""What `driver` sets, and that the files which a user adds to a driver agree with it."""

import numpy as np
import pytest
import xacro
import yaml
from support import robots
from support.drivers import gazebo_go2, sensor, with_tags

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.parameters.files import SHIPPED
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.drivers import wired

FILES = SHIPPED / 'drivers'


def in_gazebo(urdf, values=None):
    values = {'robot_description': urdf, 'driver': 'gazebo', **(values or {})}
    parameters = load_parameters(None, values)
    return load_robot(parameters), parameters


def test_the_shipped_broadcasters_publish_where_ros2_control_is_heard():
    robot = robots.robot('talos')
    pipeline = Pipeline(robot, robots.parameters('talos', {'driver': 'ros2_control'}), print)
    file = yaml.safe_load((FILES / 'ros2_control_broadcasters.yaml').read_text())
    private = {'IMUSensorBroadcaster': 'imu', 'ForceTorqueSensorBroadcaster': 'wrench'}
    topics = {'joint_states', 'odometry'}
    for name, controller in file['controller_manager']['ros__parameters'].items():
        if topic := private.get(controller['type'].partition('/')[2]):
            topics.add(f'{name}/{topic}')
            assert file[name]['ros__parameters']['frame_id'] in robot.links
    assert set(pipeline.topics) == topics


def test_a_value_that_is_given_beats_the_drivers():
    parameters = load_parameters(None, {'driver': 'ros2_control', 'imu.topic': 'imu'})
    assert parameters.imu.topic == 'imu'
    assert parameters.wrench_topic('left-foot') == 'left_foot_broadcaster/wrench'


def test_the_shipped_macros_and_bridge_give_what_gazebo_is_heard_on(tmp_path):
    feet = [foot.name for foot in robots.robot('go2').feet]
    text = with_tags(
        'go2',
        f'<xacro:include filename="{FILES}/gazebo_sensors.xacro"/>',
        '<xacro:gazebo_body imu_link="imu"/>',
        *(f'<xacro:gazebo_foot foot="{foot}" joint="{foot}_joint"/>' for foot in feet),
    )
    file = tmp_path / 'go2.xacro'
    file.write_text(text.replace('<robot ', '<robot xmlns:xacro="http://ros.org/wiki/xacro" ', 1))
    robot, parameters = in_gazebo(xacro.process_file(str(file)).toxml())
    bridged = yaml.safe_load((FILES / 'gazebo_bridge.yaml').read_text())
    assert {entry['direction'] for entry in bridged} == {'GZ_TO_ROS'}
    assert {entry['topic_name']: entry['ros_type_name'] for entry in bridged} | {
        'odometry': wire.ODOMETRY
    } == Pipeline(robot, parameters, print).topics | {'/clock': wire.CLOCK}
    assert wired(robot, parameters).imu.frame == 'imu'


def test_gazebos_tags_give_topics_axes_signs_and_the_mass_below():
    robot, parameters = in_gazebo(gazebo_go2())
    found = wired(robot, parameters)
    assert {n: (w.topic, w.frame, w.rotation, w.scale) for n, w in found.wrench.items()} == {
        'FL_foot': ('ft/a', 'FL_foot', (0, 0, 0), (1,)),
        'FR_foot': ('ft/b', 'FR_foot', (0, 0, 0), (-1,)),
        'RL_foot': ('ft/c', 'RL_foot', (0.5, -0.7, 2), (1,)),
        'RR_foot': ('ft/d', 'RR_calf', (0, 0, 0), (1,)),
    }
    assert [found.wrench[n].mass_below for n in ('FL_foot', 'RR_foot')] == [0.04, 0.154 + 0.04]
    assert (found.imu.frame, found.imu.rotation) == ('imu', (1.5, 0, 1))
    assert not found.imu.use_orientation
    assert wired(robot, found) == found


def test_the_config_beats_the_tags_and_other_drivers_ignore_them():
    values = {'wrench.FL_foot.topic': 'mine', 'wrench.FR_foot.frame': 'FR_calf'}
    found = wired(*in_gazebo(gazebo_go2(), values)).wrench
    assert (found['FL_foot'].topic, found['FL_foot'].frame) == ('mine', 'FL_foot')
    assert (found['FR_foot'].frame, found['FR_foot'].scale) == ('FR_calf', (1,))
    assert not wired(*in_gazebo(gazebo_go2(), {'driver': 'standard'})).wrench


@pytest.mark.parametrize(
    'pose',
    [
        '<pose degrees="true">0 0 0 0 0 90</pose>',
        '<pose rotation_format="quat_xyzw">0 0 0 0 0 0.70710678 0.70710678</pose>',
    ],
)
def test_a_pose_is_read_in_each_of_its_forms(pose):
    found = wired(*in_gazebo(with_tags('go2', sensor('imu', 'imu', 'imu', pose))))
    assert found.imu.rotation == pytest.approx((0, 0, np.pi / 2), abs=1e-5)


def test_the_parents_axes_are_taken_across_a_fixed_joint():
    inside = '<force_torque><frame>parent</frame></force_torque>'
    urdf = with_tags(
        'go2',
        '<link name="pad"/><joint name="pad_joint" type="fixed"><parent link="FL_foot"/>'
        '<child link="pad"/><origin rpy="0 0 0.4"/></joint>',
        sensor('pad_joint', 'ft', inside=inside),
    )
    feet = ['pad', 'FR_foot', 'RL_foot', 'RR_foot']
    found = wired(*in_gazebo(urdf, {'feet': feet})).wrench['pad']
    assert found.rotation == pytest.approx((0, 0, -0.4))


@pytest.mark.parametrize(
    ('inside', 'message'),
    [
        ('<force_torque><frame>parent</frame></force_torque>', "<frame> to 'child'"),
        ('<pose>0 0 -0.1 0 0 0</pose>', 'off the joint'),
        ('<pose>0 0 0</pose>', 'x y z roll pitch yaw'),
    ],
)
def test_a_sensor_that_would_be_misread_is_refused(inside, message):
    with pytest.raises(LeggedDynamicsError, match=message):
        wired(*in_gazebo(with_tags('go2', sensor('FL_calf_joint', 'ft', inside=inside))))


@pytest.mark.parametrize('frame', ['go2/FL_foot_joint/ft', 'go2::FL_foot_joint::ft'])
@pytest.mark.parametrize('driver', ['gazebo', 'standard'])
def test_a_scoped_frame_is_read_only_from_gazebo(frame, driver):
    pipeline = Pipeline(robots.robot('go2'), robots.parameters('go2', {'driver': driver}), print)
    data = wire.Template(wire.WRENCH, [frame]).write(wire.SECOND, (1, 2, 30, 0, 0, 0))
    pipeline.receive('wrench/FL_foot', data, wire.SECOND)
    stream = pipeline.sensors.wrenches[0]
    assert stream.count == (driver == 'gazebo')
    assert ("'driver: gazebo'" in stream.problem) == (driver == 'standard')
