"""The pipeline between a driver's topics and `dynamics/…`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec

from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.ros import dynamics_messages
from legged_dynamics.ros.dynamics_messages import QUICK, Writer
from legged_dynamics.ros.feed import Feed
from legged_dynamics.ros.model_errors import model_errors_output
from legged_dynamics.ros.runtime import Runtime
from legged_dynamics.ros.transport import Recount, log
from legged_dynamics.ros.unitree_bridge import UnitreeBridge
from legged_dynamics.sensing import wire
from legged_dynamics.status import Status


class DynamicsTopics:
    def __init__(self, runtime: Runtime, robot: Robot) -> None:
        self._robot, self._parameters = robot, runtime.parameters
        if self._parameters.tf != 'none' and not find_spec('tf2_msgs'):
            log(runtime.node, 'tf2_msgs is not installed, so no TF is published.')
            self._parameters = replace(self._parameters, tf='none')
        for guess in robot.guesses:
            log(runtime.node, guess)

        self._pipeline = Pipeline(robot, self._parameters, self._publish)
        self._use_frame('')
        self._outlets = {t: runtime.advertise(o.type, t) for t, o in self._outputs.items()}
        self._wanted: Sequence[list[tuple[Writer, Callable[[bytes], None]]]] = ()
        order = runtime.advertise(wire.JOINT_STATE, 'dynamics/coordinates', latched=True)
        order.publish(dynamics_messages.coordinates(robot))
        self._bridge = (
            UnitreeBridge(runtime, robot) if self._parameters.driver == 'unitree' else None
        )
        bridged = self._bridge.inlets() if self._bridge else {}
        self.feed = Feed(runtime, self._pipeline.sensors, bridged)
        runtime.health = self._health

    def _use_frame(self, odometry_frame: str) -> None:
        self._odometry_frame, self._recount = odometry_frame, Recount()
        world = self._parameters.world(odometry_frame)
        self._outputs = dynamics_messages.outputs(self._robot, self._parameters, world)
        self._outputs['dynamics/model_errors'] = model_errors_output(self._robot)

    def _publish(self, estimate: Estimate) -> None:
        odometry = estimate.sample.odometry
        if odometry and odometry.world_frame != self._odometry_frame:
            self._use_frame(odometry.world_frame)
        if self._recount.due():
            self._wanted = [], []
            for topic, outlet in self._outlets.items():
                if outlet.subscribers():
                    entry = self._outputs[topic].write, outlet.publish
                    self._wanted[topic not in QUICK].append(entry)
        # Taking turns with DDS at every message would empty the CPU's caches.
        for group in self._wanted:
            for publish, data in [(publish, write(estimate)) for write, publish in group]:
                if data:
                    publish(data)

    def _health(self) -> list[Status]:
        inlets = self.feed.inlets
        statuses = [
            replace(s, values={'topic': inlets[s.name].topic, **s.values})
            if s.name in inlets
            else s
            for s in self._pipeline.health(time.time_ns())
        ]
        return [*(self._bridge.health() if self._bridge else []), *statuses, self.feed.status()]
