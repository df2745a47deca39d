"""Each kind of install does the main job from outside the checkout. Run: .ci/run installs

The tests share one environment, in which set-up has installed the package from a git URL. They
run in order, and each after the first replaces that install with its own.
"""

import csv
import os
import shutil
import signal
import subprocess
from pathlib import Path
from statistics import mean

import pytest
from support.robots import shared
from support.ros import PATIENCE, Probe

from legged_dynamics.ros.confinement import local_discovery

ENVIRONMENTS = Path(os.environ['CI_ENVIRONMENTS'])
SOURCE = ENVIRONMENTS / 'source'
NODES = ('dynamics', 'lip_planner', 'marker', 'simulator', 'unitree_bridge')
POINT = 'geometry_msgs/msg/PointStamped'


class Shell:
    """A user's shell in an empty folder, with one environment on its PATH and nothing of ours."""

    def __init__(self, environment, folder):
        self.setup = ''
        self._folder = folder
        self._variables = {
            'HOME': str(folder),
            'PATH': f'{ENVIRONMENTS / environment}/bin:/usr/bin:/bin',
            **{name: os.environ[name] for name in ['ROS_DOMAIN_ID', *local_discovery()]},
            **{name: value for name, value in os.environ.items() if name.startswith('OPENBLAS')},
        }

    def start(self, command, *arguments, **options):
        words = ['bash', '-ec', f'{self.setup}\n{command}', 'bash', *arguments]
        return subprocess.Popen(words, cwd=self._folder, env=self._variables, **options)

    def run(self, command, *arguments):
        process = self.start(command, *arguments, stdout=subprocess.PIPE, text=True)
        output, _ = process.communicate()
        assert process.returncode == 0, output
        return output.strip()


@pytest.fixture
def shell(tmp_path):
    return Shell('with_ros', tmp_path)


def stop(process):
    process.send_signal(signal.SIGINT)
    try:
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()


def carried(package):
    """Return the files under a package's folder, config/ included."""
    return {
        Path(folder, name).relative_to(package)
        for folder, _, names in os.walk(package, followlinks=True)
        for name in names
        if not name.endswith('.pyc')
    }


def assert_does_the_main_job(shell, prefix):
    package = Path(shell.run('python -c "import legged_dynamics as p; print(*p.__path__)"'))
    assert package.is_relative_to(prefix)
    assert carried(package) == carried(SOURCE / 'legged_dynamics')
    assert shell.run('legged-dynamics --version').startswith('legged-dynamics ')
    for node in NODES:
        assert shell.run(f'command -v {node}_node').startswith(str(prefix))

    with Probe() as probe:
        coms = probe.listen(POINT, 'dynamics/com')
        references = probe.listen(POINT, 'lip_planner/cop_reference')
        torques = probe.listen('sensor_msgs/msg/JointState', 'dynamics/estimated_torques')
        for node in ('dynamics', 'lip_planner', 'simulator'):
            options = f'--ros-args -r __ns:={probe.namespace} --params-file go2'
            probe.callback(stop, shell.start(f'exec {node}_node {options}'))
        probe.wait(lambda: min(map(len, (coms, references, torques))) >= 20)

    # A Go2 stands about 0.3 m high, over its centre of pressure, with its weight on its knees.
    com, reference = coms[-1].point, references[-1].point
    assert 0.2 < com.z - reference.z < 0.4
    assert abs(com.x - reference.x) + abs(com.y - reference.y) < 0.1
    efforts = zip(torques[-1].name, torques[-1].effort, strict=True)
    assert 3 < mean(effort for name, effort in efforts if 'calf' in name) < 9


def test_pip_install_from_git(shell):
    assert '@ git+file://' in shell.run('pip freeze | grep -i legged.dynamics')
    assert_does_the_main_job(shell, ENVIRONMENTS / 'with_ros')


def test_wheel(shell):
    shell.run('pip uninstall --yes legged_dynamics')
    shell.run('pip install --no-index "$1"/dist/*.whl', ENVIRONMENTS)
    assert_does_the_main_job(shell, ENVIRONMENTS / 'with_ros')


@pytest.mark.parametrize('option', ['', '--symlink-install'])
def test_colcon(shell, tmp_path, option):
    shell.run('pip uninstall --yes legged_dynamics')
    shell.run('git clone --quiet "$1" src/legged_dynamics', SOURCE)
    shell.run(f'colcon build {option}')
    if not option:
        shutil.rmtree(tmp_path / 'src')
        shutil.rmtree(tmp_path / 'build')
    shell.setup = 'source install/setup.bash'
    assert_does_the_main_job(shell, tmp_path)

    # Where `ros2 run` and `ros2 launch` look.
    query = 'import ament_index_python as a; print(a.get_package_prefix("legged_dynamics"))'
    prefix = Path(shell.run('python -c "$1"', query))
    assert (
        shell.run('command -v legged-dynamics') == f'{prefix}/lib/legged_dynamics/legged-dynamics'
    )
    for folder in ('config', 'launch'):
        assert carried(prefix / 'share/legged_dynamics' / folder) == carried(SOURCE / folder)


def test_the_core_imports_without_ros(tmp_path):
    shell = Shell('without_ros', tmp_path)
    assert 'rclpy' not in shell.run('pip freeze')
    for layer in ('model', 'sensing', 'estimation', 'planning', 'diagnosis', 'pipeline'):
        shell.run(f'python -c "from legged_dynamics.{layer} import *"')


def test_init_and_analyze_work_without_ros(tmp_path):
    shell, recording = Shell('without_ros', tmp_path), shared('recordings/icub_walk')
    shell.run('legged-dynamics init "$1"/robot.urdf > icub.yaml', recording)
    shell.run('legged-dynamics analyze "$1"/bag --config icub.yaml --out out', recording)
    assert '<html' in (tmp_path / 'out/report.html').read_text()
    with (tmp_path / 'out/estimates.csv').open() as file:
        rows = [row for row in csv.DictReader(file) if row['base.x']]
    # In the recording, the robot walks one metre.
    walked = [float(rows[-1][axis]) - float(rows[0][axis]) for axis in ('base.x', 'base.y')]
    assert abs(complex(*walked)) == pytest.approx(1.0, abs=0.2)


def test_a_command_that_needs_what_is_missing_says_so_in_one_line(tmp_path):
    shell = Shell('without_ros', tmp_path)
    for command in ('demo', 'check'):
        process = shell.start(f'legged-dynamics {command}', stderr=subprocess.PIPE, text=True)
        _, message = process.communicate()
        assert process.returncode == 2
        assert len(message.splitlines()) == 1
        assert 'install' in message
