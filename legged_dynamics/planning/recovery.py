"""When the CoP and two footholds are not enough for a push: more steps, and faster ones."""

from cmath import rect

from legged_dynamics.planning.balance import Balance
from legged_dynamics.planning.schedule import Schedule

LOSING = 0.01  # leg lengths of shortfall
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
        schedule.begin(direction, schedule.soonest)
        changed = True
    while len(schedule.steps) < 3 and schedule.append(schedule.soonest, insist=True):
        changed = True
    if losing or balance.shift > HURRIED * tuning.reach:
        changed |= schedule.hurry()
    return changed
