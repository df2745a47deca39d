"""From parameters to a robot."""

from legged_dynamics.errors import ConfigError, UrdfError
from legged_dynamics.model.description import Description
from legged_dynamics.model.reading import find_urdf, parse_urdf, read_urdf
from legged_dynamics.model.robot import Robot
from legged_dynamics.parameters import Parameters


def load_robot(parameters: Parameters) -> Robot:
    """Return the robot in the file `urdf`, or else in the text `robot_description`."""
    if not parameters.urdf and not parameters.robot_description:
        raise ConfigError("no robot is given. Set 'urdf' to its URDF or xacro file.")
    try:
        if parameters.urdf:
            path = find_urdf(parameters.urdf)
            description = Description(read_urdf(path), path.parent)
        else:
            description = Description(parse_urdf(parameters.robot_description))
        if parameters.omit_links:
            description = description.without(parameters.omit_links)
        return Robot(description, parameters)
    except (ConfigError, UrdfError) as error:
        raise type(error)(f'{parameters.urdf or "robot_description"}: {error}') from None
