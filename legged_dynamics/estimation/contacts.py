"""Which feet are on the ground: from their forces, from one-axis sensors or from kinematics."""

from collections.abc import Sequence

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model import Dynamics, Robot

# The normal force, in body weights, at which a foot lands and at which it lifts.
MEASURED = (0.022, 0.013)
ESTIMATED = (0.06, 0.04)
MOST_RIPPLE = 0.06  # body weights: a sensor that reads lower than minus this is not just noisy
FIRM = 0.3  # of a foot's even share of the weight: no error of an estimate is this large

CLEARANCE = (0.008, 0.02)  # leg lengths above the lowest foot, to land and to lift
RISING = 0.08  # √(g · leg length): a foot that rises faster is leaving the ground


class Contacts:
    """Holds the last answer, for hysteresis."""

    def __init__(self, robot: Robot) -> None:
        self.down = [False] * len(robot.feet)
        self._weight, self._length = robot.weight, robot.leg_length
        self._firm = FIRM * robot.weight / len(robot.feet)
        self._rising = RISING * (robot.gravity * robot.leg_length) ** 0.5
        self._ripple = 0.0
        self._rests = [0.0] * len(robot.feet)  # each foot's height when it was last the lowest

    def from_sensors(self, normal: Sequence[float]) -> list[bool]:
        """Judge by measured forces. The ground cannot pull, so readings below zero show noise."""
        self._ripple *= 0.999
        if (pull := -min(normal)) > self._ripple:
            self._ripple = min(pull, MOST_RIPPLE * self._weight)
        land, lift = MEASURED[0] * self._weight, MEASURED[1] * self._weight
        return self._above(normal, max(land, 1.5 * self._ripple), lift)

    def from_estimates(self, normal: Sequence[float], rises: Sequence[float]) -> list[bool]:
        """Judge by estimated forces, which a fast swing fakes: the foot must not be rising."""
        before = self.down
        down = self._above(normal, ESTIMATED[0] * self._weight, ESTIMATED[1] * self._weight)
        for foot, rise in enumerate(rises):
            if rise > self._rising and not (before[foot] and normal[foot] > self._firm):
                down[foot] = False
        return down

    def from_kinematics(self, dynamics: Dynamics) -> list[bool]:
        """Take the lowest feet, and those that have stayed put since they were."""
        heights = dynamics.foot_positions[:, 2].tolist()
        rises = dynamics.foot_twists[:, 2].tolist()
        land, lift = (clearance * self._length for clearance in CLEARANCE)
        lowest, down = min(heights), []
        for foot, (height, rise) in enumerate(zip(heights, rises, strict=True)):
            if low := height < lowest + land:
                self._rests[foot] = height
            stays = self.down[foot] and height < self._rests[foot] + lift
            down.append(rise < self._rising and (low or stays))
        self.down = down if any(down) else [height == lowest for height in heights]
        return self.down

    def _above(self, normal: Sequence[float], land: float, lift: float) -> list[bool]:
        before = self.down
        self.down = [force > (lift if before[i] else land) for i, force in enumerate(normal)]
        return self.down


class LoadCells:
    """One-axis sensors, whose zero and unit are learnt from another estimate of the forces."""

    def __init__(self, robot: Robot) -> None:
        feet = len(robot.feet)
        self._light = ESTIMATED[1] * robot.weight
        self._heavy = 2 * FIRM * robot.weight / feet
        # Per foot, in the air and under load: how many samples, their mean reading and force.
        self._means = np.zeros((feet, 2, 3))
        self._zeros, self._units = [0.0] * feet, [0.0] * feet

    def forces(self, loads: Array, estimated: Sequence[float]) -> list[float]:
        """Return normal forces: the sensors' own, once those are known to mean something."""
        zeros, units = self._zeros, self._units
        return [
            (load - zeros[i]) * units[i] if units[i] else max(estimated[i] - self._light, 0.0)
            for i, load in enumerate(loads.tolist())
        ]

    def learn(self, loads: Array, estimated: Sequence[float]) -> None:
        for foot, (load, force) in enumerate(zip(loads.tolist(), estimated, strict=True)):
            if abs(force) < self._light / 2 or force > self._heavy:
                mean = self._means[foot, int(force > self._heavy)]
                mean[0] += 1
                mean[1:] += ((load, force) - mean[1:]) / min(mean[0], 30)
            (idle_count, idle, _), (count, loaded, typical) = self._means[foot].tolist()
            # A sensor that is dead, or has seen only one state, has nothing to say yet.
            known = min(idle_count, count) > 3 and abs(loaded - idle) > 0.1 * abs(idle) + 1e-9
            self._zeros[foot], self._units[foot] = (
                idle,
                typical / (loaded - idle) if known else 0.0,
            )
