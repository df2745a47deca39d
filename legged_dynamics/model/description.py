"""A checked URDF: one tree of links and joints, whose every number is a number.

Pinocchio's parser prints an error and carries on, so that a mass of `1,5` becomes 0 kg. It is
therefore given only what has been checked here.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from legged_dynamics.errors import ConfigError, UrdfError, suggestion
from legged_dynamics.model.reading import is_xacro

MAX_JOINTS = 250  # that move
MAX_LINKS = 2000
ENDLESS = 1e9  # a limit of this size stands for none, and any other number is a mistake

MOVING = ('revolute', 'continuous', 'prismatic')
FREE = ('floating', 'planar')


class Description:
    """The links and joints of a `<robot>`. `folder` is where its file lies, for finding meshes."""

    def __init__(self, robot: Element, folder: Path | None = None) -> None:
        if is_xacro(robot):
            raise UrdfError("it is unexpanded xacro. Run xacro on it, or set 'urdf' to its file.")
        self.name = robot.get('name') or 'robot'
        self.folder = folder
        self.links = _by_name(robot, 'link')
        self.joints = _by_name(robot, 'joint')
        self._robot = robot
        moving = sum(joint.get('type') != 'fixed' for joint in self.joints.values())
        if moving > MAX_JOINTS or len(self.links) > MAX_LINKS:
            raise UrdfError(
                f'{moving} moving joints and {len(self.links)} links are past the limits of '
                f'{MAX_JOINTS} and {MAX_LINKS}.'
            )
        self.joint_above: dict[str, Element] = {}
        self.children: dict[str, list[str]] = {link: [] for link in self.links}
        for joint in self.joints.values():
            self._connect(joint)
        self.root = self._only_root()

    def below(self, link: str, rigid: bool = False) -> Iterator[str]:
        """List a link and all that hangs from it; if `rigid`, by fixed joints only."""
        stack = [link]
        while stack:
            yield (link := stack.pop())
            stack += [c for c in self.children[link] if not rigid or self.kind(c) == 'fixed']

    def kind(self, link: str) -> str:
        """Return the type of the joint that carries a link."""
        return self.joint_above[link].attrib['type']

    def mass(self, link: str) -> float:
        """Return a link's mass in kg."""
        inertial = self.links[link].find('inertial')
        if inertial is None:
            return 0.0
        (mass,) = numbers(inertial.find('mass'), 'value', f"link '{link}'", (math.nan,))
        if math.isnan(mass):
            raise UrdfError(f"""link '{link}' has an <inertial> with no <mass value="...">.""")
        if mass < 0.0:
            raise UrdfError(f"link '{link}' has a mass of {mass:g} kg. Make it positive.")
        return mass

    def without(self, links: Iterable[str]) -> 'Description':
        """Return the description less some links, and all that hangs from them."""
        gone: set[Element] = set()
        for link in links:
            if link not in self.joint_above:
                hint = suggestion(link, self.joint_above)
                raise ConfigError(f"'omit_links': there is no link '{link}' to omit. {hint}")
            for name in self.below(link):
                gone |= {self.links[name], self.joint_above[name]}
        robot = Element('robot', self._robot.attrib)
        robot.extend([element for element in self._robot if element not in gone])
        return Description(robot, self.folder)

    def text(self) -> str:
        """Return the whole URDF."""
        return tostring(self._robot, encoding='unicode')

    def bare_text(self, base: str) -> str:
        """Return a URDF of only the inertias and joints from `base` down."""
        robot = Element('robot', name=self.name)
        for link in self.below(base):
            robot.append(self._bare_link(link))
            if link != base:
                robot.append(_bare_joint(self.joint_above[link]))
        return tostring(robot, encoding='unicode')

    def _connect(self, joint: Element) -> None:
        name = joint.get('name')
        if joint.get('type') not in (*MOVING, *FREE, 'fixed'):
            hint = suggestion(joint.get('type', ''), (*MOVING, 'fixed'))
            raise UrdfError(f"joint '{name}' has the type '{joint.get('type', '')}'. {hint}")
        parent, child = _end(joint, 'parent'), _end(joint, 'child')
        for link in parent, child:
            if link not in self.links:
                hint = suggestion(link, self.links)
                raise UrdfError(f"joint '{name}' joins the unknown link '{link}'. {hint}")
        if child in self.joint_above:
            raise UrdfError(
                f"link '{child}' has two parents, by '{self.joint_above[child].get('name')}' and "
                f"'{name}'. Closed chains are not supported: remove one."
            )
        self.joint_above[child] = joint
        self.children[parent].append(child)

    def _only_root(self) -> str:
        if not self.links:
            raise UrdfError('it has no links.')
        roots = [link for link in self.links if link not in self.joint_above]
        root = max(roots, key=lambda link: len(list(self.below(link))), default=None)
        joined = set() if root is None else set(self.below(root))
        for link in [*roots, *self.links]:
            if link not in joined:
                raise UrdfError(f"link '{link}' is not joined to the rest. Add a joint for it.")
        return roots[0]

    def _bare_link(self, name: str) -> Element:
        link, owner = Element('link', name=name), f"link '{name}'"
        source = self.links[name].find('inertial')
        if source is not None:
            inertial = SubElement(link, 'inertial')
            SubElement(inertial, 'mass', value=repr(self.mass(name)))
            _copy(source, 'origin', inertial, owner, xyz=(0, 0, 0), rpy=(0, 0, 0))
            moments = dict.fromkeys(('ixx', 'ixy', 'ixz', 'iyy', 'iyz', 'izz'), (0,))
            _copy(source, 'inertia', inertial, owner, **moments)
        return link


