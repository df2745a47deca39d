"""A robot from its URDF, and its dynamics. Nothing here needs ROS."""

from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.feet import Foot
from legged_dynamics.model.loading import load_robot
from legged_dynamics.model.pressure import capture_point, centre_of_pressure
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.state import State

__all__ = [
    'Dynamics',
    'Foot',
    'Robot',
    'State',
    'capture_point',
    'centre_of_pressure',
    'load_robot',
]
