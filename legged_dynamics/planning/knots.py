"""The CoP's path if nothing pushes the robot: from the centre of one support to the next."""

from bisect import bisect_left

from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.step import Step
from legged_dynamics.planning.support import Feet

TRANSFER = 1.0  # time constants for the CoP to reach the middle of the feet, or to leave it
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
            before, standing = standing, standing.copy()
            if index < 0:
                standing.update((foot, footing.feet[foot]) for foot in footing.missing)
            elif lands:
                step, centre = steps[index], centres[index]
                for foot, offset in zip(step.feet, step.offsets, strict=True):
                    if foot not in standing:
                        standing[foot] = centre + offset
                landed = time
            else:
                if time - landed > 2.5 * transfer and len(before) == len(footing.feet):
                    self._rest(before, landed + transfer, time - transfer)
                for foot in steps[index].feet:
                    standing.pop(foot, None)
            if time > times[-1] + MERGED:
                times.append(time)
                feet.append(before if lands else standing)
                contacts.append(standing)
            else:
                feet[-1] = {f: p for f, p in feet[-1].items() if f in standing} or standing
                contacts[-1] = standing
        self._rest(standing, landed + transfer, 0.0 if steps else 5 * transfer)

    def insert(self, index: int, time: float) -> None:
        """Add a knot at which the support does not change."""
        self.times.insert(index, time)
        self.feet.insert(index, self.contacts[index - 1])
        self.contacts.insert(index, self.contacts[index - 1])

    def shares(self, step: Step) -> list[float]:
        """Return how far each knot's middle moves with a step and all the steps after it."""
        landing = bisect_left(self.times, step.touch_down - self._now - MERGED)
        shares = [0.0] * (landing + 1)
        staying = self.contacts[landing].keys() - step.feet
        for feet in self.feet[landing + 1 :]:
            staying &= feet.keys()
            if not staying:
                break
            shares.append(1 - len(staying) / len(feet))
        return shares + [1.0] * (len(self.times) - len(shares))

    def _rest(self, feet: Feet, *times: float) -> None:
        for time in times:
            if time > self.times[-1] + MERGED:
                self.insert(len(self.times), time)
