"""What the controller follows when there is no plan: before the first one, and on a stand."""

import math
from dataclasses import replace

import numpy as np

from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.planning import Reference


def standing(robot: Robot) -> Reference:
    """Return the reference of the robot at rest in its standing pose."""
    dynamics, feet = Dynamics(robot), len(robot.feet)
    return Reference(
        com=dynamics.com,
        com_velocity=np.zeros(3),
        com_acceleration=np.zeros(3),
        cop=dynamics.com - (0, 0, robot.com_height),
        heading=0.0,
        turning=0.0,
        foot_positions=dynamics.foot_positions,
        foot_velocities=np.zeros((feet, 3)),
        foot_accelerations=np.zeros((feet, 3)),
        foot_headings=np.zeros(feet),
        foot_turnings=np.zeros(feet),
        contacts=np.ones(feet, bool),
    )


def treading(robot: Robot, rest: Reference, time: float) -> Reference:
    """Return the reference of legs on a stand: each swings a loop, then presses on the ground.

    The feet count as free throughout. They press because their path goes below the ground.
    """
    feet = len(robot.feet)
    phases = time * math.sqrt(robot.gravity / robot.leg_length) + math.pi * np.arange(feet)
    lift = np.sin(phases)
    reach = 4 * np.maximum(lift, 0) ** 2 * np.cos(phases)
    path = 0.15 * robot.leg_length * np.column_stack((reach, reach / 3, lift))
    return replace(rest, foot_positions=rest.foot_positions + path, contacts=np.zeros(feet, bool))
