"""The marker node: the newest of `dynamics/…` and `lip_planner/…` in, `markers` out."""

import sys
import time

from legged_dynamics.diagnosis.drawing import Drawing
from legged_dynamics.diagnosis.shapes import Shape
from legged_dynamics.errors import MessageError
from legged_dynamics.estimation.bodies import read_bodies
from legged_dynamics.planning import Trajectory
from legged_dynamics.ros.marker_messages import MarkerWriter
from legged_dynamics.ros.plan_messages import read_plan
from legged_dynamics.ros.runtime import Runtime, run_node
from legged_dynamics.ros.transport import Inlet
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Template
from legged_dynamics.status import Level, Status

FRAME = SECOND // 30
SILENCE = SECOND // 2  # of wall time, after which an input is no longer drawn

BODIES, TORQUES = 'dynamics/bodies', 'dynamics/estimated_torques'
MOMENTUM = 'dynamics/centroidal_momentum/angular'
PLAN, SCHEDULE = 'lip_planner/plan', 'lip_planner/contact_schedule'
INPUTS = {
    BODIES: wire.BODIES,
    TORQUES: wire.JOINT_STATE,
    MOMENTUM: wire.VECTOR,
    PLAN: wire.PLAN,
    SCHEDULE: wire.SCHEDULE,
}


class MarkerNode:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, robot, parameters = runtime, runtime.robot(), runtime.parameters
        self._drawing = Drawing(robot, parameters.friction_coefficient)
        self._writer, self._feet = (
            MarkerWriter(parameters.frame_prefix),
            [f.name for f in robot.feet],
        )
        self._outlet = runtime.advertise('visualization_msgs/msg/MarkerArray', 'markers', depth=2)
        self._readers = {topic: wire.Reader(type) for topic, type in INPUTS.items()}
        self._inlets: dict[str, Inlet] = {}
        self._newest: dict[str, tuple[bytes, int]] = {}
        self._plan: Trajectory | None = None
        self._stamp, self._world, self._fault = 0, '', ''
        runtime.health = self._health

    def spin(self) -> None:
        while True:
            due = time.monotonic_ns() + FRAME
            self._listen(bool(self._outlet.subscribers()))
            try:
                shapes, self._fault = self._shapes(), ''
            except (MessageError, ValueError, IndexError, ZeroDivisionError) as error:
                # The last three come of a message with no points, or with uneven lists.
                shapes, self._fault = [], f'Nothing is drawn: {error}'
            array = self._writer.write(shapes, self._stamp, self._world)
            if array.markers:
                self._outlet.send(array)
            while (left := due - time.monotonic_ns()) > 0:
                self._runtime.wait([], left)

    def _listen(self, watched: bool) -> None:
        """Subscribe only while someone looks, so that the other nodes need not publish."""
        if watched and not self._inlets:
            subscribe = self._runtime.subscribe
            self._inlets = {
                topic: subscribe(type, topic, depth=1) for topic, type in INPUTS.items()
            }
        while self._inlets and not watched:
            self._inlets.popitem()[1].close()
        for topic, inlet in self._inlets.items():
            if taken := inlet.take():
                self._newest[topic] = taken[0], time.monotonic_ns()
        since = time.monotonic_ns() - SILENCE
        self._newest = {topic: taken for topic, taken in self._newest.items() if taken[1] > since}

    def _shapes(self) -> list[Shape]:
        shapes: list[Shape] = []
        if torques := self._read(TORQUES):
            template, data = torques
            efforts = template.numbers(data)[sum(template.counts[1:3]) :].tolist()
            shapes += self._drawing.loads(dict(zip(template.texts[1:], efforts, strict=False)))
        if not (snapshot := self._read(BODIES)):
            return shapes
        bodies, (self._world, *names) = read_bodies(*snapshot), snapshot[0].texts
        if names[2:] != self._feet:
            raise MessageError(f'{BODIES} is of other feet. Give both nodes the same config.')
        self._stamp, momentum = bodies.stamp, self._read(MOMENTUM)
        shapes += self._drawing.measured(bodies, momentum and momentum[0].numbers(momentum[1]))
        plan, schedule = (self._newest.get(topic, (b'',))[0] for topic in (PLAN, SCHEDULE))
        if not (plan and schedule):
            self._plan = None
        elif plan[4:12] == schedule[4:12]:  # their stamps; otherwise one is still on its way
            self._plan = read_plan(plan, schedule)
        if self._plan and self._plan.contacts.shape[1] == len(self._feet):
            shapes += self._drawing.planned(self._plan, bodies.stamp)
        return shapes

    def _read(self, topic: str) -> tuple[Template, bytes] | None:
        if topic not in self._newest:
            return None
        data = self._newest[topic][0]
        return self._readers[topic].template(data), data

    def _health(self) -> list[Status]:
        values = {topic: 'arriving' if topic in self._newest else 'silent' for topic in INPUTS}
        if self._fault:
            return [Status('drawing', Level.ERROR, self._fault, values)]
        if not self._inlets:
            return [Status('drawing', Level.OK, f'Idle: nobody looks at {self._outlet.topic}.')]
        if BODIES not in self._newest:
            message = f'Nothing comes on {self._inlets[BODIES].topic}, so nothing is drawn.'
            return [Status('drawing', Level.WARN, message, values)]
        return [Status('drawing', Level.OK, 'OK', values)]


def main() -> int:
    return run_node('markers', lambda runtime: MarkerNode(runtime).spin())


if __name__ == '__main__':
    sys.exit(main())
