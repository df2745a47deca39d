"""The equations of motion over one interval, as rows `X θ = y` in the unknowns `θ`.

The first `nv` rows are `M q̈ + h + losses = Sᵀτ + Σ Jᵢᵀfᵢ`. Where the forces are not measured,
what the feet could explain is projected out of them. Six more rows a foot say that its sensor
reads nothing in the air. A one-axis sensor has one: it reads the force that the efforts imply.
With both wrenches and efforts, the base's rows come a second time, projected like that.
"""

import math
from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.calibration import unknowns as kinds
from legged_dynamics.diagnosis.intervals import Interval
from legged_dynamics.estimation.forces import MeasuredForces
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.model.mechanism import STICTION
from legged_dynamics.model.state import rotation
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.wrench import WrenchInput

CLEARANCE = 0.025  # leg lengths over the lowest foot
SWINGING = 0.1  # √(g · leg length), against the lowest foot


class Equations:
    def __init__(
        self, robot: Robot, parameters: Parameters, sensors: Sequence[WrenchInput]
    ) -> None:
        self.unknowns = kinds.Unknowns(robot)
        self._robot, self._dynamics, self._sensors = robot, Dynamics(robot), sensors
        self._measured, self._data = MeasuredForces(robot, parameters), robot.model.createData()
        self._frame = robot.frame(parameters.payload.link or robot.base_link)
        self._payload = parameters.payload
        self._rotors = robot.folded(robot.folded(np.diag(robot.model.armature)).T)
        self._base, feet = 6 * robot.floating, len(robot.feet)
        wrench = [robot.weight] * 3 + [robot.weight * robot.leg_length] * 3
        joints = wrench[-1:] * len(robot.joint_names)
        # What each row is measured in.
        self.units = np.array(wrench[: self._base] + joints + wrench * (feet + robot.floating))
        self.sensor_rows = slice(robot.nv, robot.nv + 6 * feet)

    def rows(self, interval: Interval) -> tuple[Array, Mask]:
        """Return `[X y]`, and which of its rows apply. The others are zero."""
        robot, columns, nv = self._robot, self.unknowns.columns, self._robot.nv
        state, acceleration = interval.state, interval.acceleration
        dynamics, joints = self._dynamics.update(state), np.arange(self._base, nv)
        rows = np.zeros((len(self.units), len(self.unknowns) + 1))
        used = np.arange(len(rows)) < self._base
        rows[:nv, -1] = -dynamics.inverse_dynamics(acceleration)
        self._add_payload(rows[:nv], interval)
        carried = self._payload.mass * rows[:nv, kinds.HEFT] + self._rotors @ acceleration
        rows[:nv, columns[kinds.MASSES][0]] = -rows[:nv, -1] - carried
        if robot.floating:
            level = rotation(state.base_pose[3:])[:2].T
            rows[:nv, columns[kinds.TILT]] = dynamics.mass_matrix[:, :3] @ level
        if (efforts := interval.efforts) is not None:
            used[joints] = interval.measured_efforts
            rows[joints, -1] += efforts - robot.losses(state.velocities)
            for kind, values in (
                (kinds.EFFORTS, -efforts),
                (kinds.EFFORT, -efforts),
                (kinds.FRICTION, np.tanh(state.velocities / STICTION)),
                (kinds.DAMPING, state.velocities),
                (kinds.ROTOR, acceleration[joints]),
            ):
                rows[joints, columns[kind]] = values
        aloft = self._aloft(interval)
        if interval.measured_wrenches is None:
            used &= efforts is not None
            self._eliminate_forces(rows, used, interval, aloft)
        else:
            if robot.floating and efforts is not None:
                again, applies = rows[:nv].copy(), used[:nv].copy()
                self._eliminate_forces(again, applies, interval, aloft)
                rows[-6:], used[-6:] = again[:6], applies[:6]
            self._add_wrenches(rows, used, interval, aloft)
        rows[~used] = 0.0
        return rows, used

    def _add_payload(self, rows: Array, interval: Interval) -> None:
        robot, columns, state = self._robot, self.unknowns.columns, interval.state
        model, data = robot.model, self._data
        if not model.frames[self._frame].parentJoint:  # the stand carries it
            return
        q = robot.configuration(state.positions, state.base_pose)
        rates = np.array([self._dynamics.velocity, interval.acceleration])
        pin.rnea(model, data, q, *(rates if robot.coupling is None else rates @ robot.coupling.T))
        body = pin.frameBodyRegressor(model, data, self._frame).copy()
        body[:, 0] += body[:, 1:4] @ self._payload.position
        jacobian = robot.folded(
            pin.computeFrameJacobian(model, data, q, self._frame).reshape(6, -1)
        )
        ours = [*columns[kinds.MASS], *columns[kinds.MOMENT], *columns[kinds.INERTIA]]
        rows[:, ours] = jacobian.T @ body

    def _add_wrenches(self, rows: Array, used: Mask, interval: Interval, aloft: Mask) -> None:
        columns, nv, dynamics = self.unknowns.columns, self._robot.nv, self._dynamics
        frames, feet = interval.wrench_frames, len(aloft)
        idle = self._measured(np.zeros((feet, 6)), frames, dynamics)
        axes = np.array([sensor.transform for sensor in self._sensors]).transpose(2, 0, 1)
        to_world = np.stack([self._measured(a.copy(), frames, dynamics) - idle for a in axes], -1)
        readings = interval.measured_wrenches - idle
        sensed = (np.linalg.pinv(to_world) @ readings[:, :, None]).reshape(feet, 2, 3)
        wrenches = np.zeros((feet, 6, rows.shape[1]))  # each foot's, as rows in θ and -1
        for foot, wrench in enumerate(wrenches):
            own, (force, torque) = slice(3 * foot, 3 * foot + 3), sensed[foot]
            turned = np.vstack((pin.skew(-force), pin.skew(-torque)))
            wrench[:, columns[kinds.FORCE][own]] = to_world[foot, :, :3]
            wrench[:, columns[kinds.TORQUE][own]] = to_world[foot, :, 3:]
            wrench[:, columns[kinds.ROTATION][own]] = to_world[foot] @ turned
            wrench[:, columns[kinds.WRENCH][foot]] = readings[foot]
            wrench[:, columns[kinds.WRENCHES][0]] = readings[foot]
            wrench[:, -1] = -readings[foot] - idle[foot]
        jacobian = dynamics.foot_jacobians[~aloft].reshape(-1, nv)
        rows[:nv] -= jacobian.T @ wrenches[~aloft].reshape(-1, rows.shape[1])
        own = self.sensor_rows
        rows[own], used[own] = wrenches.reshape(-1, rows.shape[1]), np.repeat(aloft, 6)

    def _eliminate_forces(self, rows: Array, used: Mask, interval: Interval, aloft: Mask) -> None:
        robot, columns, nv = self._robot, self.unknowns.columns, self._robot.nv
        held, weights = robot.contact_rows & ~aloft[:, None], used[:nv] / self.units[:nv]
        effects = self._dynamics.foot_jacobians[held].T
        inverse = np.linalg.pinv(effects * weights[:, None], 1e-3) * weights
        wrenches = np.zeros((*held.shape, rows.shape[1]))
        wrenches[held] = inverse @ rows[:nv]
        rows[:nv] -= effects @ wrenches[held]
        if np.trace(inverse @ effects) > used[:nv].sum() - 0.5:  # the feet can explain anything
            used[:nv] = False
        if interval.loads is None or np.trace(inverse @ effects) < held.sum() - 0.5:
            return
        for foot, (sensor, load) in enumerate(zip(self._sensors, interval.loads, strict=True)):
            axis = self._dynamics.placement(sensor.frame).rotation @ sensor.transform[:3, 2]
            row, used[nv + 6 * foot + 2] = rows[nv + 6 * foot + 2], True
            row[:] = -axis @ wrenches[foot, :3]
            row[[columns[kinds.WRENCH][foot], columns[kinds.FORCE][3 * foot + 2]]] = load, 1.0
            row[-1] -= load

    def _aloft(self, interval: Interval) -> Mask:
        """Tell which feet are surely in the air. Forces alone cannot, being in doubt."""
        robot, dynamics, wrenches = self._robot, self._dynamics, interval.wrenches
        unloaded = np.zeros(len(robot.feet), bool) if wrenches is None else ~wrenches.any(axis=1)
        if not robot.floating:
            return np.asarray(unloaded)
        dips = [
            (foot.corners @ axes[2]).min()
            for foot, axes in zip(robot.feet, dynamics.foot_rotations, strict=True)
        ]
        heights = dynamics.foot_positions[:, 2] + dips
        velocities = dynamics.foot_twists[:, :3]
        speeds = np.linalg.norm(velocities - velocities[heights.argmin()], axis=1)
        swinging = speeds > SWINGING * math.sqrt(robot.gravity * robot.leg_length)
        high = heights - heights.min() > CLEARANCE * robot.leg_length
        return np.asarray(high & (unloaded | swinging))
