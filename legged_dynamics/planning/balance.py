"""Bend the CoP's path, and move the next footholds, to hold the measured capture point."""

from operator import mul

from legged_dynamics.planning.correction import Corrector, Lever
from legged_dynamics.planning.footholds import place
from legged_dynamics.planning.footing import INSTANT
from legged_dynamics.planning.knots import MERGED, Knots
from legged_dynamics.planning.pendulum import capture_weights
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.support import Feet, Region, centre, support

FREE_KNOTS = 4  # later ones hardly move the capture point
RESPONSE = 0.15  # time constants in which the CoP answers a push
# Moving a foothold costs as much as moving the CoP as far for this many time constants.
FOOTHOLD_COST = {'flat': 10.0, 'point': 2.0}


class Balance:
    """A plan for the CoP and the footholds, from the feet that are `standing` and their CoP."""

    def __init__(
        self,
        schedule: Schedule,
        standing: Feet,
        cop: complex,
        capture_point: complex,
        frequency: float,
        corrector: Corrector,
    ) -> None:
        self._schedule, self._tuning = schedule, schedule.steering.tuning
        self._frequency = frequency
        end = schedule.now + self._tuning.horizon
        self.steps = [step for step in schedule.steps if step.lift_off < end]
        self.centres, leeways = place(schedule, self.steps)  # of each step
        self.knots = Knots(schedule, standing, self.steps, self.centres)
        self.cops = self.knots.middles()  # at each knot
        self.shift = 0.0  # how far the footholds have moved, in m

        present = self._support(standing, 0.0)
        rests = self._start(present, cop)
        weights = capture_weights(self.knots.times, frequency)
        levers = self._cop_levers(present, rests, weights)
        free = len(levers)
        error = capture_point - sum(map(mul, self.cops, weights))
        error -= sum(map(mul, rests, weights[1:]))
        cost = FOOTHOLD_COST['flat' if self._tuning.flat else 'point']
        movable = [(index, *self.knots.moved_by(self.steps[index])) for index in leeways]
        for index, shares, wholly in movable:
            gain = sum(weights[wholly:])
            for knot, share in shares.items():
                gain += share * weights[knot]
            levers.append((gain, cost, leeways[index], 0j))

        moves = corrector.solve(error, levers)
        for knot in range(free):
            self.cops[knot + 1] += moves[knot]
        deformed: list[int] = []
        for lever, (index, shares, wholly) in enumerate(movable, free):
            self._move_footholds(moves[lever], index, shares, wholly)
            deformed += [knot for knot in shares if knot <= free]
        if deformed:
            self._confine(deformed)
        # From the measured capture point to the one that this plan holds, in m.
        self.shortfall = abs(capture_point - sum(map(mul, self.cops, weights)))

    def _start(self, present: Region, cop: complex) -> list[complex]:
        """Start at the present CoP, and add knots before the first so that it can answer at once.

        Return where those rest, from the middle of the feet.
        """
        knots, cops, frequency = self.knots, self.cops, self._frequency
        start = present.confine(cop - cops[0])
        cops[0] += start
        # A foot that is tried at once does not end the present phase.
        rests = [start] if knots.times[1] <= INSTANT else []
        standing, ending = knots.contacts[len(rests)], len(rests) + 1
        phase, goal, middle = knots.times[ending], cops[ending], centre(standing)
        on_way = len(knots.feet[ending]) < len(standing)
        on_way |= knots.settling and len(standing) == len(self._tuning.soles)
        response = max(RESPONSE / frequency, self._tuning.period)
        for time in (response, 0.9 / frequency, 2.5 / frequency):
            if knots.times[len(rests)] < 0.6 * time and time < 0.6 * phase:
                rest = cops[0] + (goal - cops[0]) * (time / phase) if on_way else middle
                rests.append(rest - middle)
                knots.insert(len(rests), time)
                cops.insert(len(rests), middle)
        return rests

    def _cop_levers(
        self, region: Region, rests: list[complex], weights: list[float]
    ) -> list[Lever]:
        times, feet, frequency = self.knots.times, self.knots.feet, self._frequency
        levers = []
        for k in range(1, min(FREE_KNOTS + 1, len(times) - 1)):
            if feet[k] is not feet[k - 1]:
                region = self._support(feet[k], times[k])
            # A later correction costs more, so that an error is not put off for ever.
            cost = (times[k + 1] - times[k - 1]) * frequency / 2 * (1 + frequency * times[k])
            levers.append((weights[k], cost, region, rests[k - 1] if k <= len(rests) else 0j))
        return levers

    def _move_footholds(
        self, shift: complex, index: int, shares: dict[int, float], wholly: int
    ) -> None:
        self.shift += abs(shift)
        centres, cops = self.centres, self.cops
        for step in range(index, len(centres)):
            centres[step] += shift
        for knot in range(wholly, len(cops)):
            cops[knot] += shift
        for knot, share in shares.items():
            cops[knot] += shift * share

    def _confine(self, deformed: list[int]) -> None:
        """Keep the CoP in the new hull of knots where only some of the feet have moved."""
        moved = Knots(self._schedule, self.knots.feet[0], self.steps, self.centres)
        for knot in deformed:
            time = self.knots.times[knot]
            feet = moved.feet[moved.times.index(time)]
            offset = self._support(feet, time).confine(self.cops[knot] - centre(feet))
            self.cops[knot] = centre(feet) + offset

    def _support(self, feet: Feet, time: float) -> Region:
        schedule, tuning = self._schedule, self._tuning
        headings = schedule.footing.headings
        for step in self.steps if any(tuning.soles) else ():
            if step.touch_down >= schedule.now + time - MERGED:
                break
            headings = [step.heading if f in step.feet else h for f, h in enumerate(headings)]
        return support(feet, tuning.soles, headings, tuning.margin)
