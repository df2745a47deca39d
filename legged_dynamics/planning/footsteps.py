"""Footsteps that a user gives, checked and turned into steps of the schedule."""

import math
from cmath import phase, rect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from legged_dynamics.errors import LeggedDynamicsError, suggestion
from legged_dynamics.planning.gait import HANDOVER
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.step import Step
from legged_dynamics.sensing.wire import SECOND

MOST = 1000  # footsteps at a time
SHORTEST = 0.05  # s of swing


@dataclass(frozen=True)
class Footstep:
    foot: str  # its link
    lift_off: int  # ns, on the clock of `Bodies`
    touch_down: int
    position: Sequence[float]  # x, y and z of its contact point in the world, in m
    heading: float = 0.0  # rad. With three feet or more, the base's follows from the positions


def given_steps(footsteps: Sequence[Footstep], schedule: Schedule, origin: int) -> list[Step]:
    """Return the steps under way, then those given. `origin` is the schedule's start, in ns.

    A footstep that is over, or under way, is left out, so that a list may be sent again.
    """
    if len(footsteps) > MOST:
        raise LeggedDynamicsError(f'{len(footsteps)} footsteps are too many. Send up to {MOST}.')
    footing, tuning = schedule.footing, schedule.steering.tuning
    steps = [step for step in schedule.steps if step.started]
    feet, headings = footing.feet.copy(), footing.headings.copy()
    for foot, swing in footing.swings.items():
        feet[foot], headings[foot] = swing.position, swing.heading
    facing = steps[-1].facing if steps else schedule.heading
    for footstep in sorted(footsteps, key=lambda footstep: footstep.touch_down):
        foot = _check(footstep, tuning.names)
        lift_off, touch_down = (
            (t - origin) / SECOND for t in (footstep.lift_off, footstep.touch_down)
        )
        if lift_off < schedule.soonest:
            if foot in footing.swings or touch_down < schedule.soonest + SHORTEST:
                continue
            lift_off = schedule.soonest
        x, y, z = map(float, footstep.position)
        feet[foot], headings[foot] = complex(x, y), float(footstep.heading)
        facing += math.remainder(_facing(feet, headings, tuning.places) - facing, math.tau)
        step = Step((foot,), lift_off, touch_down, (feet[foot],), headings[foot], facing, z)
        _check_reach(footstep, feet, foot, z - footing.heights[foot], len(steps), schedule)
        steps.append(step)
    if footsteps and all(step.started for step in steps) and not steps:
        raise LeggedDynamicsError('Every footstep is in the past. Use the clock of `bodies`.')
    return _with_handovers(steps, tuning.names)


def _check(footstep: Footstep, names: list[str]) -> int:
    """Return the index of a sound footstep's foot."""
    name = footstep.foot
    if name not in names:
        raise LeggedDynamicsError(f"'{name}' is not a foot. {suggestion(name, names)}")
    numbers = [*footstep.position, footstep.heading]
    if len(numbers) != 4 or not all(abs(number) < 1e8 for number in numbers):
        raise LeggedDynamicsError(f"A footstep of '{name}' needs a finite x, y, z and heading.")
    if not SHORTEST <= (footstep.touch_down - footstep.lift_off) / SECOND <= 30:
        raise LeggedDynamicsError(f"A swing of '{name}' must take from {SHORTEST} to 30 s.")
    return names.index(name)


def _check_reach(
    footstep: Footstep,
    feet: list[complex],
    foot: int,
    rise: float,
    before: int,
    schedule: Schedule,
) -> None:
    tuning = schedule.steering.tuning
    for other, position in enumerate(feet):
        usual = abs(tuning.places[foot] - tuning.places[other])
        if abs(feet[foot] - position) > usual + 1.5 * tuning.leg_length or abs(
            rise
        ) > tuning.leg_length * (before + 1):
            raise LeggedDynamicsError(
                f"'{footstep.foot}' cannot reach {tuple(footstep.position)}. Give footsteps in "
                'the world frame, each within a step of the other feet.'
            )


def _facing(feet: list[complex], headings: list[float], places: list[complex]) -> float:
    """Return the heading of a base that stands over some feet."""
    if len(feet) < 3:
        return phase(sum(rect(1.0, heading) for heading in headings))
    return phase(sum(foot * place.conjugate() for foot, place in zip(feet, places, strict=True)))


def _with_handovers(steps: list[Step], names: list[str]) -> list[Step]:
    """Land a foot a moment early if another lifts off just then, and refuse flight."""
    steps = steps.copy()
    lifts = sorted(range(len(steps)), key=lambda index: steps[index].lift_off)
    in_air: list[int] = []
    for index in lifts:
        step = steps[index]
        for other in in_air:
            if (
                abs(steps[other].touch_down - step.lift_off) < HANDOVER
                and not steps[other].started
            ):
                steps[other] = replace(steps[other], touch_down=step.lift_off - HANDOVER)
        in_air = [
            other for other in in_air if steps[other].touch_down > step.lift_off - HANDOVER / 2
        ]
        lifted = [foot for other in in_air for foot in steps[other].feet]
        if step.feet[0] in lifted:
            raise LeggedDynamicsError(f"'{names[step.feet[0]]}' lifts off again before it lands.")
        if len(lifted) + len(step.feet) == len(names):
            raise LeggedDynamicsError(f"No foot is down when '{names[step.feet[0]]}' lifts off.")
        in_air.append(index)
    return sorted(steps, key=lambda step: step.touch_down)
