"""Holds the simulator back until the other nodes have answered, and to the pace of real time."""

import time
from collections.abc import Callable

from legged_dynamics.estimation.bodies import read_bodies
from legged_dynamics.ros.plan_messages import read_plan
from legged_dynamics.ros.runtime import Runtime
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Reader
from legged_dynamics.simulation.simulator import Simulator
from legged_dynamics.simulation.world import SimulationError
from legged_dynamics.status import Level, Status

RESEND = SECOND // 4
OVERDUE = 2 * SECOND
CATCH_UP = SECOND // 20  # how much lost time a run may make up by hurrying
_HEADER = wire.Template(wire.CLOCK)  # a stamp alone, which is how every header starts


class Lockstep:
    """Feeds the simulator its estimates and plans. Load then changes a run's speed only."""

    def __init__(self, runtime: Runtime, simulator: Simulator) -> None:
        self._runtime, self._simulator = runtime, simulator
        self._settings = runtime.parameters.simulator
        self._bodies = runtime.subscribe(wire.BODIES, 'dynamics/bodies', reliable=True)
        self._plans = runtime.subscribe(wire.PLAN, 'lip_planner/plan', reliable=True)
        self._schedules = runtime.subscribe(
            wire.SCHEDULE, 'lip_planner/contact_schedule', reliable=True
        )
        self._reader = Reader(wire.BODIES)
        self._plan = self._schedule = b''
        self._answered = self._due = 0  # in wall time
        self._begun = False

    def wait(self, resend: Callable[[], None]) -> None:
        """Return when the simulator may step again. Until then, resend its sample at times."""
        if self._await_answers(resend):
            self._answered = now = time.monotonic_ns()
            period = round(self._simulator.world.period / self._settings.speed)
            self._due = max(self._due + period, now - CATCH_UP)
            while (early := self._due - time.monotonic_ns()) > 0:
                self._runtime.wait([], early)

    def health(self) -> list[Status]:
        values = {'time': self._simulator.world.stamp / SECOND}
        if self._awaited and time.monotonic_ns() > self._answered + OVERDUE:
            return [Status('lockstep', Level.WARN, f'Waiting for {self._awaited}.', values)]
        return [Status('lockstep', Level.OK, 'Running.', values)]

    @property
    def _awaited(self) -> str:
        if self._simulator.awaits_estimate:
            return self._bodies.topic
        return self._plans.topic if self._simulator.awaits_plan else ''

    def _await_answers(self, resend: Callable[[], None]) -> bool:
        """Return whether all has come, or else that it is time to try the next sample.

        The dynamics node answers a stamp once, so only a new sample reaches a planner that has
        started late or lost a message. Ever longer waits keep those blind steps to a handful.
        """
        sent = start = time.monotonic_ns()
        self._answered = self._answered or start
        move_on = start + (max(OVERDUE, start - self._answered) if self._begun else 2 * RESEND)
        while self._awaited:
            now = time.monotonic_ns()
            if now >= sent + RESEND:
                if now > self._answered + SECOND * self._settings.patience:
                    raise SimulationError(
                        f'No answer on {self._awaited} for {self._settings.patience:g} s. Run '
                        'dynamics_node and lip_planner_node in this namespace, on the same config.'
                    )
                if now >= move_on:
                    return False
                resend()
                sent = now
            self._runtime.wait([self._bodies, self._plans, self._schedules])
            self._take()
        return True

    def _take(self) -> None:
        while taken := self._bodies.take():
            self._simulator.observe(read_bodies(self._reader.template(taken[0]), taken[0]))
        # A plan and its schedule share a stamp. Of two that do not, the older has lost its mate.
        while True:
            plan, schedule = _stamp(self._plan), _stamp(self._schedule)
            if plan <= schedule and (taken := self._plans.take()):
                self._plan = taken[0]
            elif schedule <= plan and (taken := self._schedules.take()):
                self._schedule = taken[0]
            else:
                return
            if _stamp(self._plan) == _stamp(self._schedule):
                self._simulator.follow(read_plan(self._plan, self._schedule))
                self._begun = True


def _stamp(data: bytes) -> int:
    return _HEADER.stamp(data) if data else -1
