"""The peer: a dynamics node as the tutorials would have one written, with no filter or check.

Usage: python -m benchmarks.tutorial_node {spin,events} URDF FOOT...
"""

import contextlib
import sys

import numpy as np
import pinocchio as pin
import rclpy
from geometry_msgs.msg import PointStamped, Vector3Stamped, WrenchStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data as sensor_data
from sensor_msgs.msg import Imu, JointState


class TutorialNode(Node):
    def __init__(self, urdf, feet):
        super().__init__('tutorial')
        self.model = pin.buildModelFromUrdf(urdf, pin.JointModelFreeFlyer())
        self.data = self.model.createData()
        self.q, self.v = pin.neutral(self.model), np.zeros(self.model.nv)
        self.names = list(self.model.names)[2:]
        self.index = {name: i for i, name in enumerate(self.names)}
        self.wrenches = {self.model.getFrameId(foot): np.zeros(6) for foot in feet}

        self.create_subscription(JointState, 'joint_states', self.on_joints, sensor_data)
        self.create_subscription(Imu, 'imu', self.on_imu, sensor_data)
        for foot, frame in zip(feet, self.wrenches, strict=True):
            self.create_subscription(
                WrenchStamped,
                f'wrench/{foot}',
                lambda m, f=frame: self.on_wrench(m, f),
                sensor_data,
            )
        self.torques = self.create_publisher(JointState, 'dynamics/estimated_torques', 10)
        self.com = self.create_publisher(PointStamped, 'dynamics/com', 10)
        self.momentum = [
            self.create_publisher(Vector3Stamped, f'dynamics/centroidal_momentum/{part}', 10)
            for part in ('linear', 'angular')
        ]

    def on_imu(self, message):
        q, w = message.orientation, message.angular_velocity
        self.q[3:7], self.v[3:6] = (q.x, q.y, q.z, q.w), (w.x, w.y, w.z)

    def on_wrench(self, message, frame):
        f, n = message.wrench.force, message.wrench.torque
        self.wrenches[frame] = np.array([f.x, f.y, f.z, n.x, n.y, n.z])

    def on_joints(self, message):
        order = np.array([self.index[name] for name in message.name])
        self.q[7 + order], self.v[6 + order] = message.position, message.velocity
        pin.computeAllTerms(self.model, self.data, self.q, self.v)
        torques = self.data.g.copy()
        for frame, wrench in self.wrenches.items():
            torques -= pin.getFrameJacobian(self.model, self.data, frame, pin.LOCAL).T @ wrench
        header = message.header
        self.torques.publish(
            JointState(header=header, name=self.names, effort=torques[6:].tolist())
        )
        com = PointStamped(header=header)
        com.point.x, com.point.y, com.point.z = self.data.com[0].tolist()
        self.com.publish(com)
        for publisher, part in zip(self.momentum, self.data.hg.vector.reshape(2, 3), strict=True):
            vector = Vector3Stamped(header=header)
            vector.vector.x, vector.vector.y, vector.vector.z = part.tolist()
            publisher.publish(vector)


if __name__ == '__main__':
    rclpy.init()
    node = TutorialNode(sys.argv[2], sys.argv[3:])
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        if sys.argv[1] == 'events':
            from rclpy.experimental import EventsExecutor

            executor = EventsExecutor()
            executor.add_node(node)
            executor.spin_until_future_complete(rclpy.Future(), timeout_sec=3600)
        else:
            rclpy.spin(node)
