"""What the sensors say at one instant: aligned, checked, in SI units and the model's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import pinocchio as pin

from legged_dynamics.arrays import Array, Mask


@dataclass(frozen=True, slots=True)
class Mount:
    """Where a sensor sits: its placement in the frame of one of the model's joints."""

    link: str
    joint: int
    placement: pin.SE3


@dataclass(slots=True)
class ImuSample:
    mount: Mount
    angular_velocity: Sequence[float]  # rad/s, in the IMU's axes
    acceleration: Sequence[float] | None  # m/s², in the IMU's axes: +g upward at rest
    orientation: tuple[float, ...] | None  # quaternion x, y, z, w, of about unit length


@dataclass(slots=True)
class OdometrySample:
    mount: Mount
    stamp: int
    world_frame: str
    pose: pin.SE3  # of the mount, in the world
    twist: pin.Motion  # in the mount's axes


@dataclass(slots=True)
class Sample:
    """One joint sample and the inputs that belong to it. `None` is an absent or stale input."""

    stamp: int  # ns
    restarted: bool  # time has run backwards, so what came before no longer applies
    positions: Array  # by `Robot.joint_names`
    velocities: Array | None
    efforts: Array | None
    measured_efforts: Mask  # the joints that report one; the others' are zero
    hidden_motion: bool  # a joint that carries the legs, such as a slider, is not reported
    leapt: bool = False  # the joints did not move here from the last sample, but were put
    wrenches: Array | None = None  # (feet, 6): the ground's on each foot, force then moment
    # The model frame that each wrench is in. In the foot's `contact_frame` it is a full wrench
    # about that origin. In any other it is a force at the foot's contact point.
    wrench_frames: tuple[int, ...] = ()
    lacks_wrenches: bool = False  # the robot has foot sensors, but not all are giving readings
    loads: Array | None = None  # (feet,): what one-axis foot sensors read, maybe in raw counts
    imu: ImuSample | None = None
    odometry: OdometrySample | None = None
