"""A robot and its ground as a MuJoCo scene, made of inertias and simple shapes: no meshes."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pinocchio as pin

from legged_dynamics.model import Foot, Robot
from legged_dynamics.parameters import Parameters

GROUND_REACH = 200.0  # m, half the side of a step's raised part


def scene_xml(robot: Robot, parameters: Parameters, timestep: float) -> str:
    """Return the MJCF text. Joints keep their names; sensors come in the order `World` reads."""
    scene = Element('mujoco')
    # MuJoCo refuses what URDFs often hold: massless links and impossible inertias.
    floor = 1e-7 * robot.mass
    _add(
        scene,
        'compiler',
        angle='radian',
        inertiafromgeom='false',
        balanceinertia='true',
        boundmass=floor,
        boundinertia=1e-3 * floor * robot.leg_length**2,
    )
    _add(
        scene,
        'option',
        timestep=timestep,
        gravity=(0, 0, -robot.gravity),
        cone='elliptic',
        impratio=10,
    )
    ground = parameters.simulator.ground
    _add(
        _add(scene, 'default'),
        'geom',
        contype=0,
        conaffinity=0,
        friction=(ground.friction or parameters.friction_coefficient + 0.2, 0, 0),
        solref=(ground.softness, 1),
        rgba=(0.75, 0.78, 0.82, 1),
    )
    world = _add(scene, 'worldbody')
    _add_ground(scene, world, robot, parameters)
    bodies = _add_links(world, robot)
    _add_mimics(scene, robot)
    _add_sensors(scene, bodies, robot, parameters.simulator.sensors.imu_link or robot.base_link)
    return tostring(scene, encoding='unicode')


def joint_coordinates(robot: Robot, positions: Any) -> Any:
    """Return one angle or length for each joint of the model, mimic joints included."""
    model = robot.model
    moved = pin.difference(model, pin.neutral(model), robot.configuration(positions))
    return moved[6 * robot.floating :]


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    texts = {name: ' '.join(map(str, np.ravel(value))) for name, value in attributes.items()}
    return SubElement(parent, tag, texts)


def _placed(placement: pin.SE3) -> dict[str, Any]:
    return {'pos': placement.translation, 'quat': np.roll(pin.SE3ToXYZQUAT(placement)[3:], 1)}


def _add_ground(scene: Element, world: Element, robot: Robot, parameters: Parameters) -> None:
    assets = _add(scene, 'asset')
    tiles = {'rgb1': (0.25, 0.3, 0.35), 'rgb2': (0.3, 0.36, 0.42), 'width': 64, 'height': 64}
    _add(assets, 'texture', name='tiles', type='2d', builtin='checker', **tiles)
    _add(assets, 'material', name='tiles', texture='tiles', texuniform='true', texrepeat=(2, 2))
    _add(world, 'light', directional='true', dir=(0.2, 0.3, -1), castshadow='false')
    ground = parameters.simulator.ground
    level, rise = 0.0 if robot.floating else -robot.standing_height, ground.step_height
    solid = {'conaffinity': 1, 'material': 'tiles'}
    _add(world, 'geom', type='plane', size=(0, 0, 1), pos=(0, 0, level + min(rise, 0)), **solid)
    if rise:
        centre = (ground.step_distance + np.sign(rise) * GROUND_REACH, 0, level + max(rise, 0) - 1)
        _add(world, 'geom', type='box', size=(GROUND_REACH, GROUND_REACH, 1), pos=centre, **solid)


def _add_links(world: Element, robot: Robot) -> list[Element]:
    """Add a body for each of the model's joints, and return them in its order."""
    model, girth = robot.model, 0.04 * robot.leg_length
    bodies = [world if robot.floating else _add_body(world, 'stand', pin.SE3.Identity(), model, 0)]
    for index in range(1, model.njoints):
        parent, placement = bodies[model.parents[index]], model.jointPlacements[index]
        body = _add_body(parent, f'link {index}', placement, model, index)
        bodies.append(body)
        if robot.floating and index == 1:
            _add(body, 'freejoint')
        else:
            _add_joint(body, model, index)
            _add_limb(parent, placement.translation, girth)
    trunk = bodies[robot.floating]
    _add(trunk, 'geom', type='sphere', size=3 * girth, contype=1)
    for foot in robot.feet:
        frame = model.frames[foot.contact_frame]
        _add_limb(bodies[frame.parentJoint], frame.placement.translation, 0.5 * girth)
    return bodies


