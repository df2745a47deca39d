"""`legged-dynamics init --bag`, and `check` and `analyze` on the drivers' bags."""

import csv

import numpy as np
import pytest
from support import bags, drivers, robots

from legged_dynamics.cli.main import main
from legged_dynamics.parameters import load_parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.unitree import GO
from legged_dynamics.sensing.wire import Message, Template
from legged_dynamics.simulation.course import Stage

TALOS = robots.robot('talos')
SOLES = 'left_sole_link', 'right_sole_link'


def joints(topic='joint_states', names=TALOS.joint_names, position=0.1, effort=np.nan):
    numbers = np.repeat([position, effort], len(names))
    data = wire.joint_state(names, 'position', 'effort').write(bags.START, numbers)
    return Message(topic, wire.JOINT_STATE, data)


def framed(type, topic, *frames, value=0.5):
    return Message(topic, type, Template(type, frames).write(bags.START, value))


def wrench(topic, frame):
    return framed(wire.WRENCH, topic, frame)


def description(topic='robot_description'):
    return Message(topic, wire.STRING, Template(wire.STRING, [TALOS.urdf]).write(0))


@pytest.fixture
def init(tmp_path, capfd):
    """Return a function from messages to the config's parameters, its doubts, and its heading."""

    def run(*messages, urdf=(), options=(), status=0):
        drivers.unitree_store()
        bags.record(tmp_path / 'bag', [(message, bags.START) for message in messages])
        assert main(['init', *urdf, '--bag', str(tmp_path / 'bag'), *options]) == status
        printed = capfd.readouterr()
        if status:
            return printed.err
        (tmp_path / 'robot.yaml').write_text(printed.out)
        heading, _, body = printed.out.partition('/**:\n')
        doubts, comment = {}, ''
        for line in map(str.strip, body.splitlines()):
            if not line.startswith('#') and 'GUESS:' in comment:
                doubts[line.partition(':')[0]] = comment
            comment = comment + line[1:] if line.startswith('#') else ''
        wiring = {name: text for name, text in doubts.items() if not name.startswith('foot')}
        return load_parameters(tmp_path / 'robot.yaml'), wiring, heading.replace('\n#', '')

    return run


def test_plain_evidence_needs_no_guess(init):
    found, doubts, heading = init(
        description(),
        joints(),
        joints('torque_sensors', position=np.nan, effort=3.0),
        joints('dynamics/estimated_torques', position=np.nan, effort=3.0),
        framed(wire.IMU, 'base_imu', 'imu_link'),
        framed(wire.ODOMETRY, 'state/odom', 'odom', 'base_link'),
        framed(wire.ODOMETRY, 'dynamics/odometry', 'odom', 'base_link'),
        wrench('ft_1/wrench', 'leg_right_6_link'),
        wrench('ft_2/wrench', 'leg_left_6_link'),
        wrench('left_wrist/wrench', 'wrist_left_ft_link'),
    )
    assert doubts == {}
    assert (found.joints.topic, found.joints.effort_topic) == ('joint_states', 'torque_sensors')
    assert (found.imu.topic, found.odometry.topic) == ('base_imu', 'state/odom')
    assert list(map(found.wrench_topic, SOLES)) == ['ft_2/wrench', 'ft_1/wrench']
    assert (found.driver, found.urdf) == ('standard', '')
    assert 'not used: left_wrist/wrench' in heading


def test_rivals_are_named(init):
    found, doubts, _ = init(
        description(),
        joints('commands', effort=1.0),
        joints(),
        framed(wire.IMU, 'camera/imu', 'rgbd_link'),
        framed(wire.IMU, 'torso/imu', 'imu_link'),
        wrench('l/wrench', SOLES[0]),
        wrench('l/wrench_filtered', SOLES[0]),
    )
    assert (found.joints.topic, found.imu.topic) == ('joint_states', 'torso/imu')
    assert list(map(found.wrench_topic, SOLES)) == ['l/wrench', 'wrench/right_sole_link']
    assert 'commands' in doubts['joints.topic']
    assert 'not commanded' in doubts['joints.effort_topic']
    assert 'camera/imu' in doubts['imu.topic']
    assert 'l/wrench_filtered' in doubts['wrench.left_sole_link.topic']


@pytest.mark.parametrize('frames', [('', ''), ('ati_0', 'ati_1'), (SOLES[0], SOLES[0])])
def test_where_frames_do_not_tell_names_do_and_it_says_so(init, frames):
    found, doubts, _ = init(
        description(), joints(), wrench('L_ft', frames[0]), wrench('R_ft', frames[1])
    )
    assert list(map(found.wrench_topic, SOLES)) == ['L_ft', 'R_ft']
    assert 'Paired by name' in doubts['wrench.right_sole_link.topic']
    assert found.wrench[SOLES[1]].frame == (SOLES[1] if frames[1] else '')


def test_a_foot_left_without_a_sensor_is_marked(init):
    _, _, heading = init(description(), joints(), wrench('left', SOLES[0]))
    assert 'GUESS: no wrench was heard for right_sole_link' in heading


