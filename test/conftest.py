"""Sets the environment of the tests, and so of every process that they start."""

import os
from importlib.util import find_spec

from legged_dynamics.ros.confinement import private_network

os.environ.update(private_network(), OPENBLAS_NUM_THREADS='1', ROS_PYTHON_CHECK_FIELDS='1')

HAS_ROS = find_spec('rclpy') is not None

# The tests in ci/ need environments that .ci/run makes, and run only when named.
collect_ignore = ['ci'] if HAS_ROS else ['ci', 'ros']


def pytest_report_header():
    return [] if HAS_ROS else 'rclpy is not installed, so test/ros is left out'
