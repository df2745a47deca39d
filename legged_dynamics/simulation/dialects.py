"""The simulator as one of the real drivers that the parameter `driver` names, quirks included."""

import struct
from dataclasses import replace

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.model import Dynamics, Foot, Robot, State
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.drivers import wired
from legged_dynamics.sensing.gazebo import GazeboSensor, declared, foot_sensor, mass_below
from legged_dynamics.sensing.unitree import GO, HG, LAYOUTS
from legged_dynamics.sensing.unitree.motors import imu_link, motor_joints, sensed_feet
from legged_dynamics.sensing.unitree.ticks import TICK
from legged_dynamics.sensing.wire import Message
from legged_dynamics.simulation.driver import Driver
from legged_dynamics.simulation.sensors import Readings

EFFORT_STRIDE = 5  # joint samples to one on the efforts' own topic

# Of Unitree's foot sensors, each of which has a zero and a gain of its own.
IDLE_COUNTS = np.array([17.0, 9.0, 22.0, 13.0])
COUNTS_PER_WEIGHT = np.array([210.0, 260.0, 180.0, 240.0])


class Ros2Control(Driver):
    """Broadcasters: joints in an order of their own, and NaN for whatever the hardware lacks.

    A point foot measures no moment. If `joints.effort_topic` is set, efforts come only there.
    """

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._has = has = parameters.simulator.sensors
        self._order = np.random.default_rng(0).permutation(len(robot.joint_names))
        names = [robot.joint_names[joint] for joint in self._order]
        every = {
            'simulator.sensors.velocities': True,
            'simulator.sensors.efforts': True,
            'simulator.sensors.feet': has.feet.replace('one_axis', 'wrench'),
            'simulator.sensors.imu': has.imu.replace('raw', 'orientation'),
        }
        super().__init__(robot, updated(parameters, every), joints=names)
        axes = robot.contact_rows if has.feet == 'wrench' else np.arange(6) == 2
        self._axes = np.where(axes, 1.0, np.nan)
        self._effort_topic = parameters.joints.effort_topic * has.efforts
        self._efforts = wire.joint_state(names, 'position', 'velocity', 'effort')
        self._count = 0
        if self._effort_topic:
            self.topics = {self._effort_topic: wire.JOINT_STATE, **self.topics}

    def messages(self, readings: Readings) -> list[Message]:
        has, order, lacking = self._has, self._order, np.full(len(self._order), np.nan)
        efforts, level = readings.efforts[order], np.array([0.0, 0.0, 0.0, 1.0])
        sent = replace(
            readings,
            positions=readings.positions[order],
            velocities=readings.velocities[order] if has.velocities else lacking,
            efforts=efforts if has.efforts and not self._effort_topic else lacking,
            wrenches=readings.wrenches * self._axes,
            orientation=level if has.imu == 'raw' else readings.orientation,
        )
        messages = super().messages(sent)
        if self._effort_topic and not self._count % EFFORT_STRIDE:
            data = self._efforts.write(sent.stamp, np.concatenate((lacking, lacking, efforts)))
            messages.insert(0, Message(self._effort_topic, wire.JOINT_STATE, data))
        self._count += 1
        return messages


