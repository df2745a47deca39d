"""A robot's links and joints as a Pinocchio model, before anything is known of its feet."""

import math
from functools import cached_property

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError, UrdfError, suggestion
from legged_dynamics.model.description import FREE, Description, numbers
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import JointParameters

STICTION = 0.1  # rad/s: below this speed, friction has no clear sign


class Mechanism:
    """The model, and the map from our coordinates to its own.

    Ours are the base, if it floats, then one number for each independent joint. The model also
    has a coordinate for each mimic joint, and two entries of `q` for each continuous one.
    """

    def __init__(self, description: Description, parameters: Parameters) -> None:
        self.description = description
        self.name = description.name
        self.guessed: dict[str, str] = {}  # why, by the parameter that would settle it
        self.floating = parameters.base_type == 'floating'
        self.base_link = _base_link(description, self.floating)
        joint = description.joint_above.get(self.base_link)
        if joint is not None and joint.get('type') != 'floating':
            self.guessed['base_type'] = (
                f"The URDF joins '{self.base_link}' to the world by '{joint.get('name')}', which "
                "was set free. Set 'base_type' to fixed if it holds the real robot."
            )
        text = description.bare_text(self.base_link)
        root = (pin.JointModelFreeFlyer(), _unused(description)) if self.floating else ()
        self.model = pin.buildModelFromXML(text, *root)
        self.gravity = parameters.gravity
        self.model.gravity.linear = np.array([0.0, 0.0, -self.gravity])
        self._frames = {
            frame.name: index
            for index, frame in enumerate(self.model.frames)
            if frame.type == pin.FrameType.BODY
        }
        self.links = tuple(self._frames)
        self._couple()
        self._read_limits()
        self._read_drives(parameters)
        self._add_payload(parameters)
        # Pinocchio's own total leaves out what is fixed to the world.
        self.mass: float = sum(inertia.mass for inertia in self.model.inertias)
        if self.mass - self.model.inertias[0].mass <= 0.0:
            raise UrdfError('its moving links have no mass. Give each an <inertial>.')
        self.weight = self.mass * self.gravity

    @cached_property
    def urdf(self) -> str:
        """The URDF's text, with xacro expanded."""
        return self.description.text()

    def frame(self, link: str) -> int:
        """Return a link's frame in `model`. Pinocchio's own look-up does not check the name."""
        if link not in self._frames:
            raise ConfigError(f"the robot has no link '{link}'. {suggestion(link, self.links)}")
        return self._frames[link]

    def configuration(self, joint_positions: Array, base_pose: Array | None = None) -> Array:
        """Return the model's `q`. The pose is x y z qx qy qz qw, by default the world's origin."""
        q = pin.neutral(self.model)
        if self.floating and base_pose is not None:
            q[:7] = base_pose
        self.write_joints(q, joint_positions)
        return q

    def write_joints(self, q: Array, joint_positions: Array) -> None:
        """Set the joints' part of the model's `q` in place."""
        if self.coupling is not None:
            joint_positions = self._gains @ joint_positions + self._offsets
        if self._continuous.size:
            angles = np.asarray(joint_positions)[self._continuous]
            q[self._slots] = joint_positions
            q[self._cosines], q[self._cosines + 1] = np.cos(angles), np.sin(angles)
        else:
            q[self._first :] = joint_positions

    def folded(self, columns: Array) -> Array:
        """Return columns for the model's velocities as columns for ours."""
        return columns if self.coupling is None else columns @ self.coupling

    def losses(self, velocities: Array) -> Array:
        """Return the torques that the joints' friction and damping take."""
        return self.friction * np.tanh(velocities / STICTION) + self.damping * velocities

    def require_floating(self, purpose: str) -> None:
        """Refuse a fixed base, whose stand exerts forces that nothing measures."""
        if not self.floating:
            raise ConfigError(f"{purpose} needs a floating base, but 'base_type' is fixed.")

    def with_trunk(self, com: Array) -> Array:
        """Return the robot's CoM from Pinocchio's, which leaves out what is fixed to the world."""
        if self.floating:
            return com
        trunk = self.model.inertias[0]
        return com + (trunk.lever - com) * (trunk.mass / self.mass)

    def drivers(self, joint: int) -> tuple[int, ...]:
        """Return the indices in `joint_names` of what moves a joint of `model`, from the base."""
        chain = [j - 1 - self.floating for j in self.model.supports[joint] if j > self.floating]
        return tuple(dict.fromkeys(self._leaders[j] for j in chain))

    def _couple(self) -> None:
        names = list(self.model.names)[1 + self.floating :]
        joints = list(self.model.joints)[1 + self.floating :]
        if not names:
            raise UrdfError('it has no moving joints.')
        ties = [_tie(self.description, name, names) for name in names]
        self.joint_names = tuple(n for n, tie in zip(names, ties, strict=True) if tie[0] == n)
        for name in self.joint_names:
            mimic = self.description.joints[name].find('mimic')
            if mimic is not None:
                self.guessed['urdf'] = (
                    f"'{name}' mimics '{mimic.get('joint')}', which is no moving joint, so it is "
                    'taken to move on its own.'
                )
        self.nv = 6 * self.floating + len(self.joint_names)
        self._moving = names
        self._leaders = [self.joint_names.index(leader) for leader, _, _ in ties]
        self._gains = np.zeros((len(names), len(self.joint_names)))
        self._gains[range(len(names)), self._leaders] = [gain for _, gain, _ in ties]
        self._offsets = np.array([offset for _, _, offset in ties])
        self.coupling: Array | None = None
        if self.nv < self.model.nv:
            self.coupling = np.eye(self.model.nv, self.nv)
            self.coupling[6 * self.floating :, 6 * self.floating :] = self._gains
        self._first = 7 * self.floating
        self._slots = np.array([joint.idx_q for joint in joints])
        self._continuous = np.flatnonzero([joint.nq == 2 for joint in joints])
        self._cosines = self._slots[self._continuous]

    def _column(self, tag: str, key: str) -> Array:
        """Return one attribute of every moving joint, 0 where it is absent."""
        joints = self.description.joints
        return np.array(
            [numbers(joints[n].find(tag), key, f"joint '{n}'", (0.0,))[0] for n in self._moving]
        )

    def _read_limits(self) -> None:
        """Read the limits. Exporters write zeros for those that nobody filled in."""
        lower, upper = self._column('limit', 'lower'), self._column('limit', 'upper')
        unknown = lower >= upper
        unknown[self._continuous] = True
        lower[unknown], upper[unknown] = -math.inf, math.inf
        effort, velocity = self._column('limit', 'effort'), self._column('limit', 'velocity')
        effort[effort <= 0.0], velocity[velocity <= 0.0] = math.inf, math.inf
        ours = [self._moving.index(name) for name in self.joint_names]
        self.lower_limits, self.upper_limits = lower[ours], upper[ours]
        self.effort_limits, self.velocity_limits = effort[ours], velocity[ours]
        self.model.lowerPositionLimit[self._slots] = lower
        self.model.upperPositionLimit[self._slots] = upper
        self.model.effortLimit[6 * self.floating :] = effort
        self.model.velocityLimit[6 * self.floating :] = velocity

    def _read_drives(self, parameters: Parameters) -> None:
        for name in parameters.joint:
            if name not in self.joint_names:
                hint = suggestion(name, self.joint_names)
                raise ConfigError(f"'joint.{name}': the robot has no such driven joint. {hint}")
        friction, damping = (abs(self._column('dynamics', key)) for key in ('friction', 'damping'))
        armature = np.zeros(len(self._moving))
        for leader, name in enumerate(self.joint_names):
            row, given = self._moving.index(name), parameters.joint.get(name, JointParameters())
            if self.description.joints[name].get('type') != 'prismatic':
                armature[row] = parameters.rotor_inertia
            for column, value in (
                (friction, given.friction),
                (damping, given.damping),
                (armature, given.rotor_inertia),
            ):
                if value is not None:  # it stands for the joint and its mimics together
                    column[np.equal(self._leaders, leader)] = 0.0
                    column[row] = value
        self.friction, self.damping = friction @ abs(self._gains), damping @ self._gains**2
        joints = slice(6 * self.floating, None)
        self.model.friction[joints], self.model.damping[joints] = friction, damping
        self.model.armature[joints] = armature

    def _add_payload(self, parameters: Parameters) -> None:
        payload = parameters.payload
        try:
            frame = self.model.frames[self.frame(payload.link or self.base_link)]
        except ConfigError as error:
            raise ConfigError(f"'payload.link': {error}") from None
        inertias = self.model.inertias
        for joint in range(len(inertias)):  # this way Pinocchio lets impossible inertias through
            if inertias[joint].mass and parameters.mass_scale != 1.0:
                scaled = inertias[joint].toDynamicParameters() * parameters.mass_scale
                inertias[joint] = pin.Inertia.FromDynamicParameters(scaled)
        inertias[frame.parentJoint].lever += frame.placement.rotation @ payload.com_shift
        if payload.mass:
            body = self.model.inertias[frame.parentJoint]
            if body.mass + payload.mass <= 0.0:
                raise ConfigError(
                    f"'payload.mass' takes {-payload.mass:g} kg from '{frame.name}', which has "
                    f"{body.mass:g} kg. Set 'payload.link' to a heavier link."
                )
            position = frame.placement.act(np.array(payload.position))
            added = pin.Inertia(payload.mass, position, np.zeros((3, 3)))
            self.model.inertias[frame.parentJoint] = body + added


