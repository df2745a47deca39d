"""The quadratic program that turns wanted accelerations into joint torques."""

import numpy as np
from proxsuite import proxqp
from scipy.linalg import block_diag

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model import Dynamics, Foot, Robot, State

FORCE_COST = 0.03  # on a stance foot's force per unit mass; a task of weight 1 is in m/s² too
SOLE_USED = 0.9  # share of a sole's length and width that its CoP may use
LEAST_LOAD = 0.07  # of the weight: with less, a foot that has landed cannot be told from the air
CLEARANCE = 0.03  # share of a joint's range kept free at each end
BRAKING = 0.06  # s ahead at which a joint must still be in its range
HARDEST = 100.0  # rad/s² that a stop may demand, lest it conflict with the torque limit
UNBOUNDED = 1e20  # ProxQP's infinity


class InverseDynamics:
    """Inverse dynamics with one set of feet on the ground.

        minimise    |T q̈ − t|² + ε |f|²
        subject to  M q̈ + h = Sᵀ τ + Jᵀ f,  f in its friction cone,  |τ| ≤ its limit,
                    and a q̈ that stops each leg joint short of its ends

    The unknowns are `q̈` and `f` per unit mass. Most of the time no inequality binds, and one
    linear solve finds the optimum; ProxQP does the rest.
    """

    def __init__(self, robot: Robot, contacts: Mask, friction: float) -> None:
        self._robot, self._base = robot, 6 * robot.floating
        self._stance = np.flatnonzero(contacts)
        feet = [robot.feet[index] for index in self._stance]
        self._flat = [place for place, foot in enumerate(feet) if foot.flat]
        self._rows = np.flatnonzero([[True] * 3 + [foot.flat] * 3 for foot in feet])
        nv, size = robot.nv, robot.nv + len(self._rows)

        self._kkt = np.zeros((size + self._base, size + self._base))
        costs = [FORCE_COST / length for foot in feet for length in _lengths(foot)]
        self._kkt[range(nv, size), range(nv, size)] = np.square(costs)
        self._right = np.zeros(len(self._kkt))

        # Rows: the equations of motion per unit mass, the stops, then the cones.
        self._stops = _Stops(robot)
        stops = np.eye(size)[self._base + self._stops.joints]
        cones = block_diag(np.empty((0, nv)), *(_cone(foot, friction) for foot in feet))
        self._constraints = np.vstack((np.zeros((nv, size)), stops, cones))
        normal = np.count_nonzero(self._constraints[self._base :, nv:], axis=1) == 1
        self._lower = normal * robot.gravity * min(LEAST_LOAD, 0.5 / len(robot.feet))
        self._upper = np.full(len(self._lower), UNBOUNDED)
        self._limits = np.minimum(robot.effort_limits / robot.mass, UNBOUNDED)
        self._solver = proxqp.dense.QP(size, self._base, len(self._lower))
        self._solver.settings.eps_abs = 1e-4
        self._solver.settings.max_iter = 30
        self._solver.settings.max_iter_in = 30

    def torques(
        self, state: State, dynamics: Dynamics, tasks: Array, targets: Array, losses: Array
    ) -> Array:
        """Return the torques that best give `tasks @ q̈ = targets`, on top of friction `losses`."""
        robot, base, kkt = self._robot, self._base, self._kkt
        nv, size, joints = robot.nv, len(kkt) - base, robot.nv - base
        jacobians = dynamics.foot_jacobians[self._stance]
        for place in self._flat:  # a sole's wrench is in its own axes, where its cone is constant
            rotation = dynamics.foot_rotations[self._stance[place]]
            jacobians[place] = (rotation.T @ jacobians[place].reshape(2, 3, nv)).reshape(6, nv)
        motion, inequalities = self._constraints[:nv], self._constraints[base:]
        motion[:, :nv] = dynamics.mass_matrix / robot.mass
        motion[:, nv:] = -jacobians.reshape(-1, nv)[self._rows].T
        bias = dynamics.bias_forces / robot.mass
        bias[base:] += losses / robot.mass
        self._lower[:joints] = -self._limits - bias[base:]
        self._upper[:joints] = self._limits - bias[base:]
        stops = slice(joints, joints + len(self._stops.joints))
        self._lower[stops], self._upper[stops] = self._stops.bounds(state)

        kkt[:nv, :nv] = tasks.T @ tasks
        kkt[size:, :size], kkt[:size, size:] = motion[:base], motion[:base].T
        self._right[:nv], self._right[size:] = targets @ tasks, -bias[:base]
        values = inequalities @ np.linalg.solve(kkt, self._right)[:size]
        if ((values < self._lower) | (values > self._upper)).any():
            cost = kkt[:size, :size], -self._right[:size]
            equalities = motion[:base], -bias[:base]
            self._solver.init(*cost, *equalities, inequalities, self._lower, self._upper)
            self._solver.solve()
            values = inequalities @ self._solver.results.x
        torques = robot.mass * (values[:joints] + bias[base:])
        return np.minimum(np.maximum(torques, -robot.effort_limits), robot.effort_limits)


class _Stops:
    """The accelerations that keep the legs' joints inside their ranges."""

    def __init__(self, robot: Robot) -> None:
        ranges = robot.upper_limits - robot.lower_limits
        legs = sorted({joint for foot in robot.feet for joint in foot.joints})
        self.joints = np.array([joint for joint in legs if ranges[joint] < 2 * np.pi], int)
        clearance, standing = CLEARANCE * ranges[self.joints], robot.standing[self.joints]
        self._lowest = np.minimum(robot.lower_limits[self.joints] + clearance, standing)
        self._highest = np.maximum(robot.upper_limits[self.joints] - clearance, standing)

    def bounds(self, state: State) -> tuple[Array, Array]:
        coasted, gain = (state.positions + BRAKING * state.velocities)[self.joints], 2 / BRAKING**2
        return (
            np.minimum(gain * (self._lowest - coasted), HARDEST),
            np.maximum(gain * (self._highest - coasted), -HARDEST),
        )


def rolls(foot: Foot) -> bool:
    """Tell whether a sole can be rolled at will. A leg of five joints has no ankle for that."""
    return len(foot.joints) >= 6


def _lengths(foot: Foot) -> list[float]:
    """Return what makes each entry of a foot's wrench comparable with a force."""
    length, width = foot.size[0], foot.size[1] * (1 if rolls(foot) else 0.01)
    return [1.0, 1.0, 1.0, width / 4, length / 4, length] if foot.flat else [1.0, 1.0, 1.0]


def _cone(foot: Foot, friction: float) -> Array:
    """Return the normal force's row, then rows `C` with `C f ≥ 0` for no slip and no tipping."""
    ratios = {0: friction, 1: friction}
    if foot.flat:
        length, width = SOLE_USED * np.array(foot.size) / 2
        ratios |= {3: width, 4: length, 5: friction * (length + width) / 2}
    axes = np.eye(6 if foot.flat else 3)
    faces = [axes[2] + sign * axes[i] / ratio for i, ratio in ratios.items() for sign in (1, -1)]
    return np.array([axes[2], *faces])
