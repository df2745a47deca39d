"""`legged-dynamics demo`, run as a user runs it."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from support.ros import PATIENCE

from legged_dynamics.parameters.files import read_values
from legged_dynamics.parameters.writing import Setting, config_text
from legged_dynamics.recording.bag import Bag


@contextmanager
def demo(folder, robot):
    """Run the demo in a process group of its own, and require that it leaves none of it behind."""
    process = subprocess.Popen(
        [sys.executable, '-m', 'legged_dynamics.cli', 'demo', '--robot', robot],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding='utf-8',
        start_new_session=True,
    )
    try:
        yield process
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def own_config(folder, values):
    values = read_values('go2') | {'simulator.course': ['stand']} | values
    text = config_text([], [Setting(*item) for item in values.items()])
    (folder / 'my dög.yaml').write_text(text, 'utf-8')
    return 'my dög.yaml'


def test_a_users_config_is_simulated_without_its_drivers_corrections(tmp_path):
    wiring = {'wrench.FL_foot.scale': -1.0, 'joints.position_scale': 0.01745, 'imu.topic': 'xsens'}
    with demo(tmp_path, own_config(tmp_path, wiring)) as process:
        printed, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors) == (0, '')
    assert len(re.findall(r'^ +[\d.]+  stand .* 0\.31\d ', printed, re.MULTILINE)) == 2
    com, cop, torque, true = map(float, re.findall(r'[\d.]+\d', printed.split('truth:')[1])[:4])
    assert com < 5
    assert cop < 5
    assert torque < 0.15 * true
    folder = tmp_path / 'out' / 'my dög'
    assert 'go2' in (folder / 'report.html').read_text('utf-8')
    with Bag(folder / 'bag') as bag:
        assert 450 < bag.topics['/joint_states'].count <= 500
        assert 'FL_calf_joint' in bag.robot_description()


def test_a_fall_is_a_failure_that_is_still_reported_on(tmp_path):
    push = {'simulator.push.times': [0.3], 'simulator.push.velocity': [0.0, 8.0]}
    with demo(tmp_path, own_config(tmp_path, push)) as process:
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1
    assert re.fullmatch(r'legged-dynamics: .* (fell|strayed) at 0\.\d+ s.*\n', errors)
    assert (tmp_path / 'out' / 'my dög' / 'report.html').exists()


@pytest.mark.parametrize('send', [os.killpg, os.kill], ids=['to the group', 'to the demo alone'])
def test_ctrl_c_leaves_no_process_and_no_file(tmp_path, send):
    with demo(tmp_path, 'single_leg') as process:
        assert any('tread' in line for line in process.stdout)
        send(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, errors) == (130, '')
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ('values', 'named'),
    [({'feet': ['FL_fot']}, 'FL_foot'), ({'planner.height': 3.0}, 'planner.height')],
    ids=['before any node starts', 'in a node'],
)
def test_a_bad_config_gives_one_line(tmp_path, values, named):
    with demo(tmp_path, own_config(tmp_path, values)) as process:
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 2
    assert errors.count('\n') == 1
    assert named in errors
    assert not (tmp_path / 'out').exists()
