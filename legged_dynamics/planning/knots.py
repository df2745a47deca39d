"""The CoP's path if nothing pushes the robot: from the centre of one support to the next."""

from bisect import bisect_left

from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.step import Step
from legged_dynamics.planning.support import Feet, centre

TRANSFER = 1.0  # time constants for the CoP to reach the middle of the feet, or to leave it
REST = 5.0  # and for the robot to come to rest after its last step
MERGED = 1e-4  # s: events this near share a knot


class Knots:
    """Times from now, each with the feet whose hull holds the CoP then.

    At a touch-down or lift-off those are the feet that are down both before and after. So a CoP
    that is inside at two knots is inside all the way between them.
    """

    def __init__(
        self, schedule: Schedule, standing: Feet, steps: list[Step], centres: list[complex]
    ) -> None:
        now, footing = schedule.now, schedule.footing
        transfer = TRANSFER * schedule.steering.tuning.time_constant
        # The time, the step's index or -1 for the feet that are late, and if it is a touch-down.
        events = [(step.touch_down - now, index, True) for index, step in enumerate(steps)]
        events += [(s.lift_off - now, i, False) for i, s in enumerate(steps) if not s.started]
        if (arrival := schedule.arrival) is not None:
            lift_offs = [time - 2 * MERGED for time, _, lands in events if not lands]
            events.append((min([arrival, *lift_offs]), -1, True))
        events.sort()

        self.times, self.feet = times, feet = [0.0], [standing]
        self.contacts = contacts = [standing]  # the feet that are down from each knot on
        self._now = now
        landed = schedule.landed - now
        self.settling = landed + transfer > MERGED
        for time, index, lands in events:
            before = standing
            if index < 0:
                standing = before | {foot: footing.feet[foot] for foot in footing.missing}
            elif lands:
                standing, landed = before.copy(), time
                for foot, offset in steps[index].feet.items():
                    if foot not in before:  # else it has landed early
                        standing[foot] = centres[index] + offset
            else:
                standing = before.copy()
                for foot in steps[index].feet:
                    standing.pop(foot, None)
                if time - landed > 2.5 * transfer and len(before) == len(footing.feet):
                    self._rest(landed + transfer, time - transfer)
            if time > times[-1] + MERGED:
                times.append(time)
                feet.append(before if lands else standing)
                contacts.append(standing)
            else:
                feet[-1] = {f: p for f, p in feet[-1].items() if f in standing} or standing
                contacts[-1] = standing
        rested = min(max(landed, 0.0) + REST * transfer, schedule.steering.tuning.horizon)
        self._rest(landed + transfer, rested)

    def middles(self) -> list[complex]:
        """Return the centre of each knot's feet."""
        middles, middle, before = [], 0j, None
        for feet in self.feet:
            if feet is not before:
                middle, before = centre(feet), feet
            middles.append(middle)
        return middles

    def insert(self, index: int, time: float) -> None:
        """Add a knot at which the support does not change."""
        self.times.insert(index, time)
        self.feet.insert(index, self.contacts[index - 1])
        self.contacts.insert(index, self.contacts[index - 1])

    def moved_by(self, step: Step) -> tuple[dict[int, float], int]:
        """Tell which knots move when a step does, and with it all the steps that follow.

        Return the share of their feet that move, for knots where only some do, and the knot from
        which all do.
        """
        knot = bisect_left(self.times, step.touch_down - self._now - MERGED)
        staying, shares = self.contacts[knot].keys() - step.feet, {}
        while (knot := knot + 1) < len(self.times) and not staying.isdisjoint(self.feet[knot]):
            staying &= self.feet[knot].keys()
            shares[knot] = 1 - len(staying) / len(self.feet[knot])
        return shares, knot

    def _rest(self, *times: float) -> None:
        for time in times:
            if time > self.times[-1] + MERGED:
                self.insert(len(self.times), time)
