"""Finite readings that are nonetheless wrong: one that leaps, or one far beyond all before it."""

import math
import operator
from collections.abc import Sequence

from legged_dynamics.sensing.timeline import Timeline
from legged_dynamics.sensing.wire import SECOND

BRIEF = SECOND // 100  # each such time between two readings allows for one more `leap`
CALM = 3  # readings without a leap, after which the next leap is doubted again
GROWTH = 4.0  # an unusual reading is believed up to this many times the recent peak


class Gate:
    """Judges the readings of one quantity, such as the joints' velocities.

    A reading within `leap` of the last good one is sound, and its owner need not ask. A real leap
    costs one message. What is past `usual` from the start, or gets there smoothly, is let
    through. `angles` wrap around.
    """

    def __init__(
        self,
        timeline: Timeline,
        leap: float,
        usual: float,
        scale: float = 1.0,
        angles: bool = False,
    ) -> None:
        """`leap` and `usual` are in SI units, to which `scale` brings the readings."""
        scale = abs(scale) or 1.0
        self.leap, self._usual = leap / scale, usual / scale
        self.leapt = False  # whether the last reading that it passed was a leap
        self._turn = math.tau / scale if angles else math.inf
        self._timeline, self._doubt_from, self._peak = timeline, 0, 0.0

    def refusal(self, reading: Sequence[float], last: Sequence[float], stamp: int) -> str:
        """Return what is wrong with a finite reading, if anything. `last` is NaN at first."""
        self.leapt = False
        if not (math.dist(reading, last) >= self.leap and self._timeline.gated):
            return ''
        timeline, peak = self._timeline, max(self._peak, *map(abs, last))
        size = max(map(abs, reading))
        steps = (math.remainder(step, self._turn) for step in map(operator.sub, reading, last))
        needed = BRIEF * (max(map(abs, steps)) / self.leap - 1)  # ns, for such a step
        if size > max(self._usual, GROWTH * peak):
            return 'is absurd'
        if needed > timeline.period and peak < self._usual:
            if size > self._usual:
                return 'is absurd'
            doubted, self._doubt_from = timeline.count >= self._doubt_from, timeline.count + CALM
            if doubted and needed > stamp - timeline.stamp:  # no gap explains it
                return 'leaps'
            self.leapt = True
        self._peak = 0.9 * peak
        return ''
