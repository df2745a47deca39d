"""robot.launch.py with the simulator as its driver, confined to this machine and one namespace."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetRemap

from legged_dynamics.ros.confinement import local_discovery

# Name: default, description. robot.launch.py's other arguments pass through to it.
ARGUMENTS = {
    'robot': ('', 'A shipped config, a parameter file, or a URDF or xacro file. By default go2.'),
    'namespace': ('sim', 'Namespace of every node and topic.'),
    'rviz': ('false', 'Open rviz2, and start the markers that it shows.'),
}

# A real robot on this machine uses these too, and no namespace moves them.
GLOBAL_TOPICS = ('/clock', '/diagnostics', '/tf', '/tf_static')


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])


def actions(context):
    robot, config, urdf = (
        LaunchConfiguration(name, default='').perform(context)
        for name in ('robot', 'config', 'urdf')
    )
    arguments = {'driver': 'simulator', 'robot_state_publisher': 'true', 'use_sim_time': 'true'}
    if robot or not (config or urdf):
        arguments['urdf' if robot.endswith(('.urdf', '.xacro')) else 'config'] = robot or 'go2'
    nodes = Path(get_package_share_directory('legged_dynamics'), 'launch', 'robot.launch.py')
    confined = [
        *(SetEnvironmentVariable(*variable) for variable in local_discovery().items()),
        *(SetRemap(topic, topic.lstrip('/')) for topic in GLOBAL_TOPICS),
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(str(nodes)), launch_arguments=arguments.items()
        ),
    ]
    return [GroupAction(confined)]
