"""`legged-dynamics init`."""

import pytest
import yaml
from numpy.testing import assert_allclose
from support import robots, urdfs
from support.urdfs import biped, joint, link, quadruped

from legged_dynamics.cli.main import main
from legged_dynamics.model import Dynamics, load_robot
from legged_dynamics.parameters import load_parameters


@pytest.fixture
def init(tmp_path, capfd):
    """Return a function that runs the command, and gives its output and that config's robot."""

    def run(urdf, *options):
        assert main(['init', str(urdf), *options]) == 0
        printed = capfd.readouterr()
        assert not printed.err
        config = tmp_path / 'elsewhere' / 'robot.yaml'
        config.parent.mkdir(exist_ok=True)
        config.write_text(printed.out, encoding='utf-8')
        return printed.out, load_robot(load_parameters(config))

    return run


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Return a function that saves a URDF, and gives its relative path."""
    monkeypatch.chdir(tmp_path)

    def save(text, name='my robot: #1.urdf'):
        (tmp_path / name).write_text(text, encoding='utf-8')
        return name

    return save


def assert_same(robot, other):
    assert [(f.name, f.flat) for f in robot.feet] == [(f.name, f.flat) for f in other.feet]
    for foot, twin in zip(robot.feet, other.feet, strict=True):
        assert_allclose([*foot.size, foot.radius], [*twin.size, twin.radius], atol=4e-4)
    assert_allclose(robot.standing, other.standing, atol=2e-3)
    assert_allclose(Dynamics(robot).foot_positions, Dynamics(other).foot_positions, atol=5e-4)


@pytest.mark.parametrize(
    'name',
    [
        'go2_description/urdf/go2.urdf',
        'anymal_b_simple_description/robots/anymal-kinova.urdf',
        'human_description/robots/human.urdf',
        'romeo_description/urdf/romeo.urdf',
        'talos_data/robots/talos_reduced.urdf',
        'h1',
        'nao',
        'phantomx',
        'icub_walk',
        'leg_hop',
    ],
)
def test_the_config_loads_back_to_the_same_robot_with_its_guesses_marked(init, name):
    found = robots.robot(name)
    text, robot = init(robots.parameters(name).urdf)
    assert_same(robot, found)
    assert text.count('GUESS') == len(found.guesses) + (not found.floating)
    assert robot.guesses == ()
    assert len(text.splitlines()) < 45


def test_a_tilted_sole_loads_back_too(init, saved):
    text, robot = init(saved(biped(rpy='0 0.3 0')))
    assert 'foot.left_foot.tilt' in text
    assert_same(robot, urdfs.load(biped(rpy='0 0.3 0')))


@pytest.mark.parametrize(
    'name', ['no', '1e3', '007', 'a: b, [c] #d', '脚.é', '&quot;\\n&#10;urdf: x', '*x', ' ~ ']
)
def test_names_from_the_urdf_stay_text(init, saved, name):
    urdf = quadruped().replace('FL_foot"', f'{name}"').replace('FL_shin_joint', name)
    urdf = urdf.replace('name="test"', f'name="{name}"').replace('sphere radius', 'mesh filename')
    text, robot = init(saved(urdf))
    name = name.replace('&quot;', '"').replace('&#10;', '\n')
    assert name in robot.joint_names
    assert name in yaml.safe_load(text)['/**']['ros__parameters']['feet']
    assert_same(robot, urdfs.load(urdf))


def test_a_package_uri_is_kept(init):
    uri = 'package://example-robot-data/robots/go1_description/urdf/go1.urdf'
    assert f'    urdf: {uri}\n' in init(uri)[0]


def test_a_robot_tied_to_the_world_is_marked_until_the_option_settles_it(init, saved):
    urdf = saved(quadruped(link('world', 0), joint('world', 'base')))
    text, robot = init(urdf)
    assert robot.floating and "GUESS: The URDF joins 'base' to the world" in text
    text, robot = init(urdf, '--base-type', 'fixed')
    assert not robot.floating and 'GUESS' not in text


def test_an_unusual_base_is_pointed_out(init):
    assert (
        "the +y of 'middle_pelvis' up"
        in init(robots.example('human_description/robots/human.urdf'))[0]
    )
    assert 'toes point backwards' in init(robots.example('icub_description/robots/icub.urdf'))[0]


def test_where_the_feet_cannot_be_told_it_lists_candidates_for_the_option(init, capfd):
    urdf = robots.example('finger_edu_description/robots/finger_edu.urdf')
    assert main(['init', str(urdf)]) == 2
    printed = capfd.readouterr()
    assert not printed.out and printed.err.count('\n') == 1
    assert 'Candidates: finger_tip_link' in printed.err and '--feet' in printed.err
    _, robot = init(urdf, '--feet', 'finger_tip_link', '--base-type', 'fixed')
    assert robot.feet[0].name == 'finger_tip_link'
