"""A plan as a table of points, which is what its messages carry, and its value at any time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.sensing.wire import SECOND

COM, COP, FEET = 0, 1, slice(2, None)

# Takes 1, s, … s⁵ to the weights of value, slope and curvature at s = 0, then at s = 1.
_HERMITE = np.array(
    [
        [1, 0, 0, -10, 15, -6],
        [0, 1, 0, -6, 8, -3],
        [0, 0, 0.5, -1.5, 1.5, -0.5],
        [0, 0, 0, 10, -15, 6],
        [0, 0, 0, -4, 7, -3],
        [0, 0, 0, 0.5, -1, 0.5],
    ]
)
_DERIVATIVE = np.diag(np.arange(1.0, 6.0), -1)
_WEIGHTS = np.array([_HERMITE @ np.linalg.matrix_power(_DERIVATIVE, n) for n in range(3)])
_POWERS = np.arange(6)
_ORDERS = _POWERS % 3 - np.arange(3)[:, None]


@dataclass(slots=True)
class Reference:
    """Where the robot should be at one instant, in the world's axes. Feet are contact points."""

    com: Array  # (3,)
    com_velocity: Array
    com_acceleration: Array
    cop: Array  # (3,)
    heading: float  # the base's yaw
    turning: float  # its rate
    foot_positions: Array  # (feet, 3)
    foot_velocities: Array
    foot_accelerations: Array
    foot_headings: Array  # (feet,)
    foot_turnings: Array
    contacts: Mask  # (feet,)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Rows `COM`, `COP` and `FEET` over time. The CoM's yaw is the base's heading."""

    stamp: int  # ns
    times: NDArray[np.int64]  # (points,) ns from the stamp
    motion: Array  # (points, 3, 2 + feet, 4): x, y, z and yaw; their rates; their accelerations
    contacts: Mask  # (points, feet), from each point on

    @property
    def end(self) -> int:
        return self.stamp + int(self.times[-1])

    def at(self, stamp: int) -> Reference:
        """Interpolate: the CoP and heading linearly, the rest by quintics. The ends are held."""
        times = self.times
        time = min(max(stamp - self.stamp, 0), times.item(-1))
        reached = int(times.searchsorted(time, 'right')) - 1
        index = min(reached, len(times) - 2)
        start, end = times[index : index + 2].tolist()
        share, span = (time - start) / (end - start), (end - start) / SECOND
        ends = self.motion[index : index + 2]
        weights = _WEIGHTS.dot(share**_POWERS) * span**_ORDERS
        position, velocity, acceleration = weights.dot(ends.reshape(6, -1)).reshape(3, -1, 4)
        linear = ends[0, 0] + (share * span) * ends[0, 1]
        return Reference(
            position[COM, :3],
            velocity[COM, :3],
            acceleration[COM, :3],
            linear[COP, :3],
            linear.item(COM, 3),
            ends.item(0, 1, COM, 3),
            position[FEET, :3],
            velocity[FEET, :3],
            acceleration[FEET, :3],
            position[FEET, 3],
            velocity[FEET, 3],
            self.contacts[reached],
        )
