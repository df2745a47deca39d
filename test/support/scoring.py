"""The estimator on a simulated run, against MuJoCo's truth."""

from dataclasses import dataclass

import numpy as np
from support.recordings import rms

from legged_dynamics.pipeline import Pipeline
from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Sensors

SETTLING = 0.5  # s at the start that are not scored

# The rows of the sensor table, as `simulator.sensors` settings.
SENSOR_SETS = {
    'wrenches and efforts': {},
    'wrenches': {'efforts': False},
    'efforts': {'feet': 'none'},
    'efforts, one-axis feet': {'feet': 'one_axis'},
    'neither': {'feet': 'none', 'efforts': False},
    'no velocities': {'velocities': False},
    'IMU with orientation': {'imu': 'orientation'},
    'no IMU': {'imu': 'none'},
    'odometry': {'odometry': True},
    'positions alone': {'feet': 'none', 'efforts': False, 'velocities': False, 'imu': 'none'},
}


def sensor_set(name):
    """Return a row's parameters. Unless it says otherwise, the IMU gives no orientation."""
    return {f'simulator.sensors.{k}': v for k, v in {'imu': 'raw', **SENSOR_SETS[name]}.items()}


def read(robot, parameters, truths):
    sensors = Sensors(robot, parameters.simulator)
    return [sensors.read(truth) for truth in truths]


def estimated(robot, parameters, readings):
    estimates, driver = [], Driver(robot, parameters)
    pipeline = Pipeline(robot, parameters, estimates.append)
    for reading in readings:
        for message in driver.messages(reading):
            pipeline.receive(message.topic, message.data, reading.stamp)
    return estimates


@dataclass
class Score:
    torque: float  # RMS error over the truth's RMS
    force: float
    contacts: float  # the share that is right
    drift: float  # of the horizontal distance walked
    height: float  # m: how much the mean error of the last second exceeds that of the first


def unsettled(truths):
    return sum(truth.stamp < SETTLING * 1e9 for truth in truths)


def score(truths, estimates):
    skip = unsettled(truths)
    rows = [
        (t.torques, e.torques, t.wrenches[:, :3], e.wrenches[:, :3], t.state.base_pose[:3])
        for t, e in zip(truths[skip:], estimates[skip:], strict=True)
    ]
    torques, our_torques, forces, our_forces, path = map(np.array, zip(*rows, strict=True))
    errors = np.array([e.state.base_pose[:3] for e in estimates[skip:]]) - path
    return Score(
        rms(our_torques - torques) / rms(torques),
        rms(our_forces - forces) / rms(forces),
        float(np.mean(forces.any(axis=2) == our_forces.any(axis=2))),
        float(np.linalg.norm(errors[-1, :2]) / np.linalg.norm(path[-1, :2] - path[0, :2])),
        float(errors[-2 * skip :, 2].mean() - errors[: 2 * skip, 2].mean()),
    )
