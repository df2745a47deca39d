"""The planner node: `dynamics/bodies` and a command in, `lip_planner/…` out."""

import sys
import time
from collections.abc import Callable

from legged_dynamics.errors import LeggedDynamicsError, MessageError
from legged_dynamics.estimation.bodies import Bodies, read_bodies
from legged_dynamics.planning import Planner
from legged_dynamics.planning.planner import COMMAND_LIFE
from legged_dynamics.ros.plan_messages import PlanWriter, read_footsteps
from legged_dynamics.ros.runtime import Runtime, run_node
from legged_dynamics.ros.transport import DEPTH
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Template
from legged_dynamics.status import Level, Status

BACKLOG = SECOND // 10  # of stamps; a longer one is skipped
SILENCE = SECOND // 2  # of wall time, after which `bodies` is reported stale
REMEMBERED = 2 * SECOND  # of wall time that a fault stays in the diagnostics


class PlannerNode:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, robot = runtime, runtime.robot()
        self._planner = Planner(robot, runtime.parameters)
        self._feet = [foot.name for foot in robot.feet]
        self._frame = ''
        self._outputs = PlanWriter(self._feet, self._frame).outputs()
        self._outlets = {
            name: runtime.advertise(type, f'lip_planner/{name}', depth=10)
            for name, (type, _) in self._outputs.items()
        }
        twist = wire.TWIST_STAMPED if runtime.parameters.planner.stamped_cmd_vel else wire.TWIST
        self._bodies = runtime.subscribe(wire.BODIES, 'dynamics/bodies')
        self._cmd_vel = runtime.subscribe(twist, 'lip_planner/cmd_vel', depth=1)
        self._footsteps = runtime.subscribe(wire.PLAN, 'lip_planner/footsteps', depth=1)
        self._bodies_reader, self._twist_reader = wire.Reader(wire.BODIES), wire.Reader(twist)

        self._arrival = self._replans = self._busy = self._skipped = 0
        self._faults: dict[str, tuple[int, Level, str]] = {}  # by input, with when
        runtime.settings.on_change = self._planner.configure
        runtime.health = self._health

    def spin(self) -> None:
        inlets = [self._bodies]
        while True:
            self._runtime.wait(inlets)
            self._guarded('bodies', self._take_bodies)

    def _take_bodies(self) -> None:
        backlog: list[tuple[int, Template, bytes]] = []
        while len(backlog) < DEPTH and (taken := self._bodies.take()):
            data, self._arrival = taken
            template = self._bodies_reader.template(data)
            backlog.append((template.stamp(data), template, data))
        if backlog and backlog[-1][0] - backlog[0][0] > BACKLOG:
            self._skipped += len(backlog) - 1
            self._fault('timing', Level.WARN, 'Overloaded: skipped to the newest state.')
            del backlog[:-1]
        for stamp, template, data in backlog:
            if self._planner.due(stamp):
                self._replan(self._read(template, data))

    def _read(self, template: Template, data: bytes) -> Bodies:
        bodies, (frame, *names) = read_bodies(template, data), template.texts
        if names != (wanted := ['base', 'com', *self._feet]):
            if not set(wanted) <= set(names):
                raise MessageError(
                    f'It must hold {", ".join(wanted)}. Give both nodes the same config.'
                )
            rows = [names.index(name) for name in wanted]
            arrays = bodies.poses[rows], bodies.twists[rows], bodies.wrenches[rows]
            bodies = Bodies(bodies.stamp, *arrays)
        if frame != self._frame:
            self._frame, self._outputs = frame, PlanWriter(self._feet, frame).outputs()
        return bodies

    def _replan(self, bodies: Bodies) -> None:
        start = time.perf_counter_ns()
        self._guarded('cmd_vel', self._take_command)
        if plan := self._planner.update(bodies):
            for name, outlet in self._outlets.items():
                if outlet.subscribers():
                    outlet.publish(self._outputs[name][1](plan))
            self._guarded('footsteps', lambda: self._take_footsteps(plan.stamp))
        self._replans += 1
        self._busy += time.perf_counter_ns() - start

    def _take_command(self) -> None:
        # One that came while `bodies` was silent may be long out of date.
        if (taken := self._cmd_vel.take()) and self._arrival - taken[1] < COMMAND_LIFE:
            twist = self._twist_reader.template(taken[0]).numbers(taken[0]).tolist()
            self._planner.command(twist[0], twist[1], twist[5])

    def _take_footsteps(self, now: int) -> None:
        if taken := self._footsteps.take():
            self._planner.follow(read_footsteps(taken[0], self._frame, now))

    def _guarded(self, name: str, take: Callable[[], None]) -> None:
        try:
            take()
        except LeggedDynamicsError as error:
            self._fault(name, Level.ERROR, f'Dropped a message. {error}')

    def _fault(self, name: str, level: Level, message: str) -> None:
        self._faults[name] = time.monotonic_ns(), level, message

    def _health(self) -> list[Status]:
        timing = {
            'replans': self._replans,
            'replan and publish (µs)': self._busy / max(self._replans, 1) / 1000,
            'skipped': self._skipped,
        }
        usual = [
            Status('bodies', Level.OK, 'Arriving.', {'topic': self._bodies.topic}),
            Status('cmd_vel', Level.OK, 'No fault.', {'topic': self._cmd_vel.topic}),
            Status('footsteps', Level.OK, 'No fault.', {'topic': self._footsteps.topic}),
            Status('timing', Level.OK, 'Keeping up.', timing),
        ]
        statuses = [self._planner.status()]
        if time.time_ns() - self._arrival > SILENCE:
            message = f'Nothing comes on {self._bodies.topic}, so there is no plan.'
            level = Level.STALE if self._arrival else Level.WARN
            statuses, usual[0] = [], Status('bodies', level, message, usual[0].values)
        for status in usual:
            when, level, message = self._faults.get(status.name, (0, Level.OK, ''))
            recent = when and time.monotonic_ns() - when < REMEMBERED
            statuses.append(
                Status(status.name, level, message, status.values) if recent else status
            )
        return statuses


def main() -> int:
    return run_node('lip_planner', lambda runtime: PlannerNode(runtime).spin())


if __name__ == '__main__':
    sys.exit(main())
