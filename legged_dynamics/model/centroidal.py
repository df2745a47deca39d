"""Centroidal dynamics (CD): `A q̈ + Ȧ q̇ = [Σ f_i − m g ; Σ f_i × (r − p_i) + n_i]`."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.pressure import net_wrench
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State


class CentroidalModel:
    """The unactuated rows, moved to the CoM. `x` is `State.vector()`.

    Six equations settle only the base, so `u` is the joints' accelerations, then the wrenches.
    """

    def __init__(self, robot: Robot) -> None:
        robot.require_floating('centroidal dynamics')
        self._robot, self._dynamics = robot, Dynamics(robot)

    def reduce(
        self, state: State, wrenches: Array, joint_accelerations: Array
    ) -> tuple[Array, Array]:
        """Return `x` and `u`."""
        return state.vector(), np.concatenate((joint_accelerations, np.ravel(wrenches)))

    def derivative(self, x: Array, u: Array) -> Array:
        """Return `ẋ`."""
        state, count = State.from_vector(x), len(self._robot.joint_names)
        rate, terms = self.momentum_rate(state, u[count:].reshape(-1, 6)), self._dynamics
        rate -= terms.centroidal_drift + terms.centroidal_map[:, 6:] @ u[:count]
        base = np.linalg.solve(terms.centroidal_map[:, :6], rate)
        return state.rate(np.concatenate((base, u[:count])))

    def momentum_rate(self, state: State, wrenches: Array) -> Array:
        """Return the rate (6,) of the linear, then the angular momentum about the CoM."""
        terms = self._dynamics.update(state)
        return net_wrench(terms.foot_positions, wrenches, terms.com, self._robot.weight)
