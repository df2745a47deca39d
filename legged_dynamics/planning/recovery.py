"""When the CoP and two footholds are not enough for a push: more steps, and faster ones."""

import math
from cmath import rect

from legged_dynamics.planning.balance import Balance
from legged_dynamics.planning.schedule import Schedule

LOSING = 0.01  # leg lengths of shortfall
WAITING = 0.1  # reaches that it may grow to before the first step
PUSHED = 0.25  # footholds that move by this share of the reach call for more steps
HURRIED = 0.6  # and by this share, for faster ones


def recover(schedule: Schedule, balance: Balance, capture_point: complex) -> bool:
    """Change the schedule if a balance shows a push, and tell if it has changed."""
    tuning = schedule.steering.tuning
    losing = balance.shortfall > LOSING * tuning.leg_length
    if not losing and balance.shift < PUSHED * tuning.reach:
        return False
    if not tuning.adapts or not all(step.beat for step in schedule.steps):
        return False
    changed = False
    if not schedule.steps or schedule.starting:
        if not losing or not tuning.gait.groups or schedule.interfered:
            return False
        feet = schedule.footing.feet
        direction = (capture_point - sum(feet) / len(feet)) * rect(1.0, -schedule.heading)
        # While the shortfall is small, there is time to shift the weight off the first foot.
        time = tuning.time_constant * math.log(WAITING * tuning.reach / balance.shortfall)
        schedule.begin(
            direction, max(schedule.now + time * (not schedule.steps), schedule.soonest)
        )
        changed = True
    while len(schedule.steps) < 3 and schedule.append(schedule.soonest, insist=True):
        changed = True
    if (losing or balance.shift > HURRIED * tuning.reach) and not schedule.starting:
        changed |= schedule.hurry()
    return changed