def _base_link(description: Description, floating: bool) -> str:
    """Return the robot's first link, past any that only stand for the world it moves in."""
    base = description.root
    while floating:
        rigid = list(description.below(base, rigid=True))
        carried = [c for link in rigid for c in description.children[link] if c not in rigid]
        free = [link for link in carried if description.kind(link) in FREE]
        if base == 'world' and len(description.children[base]) == 1:
            base = description.children[base][0]
        elif len(carried) == 1 and (free or not any(map(description.mass, rigid))):
            base = carried[0]
        else:
            break
    loose = [link for link in description.below(base) if link != base]
    loose = [link for link in loose if description.kind(link) in FREE]
    if loose[0 if floating else 1 :]:
        raise UrdfError(
            f"link '{loose[-1]}' hangs on a {description.kind(loose[-1])} joint, which only the "
            "base may. Make that joint fixed, or add the link to 'omit_links'."
        )
    return base


def _unused(description: Description) -> str:
    """Return a name for the free-flyer that no joint of the URDF has."""
    name = 'root_joint'
    while name in description.joints:
        name += '_'
    return name


def _tie(description: Description, name: str, moving: list[str]) -> tuple[str, float, float]:
    """Return the independent joint that a joint follows, with the gain and the offset."""
    gain, offset, seen = 1.0, 0.0, [name]
    while (mimic := description.joints[name].find('mimic')) is not None:
        owner, leader = f"joint '{name}'", mimic.get('joint', '')
        if leader in seen:
            raise UrdfError(f"{owner} mimics '{leader}' in a circle. Remove one <mimic>.")
        if leader not in moving:
            break
        offset += gain * numbers(mimic, 'offset', owner, (0.0,))[0]
        gain *= numbers(mimic, 'multiplier', owner, (1.0,))[0]
        seen.append(name := leader)
    return name, gain, offset
