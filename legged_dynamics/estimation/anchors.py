"""Where each foot stands, and how far that can be trusted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model import Dynamics, Robot

PLANTED = 0.5  # of a foot's even share of the weight: enough to trust that it holds still


@dataclass(slots=True)
class Hold:
    """One foot since the last look."""

    point: list[float]  # its contact point now, by the current estimate
    heading: float
    planted: bool
    held: bool  # planted both then and now, so its anchor still applies
    shear: float  # its sideways force over its normal force


class Anchors:
    """The footholds, in `places`: x, y, z and heading for each foot."""

    def __init__(self, robot: Robot) -> None:
        self.places = np.zeros((len(robot.feet), 4))
        self._feet = robot.feet
        self._least = PLANTED * robot.weight / len(robot.feet)
        self._planted = [False] * len(robot.feet)
        self._rotations = np.tile(np.eye(3), (len(robot.feet), 1, 1))

    def look(self, dynamics: Dynamics, wrenches: Array) -> Iterator[Hold]:
        """Move the anchors of feet that have rolled, and describe each foot."""
        rotations, before = dynamics.foot_rotations, self._rotations
        turns, self._rotations = rotations @ before.transpose(0, 2, 1), rotations
        rows = dynamics.foot_positions.tolist(), wrenches.tolist(), rotations[:, :2, 0].tolist()
        for i, (point, (fx, fy, fz, nx, ny, _), (cos, sin)) in enumerate(zip(*rows, strict=True)):
            foot, planted = self._feet[i], fz > self._least
            held, self._planted[i] = planted and self._planted[i], planted
            if held:
                x, y, _ = pin.log3(turns[i]).tolist()
                if foot.flat:  # a sole tips about its centre of pressure
                    most = fz * foot.size[0] / 2
                    nx, ny = min(max(nx, -most), most), min(max(ny, -most), most)
                    self.places[i, 2] -= (nx * x + ny * y) / fz
                else:
                    self.places[i, 0] += foot.radius * y
                    self.places[i, 1] -= foot.radius * x
            shear = math.hypot(fx, fy) / fz if held else 0.0
            yield Hold(point, math.atan2(sin, cos), planted, held, shear)
