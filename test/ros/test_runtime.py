"""What every node does at start-up, with its parameters and at Ctrl-C."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from support import robots
from support.playing import Player
from support.ros import PATIENCE, Probe, stamp_of

from legged_dynamics.ros.diagnostics import DIAGNOSTICS, Diagnostics
from legged_dynamics.ros.runtime import started
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message, Template
from legged_dynamics.status import Level, Status


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe


def test_a_bad_start_gives_one_line_that_names_the_cause(probe):
    cases = {
        'absent.urdf': ({'urdf': '/nowhere/absent.urdf'}, []),
        "'FL_foot'?": ({'feet': ['FL_fot']}, []),
        "'imu.topic'?": ({'imu.topik': 'imu'}, []),
        "'my imu'": ({'imu.topic': 'my imu'}, []),
        "'dynamics/com'": ({'imu.topic': 'dynamics/com'}, []),
        "'imu'?": ({'imu.frame': 'imuu'}, []),
        '--wrong': ({}, ['--wrong']),
    }
    nodes = {
        words: probe.start('dynamics', values, 'go2', rest)
        for words, (values, rest) in cases.items()
    }
    for words, node in nodes.items():
        assert node.popen.wait(PATIENCE) == 2, node.log
        assert len(node.log.splitlines()) == 1, node.log
        assert words in node.log


def test_a_parameter_file_as_people_write_it_and_the_parameter_services(probe, tmp_path):
    config = tmp_path / 'my robot.yaml'
    config.write_text(
        '/**:\n  ros__parameters:\n    gravity: 10\n    omit_links: []\n'
        '    payload: {position: [0, 0, -0.1]}\n    use_sim_time: true\n'
    )
    description = ['-p', f'robot_description:={robots.robot("go2").urdf}']
    reports = probe.listen(DIAGNOSTICS, '/diagnostics')
    node = probe.start('lip_planner', config=config, arguments=description)

    def get(*names):
        request = GetParameters.Request(names=names)
        return probe.call(GetParameters, 'lip_planner/get_parameters', request).values

    def set_(values):
        changes = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        request = SetParameters.Request(parameters=changes)
        return probe.call(SetParameters, 'lip_planner/set_parameters', request).results

    def on_simulated_time():
        probe.publish([Message('/clock', wire.CLOCK, Template(wire.CLOCK).write(42 * SECOND))])
        return 42 * SECOND in map(stamp_of, reports)

    probe.wait(on_simulated_time)
    gravity, position = get('gravity', 'payload.position')
    assert (gravity.double_value, list(position.double_array_value)) == (10.0, [0.0, 0.0, -0.1])
    taken, fixed, wrong = set_({'planner.step_time': 1, 'gravity': 3.7, 'planner.gait': 'hop!'})
    assert (taken.successful, fixed.successful, wrong.successful) == (True, False, False)
    assert 'planner.gait' in wrong.reason
    assert node.stop(signal.SIGTERM) == 0


def test_the_description_may_come_late_or_early_on_its_topic(probe):
    player, early = Player(probe), probe.start('dynamics')
    player.until_said('dynamics: robot', 'robot_description')
    text = Template(wire.STRING, [robots.robot('go2').urdf]).write(0)
    probe.publisher(wire.STRING, 'robot_description', latched=True).publish(text)
    player.until(lambda: player.torques)
    late = probe.start('lip_planner')
    player.until(lambda: player.references)
    for node in early, late:
        assert node.stop() == 0
        assert 'Traceback' not in node.log


@pytest.mark.parametrize('loaded', ['pinocchio', 'librmw_fastrtps'])
def test_ctrl_c_during_start_up_is_quiet(probe, loaded):
    node = probe.start('dynamics')
    probe.wait(lambda: loaded in Path(f'/proc/{node.popen.pid}/maps').read_text())
    assert node.stop() in (0, -signal.SIGINT)
    assert 'Traceback' not in node.log


def test_a_command_can_be_interrupted_again_once_its_node_has_ended():
    before = signal.getsignal(signal.SIGINT)
    with started('brief'):
        assert signal.getsignal(signal.SIGINT) is not before
    assert signal.getsignal(signal.SIGINT) is before


def test_an_input_that_flaps_for_a_day_logs_a_line_in_ten_minutes(probe, capfd):
    diagnostics, now = Diagnostics(probe.node), 10**9 * SECOND
    for tick in range(0, 24 * 3600, 5):
        diagnostics.report([Status('imu', Level(tick % 2), 'flaps')], now + tick * SECOND)
    assert 140 < capfd.readouterr().err.count('imu: flaps') < 160


@pytest.mark.parametrize('own', ['', 'FASTRTPS', 'FASTDDS'])
def test_the_middleware_takes_our_profile_unless_the_user_has_one(own, tmp_path):
    profile = tmp_path / 'own.xml'
    profile.write_text(
        '<profiles><participant profile_name="own"><rtps/></participant></profiles>'
    )
    given = {f'{own}_DEFAULT_PROFILES_FILE': str(profile)} if own else {}
    script = (
        'import os\nfrom legged_dynamics.ros.runtime import started\nwith started("node"):\n'
        '    print(*(file for name, file in os.environ.items() if "_PROFILES_" in name))'
    )
    environment = {name: value for name, value in os.environ.items() if '_PROFILES_' not in name}
    run = subprocess.run(
        [sys.executable, '-c', script],
        env=environment | given,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    used = Path(run.stdout.strip())  # Fast DDS would print its complaints there too
    assert used == profile if own else used.parent.name == 'profiles' and used.is_file()
    assert own or not run.stderr
