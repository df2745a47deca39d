"""What the planner reads from `Bodies`."""

import math
from cmath import phase
from itertools import starmap

from legged_dynamics.estimation.bodies import BASE, COM, FEET, Bodies
from legged_dynamics.planning.tuning import Tuning

# A robot has fallen with its CoM below this share of its height, or tilted by this many rad.
LOW, TILTED = 0.3, 1.0


class Posture:
    """The measured state in the world's axes, as plain numbers. Lists have an entry per foot."""

    def __init__(self, bodies: Bodies, tuning: Tuning) -> None:
        """Read the bodies, or raise ValueError if their numbers are impossible."""
        poses, twists, wrenches = (
            bodies.poses.tolist(),
            bodies.twists.tolist(),
            bodies.wrenches.tolist(),
        )
        if not math.hypot(*starmap(math.hypot, poses + twists + wrenches)) < 1e8:  # NaN fails too
            raise ValueError('a number is huge or not finite')
        x, y, self.com_height = poses[COM][:3]
        self.com = complex(x, y)
        self.com_velocity = complex(*twists[COM][:2])
        self.contacts = list(map(any, wrenches[FEET]))

        # The base's rotation from upright is a turn about z, (w + iz)², after a tilt, x + iy.
        (_, _, _, x, y, z, w), (ux, uy, uz, uw) = poses[BASE], tuning.upright
        turn, tilt = complex(w, z), complex(x, y)
        back, lean = complex(uw, -uz), complex(-ux, -uy)
        turn, tilt = turn * back - tilt.conjugate() * lean, turn * lean + tilt * back.conjugate()
        self.heading = 2 * phase(turn)

        self.feet: list[complex] = []
        self.heights: list[float] = []
        self.headings: list[float] = []
        size = 10 * (tuning.leg_length + tuning.height)
        for foot, (x, y, z, _, _, qz, qw) in enumerate(poses[FEET]):
            self.feet.append(complex(x, y))
            self.heights.append(z)
            self.headings.append(2 * math.atan2(qz, qw) if tuning.soles[foot] else self.heading)
            if abs(self.feet[foot] - self.com) + abs(z - self.com_height) > size:
                raise ValueError('a foot is far from the CoM')
        if abs(self.com_velocity) * tuning.time_constant > size:
            raise ValueError('the CoM is impossibly fast')
        if not 0.5 < abs(turn) + abs(tilt) < 2:
            raise ValueError("the base's quaternion is not of unit length")
        low = self.com_height - min(self.heights) < LOW * tuning.height
        self.fallen = low or abs(tilt) > math.tan(TILTED / 2) * abs(turn)
