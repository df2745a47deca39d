"""The whole parameter tree, which one file sets for every node and command."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from legged_dynamics.parameters.planner import PlannerParameters
from legged_dynamics.parameters.schema import parameter, per
from legged_dynamics.parameters.sensors import (
    ImuParameters,
    JointParameters,
    JointsParameters,
    OdometryParameters,
    WrenchParameters,
)
from legged_dynamics.parameters.simulator import SimulatorParameters
from legged_dynamics.parameters.unitree import UnitreeParameters

DRIVERS = ('ros2_control', 'gazebo', 'unitree')  # each has a file in `config/drivers`


@dataclass(frozen=True)
class PayloadParameters:
    mass: float = parameter(
        0.0, 'Mass that the URDF lacks. Negative if the URDF has too much.', unit='kg'
    )
    position: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0), 'Where that mass is, in `payload.link`.', unit='m', lengths=(3,)
    )
    link: str = parameter('', 'The link that carries it. By default the base.')
    com_shift: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        'Moves the centre of mass of `payload.link` and all that is fixed to it, in its axes.',
        unit='m',
        lengths=(3,),
    )


@dataclass(frozen=True)
class FootParameters:
    size: tuple[float, ...] | None = parameter(
        None, 'Overrides `foot_size` for this foot.', unit='m', lengths=(2,), low=0.0, high=10.0
    )
    offset: tuple[float, ...] | None = parameter(
        None, 'Overrides `foot_offset` for it.', unit='m', lengths=(3,), low=-10.0, high=10.0
    )
    radius: float | None = parameter(
        None, 'Overrides `foot_radius` for it.', unit='m', low=0.0, high=1.0
    )
    tilt: tuple[float, ...] | None = parameter(
        None,
        "Its sole's roll and pitch when every joint is at zero. By default from collision shapes.",
        unit='rad',
        lengths=(2,),
        low=-1.6,
        high=1.6,
    )


@dataclass(frozen=True)
class Parameters:
    """Every setting. A field's dotted path is its ROS parameter name."""

    urdf: str = parameter(
        '',
        'Path or `package://` URI of a URDF or xacro file. A relative path in a config starts at '
        "the config's folder. By default `robot_description`.",
    )
    robot_description: str = parameter('', "The URDF's text. By default read from that topic.")
    omit_links: tuple[str, ...] = parameter(
        (), 'Links of the URDF that the robot lacks. What hangs from them is left out too.'
    )
    feet: tuple[str, ...] = parameter(
        (), 'The links that touch the ground. By default found in the URDF.'
    )
    foot_size: tuple[float, ...] | None = parameter(
        None,
        "The sole's length and width; zeros for a point foot. By default from collision shapes.",
        unit='m',
        lengths=(2,),
        low=0.0,
        high=10.0,
    )
    foot_offset: tuple[float, ...] | None = parameter(
        None,
        "The sole's centre in the foot link. By default from collision shapes.",
        unit='m',
        lengths=(3,),
        low=-10.0,
        high=10.0,
    )
    foot_radius: float | None = parameter(
        None,
        'Radius of a point foot, whose centre is then `foot_offset`. By default from collision '
        'shapes.',
        unit='m',
        low=0.0,
        high=1.0,
    )
    base_type: str = parameter(
        'floating', 'Whether the base is free or bolted down.', choices=('floating', 'fixed')
    )
    rotor_inertia: float = parameter(
        0.0, "Each rotor's inertia times its gear ratio squared.", unit='kg·m²', low=0.0
    )
    mass_scale: float = parameter(
        1.0, 'Multiplies every mass and inertia of the URDF.', low=0.001, high=1000.0
    )
    gravity: float = parameter(9.81, 'Strength of gravity.', unit='m/s²', low=0.1, high=100.0)
    friction_coefficient: float = parameter(
        0.7, 'Between the feet and the ground.', low=0.01, high=10.0
    )
    driver: str = parameter(
        'standard',
        'The kind of driver. Its usual topics, frames and signs become the defaults, and the '
        'simulator imitates it.',
        choices=('standard', *DRIVERS),
    )
    wrench_topics: str = parameter(
        'wrench/<foot>', "The feet's WrenchStamped topics, with `<foot>` for each one's name."
    )
    contact_source: str = parameter(
        'auto',
        'Where contact forces come from. `auto` takes the best that the driver provides.',
        choices=('auto', 'wrenches', 'efforts', 'model'),
    )
    input_timeout: float = parameter(
        0.1,
        'An input is stale after this long, or after four of its periods if that is longer.',
        unit='s',
        low=0.001,
        high=60.0,
    )
    world_frame: str = parameter(
        '', 'Our world frame, z up. By default `dynamics_odom`, or the frame of `odometry`.'
    )
    frame_prefix: str = parameter('', 'Put before every frame name, such as `left/`.')
    tf: str = parameter(
        'child',
        '`child` hangs the world frame under the base, `parent` the base under the world frame.',
        choices=('child', 'parent', 'none'),
    )
    payload: PayloadParameters = field(default_factory=PayloadParameters)
    joints: JointsParameters = field(default_factory=JointsParameters)
    foot: Mapping[str, FootParameters] = per('foot')
    joint: Mapping[str, JointParameters] = per('joint')
    wrench: Mapping[str, WrenchParameters] = per('foot')
    imu: ImuParameters = field(default_factory=ImuParameters)
    odometry: OdometryParameters = field(default_factory=OdometryParameters)
    unitree: UnitreeParameters = field(default_factory=UnitreeParameters)
    planner: PlannerParameters = field(default_factory=PlannerParameters)
    simulator: SimulatorParameters = field(default_factory=SimulatorParameters)

    def world(self, odometry_frame: str = '') -> str:
        """Return the name of the world frame, given that of the odometry in use, if any."""
        if odometry_frame and not self.world_frame:
            return odometry_frame
        return self.frame_prefix + (self.world_frame or 'dynamics_odom')

    def wrench_topic(self, foot: str) -> str:
        """Return the topic of a foot's sensor, which is empty if it has none."""
        topic = self.wrench.get(foot, WrenchParameters()).topic
        return self.wrench_topics.replace('<foot>', topic_token(foot)) if topic is None else topic


def topic_token(link: str) -> str:
    """Return a link's name as part of a topic name: `1st-foot` gives `_1st_foot`."""
    token = re.sub(r'[^\x00-\x7f]', lambda match: f'u{ord(match[0]):04x}', link)
    return re.sub(r'[^A-Za-z0-9]+|^(?=\d)', '_', token)