def test_an_imu_in_an_unknown_frame_and_renamed_joints_are_guesses(init):
    names = [name.removesuffix('_joint') for name in TALOS.joint_names]
    found, doubts, _ = init(description(), joints(names=names), framed(wire.IMU, 'imu', 'xsens'))
    assert found.imu.frame == 'imu_link'
    assert "'xsens' is not in the URDF" in doubts['imu.frame']
    assert [found.joint[name].name for name in TALOS.joint_names] == names
    assert sum('paired by spelling' in doubt for doubt in doubts.values()) == 1


@pytest.mark.parametrize(('child', 'value'), [('base_link', 0.0), ('footprint', 0.5)])
def test_odometry_that_would_mislead_is_switched_off(init, child, value):
    odometry = framed(wire.ODOMETRY, 'odometry', 'odom', child, value=value)
    found, _, heading = init(description(), joints(), odometry)
    assert found.odometry.topic == ''
    assert 'odometry is not used' in heading


def test_a_namespace_and_a_frame_prefix_are_found(init):
    found, _, heading = init(
        description('a/robot_description'),
        joints('a/joint_states'),
        framed(wire.IMU, 'a/imu/data', 'a/imu_link'),
        framed(wire.IMU, 'b/imu', 'b/imu_link'),
    )
    assert (found.joints.topic, found.imu.topic) == ('joint_states', 'imu/data')
    assert (found.frame_prefix, found.imu.frame) == ('a/', '')
    assert 'Topics start at /a' in heading


def test_gazebos_sensors_that_the_urdf_lacks_are_guesses(init):
    found, doubts, _ = init(
        description(),
        joints(effort=0.0),
        Message('clock', wire.CLOCK, Template(wire.CLOCK).write(1)),
        framed(wire.IMU, 'imu', 'talos/torso_2_link/imu_sensor'),
        *(wrench(side, f'talos/leg_{side}_6_joint/ft') for side in ('left', 'right')),
    )
    assert (found.driver, found.imu.frame) == ('gazebo', 'imu_link')
    assert found.wrench[SOLES[0]].frame == 'leg_left_6_link'
    assert found.wrench[SOLES[0]].mass_below == pytest.approx(1.62, abs=0.02)
    assert set(doubts) == {f'wrench.{sole}.frame' for sole in SOLES}


@pytest.mark.parametrize(
    ('messages', 'cure'),
    [
        ([joints()], 'init URDF --bag BAG'),
        ([description(), wrench('left', '')], 'No JointState'),
        ([description(), Message('joint_states', wire.JOINT_STATE, b'\0\1')], 'No JointState'),
        ([description(f'{n}/robot_description') for n in 'ab'], '/a, /b. Choose with --namespace'),
    ],
)
def test_what_cannot_be_wired_gives_one_line(init, messages, cure):
    error = init(*messages, status=2)
    assert cure in error
    assert error.count('\n') == 1


@pytest.mark.parametrize('name', ['icub_walk', 'leg_hop'])
def test_the_recordings_are_wired_by_their_frames(name, capfd):
    folder = robots.shared(f'recordings/{name}')
    assert main(['init', str(folder / 'robot.urdf'), '--bag', str(folder / 'bag')]) == 0
    wiring = capfd.readouterr().out.partition('joints.topic')[2]
    assert 'GUESS' not in wiring
    for foot in robots.RECORDED[name]['feet']:
        assert f'wrench.{foot}.topic: wrench/{foot}\n' in wiring


def test_a_slow_low_state_and_another_converter_are_noticed(init):
    data = drivers.serialised(drivers.filled(GO, np.random.default_rng(0)))
    found, doubts, _ = init(
        *(Message(topic, GO, data) for topic in ('lf/lowstate', 'lowstate')),
        joints(names=robots.robot('go2').joint_names),
        urdf=[robots.parameters('go2').urdf],
    )
    assert (found.driver, found.unitree.topic, found.imu.frame) == ('unitree', 'lowstate', 'imu')
    assert found.unitree.motors[3] == 'FL_hip_joint'
    assert list(doubts) == ['driver']


@pytest.mark.parametrize('name', ['go2', 'g1'])
def test_check_and_analyze_read_low_state_with_no_option(name, tmp_path):
    robot, parameters = robots.robot(name), robots.parameters(name, {'driver': 'unitree'})
    ticks, messages = bags.simulated(robot, parameters, [Stage(1.5, (0.1, 0, 0))])
    jitter = np.random.default_rng(0).integers(0, bags.PERIOD, len(messages)).tolist()
    drivers.unitree_store()
    arrivals = [(m, bags.START + t + late) for (m, t), late in zip(messages, jitter, strict=True)]
    bag = str(bags.record(tmp_path / 'bag', arrivals))
    assert main(['check', bag, '--config', name]) == 0
    assert main(['analyze', bag, '--config', name, '--out', str(tmp_path / 'out')]) == 0
    with (tmp_path / 'out/estimates.csv').open() as file:
        forces = [float(row[f'force.{robot.feet[0].name}.z']) for row in csv.DictReader(file)]
    error = forces - np.array([tick.truth.wrenches[0, 2] for tick in ticks])
    assert np.sqrt(np.mean(error[50:] ** 2)) < 0.02 * robot.weight
