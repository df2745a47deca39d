"""A simulated robot with its own controller: samples go out, estimates and plans come in."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin

from legged_dynamics.estimation.bodies import BASE, Bodies
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.planning import Reference, Trajectory
from legged_dynamics.sensing.wire import SECOND, Message
from legged_dynamics.simulation.controller import Controller
from legged_dynamics.simulation.course import Stage, check_upright
from legged_dynamics.simulation.dialects import dialect, with_drivers_imu
from legged_dynamics.simulation.references import standing, treading
from legged_dynamics.simulation.sensors import Readings, Sensors
from legged_dynamics.simulation.world import Truth, World


@dataclass(slots=True)
class Tick:
    """One period of a run. It is safe to keep."""

    stage: Stage
    reference: Reference  # what the controller followed during it
    truth: Truth  # at its end
    readings: Readings | None  # sent at its end; None while the first are still delayed
    messages: list[Message]  # those readings, serialised


class Simulator:
    """The part of the closed loop that a real robot would be.

    After each tick, give it the estimate of that sample with `observe` and any new plans with
    `follow`. Its controller knows the base from those estimates alone, and the joints from their
    noisy encoders. It follows the plan of a fixed lag ago, so a newer one changes nothing.
    """

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.robot, self._settings = robot, parameters.simulator
        self.world = World(robot, with_drivers_imu(robot, parameters))
        self.driver = dialect(robot, parameters)
        self._sensors = Sensors(robot, parameters.simulator)
        self._controller = Controller(robot, parameters.friction_coefficient)
        self._state, self._rest = robot.standing_state(), standing(robot)
        self._lag = round(SECOND * parameters.simulator.plan_lag)
        self._grid = round(SECOND * parameters.planner.period)
        self._plans: deque[Trajectory] = deque()
        self._sent = self._observed = 0

    def run(self, stages: Sequence[Stage]) -> Iterator[Tick]:
        """Step through some stages, and raise a SimulationError if the robot falls."""
        for stage in stages:
            if stage.push:
                self.world.push(stage.push, self._settings.push.duration)
            end = self.world.stamp + SECOND * stage.duration
            while self.world.stamp < end:
                yield self._step(stage)

    def observe(self, bodies: Bodies) -> None:
        pose, twist = bodies.poses[BASE].copy(), bodies.twists[BASE]
        in_base_axes = twist.reshape(2, 3) @ pin.Quaternion(pose[3:]).matrix()
        self._state = replace(self._state, base_pose=pose, base_twist=in_base_axes.ravel())
        self._observed = bodies.stamp

    def follow(self, plan: Trajectory) -> None:
        self._plans.append(plan)

    @property
    def awaits_estimate(self) -> bool:
        """Whether the last sample's estimate is yet to come."""
        return self._observed < self._sent

    @property
    def awaits_plan(self) -> bool:
        """Whether the plan that the next step should follow is yet to come."""
        if not self.robot.floating or self._sent <= self._lag:
            return False
        return not self._plans or self._plans[-1].stamp < self._plan_stamp

    @property
    def _plan_stamp(self) -> int:
        """The tick of the planner's grid that is at least the lag ago."""
        return (self._sent - self._lag) // self._grid * self._grid

    def _reference(self) -> Reference:
        if not self.robot.floating:
            return treading(self.robot, self._rest, self._sent / SECOND)
        plans = self._plans
        while len(plans) > 1 and plans[0].stamp < self._plan_stamp:
            plans.popleft()
        return plans[0].at(self._sent) if plans and self._sent > self._lag else self._rest

    def _step(self, stage: Stage) -> Tick:
        reference = self._reference()
        state = self._state if reference is not self._rest else self.robot.standing_state()
        truth = self.world.step(self._controller.torques(state, reference))
        if self.robot.floating:
            check_upright(self.robot, truth)
        readings = self._sensors.read(truth)
        if readings is None:
            return Tick(stage, reference, truth, None, [])
        self._sent = readings.stamp
        self._state = replace(
            self._state,
            positions=np.array(readings.positions),
            velocities=np.array(readings.velocities),
        )
        return Tick(stage, reference, truth, readings, self.driver.messages(readings))
