"""What the planner says of itself."""

from legged_dynamics.planning.plan import Plan
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.steering import Steering
from legged_dynamics.status import Level, Status

HELD = 25  # replans for which a fault stays in the report, so that a brief one is seen
OVERDUE = 0.1  # s


class Health:
    def __init__(self) -> None:
        self._level, self._message = Level.STALE, 'No state yet.'
        self._hold = self._refused = self._infeasible = 0
        self._shortfall = 0.0

    def refuse(self, reason: str) -> None:
        """Note a replan that gave no plan."""
        self._refused += 1
        self._report(Level.ERROR, reason)

    def note(self, plan: Plan, schedule: Schedule, fallen: bool) -> None:
        tuning, footing = schedule.steering.tuning, schedule.footing
        overdue = [f for f, since in footing.missing.items() if schedule.now - since > OVERDUE]
        self._shortfall = plan.shortfall
        self._infeasible += not plan.feasible
        # Another controller's next step, which is not ours to know, may hold the capture point.
        excused = schedule.interfered and not schedule.steps and plan.shortfall < 2 * tuning.reach
        if fallen:
            self._report(Level.ERROR, 'The robot has fallen or is lying down, so takes no steps.')
        elif not plan.feasible and not excused:
            self._report(
                Level.ERROR,
                f'No plan holds the capture point: the best misses it by {plan.shortfall:.2f} m.',
            )
        elif not schedule.steps and not schedule.steering.moving:
            self._report(Level.OK, 'Balancing over the feet that are on the ground.')
        elif overdue or footing.numb:
            feet = ', '.join(tuning.names[foot] for foot in sorted({*overdue, *footing.numb}))
            self._report(Level.WARN, f'No contact is measured at {feet}, where there should be.')
        else:
            self._report(Level.OK, 'Stepping.')

    def status(
        self, steering: Steering, velocity: tuple[float, float, float], constrained: int
    ) -> Status:
        tuning = steering.tuning
        values = {
            'gait': tuning.gait.name,
            'cycle (s)': tuning.gait.cycle,
            'height (m)': tuning.height,
            'margin (m)': tuning.margin,
            'forward (m/s)': velocity[0],
            'sideways (m/s)': velocity[1],
            'turning (rad/s)': velocity[2],
            'command limited': steering.wanted != (steering.velocity, steering.turning),
            'shortfall (m)': self._shortfall,
            'constrained replans': constrained,
            'infeasible plans': self._infeasible,
            'states with no plan': self._refused,
        }
        return Status('plan', self._level, self._message, values)

    def _report(self, level: Level, message: str) -> None:
        self._hold -= 1
        if level >= self._level or self._hold < 0:
            self._level, self._message, self._hold = level, message, HELD
