"""From a velocity command to the steps that walk it, within the legs' reach."""

import math
from cmath import rect

from legged_dynamics.planning.gait import HANDOVER, Gait
from legged_dynamics.planning.step import Beat, Step
from legged_dynamics.planning.support import Feet, box
from legged_dynamics.planning.tuning import Tuning

TURN_PER_CYCLE = 0.7  # rad, at most
SIDEWAYS = 0.4  # the top speed sideways, as a share of that ahead
RAMP = 5.0  # time constants of the pendulum from rest to full speed
LEASH = 1.5  # reaches from the commanded path; what is further off is not made up
LEARNING = 0.05  # the weight of one step in the distance that steps usually lose
CATCH_UP = 0.3  # the share of the distance from the commanded path made up in a cycle


class Steering:
    """Holds the command, and makes each step of a walk from the one before."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self.velocity, self.turning = 0j, 0.0  # commanded and limited, in the heading's axes
        self.wanted = 0j, 0.0  # before the limit
        self._stray = 0j  # how far this walk's steps have gone beyond what was expected, in all
        self._loss = 0j  # how far a step usually falls short, in the heading's axes

    @property
    def moving(self) -> bool:
        return bool(self.velocity or self.turning)

    def command(self, velocity: complex, turning: float) -> bool:
        """Set the velocity, slowed along the same curve if too fast. Tell if it has changed."""
        before, gait, scale = (self.velocity, self.turning), self.tuning.gait, 0.0
        if gait.groups and (velocity or turning):
            scale = 1 / max(self._effort(gait, velocity, turning), 1.0)
        self.velocity, self.turning = velocity * scale, turning * scale
        self.wanted = velocity, turning
        return (self.velocity, self.turning) != before

    def landed(self, step: Step, travel: complex) -> None:
        """Note how far a step truly went, as footholds adapt and feet roll or slip."""
        if step.beat:
            self._stray += travel - step.stride + step.beat.allowance
            # More than this is a push, which will not come again.
            loss = _at_most(
                (step.stride - travel) * rect(1.0, -step.heading), self.tuning.reach / 4
            )
            self._loss += LEARNING * (loss - self._loss)

    def origin(self, heading: float, direction: complex) -> Step:
        """Return the step before a walk's first, which the feet towards `direction` take."""
        gait, places, self._stray, self._loss = self.tuning.gait, self.tuning.places, 0j, 0j
        leads = [sum(places[f] * direction.conjugate() for f in feet).real for feet in gait.groups]
        index = (leads.index(max(leads)) - 1) % len(leads)
        feet = {foot: places[foot] * rect(1.0, heading) for foot in gait.groups[index]}
        return Step(feet, -math.inf, -math.inf, heading, heading, beat=Beat(gait, index))

    def after(self, last: Step, earliest: float, insist: bool = False) -> Step | None:
        """Return a walk's next step. Unless insisting, there is none once the feet are square."""
        beat = last.beat
        if not beat or not (insist or self.moving or beat.rest < len(beat.gait.groups) - 1):
            return None
        gait, index, pause = self._next_group(beat, last.feet)
        delay, lift_off = gait.delays[index], max(last.touch_down + pause, earliest)
        if pause < 0:  # swings overlap, and the last may have been hurried
            lift_off = max(lift_off, last.lift_off + delay)
        velocity, turning = self._ramped(beat, gait, delay)
        heading = last.heading + turning * delay
        axis = rect(1.0, heading)
        places, low, high = self._footing(gait, index, velocity, turning)

        travel = velocity * delay * rect(1.0, heading - turning * delay / 2)
        allowance = self._loss * axis if velocity or not self.tuning.stands else 0j
        astray = _at_most(self._stray + beat.made_up, LEASH * self.tuning.reach)
        stride = travel + allowance
        if self.moving or not self.tuning.stands:
            stride -= CATCH_UP * astray * delay / gait.cycle
        stride = box(axis, low, high).confine(stride)
        made_up = astray - self._stray + stride - travel - allowance
        rest = 0 if velocity or turning else beat.rest + 1
        return Step(
            {foot: place * axis for foot, place in places.items()},
            lift_off,
            lift_off + gait.swing,
            heading,
            facing=heading - turning * gait.stance / 2,
            beat=Beat(gait, index, velocity, turning, rest, allowance, made_up),
            stride=stride,
            leeway=box(axis, low - stride / axis, high - stride / axis),
        )

    def _next_group(self, beat: Beat, feet: Feet) -> tuple[Gait, int, float]:
        """Return the gait, its group that steps after some feet, and the pause between them."""
        gait = self.tuning.gait if self.tuning.gait.groups else beat.gait
        index = (beat.index + 1) % len(gait.groups)
        if gait.groups != beat.gait.groups:
            shared = [len(set(group) & set(feet)) for group in gait.groups]
            index = shared.index(min(shared))
        pause = gait.delays[index] - gait.swing
        # A new gait starts with all feet on the ground.
        return gait, index, pause if gait == beat.gait else max(pause, HANDOVER)

    def _ramped(self, beat: Beat, gait: Gait, delay: float) -> tuple[complex, float]:
        """Return the velocity and turning of a step, one `delay` nearer to the command."""
        velocity, turning = self.velocity - beat.velocity, self.turning - beat.turning
        if not velocity and not turning:
            return self.velocity, self.turning
        allowed = delay / (RAMP * self.tuning.time_constant)
        left = 1 - allowed / max(self._effort(gait, velocity, turning), allowed)
        return self.velocity - left * velocity, self.turning - left * turning

    def _footing(
        self, gait: Gait, index: int, velocity: complex, turning: float
    ) -> tuple[Feet, complex, complex]:
        """Return a group's places, and the corners of the box that its stride must end in."""
        tuning = self.tuning
        places = {foot: tuning.places[foot] for foot in gait.groups[index]}
        # A side-step or a turn brings the feet together, so they start further apart.
        room = tuning.room.imag - abs(turning) * gait.cycle * tuning.soles[0].real / 2
        widening = max(abs(velocity.imag) * gait.cycle / 2 - room / 2, 0.0)
        share = 1 / (len(gait.groups) - 1)  # every other group has stepped since these feet did
        ahead = min(2 * tuning.reach, tuning.room.real) * share
        outwards = 1.5 * tuning.reach * share
        inwards = min((room + widening) * share, outwards)
        right = left = outwards
        for foot, place in places.items():
            right, left = (inwards, left) if place.imag > 0 else (right, inwards)
            places[foot] += 0.5j * math.copysign(widening, place.imag)
        return places, complex(-ahead, -right), complex(ahead, left)

    def _effort(self, gait: Gait, velocity: complex, turning: float) -> float:
        """Return how much of the legs' reach a velocity takes: 1 at the limit."""
        tuning = self.tuning
        # A quarter of the reach is kept for footholds to adapt.
        travel = max(min(1.5 * tuning.reach, 0.8 * tuning.room.real), 0.1 * tuning.reach)
        sweeps = [velocity + 1j * turning * place for place in tuning.places]
        fastest = max(math.hypot(sweep.real, sweep.imag / SIDEWAYS) for sweep in sweeps)
        return max(fastest * gait.stance / travel, abs(turning) * gait.cycle / TURN_PER_CYCLE)


def _at_most(vector: complex, length: float) -> complex:
    return vector / max(abs(vector) / length, 1.0)
