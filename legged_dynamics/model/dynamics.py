"""The terms of the equations of motion at one state, by Pinocchio."""

from functools import cached_property

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State

WORLD_AXES = pin.LOCAL_WORLD_ALIGNED


class Dynamics:
    """Call `update`, then read what you need: each term is computed when first asked for.

    Rows and columns are the robot's `nv` coordinates: the base's linear then angular velocity in
    base axes, if it floats, then `joint_names`. A later update never changes an earlier result.
    """

    def __init__(self, robot: Robot, state: State | None = None) -> None:
        self.robot = robot
        self._model, self._data = robot.model, robot.model.createData()
        # Kinematics keep their own data, which no other algorithm overwrites.
        self._placed, self._moved = robot.model.createData(), robot.model.createData()
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self._no_acceleration = np.zeros(robot.model.nv)
        self._frames = [foot.contact_frame for foot in robot.feet]
        self._radii = np.array([foot.radius for foot in robot.feet])
        self._lowered = np.tile(np.eye(6), (len(robot.feet), 1, 1))
        self._lowered[:, 0, 4], self._lowered[:, 1, 3] = -self._radii, self._radii
        self._trunk = robot.model.inertias[0]  # what a fixed base holds still
        self._lasting = {*vars(self), '_lasting'}
        self.update(state or robot.standing_state())

    def update(self, state: State) -> 'Dynamics':
        """Move to a state, which is copied."""
        terms, robot = vars(self), self.robot
        for name in terms.keys() - self._lasting:
            del terms[name]
        robot.write_joints(self._q, state.positions)
        if robot.floating:
            self._q[:7] = state.base_pose
            self._q[3:7] /= np.sqrt(self._q[3:7].dot(self._q[3:7]))  # Pinocchio does not check
            self.velocity = np.concatenate((state.base_twist, state.velocities), dtype=float)
        else:
            self.velocity = np.array(state.velocities, float)
        self._v = self.velocity if robot.coupling is None else robot.coupling @ self.velocity
        return self

    def placement(self, frame: int) -> pin.SE3:
        """Return a frame's pose in the world. `Robot.frame` gives a link's frame."""
        return pin.updateFramePlacement(self._model, self._kinematics, frame)

    @cached_property
    def mass_matrix(self) -> Array:
        """`M`, (nv, nv), rotor inertia included."""
        return self._square(pin.crba(self._model, self._data, self._q))

    @cached_property
    def coriolis_matrix(self) -> Array:
        """`C`, (nv, nv), with `C + Cᵀ = Ṁ`."""
        return self._square(pin.computeCoriolisMatrix(self._model, self._data, self._q, self._v))

    @cached_property
    def generalized_gravity(self) -> Array:
        """`G`, (nv,)."""
        return self.robot.folded(pin.computeGeneralizedGravity(self._model, self._data, self._q))

    @cached_property
    def bias_forces(self) -> Array:
        """`h = C q̇ + G`, (nv,). Joint friction is not in it."""
        return self.robot.folded(pin.nonLinearEffects(self._model, self._data, self._q, self._v))

    @cached_property
    def com(self) -> Array:
        """The centre of mass in the world, (3,)."""
        return self.robot.with_trunk(pin.centerOfMass(self._model, self._data, self._q, False))

    @cached_property
    def com_velocity(self) -> Array:
        """Its velocity in world axes, (3,)."""
        return self.centroidal_momentum[:3] / self.robot.mass

    @cached_property
    def centroidal_map(self) -> Array:
        """`A`, (6, nv): linear then angular momentum about the CoM, in world axes, per `q̇`."""
        matrix = pin.computeCentroidalMap(self._model, self._data, self._q)
        return self._about_com(self.robot.folded(matrix.reshape(6, -1)))

    @cached_property
    def centroidal_drift(self) -> Array:
        """`Ȧ q̇`, (6,)."""
        rate = pin.computeCentroidalMomentumTimeVariation(
            self._model, self._data, self._q, self._v, self._no_acceleration
        )
        return self._about_com(rate.vector.copy())

    @cached_property
    def centroidal_momentum(self) -> Array:
        """`A q̇`, (6,)."""
        momentum = pin.computeCentroidalMomentum(self._model, self._data, self._q, self._v)
        return self._about_com(momentum.vector.copy())

    @cached_property
    def centroidal_inertia(self) -> Array:
        """The whole robot's rotational inertia about its CoM, in world axes, (3, 3)."""
        pin.ccrba(self._model, self._data, self._q, self._v)
        moving = pin.Inertia(self._data.Ig.mass, self._data.com[0], self._data.Ig.inertia)
        return (moving + self._trunk).inertia.copy()

    @cached_property
    def foot_positions(self) -> Array:
        """The contact points in the world, (feet, 3)."""
        points = self._foot_poses[:, :3, 3].copy()
        points[:, 2] -= self._radii
        return points

    @cached_property
    def foot_rotations(self) -> Array:
        """The contact frames' axes in the world, (feet, 3, 3)."""
        return self._foot_poses[:, :3, :3]

    @cached_property
    def foot_jacobians(self) -> Array:
        """(feet, 6, nv): each foot's velocity at its contact point, then angular; world axes."""
        data = self._kinematics
        centres = [pin.getFrameJacobian(self._model, data, f, WORLD_AXES) for f in self._frames]
        return self.robot.folded(self._lowered @ np.array(centres).reshape(len(centres), 6, -1))

    @cached_property
    def contact_jacobian(self) -> Array:
        """`J`: the rows of `foot_jacobians` that the ground holds, 3 a point foot and 6 a flat."""
        return self.foot_jacobians[self.robot.contact_rows]

    @cached_property
    def foot_drift(self) -> Array:
        """`J̇ q̇`, (feet, 6): the rate of `foot_jacobians @ q̇` when `q̈` is zero."""
        model, data = self._model, self._moved
        pin.forwardKinematics(model, data, self._q, self._v, self._no_acceleration)
        centres = [
            pin.getFrameClassicalAcceleration(model, data, frame, WORLD_AXES).vector.copy()
            for frame in self._frames
        ]
        return (self._lowered @ np.array(centres)[:, :, None])[:, :, 0]

    def inverse_dynamics(self, acceleration: Array) -> Array:
        """Return `M q̈ + h`, (nv,)."""
        coupling = self.robot.coupling
        acceleration = acceleration if coupling is None else coupling @ acceleration
        return self.robot.folded(pin.rnea(self._model, self._data, self._q, self._v, acceleration))

    def generalized_force(self, wrenches: Array) -> Array:
        """Return `Σ J_iᵀ f_i` (nv,), for the feet's wrenches (feet, 6) in world axes."""
        return np.ravel(wrenches) @ self.foot_jacobians.reshape(-1, self.robot.nv)

    @cached_property
    def _kinematics(self) -> pin.Data:
        pin.computeJointJacobians(self._model, self._placed, self._q)
        return self._placed

    @cached_property
    def _foot_poses(self) -> Array:
        model, data = self._model, self._kinematics
        poses = [pin.updateFramePlacement(model, data, f).homogeneous for f in self._frames]
        return np.array(poses)

    def _square(self, matrix: Array) -> Array:
        matrix, coupling = np.atleast_2d(matrix), self.robot.coupling
        return matrix if coupling is None else coupling.T @ matrix @ coupling

    def _about_com(self, momentum: Array) -> Array:
        """Move a momentum from Pinocchio's CoM, which leaves out a fixed trunk, to the robot's."""
        if not self.robot.floating:
            moving = self._data.com[0]
            momentum[3:] += pin.skew(moving - self.robot.with_trunk(moving)) @ momentum[:3]
        return momentum
