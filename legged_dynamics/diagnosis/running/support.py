"""Whether the forces on the feet can be those that hold the robot up.

Feet that carry too little prove nothing, since the robot may be held or lying. That only warns.
"""

import math
from collections.abc import Sequence

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.reach import LYING
from legged_dynamics.diagnosis.running.doubt import Doubt
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.estimation.forces import EffortForces
from legged_dynamics.model import Robot
from legged_dynamics.model.state import rotation

# In weights, unless said otherwise.
BALANCED = 0.15  # upward
SIDEWAYS = 0.35  # real sensors are much worse that way
EXCESS = 1.6  # times what the motion needs: more than any payload that the URDF might lack
PULL = 0.5  # of a foot's even share
ASKEW = math.cos(math.radians(35))
PERIOD = 0.035  # s between two closer looks, which cost as much as a sample


class Support:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._joints = robot, slice(6 * robot.floating, None)
        self._from_efforts = EffortForces(robot)
        self._imu, self._wrenches, self._efforts = map(Doubt, ('imu', 'wrenches', 'efforts'))
        self._unbalanced = Doubt('', patience=0.5)
        self.doubts = self._imu, self._wrenches, self._efforts, self._unbalanced
        self._waited = 0.0

    def review(self, estimate: Estimate, dt: float) -> None:
        self._waited += dt
        if self._waited < PERIOD:
            return
        dt, self._waited = self._waited, 0.0
        complaints = {} if self._looks_sound(estimate) else self._complaints(estimate)
        for doubt in self.doubts:
            if complaints or doubt.level:
                doubt.weigh(complaints.get(doubt.about, ''), dt)

    def _looks_sound(self, estimate: Estimate) -> bool:
        robot, wrenches, imu = self._robot, estimate.wrenches, estimate.sample.imu
        if not robot.floating:
            return estimate.measured_wrenches is not None or estimate.sample.efforts is None
        if wrenches is None or estimate.source == 'model':
            return False
        if imu and imu.acceleration is not None and abs(self._felt(imu.acceleration) - 1) > 0.5:
            return False
        x, y, z, *_ = (sum(axis) / robot.weight for axis in zip(*wrenches.tolist(), strict=True))
        return abs(z - 1) < BALANCED and math.hypot(x, y) < SIDEWAYS

    def _complaints(self, estimate: Estimate) -> dict[str, str]:
        """Return what is wrong, by the input that is to blame."""
        robot, sample, forces = self._robot, estimate.sample, estimate.measured_wrenches
        axes = rotation(estimate.state.base_pose[3:])
        up = axes @ robot.upright[2]  # the trunk's own
        if forces is None and sample.efforts is None:
            tipped = "The trunk is tipped over: it lies, or 'imu.rotation' is wrong."
            return {'': tipped} if up[2] < 0.5 else {}

        needed = estimate.dynamics.inverse_dynamics(estimate.acceleration)
        source = 'efforts' if forces is None else 'wrenches'
        if forces is None:
            forces = self._by_efforts(estimate, needed)
        total = forces[:, :3].sum(axis=0) / robot.weight
        size = math.hypot(*total)
        if robot.floating and sample.imu and size > 0.5:
            if max(up[2], total[2] / size) < ASKEW < total @ up / size:
                return {
                    'imu': "The robot stands, but its IMU has it tipped over. See 'imu.rotation'."
                }
            felt = 1.0 if sample.imu.acceleration is None else self._felt(sample.imu.acceleration)
            if not 0.25 < felt < 20:
                unit = "See 'imu.accelerometer_scale'."
                return {'imu': f'The robot stands, but its IMU feels {felt:.2g} g. {unit}'}
        dynamics = estimate.dynamics
        height = dynamics.com[2] - dynamics.foot_positions[:, 2].min()
        if robot.floating and height < LYING * robot.com_height:  # on its belly and joint stops
            return {'': 'The robot is lying down, so its feet are not all that touch the ground.'}
        if source == 'efforts' and forces[:, 2].min() < -PULL * robot.weight / len(forces):
            foot = robot.feet[int(forces[:, 2].argmin())].name
            return {source: f"By the efforts, the ground pulls on '{foot}': a sign is wrong."}
        if not robot.floating:
            return {}

        wanted = axes @ needed[:3] / robot.weight
        error = total - wanted
        if abs(error[2]) < BALANCED and math.hypot(*error[:2]) < SIDEWAYS:
            return {}
        carried = f'By the {source}, the feet carry {total[2]:.0%} of the weight'
        if size > EXCESS * max(wanted[2], 1.0):
            return {source: f'{carried}: their scale or unit is wrong.'}
        if size > 0.5 and abs(total[2]) < size / 2 and wanted[2] > ASKEW * math.hypot(*wanted):
            return {source: f'{carried}, and push sideways: their axes or signs are wrong.'}
        if source == 'wrenches' and sample.efforts is not None:
            second = self._by_efforts(estimate, needed)[:, 2].sum() / robot.weight
            if abs(second - wanted[2]) < abs(error[2]) / 3 > BALANCED / 3:
                return {source: f'{carried}, but by the efforts {second:.0%}.'}
        return {'': f'{carried}: it is held, pushed or lying, or a sensor or its mass is wrong.'}

    def _by_efforts(self, estimate: Estimate, needed: Array) -> Array:
        sample, unexplained = estimate.sample, needed.copy()
        unexplained[self._joints] += self._robot.losses(estimate.state.velocities) - sample.efforts
        self._from_efforts.weigh(unexplained, sample.measured_efforts, estimate.dynamics)
        return np.asarray(self._from_efforts.solve([True] * len(self._robot.feet)))

    def _felt(self, acceleration: Sequence[float]) -> float:
        return math.hypot(*acceleration) / self._robot.gravity
