"""The ground's wrenches on the feet, (feet, 6) in world axes about the contact points."""

from collections.abc import Sequence

import numpy as np
from eigenpy import LLT

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import WrenchParameters

# In leg lengths: a force with less leverage than this on the joints is not read off their efforts.
LEAST_LEVER = 0.03

_NO_WRENCH = np.zeros(6)


def grounded(wrenches: Array, down: Sequence[bool]) -> Array:
    """Return a copy in which the feet in the air have exactly no wrench."""
    wrenches = wrenches.copy()
    for foot, standing in enumerate(down):
        if not standing:
            wrenches[foot] = _NO_WRENCH
    return wrenches


class MeasuredForces:
    """Turns the sensors' wrenches into world axes, and adds the weight that hangs below them."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._own_frames = tuple(foot.contact_frame for foot in robot.feet)
        sensors = [parameters.wrench.get(foot.name, WrenchParameters()) for foot in robot.feet]
        self._below = np.array([sensor.mass_below * robot.gravity for sensor in sensors])
        frames = [robot.model.frames[frame] for frame in self._own_frames]
        self._centres = np.array(
            [f.placement.actInv(robot.model.inertias[f.parentJoint].lever) for f in frames]
        )
        self._weighs = bool(self._below.any())
        # From a ball's centre down to where it touches.
        self._lowered = np.eye(6 * len(robot.feet))
        for row, foot in zip(range(0, len(self._lowered), 6), robot.feet, strict=True):
            self._lowered[row + 3, row + 1] = -foot.radius
            self._lowered[row + 4, row] = foot.radius
        # Each foot's force and moment, facing its axes: one `dot` costs less than a stack of them.
        self._blocks = np.kron(np.eye(len(robot.feet)), [[1.0, 1.0, 1.0, 0.0]] * 2)
        self._diagonal = np.flatnonzero(self._blocks)

    def __call__(self, wrenches: Array, frames: tuple[int, ...], dynamics: Dynamics) -> Array:
        self._blocks.put(self._diagonal, wrenches)
        world = self._blocks.dot(dynamics.foot_frames.reshape(-1, 3))
        world = self._lowered.dot(world.ravel()).reshape(-1, 6)
        if frames != self._own_frames:
            for foot, frame in enumerate(frames):
                if frame != self._own_frames[foot]:
                    world[foot] = *dynamics.placement(frame).rotation @ wrenches[foot, :3], 0, 0, 0
        if self._weighs:
            x, y, _ = (dynamics.foot_rotations @ self._centres[:, :, None])[
                :, :, 0
            ].T * self._below
            world[:, 2] += self._below
            world[:, 3] += y
            world[:, 4] -= x
        return world


class EffortForces:
    """The wrenches that best explain what the efforts leave of the momentum's change.

    The joints' rows decide wherever a force has leverage on them. Along a straight leg it has
    none: there the base's rows decide, and with a fixed base the force is left at zero.
    """

    def __init__(self, robot: Robot) -> None:
        self._rows, self._base = robot.contact_rows, 6 * robot.floating
        lever, length = LEAST_LEVER * robot.leg_length, robot.leg_length
        self._feet = np.nonzero(self._rows)[0]
        squares = np.repeat([lever, lever / length], 3) ** 2
        # A row for each of J's, since broadcasting would cost more than the product.
        self._weights = np.ones((len(self._feet), robot.nv))
        self._weights[:, : self._base] = squares[: self._base]
        self._measured = b''
        damping = squares * (0.02 if robot.floating else 1.0)
        self._damping = np.diag((damping * self._rows)[self._rows])
        self._cholesky = LLT(len(self._feet))
        self._spread = np.eye(self._rows.size)[:, self._rows.ravel()].copy()
        self._small = 0.05 * robot.weight

    def weigh(self, unexplained: Array, measured: Mask, dynamics: Dynamics) -> list[float]:
        """Set the problem up, and return the normal forces if every foot may push."""
        if measured.tobytes() != self._measured:
            self._weights[:, self._base :], self._measured = measured, measured.tobytes()
        J = dynamics.contact_jacobian
        weighted = J * self._weights
        self._matrix, self._target = weighted.dot(J.T) + self._damping, weighted.dot(unexplained)
        self._free = self._solve(self._matrix, self._target)
        self._normal: list[float] = self._free[:, 2].tolist()
        return self._normal

    def solve(self, down: Sequence[bool]) -> Array:
        """Return the wrenches when only the feet that are down may push."""
        # The legs share only the base's rows, so a small force on one hardly moves the others'.
        if all(abs(self._normal[i]) < self._small for i, on in enumerate(down) if not on):
            return grounded(self._free, down)
        used = np.array(down)[self._feet]
        matrix = np.where(used & used[:, None], self._matrix, self._damping)
        return self._solve(matrix, self._target * used)

    def _solve(self, matrix: Array, target: Array) -> Array:
        return self._spread.dot(self._cholesky.compute(matrix).solve(target)).reshape(-1, 6)


class ModelForces:
    """The smallest wrenches within the friction cones that best explain the base's motion."""

    def __init__(self, robot: Robot, friction: float) -> None:
        self._robot = robot
        self._edges = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * friction
        self._edges[:, 2] = 1.0
        self._weights = np.repeat([1.0, 1 / robot.leg_length], 3)

    def __call__(self, needed: Array, down: Sequence[bool], dynamics: Dynamics) -> Array:
        from scipy.optimize import nnls  # slow to import, and most robots never need it

        wrenches = np.zeros((len(down), 6))
        feet = np.flatnonzero(down)
        if not (self._robot.floating and feet.size):
            return wrenches
        rays = [self._rays(foot, dynamics.foot_rotations[foot]) for foot in feet]
        effects = np.concatenate(
            [
                ray @ dynamics.foot_jacobians[foot, :, :6]
                for foot, ray in zip(feet, rays, strict=True)
            ]
        )
        count = len(effects)
        matrix = np.concatenate(((effects * self._weights).T, 0.01 * np.eye(count)))
        target = np.concatenate((needed[:6] * self._weights, np.zeros(count)))
        amounts, start = nnls(matrix, target, maxiter=50 * count)[0], 0
        for foot, ray in zip(feet, rays, strict=True):
            wrenches[foot] = amounts[start : start + len(ray)] @ ray
            start += len(ray)
        return wrenches

    def _rays(self, foot: int, rotation: Array) -> Array:
        """Return the wrench of each edge of each corner's cone."""
        corners = self._robot.feet[foot].corners @ rotation.T
        rays = np.zeros((len(corners), 4, 6))
        rays[..., :3] = self._edges
        if len(corners) > 1:
            rays[..., 3:] = np.cross(corners[:, None], self._edges)
        return rays.reshape(-1, 6)
