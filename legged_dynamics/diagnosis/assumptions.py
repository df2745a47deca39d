"""How far one interval's motion breaks A1 to A6, and what each model makes of it.

Everything is also put as a shift of the CoP: the tilting moment about the ground under the CoM,
over the weight. On that one scale the six assumptions add up to the LIP's error.
"""

import math

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.intervals import Interval
from legged_dynamics.model import (
    CentroidalModel,
    Dynamics,
    PendulumModel,
    RigidBodyModel,
    Robot,
    SingleRigidBodyModel,
    State,
    centre_of_pressure,
)
from legged_dynamics.model.state import rotation

HEIGHT_MEMORY = 2.0  # s: the LIP's constant height is the mean over about this long
LEAST_LOAD = 0.05  # of the weight, for a CoP to exist

Terms = dict[str, Array | float]


class Assumptions:
    """Gives signed terms in SI units and world axes, so that they can be filtered."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._dynamics = robot, Dynamics(robot)
        self._rigid, self._centroidal = RigidBodyModel(robot), CentroidalModel(robot)
        self._single, self._pendulum = SingleRigidBodyModel(robot), PendulumModel(robot)
        self._nominal = self._single.nominal_inertia
        self._before: Array | None = None
        self._watched = 0.0

    def terms(self, interval: Interval) -> Terms:
        """Return an interval's terms, or none if its forces or the one before it are unknown."""
        before, (after, inertia) = self._before, self._momenta(interval.last.state)
        self._before, wrenches = after, interval.wrenches
        if before is None or wrenches is None or not interval.joined:
            return {}
        force, joints, reshaping, turning, spin_rate = (after - before) / interval.duration
        robot, state = self._robot, interval.state
        acceleration, axes = force / robot.mass, rotation(state.base_pose[3:])

        x, u = self._single.reduce(state, wrenches)
        com, points = x[:3], u[wrenches.size :].reshape(-1, 3)
        down = points[wrenches.any(axis=1), 2].tolist()
        ground = sum(down) / len(down) if down else points[:, 2].min()
        height = float(com[2] - ground)
        if down:
            self._follow(height, interval.duration)

        def shift(force: Array, moment: Array) -> Array:
            tilt = height * force[0] + moment[1], height * force[1] - moment[0]
            return np.array(tilt) / robot.weight

        single = np.concatenate((acceleration, spin_rate)) - self._single.derivative(x, u)[7:]
        single_moment = axes @ self._nominal @ (single[3:] @ axes)
        base = self._base_error(interval, wrenches)
        lacking = self._rigid.unactuated_rows(state, wrenches, interval.acceleration)
        lacking_force, lacking_moment = lacking.reshape(2, 3) @ axes.T
        lacking_moment += pin.skew(state.base_pose[:3] - com) @ lacking_force

        load, missed, uneven = wrenches[:, 2].sum() / robot.weight, np.zeros(2), np.zeros(2)
        if load > LEAST_LOAD:
            cop = centre_of_pressure(points, wrenches, ground)[:2]
            points[:, 2] = ground
            level_cop = centre_of_pressure(points, wrenches, ground)[:2]
            missed = acceleration[:2] - self._pendulum.derivative(x[[0, 1, 7, 8]], level_cop)[2:]
            uneven = load * (level_cop - cop)
        length, none = self._pendulum.height, np.zeros(3)
        stretch = length * (1.0 + acceleration[2] / robot.gravity) - height
        residual = shift(lacking_force, lacking_moment)
        return {
            'A1.force': lacking_force,
            'A1.moment': lacking_moment,
            'A1.cop': residual,
            'A2.momentum': after[1],
            'A2.cop': -shift(none, joints),
            'A3.inertia': 100 * _size(inertia - self._nominal) / _size(self._nominal),
            'A3.cop': -shift(none, reshaping),
            'A4.height': height - length,
            'A4.acceleration': acceleration[2],
            'A4.cop': acceleration[:2] * stretch / robot.gravity,
            'A5.spin': x[10:],
            'A5.moment': joints + reshaping + turning,
            'A5.cop': -shift(none, turning),
            'A6.spread': max(down) - min(down) if down else 0.0,
            'A6.cop': uneven,
            'CD.linear': axes @ base[:3],
            'CD.angular': axes @ base[3:],
            'CD.cop': residual,
            'SRBD.linear': single[:3],
            'SRBD.angular': single[3:],
            'SRBD.cop': shift(robot.mass * single[:3], single_moment),
            'LIP.linear': missed,
            'LIP.cop': load * missed * length / robot.gravity,
        }

    def _momenta(self, state: State) -> tuple[Array, Array]:
        """Return the inertia in base axes, after five rows.

        They are the linear momentum; the angular one's parts from the joints, the inertia's
        change and the nominal body; and the angular velocity.
        """
        terms, axes = self._dynamics.update(state), rotation(state.base_pose[3:])
        inertia, spin = axes.T @ terms.centroidal_inertia @ axes, state.base_twist[3:]
        whole, nominal = axes @ inertia @ spin, axes @ self._nominal @ spin
        linear, angular = terms.centroidal_momentum.reshape(2, 3)
        return np.array([linear, angular - whole, whole - nominal, nominal, axes @ spin]), inertia

    def _base_error(self, interval: Interval, wrenches: Array) -> Array:
        """Return the base's acceleration, less the one that centroidal dynamics predict."""
        x, u = self._centroidal.reduce(interval.state, wrenches, interval.acceleration[6:])
        return interval.acceleration[:6] - self._centroidal.derivative(x, u)[-self._robot.nv :][:6]

    def _follow(self, height: float, duration: float) -> None:
        self._watched = min(self._watched + duration, max(HEIGHT_MEMORY, duration))
        mean = self._pendulum.height + (height - self._pendulum.height) * duration / self._watched
        self._pendulum.height = max(mean, 0.05 * self._robot.com_height)  # it may be lying down


def _size(matrix: Array) -> float:
    return math.hypot(*matrix.ravel().tolist())
