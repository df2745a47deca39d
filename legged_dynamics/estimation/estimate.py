"""All that is known of the robot at one joint sample."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from eigenpy import LDLT

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.estimation.bodies import BASE, COM, FEET, Bodies
from legged_dynamics.estimation.quaternions import rotated
from legged_dynamics.model import Dynamics, State, capture_point
from legged_dynamics.model.pressure import ground_cop, ground_height, net_wrench
from legged_dynamics.sensing.samples import Sample


@dataclass(slots=True)
class Estimate:
    """SI units and world axes. What cannot be known, because an input is stale, is `None`.

    `dynamics`, and so each property, is valid only until the next sample. The arrays may be kept.
    """

    sample: Sample
    state: State
    acceleration: Array  # (nv,): the rate of the base's twist and of the joints' velocities
    dynamics: Dynamics
    source: str  # of the contact forces: `wrenches`, `efforts` or `model`
    measured_wrenches: Array | None  # (feet, 6) as the sensors give them, on the ground or not
    wrenches: Array | None  # (feet, 6) about the contact points; exactly zero in the air
    torques: Array | None  # what the joints must be exerting, by `Robot.joint_names`
    external_torques: Array | None  # what neither the motors nor the feet explain

    @property
    def stamp(self) -> int:
        return self.sample.stamp

    @property
    def com(self) -> Array:
        return self.dynamics.com

    @property
    def momentum(self) -> Array:
        """(6,): linear, then angular about the CoM."""
        return self.dynamics.centroidal_momentum

    @property
    def contacts(self) -> Mask | None:
        return None if self.wrenches is None else np.asarray(self.wrenches.any(axis=1))

    @property
    def ground_height(self) -> float:
        """The mean height of the feet on the ground, or else that of the lowest."""
        return ground_height(self.dynamics.foot_positions, self.wrenches)

    @property
    def cop(self) -> Array | None:
        """The centre of pressure, which is undefined while the feet carry next to nothing."""
        if self.wrenches is None:
            return None
        return ground_cop(self.dynamics.foot_positions, self.wrenches, self.dynamics.robot.weight)

    @property
    def capture_point(self) -> Array:
        dynamics, com = self.dynamics, self.com
        height = com[2] - self.ground_height
        return capture_point(com, dynamics.com_velocity, height, dynamics.robot.gravity)

    @property
    def world_in_base(self) -> Array:
        """The inverse of the base's pose, (7,)."""
        return np.asarray(pin.SE3ToXYZQUAT(pin.XYZQUATToSE3(self.state.base_pose).inverse()))

    def link_wrench(self, foot: int) -> Array | None:
        """Return the ground's wrench on a foot in the frame of its link, (6,)."""
        if self.wrenches is None:
            return None
        dynamics = self.dynamics
        link = dynamics.placement(dynamics.robot.feet[foot].frame)
        link.translation -= dynamics.foot_positions[foot]
        return np.array(link.actInv(pin.Force(self.wrenches[foot])).vector)

    @property
    def bodies(self) -> Bodies | None:
        if self.wrenches is None:
            return None
        dynamics, com, pose = self.dynamics, self.com, self.state.base_pose
        poses = np.empty((2 + len(self.wrenches), 7))
        poses[:2] = pose
        poses[COM, :3] = com
        poses[FEET, :3], poses[FEET, 3:] = dynamics.foot_positions, dynamics.foot_quaternions

        twists = np.empty((len(poses), 6))
        turn, twist = pose[3:].tolist(), self.state.base_twist.tolist()
        twists[BASE] = rotated(turn, *twist[:3]) + rotated(turn, *twist[3:])
        twists[COM, :3] = dynamics.com_velocity
        twists[COM, 3:] = LDLT(dynamics.centroidal_inertia).solve(self.momentum[3:])
        twists[FEET] = dynamics.foot_twists

        wrenches = np.zeros((len(poses), 6))
        wrenches[COM] = net_wrench(dynamics.foot_positions, self.wrenches, com, 0.0)
        wrenches[FEET] = self.wrenches
        return Bodies(self.stamp, poses, twists, wrenches)
