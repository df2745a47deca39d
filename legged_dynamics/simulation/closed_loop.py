"""Simulator, estimator and planner in one process, with no ROS."""

from collections.abc import Callable, Iterator, Sequence

from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.pipeline import Pipeline
from legged_dynamics.planning import Planner
from legged_dynamics.sensing.unitree import LAYOUTS, Bridge
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.simulator import Simulator, Tick


def simulate(
    robot: Robot,
    parameters: Parameters,
    stages: Sequence[Stage],
    on_estimate: Callable[[Estimate], None] = lambda estimate: None,
) -> Iterator[Tick]:
    """Walk a robot through some stages on its estimated state, and yield each period.

    A tick is yielded after `on_estimate` has seen its sample. A fall raises a SimulationError.
    """
    simulator = Simulator(robot, parameters)
    planner = Planner(robot, parameters) if robot.floating else None

    def close_loop(estimate: Estimate) -> None:
        on_estimate(estimate)
        if planner and (bodies := estimate.bodies):
            simulator.observe(bodies)
            if plan := planner.update(bodies):
                simulator.follow(plan.trajectory)

    pipeline = Pipeline(robot, parameters, close_loop)
    type = simulator.driver.topics.get(parameters.unitree.topic, '')
    simulated = updated(parameters, {'unitree.stamps': 'tick'})
    bridge = Bridge(robot, simulated, type) if type in LAYOUTS else None
    for tick in simulator.run(stages):
        if planner:
            planner.command(*tick.stage.velocity)
        messages, now = tick.messages, tick.truth.stamp
        for message in bridge.convert(messages[0].data, now) if bridge and messages else messages:
            if message.topic in pipeline.topics:
                pipeline.receive(message.topic, message.data, now)
        yield tick