def _add_body(parent: Element, name: str, pose: pin.SE3, model: pin.Model, index: int) -> Element:
    body, inertia = _add(parent, 'body', name=name, **_placed(pose)), model.inertias[index]
    moments, axes = np.linalg.eigh(inertia.inertia)
    principal = pin.SE3(axes * np.linalg.det(axes), inertia.lever)
    _add(body, 'inertial', mass=inertia.mass, diaginertia=moments.clip(0), **_placed(principal))
    return body


def _add_joint(body: Element, model: pin.Model, index: int) -> None:
    joint = model.joints[index]
    jacobian = pin.computeJointJacobian(model, model.createData(), pin.neutral(model), index)
    slide, turn = jacobian.reshape(6, -1)[:, joint.idx_v].reshape(2, 3)
    limits = np.array(
        [model.lowerPositionLimit[joint.idx_q], model.upperPositionLimit[joint.idx_q]]
    )
    limited = joint.nq == 1 and limits[0] < limits[1] and abs(limits).max() < 1e6
    _add(
        body,
        'joint',
        name=model.names[index],
        type='hinge' if turn.any() else 'slide',
        axis=slide + turn,
        armature=model.armature[joint.idx_v],
        damping=model.damping[joint.idx_v],
        frictionloss=model.friction[joint.idx_v],
        **({'range': limits} if limited else {}),
    )


def _add_limb(body: Element, end: Any, radius: float) -> None:
    if np.linalg.norm(end) > radius:
        _add(body, 'geom', type='capsule', size=radius, fromto=(0, 0, 0, *end))


def _add_mimics(scene: Element, robot: Robot) -> None:
    if robot.coupling is None:
        return
    equalities, base = _add(scene, 'equality'), 6 * robot.floating
    offsets = joint_coordinates(robot, np.zeros(len(robot.joint_names)))
    names = list(robot.model.names)[1 + robot.floating :]
    for name, offset, row in zip(names, offsets, robot.coupling[base:, base:], strict=True):
        if name not in robot.joint_names:
            leader = abs(row).argmax()
            _add(
                equalities,
                'joint',
                joint1=name,
                joint2=robot.joint_names[leader],
                polycoef=(offset, row[leader], 0, 0, 0),
                solref=(0.005, 1),
            )


def _add_sensors(scene: Element, bodies: list[Element], robot: Robot, imu_link: str) -> None:
    sensors, imu = _add(scene, 'sensor'), robot.model.frames[robot.frame(imu_link)]
    _add(bodies[imu.parentJoint], 'site', name='imu', **_placed(imu.placement))
    for kind in ('subtreecom', 'subtreelinvel', 'subtreeangmom'):
        _add(sensors, kind, body=bodies[robot.floating].get('name'))
    _add(sensors, 'framequat', objtype='site', objname='imu')
    _add(sensors, 'gyro', site='imu')
    _add(sensors, 'accelerometer', site='imu')
    for index, foot in enumerate(robot.feet):
        link, site = robot.model.frames[foot.frame], f'foot {index}'
        # All but massless, so that what its parent exerts on it is the ground's wrench, negated.
        pad = _add(bodies[link.parentJoint], 'body', name=site)
        _add(pad, 'site', name=site, **_placed(link.placement))
        _add_sole(pad, robot, foot, f'sole {index}')
        _add(sensors, 'force', site=site)
        _add(sensors, 'torque', site=site)
        _add(sensors, 'framepos', objtype='site', objname=f'sole {index}')


def _add_sole(pad: Element, robot: Robot, foot: Foot, name: str) -> None:
    sole = robot.model.frames[foot.contact_frame].placement
    _add(pad, 'site', name=name, **_placed(sole))
    shape: dict[str, Any]
    if foot.flat:
        half = 0.015 * robot.leg_length
        shape = {'type': 'box', 'size': (*np.divide(foot.size, 2), half)}
        sole = sole * pin.SE3(np.eye(3), np.array([0, 0, half]))
    else:
        shape = {'type': 'sphere', 'size': max(foot.radius, 1e-4 * robot.leg_length)}
    _add(pad, 'geom', contype=1, rgba=(0.95, 0.55, 0.15, 1), **shape, **_placed(sole))
