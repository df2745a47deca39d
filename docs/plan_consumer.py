"""How a controller of your own follows the planner. It needs rclpy and NumPy, and nothing of ours.

Run beside the nodes, it prints the reference for the robot's latest joint sample twice a second:

    python plan_consumer.py --ros-args -r __ns:=/sim
"""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, MultiDOFJointTrajectory

EXPIRY = 0.1  # s. A plan answers one measurement, so is of no use long before it ends.


@dataclass
class Reference:
    positions: dict  # of `com`, `cop` and each foot, in the plan's frame
    velocities: dict
    contacts: dict  # by foot


class PlanConsumer:
    def __init__(self, node):
        self._latest = {}
        self.plan = self.schedule = None
        for kind, topic in (
            (MultiDOFJointTrajectory, 'lip_planner/plan'),
            (JointTrajectory, 'lip_planner/contact_schedule'),
        ):
            node.create_subscription(kind, topic, self._receive, 1)

    def _receive(self, message):
        """Take up a plan only together with the schedule of the same stamp."""
        self._latest[type(message)] = message
        plan, schedule = map(self._latest.get, (MultiDOFJointTrajectory, JointTrajectory))
        if plan and schedule and plan.header.stamp == schedule.header.stamp:
            self.plan, self.schedule = plan, schedule

    def at(self, stamp):
        """Return the reference at a joint sample's stamp, or None if no plan is fresh."""
        if not self.plan:
            return None
        time = seconds(stamp, since=self.plan.header.stamp)
        if not 0 <= time < EXPIRY:
            return None
        index = point_before(self.plan, time)
        first, second = self.plan.points[index : index + 2]
        span = seconds(second.time_from_start) - seconds(first.time_from_start)
        s = (time - seconds(first.time_from_start)) / span

        positions, velocities = {}, {}
        for row, name in enumerate(self.plan.joint_names):
            p0, p1 = (vector(point.transforms[row].translation) for point in (first, second))
            v0, v1 = (vector(point.velocities[row].linear) * span for point in (first, second))
            if name == 'cop':  # a straight line, since a curve could leave the support
                v0 = v1 = p1 - p0
            square, cube = 3 * (p1 - p0) - 2 * v0 - v1, 2 * (p0 - p1) + v0 + v1
            positions[name] = p0 + s * (v0 + s * (square + s * cube))
            velocities[name] = (v0 + s * (2 * square + 3 * s * cube)) / span
        down = self.schedule.points[point_before(self.schedule, time)].positions
        contacts = {foot: down[k] > 0.5 for k, foot in enumerate(self.schedule.joint_names)}
        return Reference(positions, velocities, contacts)


def seconds(time, since=None):
    whole, part = (since.sec, since.nanosec) if since else (0, 0)
    return time.sec - whole + 1e-9 * (time.nanosec - part)


def point_before(trajectory, time):
    return bisect_right(trajectory.points, time, key=lambda p: seconds(p.time_from_start)) - 1


def vector(message):
    return np.array([message.x, message.y, message.z])


def main():
    rclpy.init()
    node = rclpy.create_node('plan_consumer')
    consumer = PlanConsumer(node)

    def control(joints):
        reference = consumer.at(joints.header.stamp)
        # With no reference, a real controller would hold its pose or lie down.
        line = f'CoP at {reference.positions["cop"].round(3)}' if reference else 'No fresh plan.'
        node.get_logger().info(line, throttle_duration_sec=0.5)

    node.create_subscription(JointState, 'joint_states', control, qos_profile_sensor_data)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == '__main__':
    main()
