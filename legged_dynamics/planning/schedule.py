"""The steps to come, kept in time with what the feet are measured to do."""

import math
from cmath import rect
from collections.abc import Callable
from dataclasses import replace

from legged_dynamics.planning.footing import GRACE, INSTANT, Footing
from legged_dynamics.planning.gait import HANDOVER
from legged_dynamics.planning.posture import Posture
from legged_dynamics.planning.steering import Steering
from legged_dynamics.planning.step import Step
from legged_dynamics.planning.support import Region, clip
from legged_dynamics.planning.swing import start_swings

HURRIED_SWING = 1.05  # time constants; faster, and the legs' own momentum upsets the body
LEASH = 0.5  # rad: the planned heading stays this near to the measured one


class Schedule:
    """Times are in s since the schedule was made."""

    def __init__(self, steering: Steering, posture: Posture) -> None:
        self.steering = steering
        self.footing = Footing(posture, steering.tuning.leg_length)
        self.now = 0.0
        self.heading = posture.heading  # of the base
        self.steps: list[Step] = []  # in order of touch-down
        self.last: Step | None = None  # the latest to have landed
        self._centre = 0j  # where that one landed
        self._interfered = -math.inf  # when a foot was last in the air with no step planned

    @property
    def soonest(self) -> float:
        """The soonest that a controller can be asked for something new."""
        return self.now + max(self.steering.tuning.period, GRACE)

    @property
    def arrival(self) -> float | None:
        """How long until the missing feet are planned to be down, if they are.

        One that is on its foothold has to be loaded for its contact to be measured, so it is
        tried at once. A robot that stands tries for a while only, and never another's feet.
        """
        footing = self.footing
        if not footing.missing:
            return None
        if self.steps:
            return self.soonest - self.now if footing.lifted else INSTANT
        since = min(footing.missing.values())
        lately = since > 0 and self.now - since < self.steering.tuning.lead
        return INSTANT if lately and not self.interfered else None

    @property
    def landed(self) -> float:
        return self.last.touch_down if self.last else -math.inf

    @property
    def starting(self) -> bool:
        """Whether a walk's first step is still some way off."""
        return self.landed == -math.inf and self.steps[0].lift_off > self.soonest + HANDOVER

    @property
    def interfered(self) -> bool:
        """Whether a foot has lately been lifted by something else, such as another controller."""
        return self.now - self._interfered < 2 * self.steering.tuning.lead

    def centre(self, step: Step) -> complex:
        """Return the centre that a step's feet are measured to stand about."""
        feet = self.footing.feet
        return (sum([feet[foot] for foot in step.feet]) - sum(step.feet.values())) / len(step.feet)

    def advance(self, now: float, posture: Posture) -> None:
        """Go on to a later time: land feet, wait for those that are late, and lift the next."""
        footing = self.footing
        for step in self.steps:
            if step.touch_down >= now + INSTANT:
                share = (now - self.now) / (step.touch_down - self.now)
                self.heading += (step.facing - self.heading) * share
                break
            # Even if its whole swing fell into a gap in the measurements, this step is over.
            self.now, self.heading, step.started = min(step.touch_down, now), step.facing, True
        self.now = now
        footing.update(now, posture, bool(self.steps) or now < self.landed + GRACE)
        slip = math.remainder(posture.heading - self.heading, math.tau)
        if abs(slip) > LEASH:
            self._turn(slip - math.copysign(LEASH, slip))
        self._land()
        if footing.missing and self.steps:
            self._wait()
        self._lift()
        if not self.steps and footing.lifted:
            self._interfered, self.heading = now, posture.heading

    def begin(self, direction: complex, lift_off: float) -> None:
        """Start a walk, with the feet that are towards a direction in the heading's axes."""
        self.steps, self.last = [], self.steering.origin(self.heading, direction)
        self._centre = self.centre(self.last)
        self.append(lift_off, insist=True)

    def append(self, earliest: float, insist: bool = False) -> bool:
        """Add the walk's next step, and tell if it has one."""
        last = self.steps[-1] if self.steps else self.last
        step = last and self.steering.after(last, earliest, insist)
        if step:
            self.steps.append(step)
        return bool(step)

    def extend(self) -> None:
        """Continue a walk past the horizon, or to its end."""
        end = self.now + self.steering.tuning.horizon
        while self.steps and self.steps[-1].lift_off < end and self.append(self.soonest):
            pass

    def revise(self, after: float) -> None:
        """Plan anew the steps of a walk that lift off after a time."""
        if self.steps and self.steps[-1].beat:
            after = max(after, self.soonest)
            dropped = [step.lift_off for step in self.steps if step.lift_off > after]
            self.steps = [step for step in self.steps if step.lift_off <= after]
            self.append(min([*dropped, self.now + self.steering.tuning.lead]))

    def hurry(self) -> bool:
        """Take the next two steps faster. Tell if that is a change."""
        slow = [index for index, step in enumerate(self.steps[:2]) if not step.hurried]
        if not slow or not (beat := self.steps[0].beat):
            return False
        start = self.steps[0].touch_down if slow[0] else self.now
        end = self.steps[slow[-1]].touch_down
        tuning = self.steering.tuning
        saved = max(1 - HURRIED_SWING * tuning.time_constant / beat.gait.swing, 0.0)
        self._retime(lambda time: time - saved * (clip(time, start, end) - start))
        for step in self.steps[:2]:
            step.hurried = True
        return True

    def _land(self) -> None:
        swings = self.footing.swings
        while self.steps and self.steps[0].started:
            step = self.steps[0]
            if not swings.keys().isdisjoint(step.feet):
                break
            self.last, before, self._centre = self.steps.pop(0), self._centre, self.centre(step)
            if self.footing.obeyed:
                self.steering.landed(step, self._centre - before)

    def _wait(self) -> None:
        """Hold back the steps that have not started, and give them up if that lasts too long."""
        missing = self.footing.missing
        waiting = [step for step in self.steps if not step.started]
        if not waiting or missing.keys() <= waiting[0].feet.keys():
            return
        self.steps = [step for step in self.steps if step.started]
        if self.now - min(missing.values()) < self.steering.tuning.lead:
            delay = max(self.soonest + HANDOVER - min(step.lift_off for step in waiting), 0.0)
            self.steps += [
                step.at(step.lift_off + delay, step.touch_down + delay) for step in waiting
            ]
            self.steps.sort(key=lambda step: step.touch_down)

    def _lift(self) -> None:
        footing, arch = self.footing, self.steering.tuning.step_height
        for step in self.steps:
            if step.lift_off < self.now + INSTANT and not step.started:
                step.started = True
                stance = footing.feet, footing.heights, footing.headings
                for swing in start_swings(step, step.centre, *stance, arch):
                    footing.lift(swing)

    def _retime(self, warp: Callable[[float], float]) -> None:
        self.steps = [step.at(warp(step.lift_off), warp(step.touch_down)) for step in self.steps]
        for foot, swing in self.footing.swings.items():
            touch_down = warp(swing.touch_down)
            duration = swing.duration * (touch_down - self.now) / (swing.touch_down - self.now)
            self.footing.swings[foot] = swing._replace(touch_down=touch_down, duration=duration)

    def _turn(self, angle: float) -> None:
        """Turn the heading, and with it a walk, to follow a robot that has been turned."""
        self.heading += angle
        self.steps = [
            replace(step, facing=step.facing + angle) if step.started else _turned(step, angle)
            for step in self.steps
        ]
        self.last = self.last and _turned(self.last, angle)


def _turned(step: Step, angle: float) -> Step:
    if not step.beat:
        return step
    turn = rect(1.0, angle)
    return replace(
        step,
        heading=step.heading + angle,
        facing=step.facing + angle,
        feet={foot: offset * turn for foot, offset in step.feet.items()},
        stride=step.stride * turn,
        leeway=step.leeway and Region([(n * turn, a, b) for n, a, b in step.leeway.slabs]),
    )
