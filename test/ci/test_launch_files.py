"""The launch files as play_launch reads them, with no ROS install. Run: .ci/run launch

play_launch passes over a misspelt keyword or argument, so each test asserts on what it prints.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml
from support.robots import example

ROOT = Path(__file__).parents[2]
ENVIRONMENTS = Path(os.environ['CI_ENVIRONMENTS'])
PYTHON = ENVIRONMENTS / 'python3.10'

DRIVER = """<launch>
  <arg name="config" default="its_own"/>
  <arg name="port" default="none"/>
  <node pkg="vendor" exec="driver">
    <param name="config" value="$(var config)"/>
    <param name="port" value="$(var port)"/>
  </node>
</launch>"""


@pytest.fixture
def resolve(tmp_path):
    """Return a function that runs play_launch in `tmp_path`, which is also an install prefix."""
    index = tmp_path / 'share/ament_index/resource_index/packages'
    index.mkdir(parents=True)
    (tmp_path / 'lib').mkdir()
    (tmp_path / 'lib/legged_dynamics').symlink_to(Path(sys.executable).parent)
    for package in ('legged_dynamics', 'robot_state_publisher', 'rviz2', 'vendor'):
        (tmp_path / 'share' / package).mkdir()
        (index / package).touch()
    for folder in ('config', 'launch'):
        shutil.copytree(ROOT / folder, tmp_path / 'share/legged_dynamics' / folder)
    # play_launch asks sysconfig for libpython. conda's Python ships one but does not say so.
    library = {'INSTSONAME': 'libpython3.10.so.1.0', 'LIBDIR': f'{PYTHON}/lib'}
    variables = {**sysconfig.get_config_vars(), **library, 'Py_ENABLE_SHARED': 1}
    (tmp_path / 'shared_python.py').write_text(f'build_time_vars = {variables}')
    environment = {
        'AMENT_PREFIX_PATH': str(tmp_path),
        'HOME': str(tmp_path),
        'LD_LIBRARY_PATH': os.pathsep.join([os.environ['LD_LIBRARY_PATH'], library['LIBDIR']]),
        'PATH': f'{PYTHON}/bin',
        'PYTHONPATH': os.pathsep.join([*sys.path, str(tmp_path)]),
        'TMPDIR': str(tmp_path),
        '_PYTHON_SYSCONFIGDATA_NAME': 'shared_python',
    }

    def resolve(file, **arguments):
        command = [ENVIRONMENTS / 'play_launch/bin/play_launch', 'resolve', 'legged_dynamics']
        command += [f'{file}.launch.py', *(f'{k}:={v}' for k, v in arguments.items()), '-o', '-']
        return subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True
        )

    return resolve


@pytest.fixture
def nodes(resolve):
    """Return a function that gives the nodes of a launch by namespace and executable."""

    def nodes(file, **arguments):
        result = resolve(file, **arguments)
        assert result.returncode == 0, result.stderr
        assert 'Could not resolve executable path for legged_dynamics' not in result.stderr
        found = yaml.safe_load(result.stdout)['structure']['nodes']
        assert all(name.endswith('-1') for name in found), 'A node is started twice.'
        return {name.removesuffix('-1'): node for name, node in found.items()}

    return nodes


def test_with_no_arguments_the_robot_is_the_drivers_to_describe(nodes):
    assert set(nodes('robot')) == {'/dynamics_node', '/lip_planner_node'}


@pytest.mark.parametrize('config', ['go2', ROOT / 'config/go2.yaml'])
def test_config_is_a_shipped_name_or_a_path(nodes, config):
    found = nodes('robot', config=config)
    for name in ('/dynamics_node', '/lip_planner_node'):
        assert found[name]['params_files'] == [(ROOT / 'config/go2.yaml').read_text()]
    assert '<link name="FL_foot"' in found['/robot_state_publisher']['params']['robot_description']


def test_arguments_become_parameters(nodes, tmp_path):
    (tmp_path / 'my robot.urdf').symlink_to(example('go2_description/urdf/go2.urdf'))
    found = nodes(
        'robot',
        urdf='my robot.urdf',
        namespace='left',
        frame_prefix='left/',
        joint_states='legs/state',
        efforts='legs/torques',
        imu='imu/data',
        odometry='/odom',
        wrenches='FL_foot=ft/a, RR_foot=/ft/b',
        use_sim_time='True',
    )
    assert found['/left/dynamics_node']['params'] == {
        'urdf': str(tmp_path / 'my robot.urdf'),
        'frame_prefix': 'left/',
        'joints.topic': 'legs/state',
        'joints.effort_topic': 'legs/torques',
        'imu.topic': 'imu/data',
        'odometry.topic': '/odom',
        'wrench.FL_foot.topic': 'ft/a',
        'wrench.RR_foot.topic': '/ft/b',
        'use_sim_time': True,
    }
    publisher = found['/left/robot_state_publisher']
    assert publisher['params']['frame_prefix'] == 'left/'
    assert publisher['remaps'] == [{'from': 'joint_states', 'to': 'legs/state'}]


def test_what_no_argument_sets_is_left_to_the_config(nodes, tmp_path):
    (tmp_path / 'mine.yaml').write_text('/**: {ros__parameters: {use_sim_time: true}}')
    assert nodes('robot', config='mine.yaml')['/dynamics_node']['params'] == {'use_sim_time': True}


def test_nodes_can_be_left_out_and_added(nodes):
    found = nodes('robot', config='go2', planner=False, robot_state_publisher=False, markers=True)
    assert set(found) == {'/dynamics_node', '/marker_node'}


def test_rviz_opens_the_layout_in_the_robots_frames(nodes):
    found = nodes('robot', namespace='left', frame_prefix='left/', rviz='true')
    assert '/left/marker_node' in found
    _, layout, *frame = found['/left/rviz2']['args']
    assert frame == ['-f', 'left/dynamics_odom']
    displays = yaml.safe_load(Path(layout).read_text())['Visualization Manager']['Displays']
    assert [display['TF Prefix'] for display in displays if 'TF Prefix' in display] == ['left']


def test_the_driver_gets_the_namespace_and_its_own_arguments_but_not_ours(nodes, tmp_path):
    (tmp_path / 'share/vendor/driver.launch.xml').write_text(DRIVER)
    uri = 'package://vendor/driver.launch.xml'
    found = nodes('robot', config='go2', namespace='left', driver=uri, port='eth0')
    assert found['/left/driver']['params'] == {'config': 'its_own', 'port': 'eth0'}


@pytest.mark.parametrize('driver', ['ros2_control', 'gazebo', 'unitree'])
def test_one_argument_names_the_kind_of_driver(nodes, driver):
    found = nodes('robot', driver=driver)
    assert set(found) == {'/dynamics_node', '/lip_planner_node'}
    for node in found.values():
        assert node['params'] == {'driver': driver, 'use_sim_time': driver == 'gazebo'}


def test_the_simulation_is_confined(nodes):
    found = nodes('simulation', rviz='true')
    executables = 'simulator_node dynamics_node lip_planner_node marker_node robot_state_publisher'
    assert set(found) == {f'/sim/{name}' for name in [*executables.split(), 'rviz2']}
    for node in found.values():
        assert {'name': 'ROS_AUTOMATIC_DISCOVERY_RANGE', 'value': 'LOCALHOST'} in node['env']
        assert node['params']['use_sim_time'] is True
        for topic in ('clock', 'diagnostics', 'tf', 'tf_static'):
            assert {'from': f'/{topic}', 'to': topic} in node['remaps']


@pytest.mark.parametrize('argument', ['robot', 'config'])
def test_the_simulation_takes_another_robot(nodes, argument):
    simulator = nodes('simulation', **{argument: 'talos'})['/sim/simulator_node']
    assert simulator['params_files'] == [(ROOT / 'config/talos.yaml').read_text()]


def test_the_simulation_takes_a_bare_urdf(nodes):
    urdf = str(example('solo_description/robots/solo12.urdf'))
    simulator = nodes('simulation', robot=urdf)['/sim/simulator_node']
    assert simulator['params']['urdf'] == urdf
    assert 'params_files' not in simulator


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        ({'config': 'go3'}, 'go3: no such file, nor a shipped config'),
        ({'config': 'typo.yaml'}, "typo.yaml: 'fete' is not a parameter. Did you mean 'feet'?"),
        ({'urdf': 'gone.urdf'}, 'gone.urdf: no such file.'),
        ({'config': 'go2', 'wrenches': 'FL_fot=a'}, "Did you mean 'FL_foot'?"),
        ({'wrenches': 'a,b'}, 'must be FOOT=TOPIC'),
        ({'planner': 'of'}, "'planner' is 'of', but must be true or false."),
        ({'driver': 'gone.launch.py'}, 'gone.launch.py: no such launch file.'),
        ({'robot_state_publisher': 'true'}, "Set 'urdf'"),
    ],
)
def test_a_mistake_is_named_and_starts_nothing(resolve, tmp_path, arguments, message):
    (tmp_path / 'typo.yaml').write_text('/**: {ros__parameters: {fete: [a]}}')
    result = resolve('robot', **arguments)
    assert result.returncode != 0
    assert message in result.stderr
    assert not result.stdout
