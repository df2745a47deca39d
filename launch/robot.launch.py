"""The nodes beside a robot's driver.

The config and the URDF are checked here first, so a mistake gives one line and starts nothing.
"""

import json
import os
import shlex
import sys
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    Shutdown,
    UnsetLaunchConfiguration,
)
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace
from launch_ros.parameter_descriptions import ParameterValue

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import load_robot
from legged_dynamics.model.packages import locate
from legged_dynamics.parameters import find_config, load_parameters
from legged_dynamics.parameters.files import over_driver, read_values
from legged_dynamics.parameters.tree import DRIVERS
from legged_dynamics.sensing.unitree import LAYOUTS, require_messages

# Name: default, description. An empty value leaves the choice to the config.
ARGUMENTS = {
    'config': ('', 'A parameter file, or the name of a shipped one such as go2.'),
    'urdf': ('', 'Path or package:// URI of a URDF or xacro file.'),
    'namespace': ('', 'Namespace of the nodes, and of the included driver.'),
    'frame_prefix': ('', 'Put before every frame name, such as left/.'),
    'driver': ('', 'ros2_control, gazebo, unitree, or the path or URI of a launch file.'),
    'joint_states': ('', 'The JointState topic.'),
    'efforts': ('', 'A second JointState topic that carries the efforts.'),
    'imu': ('', 'The Imu topic.'),
    'odometry': ('', 'The Odometry topic.'),
    'wrenches': ('', 'The WrenchStamped topics, as FOOT=TOPIC,FOOT=TOPIC.'),
    'planner': ('true', 'Start the planner.'),
    'rviz': ('false', 'Open rviz2, and start the markers that it shows.'),
    'markers': ('false', 'Start the markers alone, for an rviz2 on another machine.'),
    'robot_state_publisher': ('auto', 'true, false, or auto: only if the driver has none.'),
    'use_sim_time': ('', 'true to take the time from /clock.'),
}

# The parameter that an argument sets.
PARAMETERS = {
    'urdf': 'urdf',
    'frame_prefix': 'frame_prefix',
    'joint_states': 'joints.topic',
    'efforts': 'joints.effort_topic',
    'imu': 'imu.topic',
    'odometry': 'odometry.topic',
}

GUARD = shlex.join([sys.executable, '-m', 'legged_dynamics.ros.state_publisher_guard'])


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])


def actions(context):
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    config, overrides = given['config'], overrides_from(given)
    parameters = load_parameters(config, overrides)
    described = parameters.urdf or parameters.robot_description
    robot = load_robot(parameters) if described or given['driver'] == 'simulator' else None
    values = over_driver({**(read_values(config) if config else {}), **overrides})
    configured = values.get('use_sim_time', False)
    simulated = switch(given, 'use_sim_time') if given['use_sim_time'] else configured

    def node(package, executable, files=(), values=None, **options):
        # Typed, or launch would parse each value as YAML.
        texts = {name: ParameterValue(v, value_type=str) for name, v in (values or {}).items()}
        return Node(
            package=package,
            executable=executable,
            namespace=given['namespace'] or None,
            parameters=[*files, {**texts, 'use_sim_time': simulated}],
            output='screen',
            **options,
        )

    files = [str(find_config(config).absolute())] if config else []
    ours = partial(node, 'legged_dynamics', files=files, values=overrides)
    result = [ours('dynamics_node')]
    if parameters.driver == 'unitree':
        require_messages(*LAYOUTS)  # the dynamics node runs the bridge
    if switch(given, 'planner'):
        result.append(ours('lip_planner_node'))
    if switch(given, 'rviz') or switch(given, 'markers'):
        result.append(ours('marker_node'))
    if switch(given, 'rviz'):
        result.insert(0, rviz(node, parameters))  # first, so that without rviz2 nothing starts
    if given['robot_state_publisher'] == 'auto':
        result += [state_publisher(node, robot, parameters, GUARD)] if robot else []
    elif switch(given, 'robot_state_publisher'):
        result.append(state_publisher(node, robot or load_robot(parameters), parameters))
    if given['driver'] == 'simulator':
        result.append(ours('simulator_node', on_exit=Shutdown()))
    elif given['driver'] not in ('', *DRIVERS):
        result.append(driver(given['driver'], given['namespace'], simulated))
    return result


def switch(given, name):
    value = given[name].lower()
    if value not in ('true', 'false', '1', '0'):
        raise ConfigError(f"'{name}' is '{given[name]}', but must be true or false.")
    return value in ('true', '1')


def overrides_from(given):
    overrides = {name: given[argument] for argument, name in PARAMETERS.items() if given[argument]}
    if given['driver'] in DRIVERS:
        overrides['driver'] = given['driver']
    if given['urdf'] and '://' not in given['urdf']:
        overrides['urdf'] = str(Path(given['urdf']).expanduser().absolute())
    for pair in filter(None, given['wrenches'].split(',')):
        foot, separator, topic = pair.partition('=')
        if not separator:
            raise ConfigError(f"'wrenches' holds '{pair}', but must be FOOT=TOPIC,FOOT=TOPIC.")
        overrides[f'wrench.{foot.strip()}.topic'] = topic.strip()
    return overrides


def state_publisher(node, robot, parameters, prefix=None):
    name = 'robot_state_publisher'
    try:
        get_package_share_directory(name)
    except PackageNotFoundError:
        return LogInfo(msg=f"{name} is not installed, so the links' TF is left to the driver.")
    values = {'robot_description': robot.urdf, 'frame_prefix': parameters.frame_prefix}
    remappings = [('joint_states', parameters.joints.topic)]
    return node(name, name, values=values, remappings=remappings, prefix=prefix, exec_name=name)


def rviz(node, parameters):
    layout = Path(get_package_share_directory('legged_dynamics'), 'config', 'legged_dynamics.rviz')
    if prefix := parameters.frame_prefix.rstrip('/'):
        # Only the layout can tell the robot's display its prefix.
        with NamedTemporaryFile(
            'w', prefix='legged_dynamics_', suffix='.rviz', delete=False
        ) as copy:
            text = layout.read_text()
            copy.write(text.replace('TF Prefix: ""', f'TF Prefix: {json.dumps(prefix)}'))
        layout = Path(copy.name)
    # The example robots' meshes come from pip, where rviz2 would not look.
    prefixes = [os.environ['AMENT_PREFIX_PATH']]
    if examples := locate('package://example-robot-data'):
        prefixes.append(str(examples.parents[1]))
    frame = parameters.frame_prefix + (parameters.world_frame or 'dynamics_odom')
    return node(
        'rviz2',
        'rviz2',
        arguments=['-d', str(layout), '-f', frame],
        additional_env={'AMENT_PREFIX_PATH': os.pathsep.join(prefixes)},
    )


def driver(uri, namespace, simulated):
    path = locate(uri)
    if path is None or not path.is_file():
        raise ConfigError(
            f"{uri}: no such launch file. Set 'driver' to {', '.join(DRIVERS)}, or a file's path "
            'or package:// URI.'
        )
    # The driver gets every argument but ours, which would override its own of the same names.
    ours = [name for name in ARGUMENTS if not (simulated and name == 'use_sim_time')]
    return GroupAction(
        [
            *map(UnsetLaunchConfiguration, ours),
            *([PushRosNamespace(namespace)] if namespace else []),
            IncludeLaunchDescription(AnyLaunchDescriptionSource(str(path.absolute()))),
        ]
    )
