"""From a gait to footsteps, their support, and a CoP plan. Nothing here needs ROS.

Inside this package a horizontal vector is a complex number, x + iy. A replan handles a few dozen
of them, which Python does several times faster than NumPy.
"""

from legged_dynamics.planning.footsteps import Footstep
from legged_dynamics.planning.plan import Plan
from legged_dynamics.planning.planner import Planner
from legged_dynamics.planning.trajectory import Reference, Trajectory

__all__ = ['Footstep', 'Plan', 'Planner', 'Reference', 'Trajectory']
