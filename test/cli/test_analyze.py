import csv
import os
import pty
import re
import subprocess
import sys
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest
from support import robots, urdfs
from support.bags import record, simulated

from legged_dynamics.cli.main import main
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.recording import analysis
from legged_dynamics.recording.analysis import analyze
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.replay import Replay
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.course import Stage

GO2 = ['--config', 'go2']


@pytest.fixture(scope='module')
def walk():
    return simulated(robots.robot('go2'), robots.parameters('go2'), [Stage(2.0, (0.3, 0.0, 1.0))])


@pytest.fixture
def start(walk):
    """Return the walk's first 150 samples."""
    return walk[1][: 6 * 150]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(*arguments):
    """Run the command, and return the columns of its CSV as text."""
    assert main(['analyze', *map(str, arguments), '--out', 'out']) == 0
    with open('out/estimates.csv', encoding='utf-8', newline='') as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, np.array(rows).T, strict=True))


def numbers(columns, pattern, keys='xyz'):
    return np.array([columns[pattern.format(key)] for key in keys], float).T


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_the_columns_are_what_mujoco_saw(tmp_path, walk):
    ticks, messages = walk
    record(tmp_path / 'bag', messages)
    columns, robot = table('bag', *GO2), robots.robot('go2')
    truths, feet = [tick.truth for tick in ticks], [foot.name for foot in robot.feet]

    def error(pattern, truth, keys='xyz'):
        return rms(numbers(columns, pattern, keys) - [truth(each) for each in truths])

    def twist(truth):
        axes = pin.Quaternion(truth.state.base_pose[3:]).matrix()
        return (truth.state.base_twist.reshape(2, 3) @ axes.T).ravel()

    assert list(columns['time']) == [f'{truth.stamp / SECOND:.9f}' for truth in truths]
    assert error('base.{}', lambda truth: truth.state.base_pose[:3]) < 0.005
    assert error('base.q{}', lambda truth: truth.state.base_pose[3:], 'xyzw') < 0.01
    assert error('base.v{}', lambda truth: twist(truth)[:3]) < 0.02
    assert error('base.w{}', lambda truth: twist(truth)[3:]) < 0.02
    assert error('com.{}', lambda truth: truth.com) < 0.005
    assert error('com.v{}', lambda truth: truth.momentum[:3] / robot.mass) < 0.02
    assert error('angular_momentum.{}', lambda truth: truth.momentum[3:]) < 0.02
    assert error('cop.{}', lambda truth: truth.cop) < 0.01
    assert error('torque.{}', lambda truth: truth.torques, robot.joint_names) < 0.6
    assert error('effort.{}', lambda truth: truth.torques, robot.joint_names) < 0.2
    assert error('position.{}', lambda truth: truth.state.positions, robot.joint_names) < 0.001
    assert error('velocity.{}', lambda truth: truth.state.velocities, robot.joint_names) < 0.1
    assert error('contact.{}', lambda truth: truth.contacts, feet) ** 2 < 0.03
    assert set(columns['contact.FL_foot']) == {'0', '1'}
    for axis, name in enumerate('xyz'):
        assert error(f'force.{{}}.{name}', lambda t, a=axis: t.wrenches[:, a], feet) < 2.0
        assert error(f'foot.{{}}.{name}', lambda t, a=axis: t.foot_positions[:, a], feet) < 0.005


