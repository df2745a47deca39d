"""Where each foot is: on the ground, in a swing, or missing from the ground."""

import math

from legged_dynamics.planning.posture import Posture
from legged_dynamics.planning.support import Feet
from legged_dynamics.planning.swing import Swing

INSTANT = 1e-3  # s: an event this near has happened
GRACE = 0.04  # s for a foot that is on its foothold to be loaded, and its contact measured
EARLY = 0.3  # contact in this last share of a swing is a touch-down, and before it a scuff
LIFTED = 0.025  # leg lengths over its foothold, from which a foot is clearly off the ground


class Footing:
    """Follows the feet through early and late touch-downs. Times are in s."""

    def __init__(self, posture: Posture, leg_length: float) -> None:
        # Where each foot stands, or last stood.
        self.feet = list(posture.feet)
        self.headings = list(posture.headings)
        pairs = zip(posture.heights, posture.contacts, strict=True)
        self.heights = [height if down else min(posture.heights) for height, down in pairs]
        self.swings: dict[int, Swing] = {}
        self.missing: dict[int, float] = {}  # feet that should be down but are not, and since when
        self.lifted = False  # one of those is clearly in the air
        self.numb: set[int] = set()  # feet that went through a stance with no contact measured
        self.obeyed = True  # the latest foot to land had left the ground
        self.supported = -math.inf  # when a foot that should be down last was
        self._tolerance = LIFTED * leg_length
        self._airborne: set[int] = set()  # swinging feet that were measured to have left
        self._deadlines = [math.inf] * len(self.feet)  # for a touch-down to be measured

    def update(self, now: float, posture: Posture, walking: bool) -> None:
        """Take in a measurement. In a walk, a foot that is merely unloaded is not missing."""
        self.lifted = False
        for foot, contact in enumerate(posture.contacts):
            if foot in self.swings and not self._lands(foot, now, contact):
                continue
            self.feet[foot], self.headings[foot] = posture.feet[foot], posture.headings[foot]
            if contact:
                self.heights[foot], self._deadlines[foot] = posture.heights[foot], math.inf
                self.supported = now
                self.missing.pop(foot, None)
                self.numb.discard(foot)
                continue
            lifted = posture.heights[foot] - self.heights[foot] > self._tolerance
            self.lifted |= lifted
            late = now > self._deadlines[foot] and foot not in self.numb
            if lifted or late or not walking:
                self.missing.setdefault(foot, now)

    def lift(self, swing: Swing) -> None:
        self.swings[swing.foot] = swing
        if self.missing.pop(swing.foot, None) is not None and not self.lifted:
            self.numb.add(swing.foot)

    def standing(self) -> Feet:
        """Return the feet that support the robot or, for want of any, those that should."""
        down = dict(enumerate(self.feet))
        for foot in self.swings:
            del down[foot]
        if self.missing:
            return {foot: down[foot] for foot in down if foot not in self.missing} or down
        return down

    def _lands(self, foot: int, now: float, contact: bool) -> bool:
        swing = self.swings[foot]
        if not contact:
            self._airborne.add(foot)
        early = EARLY * swing.duration if contact and foot in self._airborne else INSTANT
        if swing.touch_down - now > early:
            return False
        del self.swings[foot]
        self.obeyed = foot in self._airborne
        self._airborne.discard(foot)
        self.heights[foot], self._deadlines[foot] = swing.height, swing.touch_down + GRACE
        return True
