"""The receding-horizon planner: measured bodies and a command in, a plan out."""

import math
from cmath import rect
from collections.abc import Sequence

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.estimation.bodies import Bodies
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.planning.balance import Balance
from legged_dynamics.planning.correction import Corrector
from legged_dynamics.planning.footholds import settle
from legged_dynamics.planning.footing import Footing
from legged_dynamics.planning.footsteps import Footstep, given_steps
from legged_dynamics.planning.health import Health
from legged_dynamics.planning.pendulum import Pendulum
from legged_dynamics.planning.plan import Plan
from legged_dynamics.planning.posture import LOW, Posture
from legged_dynamics.planning.recovery import brace, recover
from legged_dynamics.planning.schedule import Schedule
from legged_dynamics.planning.steering import Steering
from legged_dynamics.planning.support import clip
from legged_dynamics.planning.tuning import Tuning
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

COMMAND_LIFE = SECOND // 2
GAP = SECOND // 2  # a longer jump in time, either way, starts the planner afresh
FLIGHT = 0.1  # s that a walk goes on with no contact measured
CLIMB = 0.4  # leg lengths a second by which the CoM's height may change
PROBE = 0.04  # leg lengths below itself that a missing foot is sent


class Planner:
    """Plans the CoP, CoM and feet of one robot. Its only clock is the stamps of `Bodies`."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._robot = robot
        self._forward = rect(1.0, robot.heading)  # where the toes point, in the base's axes
        self._steering = Steering(Tuning(robot, parameters.planner))
        self._corrector = Corrector()
        self.period = round(parameters.planner.period * SECOND)  # ns
        self._health = Health()
        self._wanted = 0j, 0.0
        self._commanded: int | None = None  # when
        self._stamp: int | None = None  # of the latest replan
        self._origin = 0  # the stamp at which the schedule was made
        self._schedule: Schedule | None = None
        self._plan: Plan | None = None

    @property
    def velocity(self) -> tuple[float, float, float]:
        """The forward, sideways and turning velocity of the present step, limited and ramped."""
        beat = self._schedule.steps[0].beat if self._schedule and self._schedule.steps else None
        velocity, turning = (beat.velocity / self._forward, beat.turning) if beat else (0j, 0.0)
        return velocity.real, velocity.imag, turning

    def status(self) -> Status:
        """Return the worst that has happened in the last half second."""
        if not self._robot.floating:
            return Status('plan', Level.OK, 'The base is fixed, so there is nothing to balance.')
        return self._health.status(self._steering, self.velocity, self._corrector.constrained)

    def configure(self, parameters: Parameters) -> None:
        """Take new parameters. Steps that are about to start keep the old ones."""
        self._steering.tuning = tuning = Tuning(self._robot, parameters.planner)
        self._steering.command(*self._wanted)
        if self._schedule:
            self._schedule.revise(self._schedule.now + tuning.lead)

    def command(self, forward: float, sideways: float = 0.0, turning: float = 0.0) -> None:
        """Walk at a velocity, in m/s and rad/s with the toes ahead, for the next half second."""
        if not abs(forward) + abs(sideways) + abs(turning) < 1e100:
            raise LeggedDynamicsError('A velocity command must be finite, in m/s and rad/s.')
        velocity = complex(forward, sideways) * self._forward
        self._wanted, self._commanded = (velocity, float(turning)), self._stamp

    def follow(self, footsteps: Sequence[Footstep]) -> None:
        """Take these steps, as given, in place of any that have not started."""
        if not self._schedule:
            raise LeggedDynamicsError('Footsteps need a standing robot. Wait for the first plan.')
        self._schedule.steps = given_steps(footsteps, self._schedule, self._origin)

    def due(self, stamp: int) -> bool:
        """Tell whether a stamp is the first on a new tick of the grid."""
        if self._stamp is None or stamp < self._stamp - GAP:
            return True
        return stamp // self.period > self._stamp // self.period

    def update(self, bodies: Bodies) -> Plan | None:
        """Replan if that is due. There is no plan between ticks, in flight or on bad numbers."""
        if not self.due(bodies.stamp):
            return None
        tuning, stamp = self._steering.tuning, bodies.stamp
        try:
            posture = Posture(bodies, tuning)
        except ValueError as error:
            self._health.refuse(f'Dropped a state in which {error}.')
            return None
        if self._stamp is not None and abs(stamp - self._stamp) > GAP:
            self._schedule, self._wanted = None, (0j, 0.0)
        if self._plan and abs(posture.com - self._plan.pendulum.com) > tuning.leg_length:
            self._schedule = None  # the world frame has jumped
        self._stamp = stamp
        if posture.fallen and self._schedule and self._schedule.steps:
            self._schedule = None
        schedule = self._advance(stamp, posture)
        if not schedule:
            self._health.refuse('No foot is on the ground, so there is no plan.')
            return None
        if not posture.fallen:
            self._steer(stamp, schedule)
        self._plan = self._replan(stamp, schedule, posture)
        self._health.note(self._plan, schedule, posture.fallen)
        return self._plan

    def _advance(self, stamp: int, posture: Posture) -> Schedule | None:
        """Bring the schedule up to a measurement, or start anew from the feet that are down."""
        if schedule := self._schedule:
            schedule.advance((stamp - self._origin) / SECOND, posture)
            if schedule.now - schedule.footing.supported <= (FLIGHT if schedule.steps else 0.0):
                return schedule
        self._schedule = self._plan = None
        if any(posture.contacts):
            self._origin, self._schedule = stamp, Schedule(self._steering, posture)
            self._schedule.advance(0.0, posture)
        return self._schedule

    def _steer(self, stamp: int, schedule: Schedule) -> None:
        steering = self._steering
        if self._commanded is None:
            self._commanded = stamp
        if stamp - self._commanded > COMMAND_LIFE:
            self._wanted = 0j, 0.0
        if self._wanted != steering.wanted and steering.command(*self._wanted):
            schedule.revise(schedule.now + steering.tuning.lead - steering.tuning.gait.swing)
        if steering.moving and not schedule.steps and not schedule.footing.missing:
            side = steering.velocity.imag or steering.turning or 1.0
            schedule.begin(1j * side, schedule.now + steering.tuning.lead)
        schedule.extend()

    def _replan(self, stamp: int, schedule: Schedule, posture: Posture) -> Plan:
        tuning, footing, previous = self._steering.tuning, schedule.footing, self._plan
        standing = footing.standing()
        ground = sum([footing.heights[foot] for foot in standing]) / len(standing)
        height = max(self._level(stamp, footing, posture) - ground, LOW * tuning.height)
        frequency = math.sqrt(tuning.gravity / height)
        capture_point = posture.com + posture.com_velocity / frequency
        # The CoP goes on from where the last plan has brought it, so never jumps.
        cop = (
            previous.pendulum.cop((stamp - previous.stamp) / SECOND) if previous else capture_point
        )

        if previous and not posture.fallen:
            brace(schedule, previous.shift)
        problem = schedule, standing, cop, capture_point, frequency, self._corrector
        balance = Balance(*problem)
        if not posture.fallen and recover(schedule, balance.shortfall, capture_point):
            balance = Balance(*problem)
        settle(schedule, balance.steps, balance.centres)
        probe = PROBE * tuning.leg_length
        reaching = {f: posture.heights[f] - probe for f in footing.missing}
        pendulum = Pendulum(frequency, posture.com, balance.knots.times, balance.cops)
        return Plan(stamp, schedule, balance, pendulum, ground, reaching)

    def _level(self, stamp: int, footing: Footing, posture: Posture) -> float:
        """Return the CoM's z. A plan keeps it, and the next is a little nearer the wanted one."""
        tuning, previous = self._steering.tuning, self._plan
        if not previous:
            return posture.com_height
        level = previous.ground + previous.height
        wanted = sum(footing.heights) / len(footing.heights) + tuning.height
        climb = CLIMB * tuning.leg_length * (stamp - previous.stamp) / SECOND
        level += clip(wanted - level, -climb, climb)
        leash = tuning.height / 4
        return clip(level, posture.com_height - leash, posture.com_height + leash)