@pytest.mark.parametrize(
    ('topic', 'lost', 'kept'),
    [('wrench/FL_foot', 'torque.RR_hip_joint', 'com.z'), ('imu', 'base.x', 'time')],
)
def test_cells_are_empty_while_an_input_is_stale(tmp_path, walk, topic, lost, kept):
    silent = range(SECOND // 4, 3 * SECOND // 4)
    messages = walk[1][: 6 * 500]
    record(tmp_path / 'bag', [(m, t) for m, t in messages if m.topic != topic or t not in silent])
    columns = table('bag', *GO2)
    time, empty = columns['time'].astype(float), columns[lost] == ''
    assert len(time) == 500
    assert empty[(time > 0.4) & (time < 0.74)].all()
    assert not empty[(time < 0.25) | (time > 0.8)].any()
    assert (columns[kept] != '').all()
    assert 'samples have no forces or torques' in (tmp_path / 'out/report.html').read_text('utf-8')


@pytest.mark.parametrize('seed', range(3))
def test_the_columns_do_not_depend_on_how_messages_are_batched(tmp_path, walk, monkeypatch, seed):
    messages = walk[1][: 6 * 300]
    kept = np.random.default_rng(seed).random(len(messages)) > 0.1 * seed
    record(tmp_path / 'bag', compress(messages, kept))
    together = table('bag', *GO2)
    monkeypatch.setattr(analysis, 'BATCH', 1)
    for name, column in table('bag', *GO2).items():
        assert list(column) == list(together[name])


def test_other_topic_names_are_listed_and_then_read_by_their_options(tmp_path, start, capsys):
    record(tmp_path / 'plain', start)
    record(
        tmp_path / 'bag', [(replace(m, topic=f'{m.topic}_raw'), t) for m, t in start], 'sqlite3'
    )
    assert main(['analyze', 'bag', *GO2]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert '--joint-states' in line
    assert '/joint_states_raw (JointState)' in line

    options = ['--joint-states', 'joint_states_raw', '--set', 'imu.topic=/imu_raw']
    for foot in robots.robot('go2').feet:
        options += ['--wrench', f'{foot.name}=wrench/{foot.name}_raw']
    np.testing.assert_equal(table('bag', *GO2, *options), table('plain', *GO2))


def test_a_lone_namespace_is_found_and_one_of_two_is_chosen(tmp_path, start, capsys):
    def within(namespace, messages):
        return [(replace(m, topic=f'{namespace}/{m.topic}'), t) for m, t in messages]

    record(tmp_path / 'plain', start)
    record(tmp_path / 'one', within('lab/left', start))
    record(tmp_path / 'two', within('right', start[:60]) + within('left', start))
    expected = table('plain', *GO2)
    np.testing.assert_equal(table('one', *GO2), expected)
    assert main(['analyze', 'two', *GO2]) == 2
    assert '--namespace' in capsys.readouterr().err
    np.testing.assert_equal(table('two', *GO2, '--namespace', 'left'), expected)


def test_the_robot_comes_from_the_bag_and_its_names_stay_in_their_cells(tmp_path, capsys):
    text = urdfs.quadruped().replace('FL_', '=1+1,&quot;é;')
    parameters = load_parameters(None, {'robot_description': text})
    _, messages = simulated(load_robot(parameters), parameters, [Stage(0.1)])
    write_bag(tmp_path / 'bare', messages)
    assert main(['analyze', 'bare']) == 2
    assert '--urdf' in capsys.readouterr().err
    write_bag(tmp_path / 'bag', messages, text)
    columns = table('bag')
    assert columns['contact.=1+1,"é;foot'][-1] == '1'
    assert all(name[0].isalpha() for name in columns)


def test_a_bag_cut_short_is_analysed_and_both_outputs_say_so(tmp_path, start, capsys):
    file = record(tmp_path / 'bag', start)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert 60 < len(table('bag', *GO2)['time']) < 90
    assert 'cut short' in capsys.readouterr().err
    assert 'cut short' in (tmp_path / 'out/report.html').read_text('utf-8')


def test_a_part_of_the_bag_is_chosen_by_time(tmp_path, start, capsys):
    record(tmp_path / 'bag', start)
    time = table('bag', *GO2, '--from', 0.1, '--to', 0.2)['time']
    assert (time[0], time[-1], len(time)) == ('0.102000000', '0.202000000', 51)
    assert main(['analyze', 'bag', *GO2, '--from', '5']) == 2
    assert 'it lasts 0.3 s' in capsys.readouterr().err


def test_an_output_that_is_in_the_way_is_named_and_nothing_is_written(tmp_path, start, capsys):
    file = record(tmp_path / 'bag', start[:60])
    (tmp_path / 'out' / 'report.html').mkdir(parents=True)
    for out, words in ((file, 'bag.mcap is a file'), ('out', 'report.html is a folder')):
        assert main(['analyze', 'bag', *GO2, '--out', str(out)]) == 2
        assert words in capsys.readouterr().err
    assert os.listdir('out') == ['report.html']


def test_a_fault_heads_the_verdicts(tmp_path, walk, capsys):
    record(tmp_path / 'bag', walk[1][: 6 * 500])
    table('bag', *GO2, '--set', 'wrench.FR_foot.scale:=-1')
    headline, fault, *rest = capsys.readouterr().out.splitlines()
    assert headline.endswith('One fault found.')
    assert 'wrench.FR_foot.scale' in fault
    assert 'cure those first' in rest[1]


def test_a_failed_or_interrupted_run_leaves_things_as_they_were(tmp_path, walk, start, capsys):
    def interrupted(replay, topics):
        yield from list(replay.messages(topics))[: 6 * 600]
        raise KeyboardInterrupt

    def outputs():
        return {path.name: path.read_bytes() for path in (tmp_path / 'out').iterdir()}

    record(tmp_path / 'short', start)
    record(tmp_path / 'bag', walk[1])
    table('short', *GO2)
    before = outputs()
    assert set(before) == {'estimates.csv', 'report.html'}
    for folder in (tmp_path / 'out', tmp_path / 'new' / 'out'):
        assert main(['analyze', 'short', '--config', 'solo12', '--out', str(folder)]) == 2
        assert 'no usable joint sample' in capsys.readouterr().err
        with Bag('bag') as bag, pytest.raises(KeyboardInterrupt):
            analyze(Replay(bag, robots.parameters('go2')), folder, interrupted)
    assert outputs() == before
    assert not (tmp_path / 'new').exists()


def test_a_terminal_shows_progress_and_ros_is_not_loaded(tmp_path, start):
    record(tmp_path / 'bag', start)
    script = (
        'import sys; from legged_dynamics.cli.main import main;'
        "sys.exit(main(['analyze', 'bag', '--config', 'go2']) or 'rclpy' in sys.modules)"
    )
    ours, theirs = pty.openpty()
    environment = {**os.environ, 'TERM': 'xterm'}
    subprocess.run([sys.executable, '-c', script], stderr=theirs, env=environment, check=True)
    assert b'Reading the bag' in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_leg_hop_gives_the_recorded_knee_torque():
    folder = robots.shared('recordings/leg_hop')
    options = ['--set', 'feet=[contact]', '--set', 'base_type=fixed']
    columns = table(folder / 'bag', '--urdf', folder / 'robot.urdf', *options)
    assert len(columns['time']) == 2991
    assert rms(np.diff(numbers(columns, '{}.KFE', ['torque', 'effort']))) < 0.18


def test_icub_walk_keeps_its_cop_under_its_soles():
    folder = robots.shared('recordings/icub_walk')
    options = ['--urdf', folder / 'robot.urdf', '--set', 'feet=[l_sole, r_sole]']
    columns = table(folder / 'bag', *options)
    assert len(columns['time']) == 1188
    assert set(columns['effort.l_knee']) == {''}
    alone = columns['contact.r_sole'] == '0'
    offsets = (numbers(columns, 'cop.{}') - numbers(columns, 'foot.l_sole.{}'))[alone]
    assert alone.sum() > 100
    assert np.percentile(np.linalg.norm(offsets, axis=1), 95) < 0.1


def test_the_manuals_example_gives_the_numbers_of_the_command(tmp_path, start):
    record(tmp_path / 'walk', start)
    manual = (Path(__file__).parents[2] / 'docs' / 'bags.md').read_text('utf-8')
    names = {}
    exec(re.search(r'```python\n(.*?)```', manual, re.S)[1], names)
    expected = table('walk', *GO2)['com.z'].astype(float)
    np.testing.assert_allclose(names['heights'], expected, atol=1e-6)
