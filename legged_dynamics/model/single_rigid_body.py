"""Single rigid body dynamics (SRBD): `m r̈ = Σ f_i − m g`, `I ω̇ + ω × I ω = Σ f_i × (r − p_i)`."""

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.pressure import net_wrench
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State, quaternion_rate, rotation


class SingleRigidBodyModel:
    """The robot as one body, with the inertia of its standing pose.

    `x` (13,) is the CoM, the base's quaternion, the CoM's velocity and the angular velocity, in
    world axes. `u` is the feet's wrenches (feet, 6), then their positions (feet, 3), flattened.
    """

    def __init__(self, robot: Robot) -> None:
        robot.require_floating('the single rigid body')
        self._robot, self._dynamics = robot, Dynamics(robot)
        # (3, 3), about the CoM in base axes
        self.nominal_inertia = robot.upright.T @ self._dynamics.centroidal_inertia @ robot.upright
        self._inverse_inertia = np.linalg.inv(self.nominal_inertia)

    def reduce(self, state: State, wrenches: Array) -> tuple[Array, Array]:
        """Return `x` and `u`."""
        terms, quaternion = self._dynamics.update(state), state.base_pose[3:]
        spin = rotation(quaternion).dot(state.base_twist[3:])
        x = np.concatenate((terms.com, quaternion, terms.com_velocity, spin))
        return x, np.concatenate((np.ravel(wrenches), terms.foot_positions.ravel()))

    def derivative(self, x: Array, u: Array) -> Array:
        """Return `ẋ`."""
        split, axes = 2 * len(u) // 3, rotation(x[3:7])
        wrenches, points = u[:split].reshape(-1, 6), u[split:].reshape(-1, 3)
        net = net_wrench(points, wrenches, x[:3], self._robot.weight)
        spin = x[10:].dot(axes)  # in base axes, where the inertia is constant
        moment = net[3:].dot(axes) - pin.skew(spin).dot(self.nominal_inertia.dot(spin))
        rates = net[:3] / self._robot.mass, axes.dot(self._inverse_inertia.dot(moment))
        return np.concatenate((x[7:10], quaternion_rate(x[3:7], spin), *rates))
