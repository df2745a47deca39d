"""Footsteps that a user gives, checked and turned into steps of the schedule."""

import math
from cmath import phase, rect
from collections.abc import Sequence
from dataclasses import dataclass

from legged_dynamics.errors import LeggedDynamicsError, suggestion
from legged_dynamics.planning.footing import INSTANT
from legged_dynamics.planning.gait import HANDOVER
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.step import Step
from legged_dynamics.planning.tuning import Tuning
from legged_dynamics.sensing.wire import SECOND

MOST = 1000  # footsteps at a time
SHORTEST, LONGEST = 0.05, 10  # s of swing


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
    feet, heights, headings = footing.feet.copy(), footing.heights.copy(), footing.headings.copy()
    for foot, swing in footing.swings.items():
        feet[foot], heights[foot], headings[foot] = swing.position, swing.height, swing.heading
    facing = steps[-1].facing if steps else schedule.heading
    for footstep in sorted(footsteps, key=lambda footstep: footstep.touch_down):
        foot = _checked_foot(footstep, tuning.names)
        lift_off = (footstep.lift_off - origin) / SECOND
        touch_down = (footstep.touch_down - origin) / SECOND
        if lift_off < schedule.now + INSTANT:
            if foot in footing.swings or touch_down < schedule.soonest + SHORTEST:
                continue
            lift_off = schedule.soonest
        x, y, z = map(float, footstep.position)
        feet[foot], heights[foot], headings[foot] = complex(x, y), z, float(footstep.heading)
        if not _within_reach(foot, feet, heights, tuning):
            raise LeggedDynamicsError(
                f"'{footstep.foot}' cannot reach ({x:g}, {y:g}, {z:g}). Give footsteps in the "
                'world frame, each within a step of the other feet.'
            )
        facing += math.remainder(_facing(feet, headings, tuning.places) - facing, math.tau)
        steps.append(Step({foot: feet[foot]}, lift_off, touch_down, headings[foot], facing, z))
    if footsteps and not steps:
        raise LeggedDynamicsError('Every footstep is in the past. Use the clock of `bodies`.')
    return _with_handovers(steps, tuning.names)


def _checked_foot(footstep: Footstep, names: list[str]) -> int:
    name = footstep.foot
    if name not in names:
        raise LeggedDynamicsError(f"'{name}' is not a foot. {suggestion(name, names)}")
    numbers = [*footstep.position, footstep.heading]
    if len(numbers) != 4 or not all(abs(number) < 1e8 for number in numbers):
        raise LeggedDynamicsError(f"A footstep of '{name}' needs a finite x, y, z and heading.")
    if not SHORTEST <= (footstep.touch_down - footstep.lift_off) / SECOND <= LONGEST:
        raise LeggedDynamicsError(f"A swing of '{name}' must take {SHORTEST} to {LONGEST} s.")
    return names.index(name)


def _within_reach(foot: int, feet: list[complex], heights: list[float], tuning: Tuning) -> bool:
    """Tell whether two stretched legs could span from a foot to each of the others."""
    return all(
        abs(feet[foot] - feet[other]) - abs(tuning.places[foot] - place) < 1.5 * tuning.leg_length
        and abs(heights[foot] - heights[other]) < 1.5 * tuning.leg_length
        for other, place in enumerate(tuning.places)
    )


def _facing(feet: list[complex], headings: list[float], places: list[complex]) -> float:
    """Return the heading of a base that stands over some feet."""
    if len(feet) < 3:
        return phase(sum(rect(1.0, heading) for heading in headings))
    return phase(sum(foot * place.conjugate() for foot, place in zip(feet, places, strict=True)))


def _with_handovers(steps: list[Step], names: list[str]) -> list[Step]:
    """Land a foot a moment early if another lifts off just then, and refuse flight."""
    landed: list[Step] = []
    in_air: list[Step] = []
    for step in sorted(steps, key=lambda step: step.lift_off):
        for other in in_air.copy():
            if other.touch_down < step.lift_off + HANDOVER * (not other.started):
                in_air.remove(other)
                latest = math.inf if other.started else step.lift_off - HANDOVER
                landed.append(other.at(other.lift_off, min(other.touch_down, latest)))
        lifted, name = [foot for other in in_air for foot in other.feet], names[min(step.feet)]
        if not step.feet.keys().isdisjoint(lifted):
            raise LeggedDynamicsError(f"'{name}' lifts off again before it lands.")
        if len(lifted) + len(step.feet) == len(names):
            raise LeggedDynamicsError(f"No foot is down when '{name}' lifts off.")
        in_air.append(step)
    return sorted(landed + in_air, key=lambda step: step.touch_down)
