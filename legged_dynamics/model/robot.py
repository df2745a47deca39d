"""A mechanism with feet and a way to stand on them."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError, suggestion
from legged_dynamics.model.description import Description
from legged_dynamics.model.mechanism import Mechanism
from legged_dynamics.model.state import State
from legged_dynamics.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Foot:
    """A ball or a flat sole. It touches the ground `radius` below `contact_frame`, along world z."""

    name: str  # of its link
    frame: int  # that link's, in the model
    contact_frame: int  # at the ball's or sole's centre; when standing, z is up and x forward
    flat: bool
    radius: float  # 0 if flat
    size: tuple[float, float]  # length and width; zeros for a ball
    corners: Array  # (4, 3) counter-clockwise, or (1, 3) for a ball, in `contact_frame`
    joints: tuple[int, ...]  # indices into `joint_names`, from the base to the foot


class Robot(Mechanism):
    """A legged robot. Build one with `load_robot`."""

    def __init__(self, description: Description, parameters: Parameters) -> None:
        super().__init__(description, parameters)
        if not parameters.feet:
            raise ConfigError("set 'feet'.")
        for name in parameters.wrench:
            if name not in parameters.feet:
                hint = suggestion(name, parameters.feet)
                raise ConfigError(f"'wrench.{name}': the robot has no such foot. {hint}")
        self.guesses: tuple[str, ...] = ()
        self.upright, self.heading = np.eye(3), 0.0
        model, data = self.model, self.model.createData()
        self.standing = np.zeros(len(self.joint_names))
        pin.framesForwardKinematics(model, data, self.configuration(self.standing))
        length, width = parameters.foot_size or (0.0, 0.0)
        radius, offset = (
            parameters.foot_radius or 0.0,
            np.array(parameters.foot_offset or [0.0] * 3),
        )
        first = model.frames[self.frame(parameters.feet[0])]
        hip = data.oMi[model.supports[first.parentJoint][1 + self.floating]].translation[2]
        self.leg_length = float(hip - data.oMf[self.frame(first.name)].act(offset)[2] + radius)
        for name, joint in parameters.joint.items():
            self.standing[self.joint_names.index(name)] = joint.standing or 0.0
        q = self.configuration(self.standing)
        pin.framesForwardKinematics(model, data, q)
        com = pin.centerOfMass(model, data, q)
        signs = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])
        corners = signs * [length / 2, width / 2, 0] if length else np.zeros((1, 3))
        feet = []
        for name in parameters.feet:
            frame = self.frame(name)
            joint, pose = model.frames[frame].parentJoint, data.oMf[frame]
            placement = model.frames[frame].placement * pin.SE3(pose.rotation.T, offset)
            added = pin.Frame(f'{name}/contact', joint, frame, placement, pin.FrameType.OP_FRAME)
            contact, size = model.addFrame(added), (length, width)
            joints = self.drivers(joint)
            feet.append(Foot(name, frame, contact, length > 0, radius, size, corners, joints))
            self.standing_height = float(radius - pose.act(offset)[2])
        self.feet = tuple(feet)
        self.com_height = float(com[2] + self.standing_height)
        self.contact_rows = np.array([[True] * 3 + [foot.flat] * 3 for foot in feet])

    def standing_state(self) -> State:
        """Return the robot at rest in its standing pose, over the origin, on ground at z = 0."""
        position = [0.0, 0.0, self.standing_height * self.floating]
        pose = np.concatenate((position, pin.Quaternion(self.upright).coeffs()))
        return State.at_rest(pose, self.standing)
