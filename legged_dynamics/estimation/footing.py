"""The base with no IMU: the stance feet stay where they landed, and define level."""

import math

import numpy as np
import pinocchio as pin
from eigenpy import LLT

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.anchors import Anchors
from legged_dynamics.estimation.base import Base
from legged_dynamics.model import Dynamics, Robot, State, state
from legged_dynamics.sensing.samples import Sample

POSES = pin.liegroups.SE3()
SETTLE = 30.0  # 1/s: how fast the pose gives way to a foothold that is off level
RIGHTING = 5.0  # 1/s: how fast a trunk whose tilt nothing shows is taken to be upright
SMOOTH = 2.0  # √(g / leg length): the bandwidth of the twist that accelerations are taken from


class FootingBase(Base):
    source = 'legs'
    eager = True  # it has only the feet to go by

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self._dynamics = Dynamics(robot)
        self._bandwidth = SMOOTH * math.sqrt(robot.gravity / robot.leg_length)
        self._soles = [index for index, foot in enumerate(robot.feet) if foot.flat]
        self._errors = np.zeros((len(robot.feet), 6))
        self._rows = np.flatnonzero(robot.contact_rows)
        self._support: list[bool] = []
        self._still, self._cholesky = np.zeros(6), LLT(6)
        # What the feet leave free, such as rolling about a trot's diagonal, stays as it was.
        self._prior = np.diag(np.repeat([1e-9, (0.02 * robot.leg_length) ** 2], 3))
        # Any three feet lie in a plane. If nothing tells which bear weight, the base must be slow
        # to tilt and to change speed, or a foot that lifts would take the ground with it.
        tilting = np.eye(3) - np.outer(robot.upright[2], robot.upright[2])
        self._steady = self._prior.copy()
        self._steady[3:, 3:] += robot.leg_length**2 * tilting

    def advance(self, sample: Sample, velocities: Array, dt: float) -> None:
        if not dt or sample.leapt:
            self._stand_up(sample)
        self.pose = POSES.integrate(self.pose, self.twist * dt)
        blind = sample.wrenches is None and sample.efforts is None and sample.loads is None
        if any(self._support):
            before, share = self.twist, -math.expm1(-SETTLE * dt)
            self._fit(sample, velocities, share, self._steady if blind else self._prior)
            if blind and dt:
                self.twist = before + (self.twist - before) * (0.4 * share)
                self._right(dt)
        else:
            self.twist = self.twist * math.exp(-SETTLE * dt)
        if not dt:
            self._smooth = self.twist
        self.step = (self.twist - self._smooth) * -math.expm1(-self._bandwidth * dt)
        self._smooth = self._smooth + self.step

    def correct(self, sample: Sample, dynamics: Dynamics, wrenches: Array, dt: float) -> None:
        support = []
        for foot, hold in enumerate(self._anchors.look(dynamics, wrenches)):
            support.append(hold.planted)
            if not hold.held:
                self._anchors.places[foot] = *hold.point[:2], 0.0, hold.heading
        self._stand_on(support)

    def _stand_on(self, support: list[bool]) -> None:
        """Weigh each row of the contact Jacobian's base columns."""
        if support != self._support:
            weights = np.outer(support, np.repeat([1.0, 0.3 * self._robot.leg_length], 3) ** 2)
            self._support, self._weights = support, np.outer(weights.take(self._rows), np.ones(6))

    def _right(self, dt: float) -> None:
        """Lose a wrong tilt, which would for ever hide the feet that could correct it."""
        if sum(self._support) < 3 and not self._robot.feet[0].flat:
            turn = np.cross(self._robot.upright[2], state.rotation(self.pose[3:])[2])
            self.pose = POSES.integrate(self.pose, np.array([0, 0, 0, *(turn * RIGHTING * dt)]))

    def _stand_up(self, sample: Sample) -> None:
        """Set the robot down on its lowest sole, or on its three lowest balls."""
        self._anchors, self.twist = Anchors(self._robot), np.zeros(6)
        places, still = self._anchors.places, np.zeros(len(sample.positions))
        for attempt in range(12):
            dynamics = self._dynamics.update(State.at_rest(self.pose, sample.positions))
            heights, forward = dynamics.foot_positions[:, 2], dynamics.foot_rotations[:, :, 0]
            if attempt == 0:
                needed = 1 if self._robot.feet[heights.argmin()].flat else 3
                self._stand_on((heights <= np.sort(heights)[:needed].max()).tolist())
            elif attempt == 6:  # and then on any others that turn out to touch
                self._stand_on((heights < heights.min() + 0.02 * self._robot.leg_length).tolist())
            places[:, :2] = dynamics.foot_positions[:, :2]
            places[:, 3] = np.arctan2(forward[:, 1], forward[:, 0])
            self._fit(sample, still, 1.0, self._prior)

    def _fit(self, sample: Sample, velocities: Array, share: float, prior: Array) -> None:
        """Find the twist that holds the stance feet still, and move part-way to their anchors."""
        pinned = State(self.pose, self._still, sample.positions, velocities)
        dynamics = self._dynamics.update(pinned)
        errors, places = self._errors, self._anchors.places
        errors[:, :3] = places[:, :3] - dynamics.foot_positions
        for foot in self._soles:
            level = pin.rpy.rpyToMatrix(0.0, 0.0, places.item(foot, 3))
            errors[foot, 3:] = pin.log3(level.dot(dynamics.foot_rotations[foot].T))
        J = dynamics.contact_jacobian
        A = J[:, :6].copy()
        weighted = A * self._weights
        solve = self._cholesky.compute(weighted.T.dot(A) + prior).solve
        self.twist = -solve(J.dot(dynamics.velocity).dot(weighted))
        shift = solve(errors.take(self._rows).dot(weighted))
        self.pose = POSES.integrate(self.pose, shift * share)
