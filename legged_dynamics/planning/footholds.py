"""Where the steps land if nothing pushes the robot, and how far the next two may be moved."""

from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.step import Step
from legged_dynamics.planning.support import Region, clip

SETTLED = 0.2  # in this last share of a swing its foothold no longer moves
AGILITY = 0.4  # a foothold moves by at most this times g t², with t the time to touch-down


def place(schedule: Schedule, steps: list[Step]) -> tuple[list[complex], dict[int, Region]]:
    """Return each step's centre and, by index, the leeway of those that may adapt.

    Each step of a walk is placed from the one before, so moving one moves all that follow.
    """
    adapts = schedule.steering.tuning.adapts
    centre = schedule.centre(schedule.last) if schedule.last else 0j
    centres: list[complex] = []
    leeways: dict[int, Region] = {}
    for step in steps:
        centre += step.stride
        leeway = step.leeway if adapts else None
        if leeway and step.started:
            leeway = _within_swing(schedule, step, leeway, step.centre - centre)
        if not leeway and (step.started or not step.beat):
            centre = step.centre
        elif leeway and len(leeways) < 2:
            leeways[len(centres)] = leeway
        centres.append(centre)
    return centres, leeways


def settle(schedule: Schedule, steps: list[Step], centres: list[complex]) -> None:
    """Note where the steps now land, and aim the feet in the air there."""
    swings = schedule.footing.swings
    for step, centre in zip(steps, centres, strict=True):
        if step.started and centre != step.centre:
            for foot, offset in step.feet.items():
                swing = swings[foot]
                left = min((swing.touch_down - schedule.now) / swing.duration, 1.0)
                swings[foot] = swing.aimed_at(centre + offset, left)
        step.centre = centre


def _within_swing(schedule: Schedule, step: Step, leeway: Region, aim: complex) -> Region | None:
    """Narrow a leeway to what the feet can still do from their aim, if anything."""
    swings, tuning = schedule.footing.swings, schedule.steering.tuning
    left = step.touch_down - schedule.now
    for foot in step.feet:
        if (
            foot not in swings
            or left < SETTLED * swings[foot].duration
            or left < 2 * tuning.period
        ):
            return None
    distance, aim = AGILITY * tuning.gravity * left * left, aim.conjugate()
    slabs = []
    for normal, low, high in leeway.slabs:
        near = (aim * normal).real - distance
        far = near + 2 * distance
        slabs.append((normal, clip(low, near, far), clip(high, near, far)))
    return Region(slabs)
