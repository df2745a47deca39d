"""A fit as parameters that take the place of the configured ones."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.calibration import unknowns as kinds
from legged_dynamics.diagnosis.calibration.selection import Fit
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import JointParameters, WrenchParameters

FARTHEST = 1.0  # leg lengths from its link's CoM: a mass farther out is a CoM error, not a payload


@dataclass(frozen=True)
class Correction:
    name: str  # of a parameter
    value: Array
    deviation: Array  # the standard one; zero where the configured value is kept


class Corrections:
    def __init__(self, robot: Robot, parameters: Parameters, unknowns: kinds.Unknowns) -> None:
        self._robot, self._parameters, self._columns = robot, parameters, unknowns.columns
        self._units = unknowns.units
        frame = robot.model.frames[robot.frame(parameters.payload.link or robot.base_link)]
        self._carrier = frame.placement.actInv(robot.model.inertias[frame.parentJoint])

    def of(self, fit: Fit, accepted: Collection[int]) -> list[Correction]:
        """Return the parameters that the accepted unknowns change."""
        indices, solution = sorted(accepted), np.zeros_like(fit.solution)
        solution[indices] = fit.solution[indices]
        shifted = self._is_shift(solution)
        before, after = self._values(0 * solution, shifted), self._values(solution, shifted)
        steps = 1e-7 * self._units
        nudged = [self._values(solution + step, shifted) for step in np.diag(steps)[indices]]
        covariance = (fit.covariance / np.outer(steps, steps))[np.ix_(indices, indices)]
        corrections = []
        for name, value in after.items():
            if (value != before[name]).any():
                slopes = np.array([values[name] - value for values in nudged])
                variance = np.einsum('i...,ij,j...->...', slopes, covariance, slopes)
                if name.endswith(('friction', 'damping', 'rotor_inertia')):
                    value = np.maximum(value, 0.0)
                corrections.append(Correction(name, value, np.sqrt(variance)))
        return corrections

    def _is_shift(self, solution: Array) -> bool:
        """Tell whether the mass is too small to be what moves the CoM."""
        payload, columns = self._parameters.payload, self._columns
        mass = payload.mass + solution[kinds.HEFT]
        moment = mass * (payload.position - self._carrier.lever) + solution[columns[kinds.MOMENT]]
        return bool(np.linalg.norm(moment) >= FARTHEST * self._robot.leg_length * abs(mass))

    def _values(self, solution: Array, shifted: bool) -> dict[str, Array]:
        robot, parameters, payload = self._robot, self._parameters, self._parameters.payload
        change = {kind: solution[columns] for kind, columns in self._columns.items()}
        mass, moment = payload.mass + change[kinds.MASS][0], change[kinds.MOMENT]
        values = {'payload.mass': mass}
        values['mass_scale'] = parameters.mass_scale * (1 + change[kinds.MASSES][0])
        if shifted:
            own = self._carrier.mass - payload.mass
            values['payload.com_shift'] = payload.com_shift + moment / (own or 1.0)
        else:
            values['payload.position'] = payload.position + moment / (mass or 1.0)

        added = np.hstack([change[kind].reshape(-1, 3) for kind in (kinds.FORCE, kinds.TORQUE)])
        for index, foot in enumerate(robot.feet):
            sensor = parameters.wrench.get(foot.name, WrenchParameters())
            factor = 1 + change[kinds.WRENCHES] + change[kinds.WRENCH][index]
            scale = factor * sensor.scale
            values[f'wrench.{foot.name}.scale'] = scale.squeeze()
            turn = pin.exp3(change[kinds.ROTATION][3 * index : 3 * index + 3] / factor)
            offset = (added[index].reshape(2, 3) @ turn).ravel() / np.where(scale, scale, np.inf)
            values[f'wrench.{foot.name}.offset'] = sensor.offset - offset
            axes = pin.rpy.rpyToMatrix(*sensor.rotation) @ turn
            values[f'wrench.{foot.name}.rotation'] = pin.rpy.matrixToRpy(axes)

        common = 1 + change[kinds.EFFORTS][0]
        values['joints.effort_scale'] = parameters.joints.effort_scale * common
        for index, name in enumerate(robot.joint_names):
            scale = parameters.joint.get(name, JointParameters()).effort_scale
            values[f'joint.{name}.effort_scale'] = scale * (
                1 + change[kinds.EFFORT][index] / common
            )
            rotor = robot.model.armature[robot.model.joints[robot.model.getJointId(name)].idx_v]
            for kind, configured in (
                (kinds.FRICTION, robot.friction[index]),
                (kinds.DAMPING, robot.damping[index]),
                (kinds.ROTOR, rotor),
            ):
                values[kind.name.format(name)] = configured + change[kind][index]
        return {name: np.asarray(value) for name, value in values.items()}
