"""URDFs as vendors ship them and as people save them."""

import re
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import robots, urdfs
from support.urdfs import X, Y, Z, joint, link, load, quadruped

from legged_dynamics.errors import ConfigError, UrdfError
from legged_dynamics.model import Dynamics, load_robot
from legged_dynamics.model.description import MAX_JOINTS, MAX_LINKS
from legged_dynamics.model.reading import MAX_BYTES
from legged_dynamics.parameters import load_parameters

PLAIN = quadruped()
ACCENTED = PLAIN.replace('FL_', 'pé_')

XACRO = """<robot name="test" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="m" value="2.5"/>
  <xacro:include filename="$(find my_legs)/legs.xacro"/>
  <link name="base"><inertial><mass value="${2 * m}"/></inertial></link>
</robot>"""


def from_file(path, **values):
    return load_robot(load_parameters(None, {'urdf': str(path), **values}))


def declared(encoding, text):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'


def assert_plain(robot):
    assert robot.mass == pytest.approx(11.2)
    assert robot.leg_length == pytest.approx(0.42)
    assert len(robot.feet) == 4 and len(robot.joint_names) == 12


@pytest.mark.parametrize(
    'saved',
    [
        ACCENTED.encode(),
        ACCENTED.encode('utf-8-sig'),
        ACCENTED.replace('\n', '\r\n').encode(),
        declared('ISO-8859-1', ACCENTED).encode('latin-1'),
        declared('windows-1252', ACCENTED).encode('cp1252'),
        declared('UTF-16', ACCENTED).encode('utf-16'),
        ('\n  ' + declared('UTF-8', ACCENTED)).encode(),
    ],
    ids=['utf-8', 'bom', 'crlf', 'latin-1', 'cp1252', 'utf-16', 'blank first line'],
)
def test_a_file_gives_the_same_robot_however_it_was_saved(tmp_path, saved):
    path = tmp_path / 'my röbot (1).urdf'
    path.write_bytes(saved)
    robot = from_file(path)
    assert_plain(robot)
    assert 'pé_foot' in [foot.name for foot in robot.feet]
    assert 'pé_hip_joint' in robot.joint_names
    assert_plain(load(robot.urdf))
    assert_plain(from_file(path.as_uri()))


def test_a_description_whose_text_kept_its_mark_and_declaration_is_read():
    assert 'pé_foot' in load('\ufeff' + declared('ISO-8859-1', ACCENTED)).links


def test_link_names_need_not_be_topic_names_and_may_be_those_of_joints():
    text = PLAIN.replace('FL_foot', '1st foot/&lt;é&gt;').replace('FR_foot_joint', 'FR_foot')
    robot = load(text.replace('HL_hip_joint', 'root_joint'))
    assert_plain(robot)
    assert robot.model.frames[robot.frame('1st foot/<é>')].name == '1st foot/<é>'
    assert robot.model.frames[robot.frame('FR_foot')].type.name == 'BODY'


