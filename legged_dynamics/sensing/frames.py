"""From a message's `frame_id` to a link of the URDF."""

from legged_dynamics.model import Robot


def named_link(robot: Robot, frame: str, prefix: str = '') -> str:
    """Return the link that a frame names, or nothing."""
    link = frame if frame in robot.links else frame.lstrip('/').removeprefix(prefix)
    return link if link in robot.links else ''


def scoped_link(robot: Robot, frame: str) -> str:
    """Return the link of Gazebo's `model/link/sensor` or `model/joint/sensor`, or nothing."""
    scopes = frame.replace('::', '/').strip('/').split('/')
    return link_at(robot, scopes[-2]) if len(scopes) >= 3 else ''


def link_at(robot: Robot, name: str) -> str:
    """Return the link of that name, else the one that the joint of that name carries, if any."""
    joint = robot.description.joints.get(name)
    child = None if joint is None or name in robot.links else joint.find('child')
    return named_link(robot, name if child is None else child.attrib['link'])
