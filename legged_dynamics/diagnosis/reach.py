"""Which positions a leg's joints can have at all, and which the robot can stand in."""

import math

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model import Robot

LYING = 0.45  # of its standing height: a CoM that is lower over the feet rests on the trunk


def leg_joints(robot: Robot) -> list[int]:
    return sorted({joint for foot in robot.feet for joint in foot.joints})


def widest(robot: Robot) -> Array:
    """Return each joint's largest believable position, either way, however sloppy its limits.

    A leg's hinge makes at most a turn. Continuous joints and those outside the legs are free.
    """
    limits = np.maximum(abs(robot.lower_limits), abs(robot.upper_limits))
    bounds = np.full(len(limits), math.inf)
    for joint in leg_joints(robot):
        if robot.description.joints[robot.joint_names[joint]].get('type') == 'revolute':
            bounds[joint] = min(max(limits[joint], math.pi), math.tau) + 1.0
    return bounds