@pytest.mark.parametrize(
    ('old', 'new', 'message'),
    [
        ('"5.0"', '"1,5"', 'link \'base\' has <mass value="1,5">. Write one number'),
        ('"5.0"', '"${m}"', 'Expand it with xacro'),
        ('"5.0"', '"5 kg"', 'Write one number'),
        ('"5.0"', '"nan"', 'Write one number'),
        ('"5.0"', '"1e300"', 'too large'),
        ('"5.0"', '""', 'Write one number'),
        ('"5.0"', '"-5"', 'has a mass of -5 kg'),
        ('<mass value="5.0"/>', '<mass valeu="5.0"/>', "link 'base' has an <inertial> with no"),
        ('ixx="0.02"', 'ixx="0,02"', "link 'base' has <inertia ixx="),
        ('"0.2 0.1 0"', '"0.2, 0.1, 0"', "joint 'FL_hip_joint' has <origin xyz="),
        ('"0.2 0.1 0"', '"0.2 0.1"', 'Write 3 numbers'),
        ('upper="-0.5"', 'upper="-0,5"', "joint 'FL_shin_joint' has <limit upper="),
        ('radius="0.02"', 'radius="0,02"', "link 'FL_foot' has <sphere radius="),
        ('<axis xyz="1 0 0"', '<axis xyz="0 0 0"', 'axis of length zero'),
        ('"revolute"', '"revolut"', "Did you mean 'revolute'?"),
        ('<parent link="base"', '<parent link="bsae"', "Did you mean 'base'?"),
        ('<parent link="base"/>', '', 'lacks its <parent'),
        ('<link name="base"', '<link', '<link> number 1 has no name'),
        ('</robot>', link('base') + '</robot>', "two links are named 'base'"),
        ('</robot>', link('spare') + '</robot>', "link 'spare' is not joined"),
        ('</robot>', joint('FL_foot', 'base') + '</robot>', 'is not joined'),
        ('<child link="FR_foot"', '<child link="FL_foot"', 'Closed chains are not supported'),
        ('"fixed"', '"floating"', "'FL_foot' hangs on a floating joint"),
        ('</robot>', '<xacro:leg side="1"/></robot>', 'unexpanded xacro'),
        ('</robot>', '', 'not valid XML: no element found: line'),
        (PLAIN, '<sdf/>', 'not a URDF'),
        (PLAIN, '<robot name="none"/>', 'no links'),
        (PLAIN, urdfs.urdf(link('base')), 'no moving joints'),
        (PLAIN, re.sub('<inertial>.*?</inertial>', '', PLAIN), 'have no mass'),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_refused_in_one_line_that_names_it(capfd, old, new, message):
    assert old in PLAIN
    with pytest.raises(UrdfError, match='^robot_description: .*' + re.escape(message)) as error:
        load(PLAIN.replace(old, new, 1))
    assert '\n' not in str(error.value)
    assert capfd.readouterr() == ('', '')


def test_a_file_that_cannot_be_read_is_refused_by_name(tmp_path):
    (tmp_path / 'empty.urdf').touch()
    (tmp_path / 'ansi.urdf').write_bytes(ACCENTED.encode('cp1252'))
    (tmp_path / 'gbk.urdf').write_text(declared('GBK', PLAIN))
    for name, message in [
        ('gone.urdf', "no such file. Set 'urdf'"),
        ('empty.urdf', 'it is empty'),
        ('ansi.urdf', 'save it as UTF-8'),
        ('gbk.urdf', 'save it as UTF-8'),
        ('', 'Is a directory'),
    ]:
        with pytest.raises(UrdfError, match=f'^{re.escape(str(tmp_path / name))}: .*{message}'):
            from_file(tmp_path / name)
    with pytest.raises(ConfigError, match="Set 'urdf'"):
        load('')


def test_what_is_past_the_limits_is_refused(tmp_path):
    (tmp_path / 'big.urdf').write_text(PLAIN + ' ' * MAX_BYTES)
    with pytest.raises(UrdfError, match='limit of 10 MB'):
        from_file(tmp_path / 'big.urdf')
    for count, axis in (MAX_JOINTS, Z), (MAX_LINKS, None):
        more = (joint('base', f'a{n}', axis=axis) + link(f'a{n}') for n in range(count))
        with pytest.raises(UrdfError, match='past the limits of 250 and 2000'):
            load(quadruped(*more))


def test_what_other_tools_added_is_passed_over_in_silence(capfd):
    visual = (
        '<visual><geometry><mesh filename="package://gone/a.stl"/></geometry><material/></visual>'
    )
    gazebo = '<gazebo><sensor:camera name="undeclared prefix"/></gazebo><material/>'
    transmission = '<transmission><joint name="FL_hip_joint"/></transmission>'
    assert_plain(load(quadruped(gazebo, transmission).replace('</link>', visual + '</link>')))
    assert capfd.readouterr() == ('', '')


@pytest.fixture
def package(tmp_path):
    """Return the folder of a package that holds `legs.xacro` and `plain.urdf`."""
    folder = tmp_path / 'my install' / 'share' / 'my_legs'
    folder.mkdir(parents=True)
    (folder / 'plain.urdf').write_text(PLAIN)
    (folder / 'legs.xacro').write_text(PLAIN.replace(link('base', 5.0), ''))
    return folder


@pytest.mark.parametrize(('variable', 'up'), [('AMENT_PREFIX_PATH', 1), ('ROS_PACKAGE_PATH', 0)])
def test_a_package_is_found_in_a_sourced_workspace(package, monkeypatch, tmp_path, variable, up):
    (tmp_path / 'robot.urdf').write_text(XACRO)
    with pytest.raises(UrdfError, match='Source the workspace'):
        from_file('package://my_legs/plain.urdf')
    with pytest.raises(UrdfError, match="package 'my_legs' not found"):
        from_file(tmp_path / 'robot.urdf')
    monkeypatch.setenv(variable, f'{tmp_path / "other"}:{package.parents[up]}')
    assert_plain(from_file('package://my_legs/plain.urdf'))
    assert_plain(from_file(tmp_path / 'robot.urdf'))


def test_with_no_ros_a_package_is_found_above_the_file_or_among_pips(package, monkeypatch):
    monkeypatch.delenv('AMENT_PREFIX_PATH', raising=False)
    (package / 'urdf').mkdir()
    (package / 'urdf' / 'robot.xacro').write_text(XACRO)
    assert_plain(from_file(package / 'urdf' / 'robot.xacro'))
    prefix = package.parents[1].rename(package.parents[2] / 'cmeel.prefix')
    monkeypatch.setattr(sys, 'path', [*sys.path, str(prefix.parent)])
    assert_plain(from_file('package://my_legs/plain.urdf'))


def test_a_xacro_file_that_does_not_expand_is_refused_in_one_line(package, capfd):
    (package / 'robot.xacro').write_text(XACRO.replace('2 * m', '2 * typo'))
    with pytest.raises(UrdfError, match=r'^[^\n]*xacro cannot expand it: [^\n]*typo[^\n]*$'):
        from_file(package / 'robot.xacro')
    assert capfd.readouterr() == ('', '')


def rail():
    text = link('origin', 0) + joint('origin', 'slide', axis=X, kind='prismatic')
    return text + link('slide', 0) + joint('slide', 'base', axis=Y)


@pytest.mark.parametrize(
    ('world', 'doubted'),
    [
        (link('world', 0) + joint('world', 'base', '1 2 3', rpy='0 0 1'), True),
        (link('world', 0) + joint('world', 'base', '1 2 3', kind='floating'), False),
        (link('odom', 0.001) + joint('odom', 'base', kind='floating'), False),
        (rail(), True),
    ],
    ids=['fixed', 'floating', 'floating from a placeholder', 'rail'],
)
def test_a_world_in_the_file_does_not_reach_a_floating_base(world, doubted):
    robot, plain = load(quadruped(world)), load(PLAIN)
    state = robots.random_state(plain, np.random.default_rng(0))
    assert (robot.base_link, robot.joint_names) == ('base', plain.joint_names)
    assert ('base_type' in robot.guessed) == doubted
    assert_allclose(Dynamics(robot, state).mass_matrix, Dynamics(plain, state).mass_matrix)
    assert_allclose(Dynamics(robot, state).com, Dynamics(plain, state).com)


def test_a_massless_root_stays_the_base_as_it_is_the_root_of_tf():
    robot = load(quadruped(link('base_link', 0), joint('base_link', 'base', '0 0 0.1')))
    assert_plain(robot)
    assert robot.base_link == 'base_link'
    assert robot.standing_height == pytest.approx(load(PLAIN).standing_height - 0.1)


@pytest.mark.parametrize('kind', ['fixed', 'floating'])
def test_a_fixed_base_keeps_the_mass_of_its_trunk(kind):
    world = link('world', 0) + joint('world', 'base', '0 0 1', kind=kind)
    robot = load(quadruped(world), base_type='fixed')
    state = robot.standing_state()
    state.positions[:] = 0.0
    assert_plain(robot)
    assert robot.nv == 12
    drop = 4 * (0.8 * 0.1 + 0.2 * 0.3 + 0.05 * 0.4) / 11.2
    assert_allclose(Dynamics(robot, state).com, [0.0, 0.0, 1.0 - drop], atol=1e-12)


def test_an_impossible_inertia_is_loaded_as_written_for_check_to_name():
    robot = load(PLAIN.replace('ixx="0.02"', 'ixx="9"', 1))
    assert robot.model.inertias[1].inertia[0, 0] == 9.0
