"""How far one interval's motion breaks A1 to A6, and what each model makes of it.

Everything is also put as a shift of the CoP: the tilting moment about the ground under the CoM,
over the weight. On that one scale the six assumptions add up to the LIP's error.
"""

import math
from itertools import compress

import numpy as np
import pinocchio as pin
from eigenpy import LDLT

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.intervals import Interval
from legged_dynamics.model import (
    Dynamics,
    PendulumModel,
    RigidBodyModel,
    Robot,
    SingleRigidBodyModel,
    State,
    centre_of_pressure,
)
from legged_dynamics.model.pressure import LEAST_LOAD
from legged_dynamics.model.state import rotation

HEIGHT_MEMORY = 2.0  # s: the LIP's constant height is the mean over about this long

Terms = dict[str, Array | float]


class Assumptions:
    """Gives signed terms in SI units and world axes, so that they can be filtered."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._dynamics = robot, Dynamics(robot)
        self._rigid = RigidBodyModel(robot)
        self._single, self._pendulum = SingleRigidBodyModel(robot), PendulumModel(robot)
        self._nominal = self._single.nominal_inertia
        self._before: Array | None = None
        self._watched = 0.0

    def terms(self, interval: Interval) -> Terms:
        """Return an interval's terms, or none if its forces or the one before it are unknown."""
        before, (after, inertia) = self._before, self._momenta(interval.end)
        self._before, wrenches = after, interval.wrenches
        if before is None or wrenches is None or not interval.joined:
            return {}
        force, joints, reshaping, turning, spin_rate = (after - before) / interval.duration
        robot, weight, state = self._robot, self._robot.weight, interval.state
        acceleration, axes = force / robot.mass, rotation(state.base_pose[3:])

        x, u = self._single.reduce(state, wrenches)
        com, points = x[:3], u[wrenches.size :].reshape(-1, 3)
        heights = points[:, 2].tolist()
        down = list(compress(heights, map(any, wrenches.tolist())))
        ground = sum(down) / len(down) if down else min(heights)
        height = float(com[2] - ground)
        if down:
            self._follow(height, interval.duration)

        def shift(force: Array, moment: Array) -> Array:
            (x, y, _), (roll, pitch, _) = force.tolist(), moment.tolist()
            return np.array(((height * x + pitch) / weight, (height * y - roll) / weight))

        single = np.concatenate((acceleration, spin_rate)) - self._single.derivative(x, u)[7:]
        single_moment = axes.dot(self._nominal.dot(single[3:].dot(axes)))
        lacking = self._rigid.unactuated_rows(state, wrenches, interval.acceleration)
        lacking_force, lacking_moment = lacking.reshape(2, 3).dot(axes.T)
        lever = pin.skew(state.base_pose[:3] - com)
        lacking_moment += lever.dot(lacking_force)
        # The CD is those same rows, so its error is what they lack, acting on the locked robot.
        swerve = axes.dot(LDLT(inertia).solve(lacking_moment.dot(axes)))

        load, missed, uneven = sum(wrenches[:, 2].tolist()) / weight, np.zeros(2), np.zeros(2)
        if load > LEAST_LOAD:
            cop = centre_of_pressure(points, wrenches, ground)[:2]
            points[:, 2] = ground
            level_cop = centre_of_pressure(points, wrenches, ground)[:2]
            missed = (
                acceleration[:2] - self._pendulum.derivative(x.take((0, 1, 7, 8)), level_cop)[2:]
            )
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
            'CD.linear': lacking_force / robot.mass - lever.dot(swerve),
            'CD.angular': swerve,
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
        inertia, spin = axes.T.dot(terms.centroidal_inertia).dot(axes), state.base_twist[3:]
        whole, nominal = axes.dot(inertia.dot(spin)), axes.dot(self._nominal.dot(spin))
        linear, angular = terms.centroidal_momentum.reshape(2, 3)
        rows = linear, angular - whole, whole - nominal, nominal, axes.dot(spin)
        return np.array(rows), inertia

    def _follow(self, height: float, duration: float) -> None:
        self._watched = min(self._watched + duration, max(HEIGHT_MEMORY, duration))
        mean = self._pendulum.height + (height - self._pendulum.height) * duration / self._watched
        self._pendulum.height = max(mean, 0.05 * self._robot.com_height)  # it may be lying down


def _size(matrix: Array) -> float:
    return math.hypot(*matrix.ravel().tolist())
