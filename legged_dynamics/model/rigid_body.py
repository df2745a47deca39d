"""Rigid-body dynamics (RBD): `M q̈ + h = Sᵀτ + Σ J_iᵀ f_i`."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State


class RigidBodyModel:
    """The whole robot. `x` is `State.vector()`; `u` is the torques, then the feet's wrenches.

    Torques are net of joint friction. Wrenches are (feet, 6): force, then moment about the
    contact point, in world axes.
    """

    def __init__(self, robot: Robot) -> None:
        self._dynamics = Dynamics(robot)
        self._base, self._joints = 6 * robot.floating, len(robot.joint_names)

    def reduce(self, state: State, wrenches: Array, torques: Array) -> tuple[Array, Array]:
        """Return `x` and `u`."""
        return state.vector(), np.concatenate((torques, np.ravel(wrenches)))

    def derivative(self, x: Array, u: Array) -> Array:
        """Return `ẋ`."""
        state = State.from_vector(x)
        return state.rate(self.acceleration(state, u[self._joints :], u[: self._joints]))

    def acceleration(self, state: State, wrenches: Array, torques: Array) -> Array:
        """Return `q̈` (nv,). The base's part is the rate of its twist in its own axes."""
        terms = self._dynamics.update(state)
        force = terms.generalized_force(wrenches) - terms.bias_forces
        force[self._base :] += torques
        return np.linalg.solve(terms.mass_matrix, force)

    def unactuated_rows(self, state: State, wrenches: Array, acceleration: Array) -> Array:
        """Return the wrench on the base (6,), in its axes, that the motion lacks: ideally none."""
        return self._rows(state, wrenches, acceleration)[: self._base]

    def actuated_rows(self, state: State, wrenches: Array, acceleration: Array) -> Array:
        """Return the torques (joints,) that the motion takes."""
        return self._rows(state, wrenches, acceleration)[self._base :]

    def _rows(self, state: State, wrenches: Array, acceleration: Array) -> Array:
        terms = self._dynamics.update(state)
        return terms.inverse_dynamics(acceleration) - terms.generalized_force(wrenches)
