"""A prefix to robot_state_publisher's command, which runs it only if the driver has none.

A second publisher of the same links would break the driver's TF tree, and only the running
graph can tell whether there is a first.
"""

import os
import sys
import time
from contextlib import suppress

from legged_dynamics.ros.runtime import Runtime, started
from legged_dynamics.ros.transport import DISCOVERY


def main() -> None:
    """Become the command in the arguments, whose namespace and remappings apply here too."""
    command = sys.argv[1:]
    with suppress(KeyboardInterrupt):
        with started('state_publisher_guard', command) as runtime:
            if name := _find_state_publisher(runtime):
                runtime.node.get_logger().info(f"{name} already publishes the robot's links.")
                return
        os.execv(command[0], command)


def _find_state_publisher(runtime: Runtime) -> str | None:
    """Wait for the driver, then name the node that turns its joint states into TF, if any."""
    publishers = runtime.node.get_publishers_info_by_topic
    subscribers = runtime.node.get_subscriptions_info_by_topic
    while not publishers('joint_states'):
        runtime.wait([])
    deadline = time.monotonic_ns() + DISCOVERY  # for the driver's other nodes
    while time.monotonic_ns() < deadline:
        readers, writers = (
            {f'{end.node_namespace.rstrip("/")}/{end.node_name}' for end in ends}
            for ends in (subscribers('joint_states'), publishers('/tf_static'))
        )
        # The middleware lists an endpoint before it has learnt which node owns it.
        if both := [name for name in readers & writers if 'NAME_UNKNOWN' not in name]:
            return both[0]
        runtime.wait([])
    return None


if __name__ == '__main__':
    main()
