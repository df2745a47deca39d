"""What one replan gives: the pendulum's motion and the steps, to be queried by time."""

from functools import cached_property

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.planning.balance import Balance
from legged_dynamics.planning.footsteps import Footstep
from legged_dynamics.planning.pendulum import Pendulum
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.swing import Swing, start_swings, swing_motion
from legged_dynamics.planning.trajectory import COM, COP, FEET, Reference, Trajectory
from legged_dynamics.sensing.wire import SECOND

INTERVAL = SECOND // 20  # between a trajectory's points, besides those at the CoP's knots
NEAR = SECOND // 100_000  # interpolating between points this near would magnify their rounding
TOLERANCE = 0.02  # leg lengths by which a feasible plan may miss the capture point


class Plan:
    """It starts at the measured CoM, and ends at rest over the feet.

    If no CoP inside the support can hold the measured capture point, the plan is not `feasible`.
    It then starts with the nearest velocity that can be held, whose capture point is `shortfall`
    away, in m.
    """

    def __init__(
        self,
        stamp: int,
        schedule: Schedule,
        balance: Balance,
        pendulum: Pendulum,
        ground: float,
        reaching: dict[int, float],
    ) -> None:
        tuning, footing = schedule.steering.tuning, schedule.footing
        self.stamp = stamp  # ns
        self.end = stamp + round(max(tuning.horizon, pendulum.times[-1]) * SECOND)
        self.pendulum = pendulum
        self.ground = ground  # the CoP's z
        self.height = tuning.gravity / pendulum.frequency**2  # the CoM's, over that
        self.shortfall = balance.shortfall
        self.shift = balance.shift  # how far the footholds were moved, in m
        self.feasible = balance.shortfall < TOLERANCE * tuning.leg_length
        self._now, self._heading, self._arch = schedule.now, schedule.heading, tuning.step_height
        self._steps, self._centres = balance.steps, balance.centres
        self._started = [step.started for step in balance.steps]
        self._contacts = balance.knots.contacts
        self._names = tuning.names
        self._stance = footing.feet.copy(), footing.heights.copy(), footing.headings.copy()
        self._reaching = reaching  # the heights that missing feet are sent down to
        self._in_air = list(footing.swings.values())

    def at(self, stamp: int) -> Reference:
        """Return the reference at a time in ns, as a subscriber to the plan would find it."""
        return self.trajectory.at(stamp)

    @property
    def footsteps(self) -> list[Footstep]:
        """The steps that are under way or to come, in order of touch-down."""
        return [
            Footstep(
                self._names[swing.foot],
                self.stamp + round((swing.touch_down - swing.duration - self._now) * SECOND),
                self.stamp + round((swing.touch_down - self._now) * SECOND),
                (swing.position.real, swing.position.imag, swing.height),
                swing.heading,
            )
            for swing in sorted(self._swings(), key=lambda swing: swing.touch_down)
        ]

    @cached_property
    def trajectory(self) -> Trajectory:
        """The plan every 50 ms, and at each touch-down, lift-off and other knot of the CoP."""
        knots = [round(time * SECOND) for time in self.pendulum.times]
        times = np.array(sorted(knots + _between(knots, self.end - self.stamp)))
        seconds, feet = times / SECOND, range(len(self._names))
        motion = np.zeros((len(times), 3, 2 + len(feet), 4))
        self._write_pendulum(motion, seconds)
        self._write_feet(motion[:, :, FEET], seconds + self._now)
        contacts = np.array([foot in down for down in self._contacts for foot in feet])
        phases = np.searchsorted(knots, times, 'right') - 1
        return Trajectory(self.stamp, times, motion, contacts.reshape(-1, len(feet))[phases])

    def _write_pendulum(self, motion: Array, seconds: Array) -> None:
        cop, com, velocity = np.array(self.pendulum.sample(seconds.tolist())).reshape(-1, 3).T
        plane = motion.view(complex)[..., 0]
        plane[:, 0, COM], plane[:, 1, COM], plane[:, 0, COP] = com, velocity, cop
        plane[:, 2, COM] = self.pendulum.frequency**2 * (com - cop)
        motion[:, 0, COP, 2], motion[:, 0, COM, 2] = self.ground, self.ground + self.height
        turns = [0.0] + [step.touch_down - self._now for step in self._steps]
        headings = [self._heading] + [step.facing for step in self._steps]
        heading = motion[:, 0, COM, 3] = np.interp(seconds, turns, headings)
        spans = seconds[1:] - seconds[:-1]
        plane[:-1, 1, COP] = (cop[1:] - cop[:-1]) / spans
        motion[:-1, 1, COM, 3] = (heading[1:] - heading[:-1]) / spans

    def _write_feet(self, motion: Array, times: Array) -> None:
        """Write each foot's last foothold, plus how far each swing is from its own."""
        last = [(p.real, p.imag, z, yaw) for p, z, yaw in zip(*self._stance, strict=True)]
        for foot, height in self._reaching.items():
            last[foot] = (*last[foot][:2], height, last[foot][3])
        if swings := self._swings():
            motion[:] = swing_motion(swings, len(last), times)
        for foot, _, _, position, height, heading, *_ in swings:
            last[foot] = position.real, position.imag, height, heading
        motion[:, 0] += last

    def _swings(self) -> list[Swing]:
        feet, heights, headings = self._stance
        feet, heights, headings = feet.copy(), heights.copy(), headings.copy()
        swings, reaching, landed = self._in_air.copy(), self._reaching.copy(), 0
        for step, centre, started in zip(self._steps, self._centres, self._started, strict=True):
            for swing in swings[landed:]:
                feet[swing.foot], heights[swing.foot] = swing.position, swing.height
                headings[swing.foot] = swing.heading
            landed = len(swings)
            if not started:
                for swing in start_swings(step, centre, feet, heights, headings, self._arch):
                    if swing.foot in reaching:
                        swing = swing._replace(descent=reaching.pop(swing.foot) - swing.height)
                    swings.append(swing)
        return swings


def _between(knots: list[int], end: int) -> list[int]:
    """Return the grid's times up to the end, but for those that a knot as good as lies on."""
    taken = {(knot + NEAR) // INTERVAL for knot in knots if (knot + NEAR) % INTERVAL <= 2 * NEAR}
    grid = [k * INTERVAL for k in range(1, (end - NEAR) // INTERVAL + 1) if k not in taken]
    return grid + [end] * (end > knots[-1])
