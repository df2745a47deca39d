"""Unitree's LowState in; `joint_states`, `imu` and foot forces out. No robot obeys those."""

import sys
import time
from dataclasses import replace
from importlib.util import find_spec

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.parameters import updated
from legged_dynamics.ros.runtime import Runtime, run_node
from legged_dynamics.sensing.unitree import LAYOUTS, Bridge
from legged_dynamics.status import Level, Status

RECOUNT = 5_000_000  # ns between two looks at who subscribes


def require_messages(*types: str) -> None:
    """Refuse to go on without the package of at least one of these types."""
    packages = [type.partition('/')[0] for type in types]
    if not any(map(find_spec, packages)):
        raise LeggedDynamicsError(
            f"Unitree's message package {' or '.join(packages)} is not installed. Build and "
            'source it from https://github.com/unitreerobotics/unitree_ros2.'
        )


def published_type(runtime: Runtime, topic: str) -> str:
    """Wait for the robot, and return the kind of LowState that it publishes."""
    name = runtime.node.resolve_topic_name(topic)
    waiting = f"Waiting for a LowState on {name}. If its topic is another, set 'unitree.topic'."
    runtime.health = lambda: [Status('lowstate', Level.WARN, waiting)]
    while True:
        for publisher in runtime.node.get_publishers_info_by_topic(name):
            if publisher.topic_type in LAYOUTS:
                return str(publisher.topic_type)
        runtime.wait([])


def relay(runtime: Runtime) -> None:
    require_messages(*LAYOUTS)
    robot, parameters = runtime.robot(), runtime.parameters
    # A simulator's tick is its clock.
    if parameters.unitree.stamps == 'auto' and runtime.node.get_parameter('use_sim_time').value:
        parameters = updated(parameters, {'unitree.stamps': 'tick'})
    type = published_type(runtime, parameters.unitree.topic)
    require_messages(type)
    bridge = Bridge(robot, parameters, type)
    outlets = {topic: runtime.advertise(kind, topic) for topic, kind in bridge.topics.items()}
    inlets = [inlet := runtime.subscribe(type, parameters.unitree.topic)]
    runtime.health = lambda: [replace(bridge.status(time.time_ns()), name=inlet.topic)]

    recount, wanted = 0, []
    while True:
        runtime.wait(inlets)
        if not (taken := inlet.take()) or (stamp := bridge.admit(*taken)) is None:
            continue
        if (now := time.monotonic_ns()) >= recount:
            recount = now + RECOUNT
            wanted = [
                (bridge.writers[topic], outlet.publish)
                for topic, outlet in outlets.items()
                if outlet.subscribers()
            ]
        for write, publish in wanted:
            if data := write(stamp, taken[0]):
                publish(data)


def main() -> int:
    return run_node('unitree_bridge', relay)


if __name__ == '__main__':
    sys.exit(main())
