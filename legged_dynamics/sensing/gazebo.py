"""The sensors that a URDF's `<gazebo>` tags declare, as the parameters that read them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.errors import UrdfError
from legged_dynamics.model import Dynamics, Foot, Robot
from legged_dynamics.model.reading import parse_urdf
from legged_dynamics.sensing.frames import link_at


@dataclass(frozen=True)
class GazeboSensor:
    """By default as SDFormat has it: in its link's axes, and the child's wrench on the parent."""

    name: str
    link: str  # the one it is on; for a sensor in a joint, the joint's child
    topic: str = ''
    frame_id: str = ''  # if `<gz_frame_id>` sets one
    rotation: tuple[float, ...] = (0.0, 0.0, 0.0)  # roll, pitch and yaw in the link
    sign: float = 1.0
    flaw: str = ''  # why its readings cannot be taken as they come

    def sent(self, frame_id: str) -> bool:
        """Tell whether a message's frame is this sensor's."""
        return frame_id == self.frame_id or frame_id.replace('::', '/').endswith(f'/{self.name}')


def declared(robot: Robot, kind: str) -> Iterator[GazeboSensor]:
    """List the sensors of a type: `imu` or `force_torque`."""
    for tag in parse_urdf(robot.urdf).iterfind('gazebo'):
        link = link_at(robot, tag.get('reference', ''))
        for element in tag.iterfind(f'sensor[@type="{kind}"]'):
            if link:
                yield _sensor(robot, element, link, kind == 'force_torque')


def foot_sensor(robot: Robot, foot: Foot) -> GazeboSensor | None:
    """Return the force-torque sensor nearest to the ground of those that are fixed to a foot."""
    sensors = [s for s in declared(robot, 'force_torque') if carries(robot, s.link, foot)]
    return min(sensors, key=lambda sensor: mass_below(robot, sensor.link), default=None)


def carries(robot: Robot, link: str, foot: Foot) -> bool:
    """Tell whether a foot is this link, or hangs from it by fixed joints."""
    return foot.name in robot.description.below(link, rigid=True)


def mass_below(robot: Robot, link: str) -> float:
    """Return what a sensor in the joint above a link also weighs, in kg."""
    return sum(map(robot.description.mass, robot.description.below(link)))


def _sensor(robot: Robot, element: Element, link: str, in_joint: bool) -> GazeboSensor:
    def text(path: str) -> str:
        return element.findtext(path, '').strip()

    topic = text('topic').replace('__default_topic__', '').replace('__default__', '')
    sensor = GazeboSensor(element.get('name', ''), link, topic.lstrip('/'), text('gz_frame_id'))
    pose = _pose(element)
    axes = (text('force_torque/frame') or 'child') if in_joint else 'sensor'
    if axes == 'sensor':
        sensor = replace(sensor, rotation=_angles(pose.rotation))
    elif axes == 'parent':
        sensor = _in_parent_axes(robot, sensor)
    if in_joint and pose.translation.any():
        sensor = replace(sensor, flaw='its <pose> moves it off the joint. Remove that offset')
    flipped = text('force_torque/measure_direction') == 'parent_to_child'
    return replace(sensor, sign=-1.0 if flipped else 1.0)


def _in_parent_axes(robot: Robot, sensor: GazeboSensor) -> GazeboSensor:
    description = robot.description
    if description.kind(sensor.link) != 'fixed':
        return replace(sensor, flaw="its axes turn against the foot. Set its <frame> to 'child'")
    parent = next(link for link, below in description.children.items() if sensor.link in below)
    dynamics = Dynamics(robot)
    inner, outer = (dynamics.placement(robot.frame(link)) for link in (sensor.link, parent))
    return replace(sensor, rotation=_angles(inner.actInv(outer).rotation))


def _pose(sensor: Element) -> pin.SE3:
    element = sensor.find('pose')
    if element is None or not (text := (element.text or '').strip()):
        return pin.SE3.Identity()
    try:
        values = np.array(text.split(), float).reshape(
            7 if element.get('rotation_format') == 'quat_xyzw' else 6
        )
    except ValueError:
        raise UrdfError(
            f"sensor '{sensor.get('name')}' has the <pose> '{text}'. Write x y z roll pitch yaw."
        ) from None
    if len(values) == 7:
        return pin.XYZQUATToSE3(values)
    angles = np.radians(values[3:]) if element.get('degrees') in ('true', '1') else values[3:]
    return pin.SE3(pin.rpy.rpyToMatrix(angles), values[:3])


def _angles(rotation: Array) -> tuple[float, ...]:
    return tuple((pin.rpy.matrixToRpy(rotation).round(6) + 0.0).tolist())
