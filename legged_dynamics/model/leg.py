"""One leg as a fixed-base arm: `M q̈ + C q̇ + G = τ + Jᵀ f`."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError, suggestion
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State


class Leg:
    """The joints from the base to one foot, with the rest of the robot held still.

    `x` is their positions, then their velocities. `u` is their torques, then the foot's wrench
    (6,): force, then moment about the contact point, in world axes.
    """

    def __init__(self, robot: Robot, foot: str, held: State | None = None) -> None:
        """`held` says where the base and the other joints are held; by default standing."""
        names = [each.name for each in robot.feet]
        if foot not in names:
            raise ConfigError(f"the robot has no foot '{foot}'. {suggestion(foot, names)}")
        self._foot = names.index(foot)
        self.joints = np.array(robot.feet[self._foot].joints)  # into the robot's `joint_names`
        self.joint_names = tuple(robot.joint_names[joint] for joint in self.joints)
        self._rows = self.joints + 6 * robot.floating
        self._block = np.ix_(self._rows, self._rows)
        held = held or robot.standing_state()
        self._state = State.at_rest(held.base_pose, held.positions)
        self._terms = Dynamics(robot, self._state)

    def update(self, positions: Array, velocities: Array) -> 'Leg':
        """Move the leg's joints. The properties are for where they last were."""
        self._state.positions[self.joints] = positions
        self._state.velocities[self.joints] = velocities
        self._terms.update(self._state)
        return self

    @property
    def mass_matrix(self) -> Array:
        """`M`, (n, n)."""
        return self._terms.mass_matrix[self._block]

    @property
    def coriolis_matrix(self) -> Array:
        """`C`, (n, n), with `C + Cᵀ = Ṁ`."""
        return self._terms.coriolis_matrix[self._block]

    @property
    def generalized_gravity(self) -> Array:
        """`G`, (n,)."""
        return self._terms.generalized_gravity[self._rows]

    @property
    def foot_position(self) -> Array:
        """The contact point in the world, (3,)."""
        return self._terms.foot_positions[self._foot]

    @property
    def foot_jacobian(self) -> Array:
        """`J`, (6, n): the velocity at the contact point, then the angular one; world axes."""
        return self._terms.foot_jacobians[self._foot][:, self._rows]

    @property
    def momentum(self) -> Array:
        """`p = M q̇`, (n,)."""
        return self.mass_matrix @ self._state.velocities[self.joints]

    def momentum_rate(self, wrench: Array, torques: Array) -> Array:
        """Return `ṗ = τ + Jᵀ f + Cᵀ q̇ − G` (n,), which needs no acceleration."""
        turning = self._state.velocities[self.joints] @ self.coriolis_matrix
        return torques + wrench @ self.foot_jacobian + turning - self.generalized_gravity

    def reduce(self, state: State, wrenches: Array, torques: Array) -> tuple[Array, Array]:
        """Return this leg's `x` and `u`, from the whole robot's state, wrenches and torques."""
        x = np.concatenate((state.positions[self.joints], state.velocities[self.joints]))
        return x, np.concatenate((torques[self.joints], wrenches[self._foot]))

    def derivative(self, x: Array, u: Array) -> Array:
        """Return `ẋ`. It leaves the leg at `x`."""
        count = len(self.joints)
        self.update(x[:count], x[count:])
        force = u[:count] + u[count:] @ self.foot_jacobian - self._terms.bias_forces[self._rows]
        return np.concatenate((x[count:], np.linalg.solve(self.mass_matrix, force)))
