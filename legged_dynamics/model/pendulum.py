"""The linear inverted pendulum (LIP): `r̈ = (g / h)(r − p_c)`."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.pressure import centre_of_pressure
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State


class PendulumModel:
    """The CoM at a constant `height` over the ground, by default that of the standing pose.

    `x` (4,) is the CoM's x and y, then their velocities. `u` (2,) is the CoP's x and y.
    """

    def __init__(self, robot: Robot, height: float | None = None) -> None:
        robot.require_floating('the pendulum')
        self.height = robot.com_height if height is None else height
        if not self.height > 0.0:
            raise ConfigError(f"the pendulum's height is {self.height:g} m, but must be positive.")
        self._gravity, self._dynamics = robot.gravity, Dynamics(robot)

    @property
    def frequency(self) -> float:
        """`ω₀ = √(g / h)` in rad/s."""
        return math.sqrt(self._gravity / self.height)

    def reduce(self, state: State, wrenches: Array) -> tuple[Array, Array]:
        """Return `x` and `u`, the CoP on ground `height` below the CoM. It is NaN in flight."""
        terms = self._dynamics.update(state)
        cop = centre_of_pressure(terms.foot_positions, wrenches, terms.com[2] - self.height)
        return np.concatenate((terms.com[:2], terms.com_velocity[:2])), cop[:2]

    def derivative(self, x: Array, u: Array) -> Array:
        """Return `ẋ`."""
        return np.concatenate((x[2:], self.frequency**2 * (x[:2] - u)))

    def advance(self, x: Array, u: Array, duration: float) -> Array:
        """Return `x` after `duration` seconds with the CoP held at `u`, exactly."""
        omega, lean, velocity = self.frequency, x[:2] - u, x[2:]
        cosh, sinh = math.cosh(omega * duration), math.sinh(omega * duration)
        return np.concatenate(
            (u + lean * cosh + velocity * sinh / omega, lean * omega * sinh + velocity * cosh)
        )
