"""What follows from the kind of driver once the robot is known."""

from typing import Any

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.parameters.sensors import WrenchParameters
from legged_dynamics.sensing.gazebo import GazeboSensor, declared, foot_sensor, mass_below


def wired(robot: Robot, parameters: Parameters) -> Parameters:
    """Return the parameters with the driver's frames and signs, for inputs that name no frame."""
    values: dict[str, Any] = {}
    for foot in robot.feet:
        key, own = f'wrench.{foot.name}', parameters.wrench.get(foot.name, WrenchParameters())
        if parameters.driver == 'unitree' and own.one_axis is None:
            values[f'{key}.one_axis'] = True
        if parameters.driver != 'gazebo' or own.frame or own.topic == '':
            continue
        if sensor := foot_sensor(robot, foot):
            if sensor.flaw:
                raise ConfigError(f"Gazebo's sensor '{sensor.name}' is no use: {sensor.flaw}.")
            found = {'topic': sensor.topic or None, **wrench_values(robot, sensor)}
            values |= _unset(key, own, found)
    if parameters.driver == 'gazebo' and not parameters.imu.frame:
        imus = list(declared(robot, 'imu'))
        imus = [imu for imu in imus if imu.topic == parameters.imu.topic.lstrip('/')] or imus
        if len(imus) == 1:
            values |= _unset('imu', parameters.imu, imu_values(imus[0]))
    return updated(parameters, values)


def wrench_values(robot: Robot, sensor: GazeboSensor) -> dict[str, Any]:
    """Return the parameters under `wrench.<foot>` that read a force-torque sensor of Gazebo."""
    below = round(mass_below(robot, sensor.link), 6)
    return {**imu_values(sensor), 'scale': (sensor.sign,), 'mass_below': below}


def imu_values(sensor: GazeboSensor) -> dict[str, Any]:
    """Return the parameters under `imu` that read an IMU of Gazebo."""
    return {'frame': sensor.link, 'rotation': sensor.rotation}


def _unset(key: str, own: Any, found: dict[str, Any]) -> dict[str, Any]:
    """Return those of the values whose parameters are still at their defaults."""
    default = type(own)()
    return {
        f'{key}.{name}': value
        for name, value in found.items()
        if getattr(own, name) == getattr(default, name) != value
    }
