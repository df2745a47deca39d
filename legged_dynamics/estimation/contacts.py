"""Which feet are on the ground: from their forces, from one-axis sensors or from kinematics."""

from collections.abc import Sequence

import numpy as np

from legged_dynamics.model import Dynamics, Robot

# The normal force, in body weights, at which a foot lands and at which it lifts.
MEASURED = (0.025, 0.015)
ESTIMATED = (0.06, 0.04)
FIRM = 0.3  # of a foot's even share of the weight: no error of the estimate is this large

CLEARANCE = (0.008, 0.02)  # leg lengths above the lowest foot, to land and to lift
RISING = 0.08  # √(g · leg length): a foot that rises faster is leaving the ground


class Contacts:
    """Holds the last answer, for hysteresis."""

    def __init__(self, robot: Robot) -> None:
        feet = len(robot.feet)
        self.down = [True] * feet
        self._weight, self._length = robot.weight, robot.leg_length
        self._rising = RISING * (robot.gravity * robot.leg_length) ** 0.5
        # What each one-axis sensor reads in the air and under load, and that load.
        self._idle, self._loaded, self._load = ([0.0] * feet for _ in range(3))
        self._idle_count, self._loaded_count = [0] * feet, [0] * feet

    def from_forces(self, normal: Sequence[float], limits: tuple[float, float]) -> list[bool]:
        land, lift = limits[0] * self._weight, limits[1] * self._weight
        before = self.down
        self.down = [force > (lift if before[i] else land) for i, force in enumerate(normal)]
        return self.down

    def from_estimates(self, normal: Sequence[float], dynamics: Dynamics) -> list[bool]:
        """Judge by estimated forces, which a fast swing fakes: those must also stop the foot."""
        before, down = self.down, self.from_forces(normal, ESTIMATED)
        rates = dynamics.foot_jacobians[:, 2].dot(dynamics.velocity).tolist()
        firm = FIRM * self._weight / len(down)
        self.down = [
            now and (rate < self._rising or (was and force > firm))
            for now, was, rate, force in zip(down, before, rates, normal, strict=True)
        ]
        return self.down

    def from_loads(self, loads: Sequence[float], normal: Sequence[float]) -> list[bool]:
        """Judge by one-axis sensors, whose zero and unit are learnt from the estimated forces."""
        forces, light = list(normal), ESTIMATED[1] * self._weight
        firm = 2 * FIRM * self._weight / len(forces)
        for i, (reading, force) in enumerate(zip(loads, normal, strict=True)):
            if abs(force) < light / 2:
                self._idle_count[i] += 1
                self._idle[i] += (reading - self._idle[i]) / min(self._idle_count[i], 200)
            elif force > firm:
                self._loaded_count[i] += 1
                count = min(self._loaded_count[i], 200)
                self._loaded[i] += (reading - self._loaded[i]) / count
                self._load[i] += (force - self._load[i]) / count
            span = self._loaded[i] - self._idle[i]
            # A sensor that is dead, or has seen only one state, has nothing to say yet.
            if min(self._idle_count[i], self._loaded_count[i]) > 10 and abs(span) > 1e-3 * firm:
                forces[i] = (reading - self._idle[i]) * self._load[i] / span
            else:
                forces[i] -= light
        return self.from_forces(forces, MEASURED)

    def from_kinematics(self, dynamics: Dynamics) -> list[bool]:
        """Take the lowest feet, and those that have stayed put since they were."""
        heights = dynamics.foot_positions[:, 2]
        twists = dynamics.foot_jacobians[:, :3].dot(dynamics.velocity)
        land, lift = (clearance * self._length for clearance in CLEARANCE)
        self.down = [
            rise < self._rising
            and (height < (lift if down else land) or (down and speed < self._rising))
            for height, rise, speed, down in zip(
                (heights - heights.min()).tolist(),
                twists[:, 2].tolist(),
                np.linalg.norm(twists, axis=1).tolist(),
                self.down,
                strict=True,
            )
        ]
        if not any(self.down):
            self.down = (heights == heights.min()).tolist()
        return self.down