def numbers(
    element: Element | None, key: str, owner: str, default: tuple[float, ...]
) -> tuple[float, ...]:
    """Return an attribute's numbers, as many as `default` has. `owner` is for the message."""
    if element is None or (text := element.get(key)) is None:
        return default
    try:
        values = tuple(map(float, text.split()))
    except ValueError:
        values = ()
    if len(values) == len(default) and not any(map(math.isnan, values)):
        if element.tag == 'limit':
            return tuple(x if abs(x) < ENDLESS else x * math.inf for x in values)
        if max(map(abs, values)) < ENDLESS:
            return values
        raise UrdfError(f'{owner} has <{element.tag} {key}="{text}">, which is too large for SI.')
    count = 'one number' if len(default) == 1 else f'{len(default)} numbers parted by spaces'
    cure = 'Expand it with xacro' if '$' in text else f'Write {count}, with a point for decimals'
    raise UrdfError(f'{owner} has <{element.tag} {key}="{text}">. {cure}.')


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in robot.findall(tag):
        name = element.get('name')
        if not name:
            raise UrdfError(f'<{tag}> number {len(found) + 1} has no name. Give it one.')
        if name in found:
            raise UrdfError(f"two {tag}s are named '{name}'. Rename one.")
        found[name] = element
    return found


def _end(joint: Element, tag: str) -> str:
    end = joint.find(tag)
    if end is None or 'link' not in end.attrib:
        raise UrdfError(f"""joint '{joint.get('name')}' lacks its <{tag} link="...">.""")
    return end.attrib['link']


def _bare_joint(source: Element) -> Element:
    name, kind = source.attrib['name'], source.attrib['type']
    joint = Element('joint', name=name, type=kind if kind in MOVING else 'fixed')
    owner = f"joint '{name}'"
    for tag in 'parent', 'child':
        SubElement(joint, tag, link=_end(source, tag))
    _copy(source, 'origin', joint, owner, xyz=(0, 0, 0), rpy=(0, 0, 0))
    if kind in MOVING:
        axis = numbers(source.find('axis'), 'xyz', owner, (1, 0, 0))
        if not (length := math.hypot(*axis)):
            raise UrdfError(f'{owner} has an axis of length zero. Give its direction.')
        SubElement(joint, 'axis', xyz=' '.join(repr(x / length) for x in axis))
        SubElement(joint, 'limit', effort='0', velocity='0')  # `Joints` reads the real ones
    return joint


def _copy(
    source: Element, tag: str, target: Element, owner: str, **defaults: tuple[float, ...]
) -> None:
    element, copy = source.find(tag), SubElement(target, tag)
    for key, default in defaults.items():
        copy.set(key, ' '.join(map(repr, numbers(element, key, owner, default))))
