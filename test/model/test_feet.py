"""Feet, their geometry and a standing pose, from the URDF alone."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import robots, urdfs
from support.link_by_link import LinkByLink
from support.urdfs import X, Y, Z, biped, chain, joint, link, load, quadruped

from legged_dynamics.errors import UrdfError
from legged_dynamics.model import Dynamics, load_robot
from legged_dynamics.parameters import load_parameters

UNITREE = 'FL_foot FR_foot RL_foot RR_foot'
ANYMAL = 'LF_FOOT LH_FOOT RF_FOOT RH_FOOT'
SOLO = 'FL_FOOT FR_FOOT HL_FOOT HR_FOOT'
SOLES = 'l_sole r_sole'
TALOS = 'left_sole_link right_sole_link'
G1 = 'left_ankle_roll_link right_ankle_roll_link'

# Every legged URDF of example-robot-data and of ../shared, with its feet.
BALLS = {
    'a1_description/urdf/a1.urdf': UNITREE,
    'anymal_b_simple_description/robots/anymal.urdf': ANYMAL,
    'anymal_b_simple_description/robots/anymal-kinova.urdf': ANYMAL,
    'anymal_c_simple_description/urdf/anymal.urdf': ANYMAL,
    'b1_description/urdf/b1.urdf': UNITREE,
    'b1_description/urdf/b1-z1.urdf': UNITREE,
    'bolt_description/robots/bolt.urdf': 'FL_FOOT FR_FOOT',
    'go1_description/urdf/go1.urdf': UNITREE,
    'go2_description/urdf/go2.urdf': UNITREE,
    'hyq_description/robots/hyq_no_sensors.urdf': 'lf_foot lh_foot rf_foot rh_foot',
    'laikago_description/urdf/laikago.urdf': UNITREE,
    'quadruped_description/urdf/quadruped.urdf': 'BL_contact BR_contact FL_contact FR_contact',
    'solo_description/robots/solo.urdf': SOLO,
    'solo_description/robots/solo12.urdf': SOLO,
    'aliengo': UNITREE,
    'phantomx': 'tibia_lf tibia_lm tibia_lr tibia_rf tibia_rm tibia_rr',
}
FLAT = {
    'alexander_description/urdf/alexander_v1.lowerBodyOnly.urdf': 'LEFT_FOOT RIGHT_FOOT',
    'g1_description/urdf/g1_29dof_rev_1_0.urdf': G1,
    'g1_description/urdf/g1_29dof_with_hand_rev_1_0.urdf': G1,
    'human_description/robots/human.urdf': 'left_foot right_foot',
    'icub_description/robots/icub.urdf': SOLES,
    'icub_description/robots/icub_reduced.urdf': SOLES,
    'romeo_description/urdf/romeo.urdf': SOLES,
    'romeo_description/urdf/romeo_laas_small.urdf': SOLES,
    'romeo_description/urdf/romeo_small.urdf': SOLES,
    'simple_humanoid_description/urdf/simple_humanoid.urdf': 'l_ankle r_ankle',
    'simple_humanoid_description/urdf/simple_humanoid_classical.urdf': 'l_ankle r_ankle',
    **{f'talos_data/robots/talos_{n}.urdf': TALOS for n in ('full_v2', 'full_v2_box', 'reduced')},
    **{f'talos_data/robots/talos_reduced_{n}.urdf': TALOS for n in ('box', 'corrected')},
    'h1': 'left_ankle_link right_ankle_link',
    'nao': SOLES,
}
FEET = {**BALLS, **FLAT}


def names(robot):
    return [foot.name for foot in robot.feet]


def angle(robot, link):
    return robot.standing[robot.joint_names.index(f'{link}_joint')]


def assert_stands(robot):
    terms, length = Dynamics(robot), robot.leg_length
    points = terms.foot_positions
    assert np.all((robot.lower_limits < robot.standing) & (robot.standing < robot.upper_limits))
    assert_allclose(points[:, 2], 0.0, atol=1e-3 * length)
    assert_allclose(terms.foot_rotations, [np.eye(3)] * len(points), atol=2e-3)
    assert np.linalg.norm(terms.com[:2] - points[:, :2].mean(axis=0)) < 0.05 * length
    assert terms.com[2] == pytest.approx(robot.com_height)
    assert 0.5 * length < robot.com_height < 1.3 * length
    gaps = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(len(points))
    assert gaps.min() > robot.feet[0].size[1] + 0.04 * length
    for foot, jacobian in zip(robot.feet, terms.foot_jacobians, strict=True):  # no straight knee
        in_plane = jacobian[::2][:2, 6:][:, foot.joints] / length
        assert np.linalg.svd(in_plane, compute_uv=False)[-1] > 0.01


def disguised(text):
    """Return a URDF with no meshes and no telling names, and the old names by the new."""
    tree, new = ElementTree.fromstring(text), {}
    for element in tree.iter():
        for key in {'name', 'link', 'joint', 'filename'} & element.attrib.keys():
            element.set(key, new.setdefault(element.get(key), f'n{len(new)}'))
    return ElementTree.tostring(tree, encoding='unicode'), {v: k for k, v in new.items()}


@pytest.mark.parametrize('name', FEET)
def test_a_real_robot_gets_its_feet_and_stands_on_them(name, capfd):
    robot = robots.robot(name)
    assert names(robot) == FEET[name].split()
    assert 'feet' not in robot.guessed
    for foot in robot.feet:
        assert foot.flat == (name in FLAT)
        assert foot.radius < 0.08 * robot.leg_length
        assert not foot.flat or 0.0 < foot.size[1] < foot.size[0] < 0.7 * robot.leg_length
    assert_stands(robot)
    assert capfd.readouterr() == ('', '')


@pytest.mark.parametrize('name', FEET)
def test_with_no_names_and_no_meshes_the_same_legs_are_found(name):
    robot = robots.robot(name)
    text, old = disguised(robot.urdf)
    blind = load(text)
    legs = {(f.flat, *(old[blind.joint_names[j]] for j in f.joints)) for f in blind.feet}
    assert legs == {(f.flat, *(robot.joint_names[j] for j in f.joints)) for f in robot.feet}
    assert blind.leg_length == pytest.approx(robot.leg_length, rel=0.2)
    assert 'feet' in blind.guessed
    assert_stands(blind)


def test_every_other_example_robot_is_refused():
    others = set(robots.example('').rglob('*.urdf')) - {robots.example(name) for name in FEET}
    assert len(others) > 30
    for path in others:
        with pytest.raises(UrdfError, match=r'Candidates: \w|no moving joints|no links'):
            load_robot(load_parameters(None, {'urdf': str(path)}))


def test_a_robot_on_wheels_is_told_so():
    with pytest.raises(UrdfError, match=r'end in wheels.*Candidates: wheel_1, wheel_2'):
        robots.robot('centauro_description/urdf/centauro.urdf')
    disc = link('FL_foot', 0.5, inertia=(0.001, 0.002, 0.001))
    text = re.sub('<link name="FL_foot">.*\n', disc, quadruped()).replace(
        joint('FL_shin', 'FL_foot', '0 0 -0.2'),
        joint('FL_shin', 'FL_foot', '0 0 -0.2', Y, kind='continuous'),
    )
    with pytest.raises(UrdfError, match='end in wheels'):
        load(text)


@pytest.mark.parametrize(
    ('name', 'size', 'radius', 'offset'),
    [  # as written in each URDF's shapes, or for a mesh in its maker's simpler version
        ('talos_data/robots/talos_reduced.urdf', (0.21, 0.13), 0.0, (0.0, 0.0, 0.0)),
        ('g1_description/urdf/g1_29dof_rev_1_0.urdf', (0.17, 0.06), 0.0, (0.035, 0.0, -0.035)),
        ('h1', (0.28, 0.03), 0.0, (0.05, 0.0, -0.062)),
        ('go2_description/urdf/go2.urdf', (0.0, 0.0), 0.022, (0.0, 0.0, 0.0)),
        ('anymal_c_simple_description/urdf/anymal.urdf', (0.0, 0.0), 0.03, (0.0, 0.0, 0.0225)),
    ],
)
def test_geometry_comes_from_the_collision_shapes(name, size, radius, offset):
    robot = robots.robot(name)
    foot, close = robot.feet[0], 0.008 if 'talos' in name else 0.0015
    assert_allclose([*foot.size, foot.radius, *foot.offset], [*size, radius, *offset], atol=close)
    assert 'foot_offset' not in robot.guessed


def test_a_quadruped_stands_as_the_closed_form_says():
    robot = load(quadruped(knee=(0.5, 2.6)), base_type='fixed')
    assert_allclose(robot.standing, [0.0, -0.75, 1.5] * 4, atol=1e-9)
    assert robot.standing_height == pytest.approx(0.4 * math.cos(0.75) + 0.02)
    assert (robot.leg_length, robot.feet[1].joints) == (pytest.approx(0.42), (3, 4, 5))
    assert robot.guesses == ()


def test_knees_that_could_bend_either_way_point_inwards_unless_told():
    robot = load(quadruped(knee=(-3, 3)))
    assert angle(robot, 'FL_shin') < -1.0 and angle(robot, 'HL_shin') > 1.0
    assert 'which way the knees bend' in robot.guessed['joint']
    knees = {f'joint.{leg}_shin_joint.standing': 1.2 for leg in ('FL', 'FR', 'HL', 'HR')}
    told = load(quadruped(knee=(-3, 3)), **knees)
    assert angle(told, 'FL_shin') == 1.2 and told.guesses == ()
    assert_stands(told)


@pytest.mark.parametrize('pitch', [0.0, 0.3, -0.7])
def test_a_sole_is_found_and_levelled_however_it_lies_at_zero(pitch):
    robot = load(biped(rpy=f'0 {pitch} 0'))
    foot = robot.feet[0]
    assert_allclose([*foot.size, *foot.offset], [0.2, 0.1, 0.03, 0.0, -0.06], atol=2e-4)
    assert_allclose(foot.tilt, [0.0, pitch], atol=1e-3)
    assert_allclose(foot.corners[:2], [[0.1, 0.05, 0.0], [-0.1, 0.05, 0.0]], atol=1e-4)
    assert robot.leg_length == pytest.approx(0.86, abs=1e-3)
    assert angle(robot, 'left_shin') > 0.6
    assert_stands(robot)


@pytest.mark.parametrize('pitch', [0.0, 0.55, 1.57])
def test_a_bipeds_shin_is_not_a_sole_however_it_lies_at_zero(pitch):
    text = urdfs.urdf(
        link('base', 5.0), *(urdfs.ball_leg(n, f'0 {y} 0') for n, y in (('L', 0.1), ('R', -0.1)))
    )
    rod = {'shape': 'box size="0.02 0.02 0.18"', 'at': '0 0 -0.09'}
    for side in 'LR':
        ends = f'{side}_thigh', f'{side}_shin'
        bent = joint(*ends, '0 0 -0.24', Y, rpy=f'0 {-pitch} 0')
        text = text.replace(joint(*ends, '0 0 -0.2', Y, (-2.6, -0.5)), bent)
        text = text.replace(
            link(f'{side}_shin', 0.2, '0 0 -0.1'), link(f'{side}_shin', 0.2, **rod)
        )
    robot = load(text)
    assert (robot.feet[0].flat, robot.feet[0].radius) == (False, 0.02)
    assert_stands(robot)


def test_a_missing_or_broken_mesh_is_guessed_from_the_inertia_and_said_so(tmp_path):
    (tmp_path / 'broken.stl').write_text('not a mesh')
    for mesh in 'package://gone/foot.stl', tmp_path / 'broken.stl':
        robot = load(biped().replace('box size="0.2 0.1 0.02"', f'mesh filename="{mesh}"'))
        foot = robot.feet[0]
        assert_allclose([*foot.size, *foot.offset], [0.2, 0.1, 0.03, 0.0, -0.06], atol=1e-3)
        assert 'left_foot, right_foot comes from inertias' in robot.guessed['foot_offset']


def test_a_shin_that_ends_in_a_mesh_stands_on_its_tip(tmp_path):
    corners = 'v -10 -10 0\nv 10 -10 0\nv 0 10 0\nv 0 0 -250\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 1 3 4\n'
    (tmp_path / 'meshes').mkdir()
    (tmp_path / 'meshes' / 'a shin.obj').write_text(corners)
    mesh = 'mesh filename="package://renamed/meshes/a shin.obj" scale="0.001 0.001 0.001"'
    text = re.sub('.*_foot.*\n', '', quadruped())
    text = re.sub(r'<link name="(\w+_shin)">.*\n', lambda m: link(m[1], 0.2, shape=mesh), text)
    (tmp_path / 'robot.urdf').write_text(text)
    robot = load('', urdf=str(tmp_path / 'robot.urdf'))
    assert names(robot)[0] == 'FL_shin' and robot.guesses == ()
    assert_allclose(robot.feet[0].offset, [0.0, 0.0, -0.25], atol=1e-6)


def test_a_hip_whose_pitch_axis_slants_still_bends_the_knee():
    text = biped()
    for side, axis in ('left', '0 1 -1'), ('right', '0 1 1'):
        ends = f'{side}_hip_roll', f'{side}_thigh'
        text = text.replace(joint(*ends, axis=Y, limits=(-2, 1)), joint(*ends, axis=axis))
    robot = load(text)
    assert text != biped() and angle(robot, 'left_shin') > 0.6
    assert_stands(robot)


@pytest.mark.parametrize(
    ('added', 'chosen'),
    [
        (['sole', 'foot_tip'], 'sole'),
        (['foot_tip'], 'foot_tip'),
        (['footSixAxis', 'sole_imu'], 'foot'),
    ],
)
def test_the_foot_is_the_link_whose_name_is_nearest_the_ground(added, chosen):
    more = (
        joint('left_foot', f'left_{name}', '0 0 -0.06') + link(f'left_{name}', 0) for name in added
    )
    assert names(load(biped(*more)))[0] == f'left_{chosen}'


def test_feet_that_would_touch_are_moved_apart():
    points = Dynamics(load(biped(y=0.04))).foot_positions
    assert points[0, 1] - points[1, 1] == pytest.approx(0.1 + 0.05 * 0.86)


def test_arms_that_hang_as_low_as_the_feet_are_not_legs_and_are_lifted_clear():
    arms = [
        chain(
            'base',
            (f'{side}_shoulder', f'0 {y} 0.4', Y, (-3, 3)),
            (f'{side}_arm', '0 0 0', X, (-3, 3)),
            (f'{side}_forearm', '0 0 -0.68', Y, (-2.5, 0.1)),
            (f'{side}_hand', '0 0 -0.68', Y, (-1, 1)),
        )
        for side, y in (('left', 0.2), ('right', -0.2))
    ]
    robot, (text, old) = load(biped(*arms)), disguised(biped(*arms))
    assert (
        names(robot)
        == sorted(old[name] for name in names(load(text)))
        == ['left_foot', 'right_foot']
    )
    assert_stands(robot)
    links = LinkByLink(robot).links(robot.standing_state())
    _, y, z = next(position for name, _, position, _ in links if name == 'left_hand')
    assert z > 0.35 and y > 0.35


def test_toes_and_linkages_are_part_of_their_leg():
    more = [
        joint(f'{side}_foot', f'{side}_toe', '0.13 0 -0.05', Y)
        + link(f'{side}_toe', 0.1, shape='box size="0.06 0.1 0.02"', at='0.03 0 0')
        + chain(f'{side}_shin', (f'{side}_crank', '0 0 -0.1', Y, (-1, 1)))
        + chain(f'{side}_crank', (f'{side}_rod', '-0.04 0 0', Y, (-1, 1)))
        for side in ('left', 'right')
    ]
    robot = load(biped(*more))
    assert names(robot) == ['left_foot', 'right_foot']
    assert_allclose(robot.feet[0].size, [0.26, 0.1])


def test_a_heel_and_a_toe_may_be_named_as_two_point_feet():
    feet = {
        f'{side}_{end}': (side, x)
        for side in ('left', 'right')
        for end, x in (('heel', -0.05), ('toe', 0.1))
    }
    more = (joint(f'{side}_foot', n, f'{x} 0 -0.06') + link(n, 0) for n, (side, x) in feet.items())
    robot = load(biped(*more), feet=list(feet))
    assert not any(foot.flat for foot in robot.feet)
    assert_stands(robot)


def test_legs_under_a_waist_list_it_among_their_joints():
    text = biped(link('chest', 10.0), joint('chest', 'base', '0 0 -0.3', Z))
    robot = load(text)
    assert [foot.joints[0] for foot in robot.feet] == [0, 0]
    assert robot.leg_length == pytest.approx(0.86)
    assert_stands(robot)


def test_a_telescopic_leg_stands_half_way_out():
    leg = joint('base', 'hip', axis=Y) + link('hip')
    leg += joint('hip', 'foot', '0 0 -0.3', '0 0 -1', (0.0, 0.2), 'prismatic')
    robot = load(urdfs.urdf(link('base'), leg, link('foot', 0.1, shape='sphere radius="0.01"')))
    assert_allclose([robot.standing_height, robot.leg_length], [0.41, 0.51])


@pytest.mark.parametrize(
    ('rpy', 'up', 'ahead'),
    [
        ('-1.5707963268 0 0', 1, 0),
        ('0 0 1.5707963268', 2, 1),
        ('-1.5707963268 -1.5707963268 0', 1, 2),
    ],
)
@pytest.mark.parametrize('build', [biped, quadruped])
def test_a_base_with_other_axes_is_stood_upright(build, rpy, up, ahead):
    robot = load(build(link('cad', 0), joint('cad', 'base', rpy=rpy)))
    assert_allclose(robot.upright[[0, 2]], np.eye(3)[[ahead, up]])
    assert_allclose(robot.standing, load(build()).standing, atol=1e-6)
    assert_stands(robot)


def test_two_legs_one_behind_the_other_are_not_taken_for_a_sideways_biped():
    legs = urdfs.ball_leg('front', '0.2 0 0'), urdfs.ball_leg('hind', '-0.2 0 0')
    assert_allclose(load(urdfs.urdf(link('base', 5.0), *legs)).upright, np.eye(3))


def test_a_base_that_faces_backwards_keeps_its_axes_and_says_where_the_toes_point():
    robot = load(biped(link('cad', 0), joint('cad', 'base', rpy='0 0 3.141592653589793')))
    assert (robot.heading, load(biped()).heading) == (math.pi, 0.0)
    assert_allclose(robot.upright, np.eye(3))
    assert_allclose(robot.standing, load(biped()).standing, atol=1e-6)


def test_the_recorded_robots_need_only_their_urdf():
    icub = load_robot(robots.parameters('icub_walk', {'feet': []}))
    hopper = load_robot(robots.parameters('leg_hop', {'feet': []}))
    assert (names(icub), icub.heading) == (['l_sole', 'r_sole'], math.pi)
    assert icub.mass == pytest.approx(33.08, abs=0.005)
    assert_stands(icub)
    assert (names(hopper), hopper.joint_names) == (['contact'], ('joint_z', 'HFE', 'KFE'))
    assert hopper.leg_length == pytest.approx(0.32 + hopper.feet[0].radius)


def test_parameters_replace_what_was_found():
    values = {
        'foot_size': [0.1, 0.05],
        'foot.right_foot.radius': 0.03,
        'foot_offset': [0, 0, -0.1],
    }
    left, right = load(biped(), **values).feet
    assert (left.flat, left.size, right.flat, right.radius) == (True, (0.1, 0.05), False, 0.03)
    assert_allclose([left.offset, right.offset], [[0.0, 0.0, -0.1]] * 2, atol=1e-12)
    on_points = load(biped(), foot_size=[0, 0], foot_offset=[0, 0, -0.06])
    assert not on_points.feet[0].flat
    assert_stands(on_points)


def test_a_pose_that_cannot_be_level_is_marked():
    given = {f'joint.left_{name}_joint.standing': 0.3 for name in ('thigh', 'shin', 'ankle')}
    assert 'No pose was found' in load(biped(), **given).guessed['joint']
