"""Parameters of the inputs: where each comes from, and how to read it."""

import math
from dataclasses import dataclass

from legged_dynamics.parameters.schema import parameter


@dataclass(frozen=True)
class InputParameters:
    stamps: str = parameter(
        'header',
        "Where a message's time comes from. `arrival` is for a driver whose stamps are unusable.",
        choices=('header', 'arrival'),
    )
    time_offset: float = parameter(
        0.0, "Added to this input's stamps, to bring them onto the joints' clock.", unit='s'
    )


@dataclass(frozen=True)
class JointsParameters:
    topic: str = parameter('joint_states', 'The JointState topic that triggers every output.')
    effort_topic: str = parameter('', 'A second JointState topic that carries the efforts.')
    stamps: str = parameter(
        'header', "Where a joint sample's time comes from.", choices=('header', 'arrival')
    )
    position_scale: float = parameter(1.0, 'Multiplies all positions: 0.01745329 for degrees.')
    velocity_scale: float = parameter(1.0, 'Multiplies all velocities.')
    effort_scale: float = parameter(1.0, 'Multiplies all efforts, such as amperes into N·m.')
    use_velocities: bool = parameter(True, 'If false, velocities are filtered from positions.')
    use_efforts: bool = parameter(True, "If false, the driver's efforts are ignored.")


@dataclass(frozen=True)
class JointParameters:
    name: str = parameter('', "The driver's name for this joint, if it is not the URDF's.")
    position_scale: float = parameter(1.0, 'Multiplies its position, on top of `joints.*`.')
    position_offset: float = parameter(0.0, 'Added to its scaled position.', unit='rad or m')
    velocity_scale: float = parameter(1.0, 'Multiplies its velocity, on top of `joints.*`.')
    effort_scale: float = parameter(1.0, 'Multiplies its effort, on top of `joints.*`.')
    friction: float | None = parameter(
        None, "Coulomb friction. By default the URDF's.", unit='N·m or N', low=0.0
    )
    damping: float | None = parameter(
        None, "Viscous friction. By default the URDF's.", unit='N·m·s/rad or N·s/m', low=0.0
    )
    rotor_inertia: float | None = parameter(
        None, 'Overrides `rotor_inertia` for this joint.', unit='kg·m²', low=0.0
    )
    locked: float | None = parameter(
        None,
        'Where it is while the driver does not report it. By default 0, but a free robot must '
        'report its legs.',
        unit='rad or m',
    )
    standing: float | None = parameter(
        None, 'Its position in the standing pose. By default worked out.', unit='rad or m'
    )


@dataclass(frozen=True)
class WrenchParameters(InputParameters):
    topic: str | None = parameter(
        None, "This foot's WrenchStamped topic, by default from `wrench_topics`. Empty for none."
    )
    frame: str = parameter('', 'The link whose axes it is in, in place of the `frame_id`.')
    rotation: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "Roll, pitch and yaw of the sensor's axes in that link.",
        unit='rad',
        lengths=(3,),
        low=-2 * math.pi,
        high=2 * math.pi,
    )
    scale: tuple[float, ...] = parameter(
        (1.0,),
        'Multiplies the reading: one number, or one per axis (force, then torque). '
        '-1 flips its sign.',
        lengths=(1, 6),
    )
    offset: tuple[float, ...] = parameter(
        (0.0,) * 6,
        'What the sensor reads with no load, in its own units. Subtracted before `scale`.',
        lengths=(6,),
    )
    mass_below: float = parameter(
        0.0, 'The mass between the sensor and the ground, which it also weighs.', unit='kg', low=0
    )
    one_axis: bool | None = parameter(
        None, 'The sensor gives only `force.z`. By default seen from the messages.'
    )


@dataclass(frozen=True)
class ImuParameters(InputParameters):
    topic: str = parameter('imu', 'The Imu topic. Empty for none.')
    frame: str = parameter('', 'The link it is fixed to, in place of the `frame_id`.')
    rotation: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "Roll, pitch and yaw of the IMU's axes in that link.",
        unit='rad',
        lengths=(3,),
        low=-2 * math.pi,
        high=2 * math.pi,
    )
    gyroscope_scale: float = parameter(1.0, 'Multiplies angular velocity: 0.01745329 for °/s.')
    accelerometer_scale: float = parameter(1.0, 'Multiplies acceleration: 9.81 for g.')
    use_orientation: bool = parameter(True, "If false, the driver's orientation is ignored.")


@dataclass(frozen=True)
class OdometryParameters(InputParameters):
    topic: str = parameter('odometry', 'The Odometry topic. Empty for none.')
    frame: str = parameter('', 'The link it tracks, in place of the `child_frame_id`.')
