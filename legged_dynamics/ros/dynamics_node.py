"""The dynamics node. It joins the graph first, so that DDS finds the driver while it loads."""

import sys

from legged_dynamics.ros.runtime import Runtime, run_node


def estimate(runtime: Runtime) -> None:
    from legged_dynamics.ros.dynamics_topics import DynamicsTopics

    DynamicsTopics(runtime, runtime.robot()).feed.spin()


def main() -> int:
    return run_node('dynamics', estimate)


if __name__ == '__main__':
    sys.exit(main())
