"""Finite readings that are nonetheless wrong: one that leaps, or one far beyond all before it."""

import math
from collections.abc import Sequence

from legged_dynamics.sensing.timeline import Timeline
from legged_dynamics.sensing.wire import SECOND

BRIEF = SECOND // 100  # each such time between two readings allows for one more `leap`
CALM = 3  # readings without a leap, after which the next leap is doubted again
GROWTH = 4.0  # an unusual reading is believed up to this many times the recent peak


class Gate:
    """Judges the readings of one quantity, such as the joints' velocities.

    A reading within `leap` of the last good one is sound, and its owner need not ask. A real leap
    costs one message. A driver that is past `usual` all along, as with a wrong unit, is let
    through, so that the checks can name the unit. `angles` wrap around.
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
        if not math.dist(reading, last) >= self.leap:
            return ''
        timeline, peak = self._timeline, max(self._peak, *map(abs, last))
        if max(map(abs, reading)) > max(self._usual, GROWTH * peak):
            return 'is absurd'
        elapsed = max(stamp - timeline.stamp, timeline.period)
        steps = (
            math.remainder(new - old, self._turn) for new, old in zip(reading, last, strict=True)
        )
        if peak < self._usual and max(map(abs, steps)) > self.leap * (1 + elapsed / BRIEF):
            doubted, self._doubt_from = timeline.count >= self._doubt_from, timeline.count + CALM
            if doubted:
                return 'leaps'
            self.leapt = True
        self._peak = 0.9 * peak
        return ''
