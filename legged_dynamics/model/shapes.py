"""What is known of a body's outline: from its URDF shapes, or else from its inertia."""

from dataclasses import dataclass, field
from itertools import product
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model.description import Description, numbers
from legged_dynamics.model.packages import locate
from legged_dynamics.model.skeleton import Skeleton

CUBE = np.array(list(product((-0.5, 0.5), repeat=3)))
_TURN = np.linspace(0.0, 2.0 * np.pi, 48, endpoint=False)
CYLINDER = np.array([[np.cos(a), np.sin(a), z] for a in _TURN for z in (-0.5, 0.5)])


@dataclass
class Outline:
    """Balls in the skeleton's world. A vertex is a ball with no radius."""

    centres: Array = field(default_factory=lambda: np.zeros((0, 3)))
    radii: Array = field(default_factory=lambda: np.zeros(0))
    complete: bool = True  # false if there is no shape, or a mesh is missing

    def add(self, centres: Array, radius: float = 0.0) -> None:
        """Add balls of one radius."""
        self.centres = np.concatenate((self.centres, centres))
        self.radii = np.concatenate((self.radii, np.full(len(centres), radius)))

    def reach(self, direction: Array) -> Array:
        """Return how far each ball reaches along a unit vector."""
        return self.centres @ direction + self.radii


def outline(skeleton: Skeleton, links: list[str]) -> Outline:
    """Return the links' collision shapes, or their visual ones if they have no others."""
    description, found = skeleton.mechanism.description, Outline()
    for tag in 'collision', 'visual':
        for link in links:
            for shape in description.links[link].findall(tag):
                _add_shape(found, shape, skeleton.pose(link), description, f"link '{link}'")
        if len(found.radii):
            return found
        found.complete = True
    return Outline(complete=False)


def inertia_boxes(skeleton: Skeleton, links: list[str], longest: float) -> Array:
    """Return the corners (n, 3) of the solid boxes that have the links' inertias.

    A link that weighs next to nothing, or whose box would be longer than `longest`, has a
    placeholder inertia and is left out.
    """
    description, corners = skeleton.mechanism.description, [np.zeros((0, 3))]
    for link in links:
        if (mass := description.mass(link)) <= 0.02 * sum(map(description.mass, links)):
            continue
        inertial, owner = description.links[link].find('inertial'), f"link '{link}'"
        assert inertial is not None
        xx, xy, xz, yy, yz, zz = (
            numbers(inertial.find('inertia'), key, owner, (0.0,))[0]
            for key in ('ixx', 'ixy', 'ixz', 'iyy', 'iyz', 'izz')
        )
        pose = skeleton.pose(link) * _origin(inertial, owner)
        inertia = pose.rotation @ [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]] @ pose.rotation.T
        sides = np.sqrt(np.maximum(np.trace(inertia) - 2.0 * np.diag(inertia), 0.0) * 6.0 / mass)
        if 0.0 < sides.max() < longest:
            corners.append(pose.translation + CUBE * sides)
    return np.concatenate(corners)


def _origin(element: Element, owner: str) -> pin.SE3:
    xyz, rpy = (numbers(element.find('origin'), k, owner, (0.0,) * 3) for k in ('xyz', 'rpy'))
    return pin.SE3(pin.rpy.rpyToMatrix(*rpy), np.array(xyz))


def _add_shape(
    found: Outline, shape: Element, link: pin.SE3, description: Description, owner: str
) -> None:
    geometry = shape.find('geometry/*')
    if geometry is None:
        return
    (radius,), (length,) = (numbers(geometry, k, owner, (0.0,)) for k in ('radius', 'length'))
    points: Array
    if geometry.tag == 'sphere':
        points = np.zeros((1, 3))
    elif geometry.tag == 'capsule':
        points = np.array([[0.0, 0.0, -length / 2.0], [0.0, 0.0, length / 2.0]])
    elif geometry.tag == 'cylinder':
        points, radius = CYLINDER * [radius, radius, length], 0.0
    elif geometry.tag == 'box':
        points = CUBE * numbers(geometry, 'size', owner, (0.0,) * 3)
    else:
        points = _vertices(geometry, description) * numbers(geometry, 'scale', owner, (1.0,) * 3)
        found.complete &= len(points) > 0
    pose = link * _origin(shape, owner)
    found.add(points @ pose.rotation.T + pose.translation, radius)


def _vertices(mesh: Element, description: Description) -> Array:
    """Return a mesh's vertices, or none if its file is missing or unreadable."""
    import coal

    path = locate(mesh.get('filename', ''), description.folder)
    try:
        return np.array(coal.MeshLoader().load(str(path)).vertices()) if path else np.zeros((0, 3))
    except (ValueError, RuntimeError):
        return np.zeros((0, 3))