class Gazebo(Driver):
    """Through its bridge: scoped frames, zero efforts, and an orientation that starts level.

    The sensors are the URDF's. Else a sole has one in its ankle, and a point foot in its own
    joint. Each sends the weight of the links below it too, though not their inertial forces.
    """

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._robot, self._dynamics = robot, Dynamics(robot)
        feet = [foot_sensor(robot, foot) or self._usual(foot) for foot in robot.feet]
        imu = next(declared(robot, 'imu'), None) or GazeboSensor('imu', robot.base_link)
        values = {
            'simulator.sensors.efforts': True,
            'simulator.sensors.imu_link': self._scoped(imu, _lumped(robot, imu.link)),
            'imu.topic': imu.topic or parameters.imu.topic,
        }
        joints = [robot.description.joint_above[sensor.link] for sensor in feet]
        frames = [self._scoped(s, j.attrib['name']) for s, j in zip(feet, joints, strict=True)]
        fixed = [joint.attrib['name'] for joint in joints if joint.get('type') == 'fixed']
        super().__init__(
            robot, updated(parameters, values), joints=[*robot.joint_names, *fixed], frames=frames
        )
        self._padding = 0, len(fixed)
        self._feet = [self._mounted(s, foot) for s, foot in zip(feet, robot.feet, strict=True)]
        self._imu_axes = pin.rpy.rpyToMatrix(*imu.rotation)
        self._spawned: Array | None = None

    def messages(self, readings: Readings) -> list[Message]:
        attitude = pin.Quaternion(readings.orientation).matrix() @ self._imu_axes
        self._spawned = attitude if self._spawned is None else self._spawned
        self._dynamics.update(State.at_rest(readings.base_pose, readings.positions))
        wrenches = [
            transform @ wrench + weight @ self._dynamics.placement(foot.frame).rotation[2]
            for foot, wrench, (transform, weight) in zip(
                self._robot.feet, readings.wrenches, self._feet, strict=True
            )
        ]
        positions = np.pad(readings.positions, self._padding)
        sent = replace(
            readings,
            positions=positions,
            velocities=np.pad(readings.velocities, self._padding),
            efforts=np.zeros_like(positions),
            wrenches=np.array(wrenches),
            orientation=pin.Quaternion(self._spawned.T @ attitude).coeffs(),
            angular_velocity=readings.angular_velocity @ self._imu_axes,
            acceleration=readings.acceleration @ self._imu_axes,
        )
        return super().messages(sent)

    def _usual(self, foot: Foot) -> GazeboSensor:
        link = _lumped(self._robot, foot.name) if foot.flat else foot.name
        return GazeboSensor('force_torque', link)

    def _scoped(self, sensor: GazeboSensor, holder: str) -> str:
        return sensor.frame_id or f'{self._robot.name}/{holder}/{sensor.name}'

    def _mounted(self, sensor: GazeboSensor, foot: Foot) -> tuple[Array, Array]:
        """Return the matrices to a reading from the foot's wrench, and from up in its axes."""
        robot, model = self._robot, self._robot.model
        link, below = model.frames[foot.frame], mass_below(robot, sensor.link)
        turn = pin.SE3(pin.rpy.rpyToMatrix(*sensor.rotation), np.zeros(3))
        mount = model.frames[robot.frame(sensor.link)].placement * turn
        transform = sensor.sign * mount.actInv(link.placement).toDualActionMatrix()
        whole = sensor.link == _lumped(robot, foot.name)
        centre = link.placement.actInv(model.inertias[link.parentJoint].lever) * whole
        weight = -below * robot.gravity * np.vstack((np.eye(3), pin.skew(centre)))
        return transform, transform @ weight


class Unitree:
    """One LowState: `unitree_go` if its motors suffice, else `unitree_hg`. Ticks are whole ms."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        motors = motor_joints(robot, parameters)
        type = GO if len(motors) <= len(LAYOUTS[GO].motors) else HG
        self._topic, self._layout = parameters.unitree.topic, LAYOUTS[type]
        self.topics = {self._topic: type}
        self._joints = [robot.joint_names.index(name) for name in motors if name]
        self._words = np.array([self._layout.motors[i] // 4 for i, n in enumerate(motors) if n])
        names, sensed = [foot.name for foot in robot.feet], parameters.simulator.sensors.feet
        self._feet = [names.index(name) for name in sensed_feet(robot, motors) if sensed != 'none']
        self._gains = COUNTS_PER_WEIGHT / robot.weight

    def messages(self, readings: Readings) -> list[Message]:
        layout, data = self._layout, bytearray(self._layout.size)
        data[1] = 1  # little-endian CDR
        struct.pack_into('<I', data, layout.tick, readings.stamp // TICK)
        inertial = *np.roll(readings.orientation, 1), *readings.angular_velocity
        struct.pack_into('<10f', data, layout.imu, *inertial, *readings.acceleration)
        floats = np.frombuffer(data, '<f4')
        for word, values in (
            (0, readings.positions),
            (1, readings.velocities),
            (3, readings.efforts),
        ):
            floats[self._words + word] = values[self._joints]
        if self._feet and layout.foot_force:
            # The pad feels how hard it is squeezed, from whatever side.
            forces = np.linalg.norm(readings.wrenches[self._feet, :3], axis=1)
            counts = np.minimum(IDLE_COUNTS + self._gains * forces, 2**15 - 1).astype(int)
            struct.pack_into('<4h', data, layout.foot_force, *counts)
        return [Message(self._topic, self.topics[self._topic], bytes(data))]


def dialect(robot: Robot, parameters: Parameters) -> Driver | Unitree:
    """Return what turns readings into the messages of the parameters' driver."""
    kinds = {'ros2_control': Ros2Control, 'gazebo': Gazebo, 'unitree': Unitree}
    return kinds.get(parameters.driver, Driver)(robot, wired(robot, parameters))  # type: ignore


def with_drivers_imu(robot: Robot, parameters: Parameters) -> Parameters:
    """Return the parameters with the simulated IMU on the link where their driver has it."""
    link = parameters.simulator.sensors.imu_link
    if parameters.driver == 'unitree':
        link = imu_link(robot, parameters)
    elif parameters.driver == 'gazebo':
        link = next((imu.link for imu in declared(robot, 'imu')), '')
    return updated(parameters, {'simulator.sensors.imu_link': link})


def _lumped(robot: Robot, link: str) -> str:
    """Return the link into which Gazebo merges one that hangs by fixed joints."""
    joint = robot.model.frames[robot.frame(link)].parentJoint
    return next(n for n in robot.links if robot.model.frames[robot.frame(n)].parentJoint == joint)
