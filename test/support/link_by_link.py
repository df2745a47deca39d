"""`M = Jᵀ D J`, `C = Jᵀ D J̇ + Jᵀ S J` and `G = Jᵀ g`, from a URDF's text with NumPy alone."""

from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation


def skew(vector):
    return np.cross(np.eye(3), vector)


def _numbers(element, key, default):
    text = None if element is None else element.get(key)
    return np.array((text or default).split(), float)


def _origin(element):
    origin = element.find('origin')
    rotation = Rotation.from_euler('xyz', _numbers(origin, 'rpy', '0 0 0')).as_matrix()
    return rotation, _numbers(origin, 'xyz', '0 0 0')


class LinkByLink:
    """The oracle for one robot, of which it takes only the URDF, the names and the rotors."""

    def __init__(self, robot):
        tree = ElementTree.fromstring(robot.urdf)
        self.robot, self.first = robot, 6 * robot.floating
        self.inertials = {link.get('name'): link.find('inertial') for link in tree.findall('link')}
        self.joints = tree.findall('joint')
        ids = [robot.model.getJointId(name) for name in robot.joint_names]
        self.rotors = [robot.model.armature[robot.model.joints[i].idx_v] for i in ids]

    def links(self, state):
        """Yield each link's name, rotation, position and Jacobian: 6 rows in world axes."""
        jacobian = np.zeros((6, self.robot.nv))
        rotation, position = np.eye(3), np.zeros(3)
        if self.robot.floating:
            rotation = Rotation.from_quat(state.base_pose[3:]).as_matrix()
            position = state.base_pose[:3]
            jacobian[:3, :3] = jacobian[3:, 3:6] = rotation
        stack = [(self.robot.base_link, rotation, position, jacobian)]
        while stack:
            yield (link := stack.pop())
            below = [j for j in self.joints if j.find('parent').get('link') == link[0]]
            stack += [self._child(joint, state, *link[1:]) for joint in below]

    def bodies(self, state):
        """Return the masses, the inertias in link axes, and the Jacobians of `z`."""
        found = []
        for name, rotation, _, jacobian in self.links(state):
            if (inertial := self.inertials[name]) is None:
                continue
            axes, centre = _origin(inertial)
            moments = inertial.find('inertia').attrib
            inertia = [[float(moments['i' + min(a + b, b + a)]) for b in 'xyz'] for a in 'xyz']
            linear = jacobian[:3] - skew(rotation @ centre) @ jacobian[3:]
            angular = (rotation @ axes).T @ jacobian[3:]
            mass = float(inertial.find('mass').get('value'))
            found.append((mass, inertia, np.vstack((linear, angular))))
        return map(np.array, zip(*found, strict=True))

    def terms(self, state):
        """Return `M`, `C` and `G`."""
        masses, inertias, J = self.bodies(state)
        (*_, ahead), (*_, behind) = (self.bodies(moved(state, dt)) for dt in (1e-6, -1e-6))
        J_dot = (ahead - behind) / 2e-6
        velocity = np.concatenate((state.base_twist[: self.first], state.velocities))
        D, S = np.zeros((2, len(masses), 6, 6))
        D[:, :3, :3], D[:, 3:, 3:] = masses[:, None, None] * np.eye(3), inertias
        S[:, 3:, 3:] = [-skew(momentum) for momentum in (D @ J @ velocity)[:, 3:]]
        Jt = J.transpose(0, 2, 1)
        M = (Jt @ D @ J).sum(axis=0) + np.diag([0.0] * self.first + self.rotors)
        return M, (Jt @ D @ J_dot + Jt @ S @ J).sum(axis=0), self.robot.gravity * masses @ J[:, 2]

    def _child(self, joint, state, rotation, position, jacobian):
        turn, shift = _origin(joint)
        step, rotation, jacobian = rotation @ shift, rotation @ turn, jacobian.copy()
        if joint.get('type') != 'fixed':
            mimic = joint.find('mimic')
            leader = joint.get('name') if mimic is None else mimic.get('joint')
            index = self.robot.joint_names.index(leader)
            (gain,), (offset,) = _numbers(mimic, 'multiplier', '1'), _numbers(mimic, 'offset', '0')
            axis = _numbers(joint.find('axis'), 'xyz', '1 0 0')
            axis = rotation @ axis / np.linalg.norm(axis)
            travel = (gain * state.positions[index] + offset) * axis
        if joint.get('type') == 'prismatic':
            step = step + travel
            jacobian[:3, self.first + index] += gain * axis
        jacobian[:3] -= skew(step) @ jacobian[3:]
        if joint.get('type') in ('revolute', 'continuous'):
            rotation = Rotation.from_rotvec(travel).as_matrix() @ rotation
            jacobian[3:, self.first + index] += gain * axis
        return joint.find('child').get('link'), rotation, position + step, jacobian


def moved(state, dt, acceleration=None):
    """Return the state a short time on, to first order. `acceleration` has the base's rows."""
    rotation = Rotation.from_quat(state.base_pose[3:])
    position = state.base_pose[:3] + dt * rotation.apply(state.base_twist[:3])
    quaternion = (rotation * Rotation.from_rotvec(dt * state.base_twist[3:])).as_quat()
    change = np.zeros(6 + len(state.velocities)) if acceleration is None else dt * acceleration
    return type(state)(
        np.concatenate((position, quaternion)),
        state.base_twist + change[:6],
        state.positions + dt * state.velocities,
        state.velocities + change[6:],
    )


def rate(function, state, acceleration=None):
    """Return the time derivative of a function of the state, by central differences."""
    ahead, behind = (function(moved(state, dt, acceleration)) for dt in (1e-6, -1e-6))
    return (ahead - behind) / 2e-6
