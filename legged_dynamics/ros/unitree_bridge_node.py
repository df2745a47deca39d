"""The read-only bridge from Unitree's LowState, as a node of its own."""

import sys
import time

from legged_dynamics.ros.runtime import Runtime, run_node
from legged_dynamics.ros.unitree_bridge import UnitreeBridge
from legged_dynamics.sensing.unitree import LAYOUTS, require_messages
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

TERM = SECOND // 4  # between two looks for another publisher


def relay(runtime: Runtime) -> None:
    """Stand by while another node publishes the joints, as `dynamics` does with this driver."""
    require_messages(*LAYOUTS)  # before the wait for a robot_description
    node, bridge = runtime.node, UnitreeBridge(runtime, runtime.robot())
    joints, inlets = node.resolve_topic_name(runtime.parameters.joints.topic), [bridge.inlet]
    standby = [Status('lowstate', Level.OK, f'Standing by: another node publishes {joints}.')]
    while True:
        names = {publisher.node_name for publisher in node.get_publishers_info_by_topic(joints)}
        spare = bool(names - {node.get_name()})
        runtime.health = standby.copy if spare else bridge.health
        end = time.monotonic_ns() + TERM
        while time.monotonic_ns() < end:
            runtime.wait([] if spare else inlets)
            if spare:
                while bridge.inlet.take():  # so that nothing old is sent on taking over
                    pass
            else:
                bridge.relay()


def main() -> int:
    return run_node('unitree_bridge', relay)


if __name__ == '__main__':
    sys.exit(main())
