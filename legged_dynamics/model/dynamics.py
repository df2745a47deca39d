"""The terms of the equations of motion at one state, by Pinocchio."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, joined
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State

WORLD_AXES = pin.LOCAL_WORLD_ALIGNED


def _term(compute: Callable[['Dynamics'], Array]) -> Array:
    """Make a property that holds until the next update. `cached_property` is slower to reset."""

    def get(dynamics: 'Dynamics') -> Array:
        value = dynamics._known.get(compute)
        if value is None:
            value = dynamics._known[compute] = compute(dynamics)
        return value

    return cast(Array, property(get, doc=compute.__doc__))


class Dynamics:
    """Call `update`, then read what you need: each term is computed when first asked for.

    Rows and columns are the robot's `nv` coordinates: the base's linear then angular velocity in
    base axes, if it floats, then `joint_names`. A later update never changes an earlier result.
    """

    def __init__(self, robot: Robot, state: State | None = None) -> None:
        self.robot = robot
        self._model, self._data = robot.model, robot.model.createData()
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self._quaternion = self._q[3:7]
        self._no_acceleration = np.zeros(robot.model.nv)
        self._frames = [foot.contact_frame for foot in robot.feet]
        self._radii = np.array([foot.radius for foot in robot.feet])
        self._lowered = np.tile(np.eye(6), (len(robot.feet), 1, 1))
        self._lowered[:, 0, 4], self._lowered[:, 1, 3] = -self._radii, self._radii
        feet = np.eye(len(robot.feet))
        self._all_lowered = np.einsum('fg,fij->figj', feet, self._lowered).reshape(
            6 * len(feet), -1
        )
        self._held = self._all_lowered[robot.contact_rows.ravel()]
        self._drops = np.outer(self._radii, [0.0, 0.0, 1.0])
        self._trunk = robot.model.inertias[0]  # what a fixed base holds still
        # Live views of each contact frame's axes and origin.
        self._poses = [self._data.oMf[frame] for frame in self._frames]
        self._views = [v.data for p in self._poses for v in (p.rotation.T, p.translation)]
        self._centroidal_views = [self._data.com[0].data, self._data.hg.vector.data]
        self._stacked = np.empty((6 * len(feet), robot.model.nv), order='F')
        # Pinocchio gives a Jacobian of one column as a vector.
        self._blocks = list(
            zip(self._frames, np.split(self._stacked.squeeze(), len(feet)), strict=True)
        )
        self._known: dict[object, Array] = {}
        self.update(state or robot.standing_state())

    def update(self, state: State) -> 'Dynamics':
        """Move to a state, which is copied."""
        robot = self.robot
        self._known.clear()
        robot.write_joints(self._q, state.positions)
        self.velocity = velocity = np.empty(robot.nv)
        if robot.floating:
            self._q[:7] = state.base_pose
            length = math.hypot(*self._quaternion.tolist())
            if abs(length - 1.0) > 1e-14:  # Pinocchio does not check
                self._quaternion /= length
            velocity[:6], velocity[6:] = state.base_twist, state.velocities
        else:
            velocity[:] = state.velocities
        self._v = self.velocity if robot.coupling is None else robot.coupling @ self.velocity
        return self

    def __getstate__(self) -> tuple[Robot, Array, Array, Array]:
        """Leave out the views of Pinocchio's data, which a copy would cut loose."""
        return self.robot, self._q, self._v, self.velocity

    def __setstate__(self, saved: tuple[Robot, Array, Array, Array]) -> None:
        Dynamics.__init__(self, saved[0])
        self._q[:], self._v, self.velocity = saved[1:]

    def placement(self, frame: int) -> pin.SE3:
        """Return a frame's pose in the world. `Robot.frame` gives a link's frame."""
        self._centre_jacobians  # noqa: B018 (it places the joints)
        return pin.updateFramePlacement(self._model, self._data, frame)

    @_term
    def mass_matrix(self) -> Array:
        """`M`, (nv, nv), rotor inertia included."""
        return self._square(pin.crba(self._model, self._data, self._q))

    @_term
    def coriolis_matrix(self) -> Array:
        """`C`, (nv, nv), with `C + Cᵀ = Ṁ`."""
        return self._square(pin.computeCoriolisMatrix(self._model, self._data, self._q, self._v))

    @_term
    def generalized_gravity(self) -> Array:
        """`G`, (nv,)."""
        return self.robot.folded(pin.computeGeneralizedGravity(self._model, self._data, self._q))

    @_term
    def bias_forces(self) -> Array:
        """`h = C q̇ + G`, (nv,). Joint friction is not in it."""
        return self.robot.folded(pin.nonLinearEffects(self._model, self._data, self._q, self._v))

    @property
    def com(self) -> Array:
        """The centre of mass in the world, (3,)."""
        return self._centroidal[:3]

    @_term
    def com_velocity(self) -> Array:
        """Its velocity in world axes, (3,)."""
        return self.centroidal_momentum[:3] / self.robot.mass

    @_term
    def centroidal_map(self) -> Array:
        """`A`, (6, nv): linear then angular momentum about the CoM, in world axes, per `q̇`."""
        matrix = pin.computeCentroidalMap(self._model, self._data, self._q)
        return self._about_com(self.robot.folded(matrix.reshape(6, -1)))

    @_term
    def centroidal_drift(self) -> Array:
        """`Ȧ q̇`, (6,)."""
        rate = pin.computeCentroidalMomentumTimeVariation(
            self._model, self._data, self._q, self._v, self._no_acceleration
        )
        return self._about_com(rate.vector.copy())

    @property
    def centroidal_momentum(self) -> Array:
        """`A q̇`, (6,)."""
        return self._centroidal[3:]

    @_term
    def centroidal_inertia(self) -> Array:
        """The whole robot's rotational inertia about its CoM, in world axes, (3, 3)."""
        pin.ccrba(self._model, self._data, self._q, self._v)
        if self.robot.floating:
            return self._data.Ig.inertia.copy()
        moving = pin.Inertia(self._data.Ig.mass, self._data.com[0], self._data.Ig.inertia)
        return (moving + self._trunk).inertia.copy()

    @_term
    def foot_frames(self) -> Array:
        """(feet, 4, 3): each contact frame's x, y and z axes, then its origin, in the world."""
        self._centre_jacobians  # noqa: B018 (it places the frames)
        return joined(self._views).reshape(-1, 4, 3)

    @_term
    def foot_positions(self) -> Array:
        """The contact points in the world, (feet, 3)."""
        return self.foot_frames[:, 3] - self._drops

    @_term
    def foot_rotations(self) -> Array:
        """The contact frames' axes in the world, (feet, 3, 3)."""
        return self.foot_frames[:, :3].transpose(0, 2, 1)

    @_term
    def foot_quaternions(self) -> Array:
        """The same as quaternions x y z w, (feet, 4)."""
        self._centre_jacobians  # noqa: B018 (it places the frames)
        return joined([pin.SE3ToXYZQUAT(pose).data for pose in self._poses]).reshape(-1, 7)[:, 3:]

    @_term
    def foot_twists(self) -> Array:
        """`foot_jacobians @ q̇`, (feet, 6)."""
        return self._all_lowered.dot(self._centre_jacobians.dot(self._v)).reshape(-1, 6)

    @_term
    def foot_jacobians(self) -> Array:
        """(feet, 6, nv): each foot's velocity at its contact point, then angular; world axes."""
        centres = self._centre_jacobians.reshape(len(self._frames), 6, -1)
        return self.robot.folded(self._lowered @ centres)

    @_term
    def contact_jacobian(self) -> Array:
        """`J`: the rows of `foot_jacobians` that the ground holds, 3 a point foot and 6 a flat."""
        return self.robot.folded(self._held.dot(self._centre_jacobians))

    @_term
    def foot_drift(self) -> Array:
        """`J̇ q̇`, (feet, 6): the rate of `foot_jacobians @ q̇` when `q̈` is zero."""
        model, data = self._model, self._data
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
        about_centres = wrenches.ravel().dot(self._all_lowered)
        return self.robot.folded(about_centres.dot(self._centre_jacobians))

    @_term
    def _centroidal(self) -> Array:
        """The CoM, then the momentum: one pass of Pinocchio gives both."""
        pin.computeCentroidalMomentum(self._model, self._data, self._q, self._v)
        both = joined(self._centroidal_views)
        if not self.robot.floating:
            both[:3], both[3:] = self.robot.with_trunk(both[:3]), self._about_com(both[3:])
        return both

    @_term
    def _centre_jacobians(self) -> Array:
        model, data = self._model, self._data
        pin.computeJointJacobians(model, data, self._q)
        for frame, block in self._blocks:
            block[:] = pin.getFrameJacobian(model, data, frame, WORLD_AXES)
        return self._stacked

    def _square(self, matrix: Array) -> Array:
        matrix, coupling = np.atleast_2d(matrix), self.robot.coupling
        return matrix if coupling is None else coupling.T @ matrix @ coupling

    def _about_com(self, momentum: Array) -> Array:
        """Move a momentum from Pinocchio's CoM, which leaves out a fixed trunk, to the robot's."""
        if not self.robot.floating:
            moving = self._data.com[0]
            momentum[3:] += pin.skew(moving - self.robot.with_trunk(moving)) @ momentum[:3]
        return momentum
