"""What the planner reads from `Bodies`."""

import math

from legged_dynamics.estimation.bodies import BASE, COM, FEET, Bodies
from legged_dynamics.planning.tuning import Tuning


class Posture:
    """The measured state in the world's axes, as plain numbers. Lists have an entry per foot."""

    def __init__(self, bodies: Bodies, tuning: Tuning) -> None:
        poses = bodies.poses.tolist()
        x, y, self.com_height = poses[COM][:3]
        self.com = complex(x, y)
        self.com_velocity = complex(bodies.twists.item(COM, 0), bodies.twists.item(COM, 1))
        self.contacts = [any(wrench) for wrench in bodies.wrenches[FEET].tolist()]
        feet = poses[FEET]
        self.feet = [complex(pose[0], pose[1]) for pose in feet]
        self.heights = [pose[2] for pose in feet]

        # The base's rotation from upright is a turn about z, (w + iz)², after a tilt, x + iy.
        (x, y, z, w), (ux, uy, uz, uw) = poses[BASE][3:], tuning.upright
        turn, tilt = complex(w, z), complex(x, y)
        back, lean = complex(uw, -uz), complex(-ux, -uy)
        turn, tilt = turn * back - tilt.conjugate() * lean, turn * lean + tilt * back.conjugate()
        self.heading = 2 * math.atan2(turn.imag, turn.real)
        self.tilt = 2 * math.atan2(abs(tilt), abs(turn))
        self.headings = [
            2 * math.atan2(pose[5], pose[6]) if sole else self.heading
            for pose, sole in zip(feet, tuning.soles, strict=True)
        ]

        # NaN fails every comparison, so this also tells that all is finite.
        size = 10 * (tuning.leg_length + tuning.height)
        spread = abs(sum(self.feet) / len(feet) - self.com)
        spread += abs(sum(self.heights) / len(feet) - self.com_height)
        self.sound = (
            spread < size
            and abs(self.com) + abs(self.com_height) < 1e8
            and abs(self.com_velocity) * tuning.time_constant < size
            and 0.5 < abs(turn) + abs(tilt) < 2
            and math.isfinite(sum(self.headings))
        )
