"""When the CoP and two footholds are not enough for a push: more steps, and faster ones.

A plan that holds the capture point stands, however far it moved the footholds, and `brace` helps
the next. Only one that loses it is made again, after `recover`.
"""

import math
from cmath import rect

from legged_dynamics.planning.schedule import Schedule

LOSING = 0.01  # leg lengths of shortfall
WAITING = 0.1  # reaches that it may grow to before the first step
PUSHED = 0.25  # footholds that move by this share of the reach call for more steps
HURRIED = 0.6  # and by this share, for faster ones


def brace(schedule: Schedule, shift: float) -> None:
    """Change the schedule if the last plan moved its footholds far, by `shift` in m."""
    reach = schedule.steering.tuning.reach
    if shift >= PUSHED * reach and _adapts(schedule) and schedule.steps and not schedule.starting:
        _add_steps(schedule)
        if shift > HURRIED * reach:
            schedule.hurry()


def recover(schedule: Schedule, shortfall: float, capture_point: complex) -> bool:
    """Change the schedule if a plan loses the capture point, and tell if it has changed."""
    tuning = schedule.steering.tuning
    if shortfall <= LOSING * tuning.leg_length or not _adapts(schedule):
        return False
    if changed := not schedule.steps or schedule.starting:
        if not tuning.gait.groups or schedule.interfered:
            return False
        feet = schedule.footing.feet
        direction = (capture_point - sum(feet) / len(feet)) * rect(1.0, -schedule.heading)
        # While the shortfall is small, there is time to shift the weight off the first foot.
        time = tuning.time_constant * math.log(WAITING * tuning.reach / shortfall)
        schedule.begin(
            direction, max(schedule.now + time * (not schedule.steps), schedule.soonest)
        )
    changed |= _add_steps(schedule)
    if not schedule.starting:
        changed |= schedule.hurry()
    return changed


def _adapts(schedule: Schedule) -> bool:
    return schedule.steering.tuning.adapts and all(step.beat for step in schedule.steps)


def _add_steps(schedule: Schedule) -> bool:
    """Make sure of three steps to come, and tell if any were added."""
    count = len(schedule.steps)
    while len(schedule.steps) < 3 and schedule.append(schedule.soonest, insist=True):
        pass
    return len(schedule.steps) > count
