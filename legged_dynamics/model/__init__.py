"""A robot from its URDF, its dynamics, and the simpler models of it. Nothing here needs ROS."""

from legged_dynamics.model.centroidal import CentroidalModel
from legged_dynamics.model.dynamics import Dynamics
from legged_dynamics.model.feet import Foot
from legged_dynamics.model.leg import Leg
from legged_dynamics.model.loading import load_robot
from legged_dynamics.model.pendulum import PendulumModel
from legged_dynamics.model.pressure import capture_point, centre_of_pressure, net_wrench
from legged_dynamics.model.rigid_body import RigidBodyModel
from legged_dynamics.model.robot import Robot
from legged_dynamics.model.single_rigid_body import SingleRigidBodyModel
from legged_dynamics.model.state import State

__all__ = [
    'CentroidalModel',
    'Dynamics',
    'Foot',
    'Leg',
    'PendulumModel',
    'RigidBodyModel',
    'Robot',
    'SingleRigidBodyModel',
    'State',
    'capture_point',
    'centre_of_pressure',
    'load_robot',
    'net_wrench',
]
