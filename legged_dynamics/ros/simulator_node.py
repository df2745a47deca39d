"""The simulator as a robot's driver, in lockstep with the dynamics node and the planner."""

import math
import sys
from collections.abc import Callable
from contextlib import nullcontext

from legged_dynamics.model import Robot
from legged_dynamics.ros.lockstep import Lockstep
from legged_dynamics.ros.runtime import Runtime, run_node
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Template
from legged_dynamics.simulation.course import CommandedPath, Stage, course
from legged_dynamics.simulation.simulator import Simulator, Tick
from legged_dynamics.simulation.viewer import viewer
from legged_dynamics.simulation.world import SimulationError, Truth

FRAME_PERIOD = SECOND // 50  # of the viewer


class TruthTopics:
    """MuJoCo's ground truth, to score the estimates against."""

    def __init__(self, runtime: Runtime, robot: Robot) -> None:
        self._com = runtime.advertise(wire.POINT, 'simulator/com')
        self._cop = runtime.advertise(wire.POINT, 'simulator/cop')
        self._torques = runtime.advertise(wire.JOINT_STATE, 'simulator/torques')
        self._point = Template(wire.POINT, ['simulator'])
        self._efforts = wire.joint_state(robot.joint_names, 'effort')
        self.audience = self._com.subscribers

    def publish(self, truth: Truth) -> None:
        if self._com.subscribers():
            self._com.publish(self._point.write(truth.stamp, truth.com))
        if self._cop.subscribers() and (cop := truth.cop) is not None:
            self._cop.publish(self._point.write(truth.stamp, cop))
        if self._torques.subscribers():
            self._torques.publish(self._efforts.write(truth.stamp, truth.torques))


class SimulatorNode:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, robot = runtime, runtime.robot()
        self._simulator = simulator = Simulator(robot, runtime.parameters)
        self._lockstep = Lockstep(runtime, simulator)
        self._truth = TruthTopics(runtime, robot)
        self._clock, self._time = runtime.advertise(wire.CLOCK, '/clock'), Template(wire.CLOCK)
        self._outlets = {
            topic: runtime.advertise(type, topic)
            for topic, type in simulator.driver.topics.items()
        }
        description = runtime.advertise(wire.STRING, 'robot_description', latched=True)
        description.publish(Template(wire.STRING, [robot.urdf]).write(0))
        runtime.health = self._lockstep.health

    def run(self) -> None:
        settings = self._runtime.parameters.simulator
        with viewer(self._simulator.world) if settings.viewer else nullcontext() as draw:
            while settings.await_audience and not self._truth.audience():
                self._runtime.wait([])
            if settings.course:
                self._walk_course(draw)
            else:
                for tick in self._simulator.run([Stage(math.inf)]):
                    self._publish(tick, draw)

    def _walk_course(self, draw: Callable[[], None] | None) -> None:
        runtime, robot = self._runtime, self._simulator.robot
        stages, path = course(robot, runtime.parameters.simulator.course), CommandedPath(robot)
        type = wire.TWIST_STAMPED if runtime.parameters.planner.stamped_cmd_vel else wire.TWIST
        steering, twist = runtime.advertise(type, 'lip_planner/cmd_vel'), Template(type, [''])
        for tick in self._simulator.run(stages):
            if robot.floating:
                path.check(tick.stage, tick.truth)
                forward, sideways, turning = tick.stage.velocity
                command = forward, sideways, 0, 0, 0, turning
                steering.publish(twist.write(tick.truth.stamp, command))
            self._publish(tick, draw)

    def _publish(self, tick: Tick, draw: Callable[[], None] | None) -> None:
        def send() -> None:
            for message in tick.messages:
                self._outlets[message.topic].publish(message.data)

        stamp = tick.truth.stamp
        self._clock.publish(self._time.write(stamp))
        send()
        self._truth.publish(tick.truth)
        if draw and stamp % FRAME_PERIOD < self._simulator.world.period:
            draw()
        self._lockstep.wait(resend=send)


def simulate(runtime: Runtime) -> int:
    try:
        SimulatorNode(runtime).run()
    except SimulationError as error:
        print(f'simulator: {error}', file=sys.stderr)
        return 1
    return 0


def main() -> int:
    return run_node('simulator', simulate)


if __name__ == '__main__':
    sys.exit(main())
