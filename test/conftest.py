"""Sets the environment of the tests, and so of every process that they start."""

import os
from importlib.util import find_spec

from legged_dynamics.ros.confinement import private_network

os.environ.update(private_network(), OPENBLAS_NUM_THREADS='1', ROS_PYTHON_CHECK_FIELDS='1')

collect_ignore = [] if find_spec('rclpy') else ['ros']


def pytest_report_header():
    return 'rclpy is not installed, so test/ros is left out' if collect_ignore else []
