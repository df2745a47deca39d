"""The simulated world: joint torques go in, and MuJoCo's ground truth comes out."""

import math
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.errors import LeggedDynamicsError, UrdfError, require
from legged_dynamics.model import Robot, State, centre_of_pressure
from legged_dynamics.parameters import Parameters
from legged_dynamics.simulation.scene import joint_coordinates, scene_xml

LONGEST_TIMESTEP = 1_000_000  # ns
XYZW = np.array([1, 2, 3, 0])  # MuJoCo's quaternions start with w
NEXT, LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


class SimulationError(LeggedDynamicsError):
    """A simulated run went wrong: the robot fell or strayed, or a node stopped answering."""


@dataclass(slots=True)
class Truth:
    """What MuJoCo says of one instant, in world axes and SI units. For scoring only.

    Torques, wrenches and the accelerometer are those of the physics step that ends at `stamp`.
    """

    stamp: int  # ns
    state: State
    torques: Array  # (joints,) of the motors
    foot_positions: Array  # (feet, 3) contact points
    wrenches: Array  # (feet, 6) of the ground on each foot, about its contact point
    com: Array
    momentum: Array  # (6,) linear, then angular about the CoM
    sensed_wrenches: Array  # (feet, 6) the same wrenches in the frame of each foot's link
    imu: Array  # (10,) quaternion x y z w; angular velocity and specific force in its own axes

    @property
    def contacts(self) -> Mask:
        """Which feet the ground pushes on."""
        return np.asarray(self.wrenches.any(axis=1))

    @property
    def cop(self) -> Array | None:
        """The centre of pressure at the mean height of the stance feet, or None in flight."""
        stance = self.foot_positions[self.contacts]
        if not len(stance):
            return None
        return centre_of_pressure(self.foot_positions, self.wrenches, stance[:, 2].mean())


class World:
    """A robot that starts in its standing pose, at rest, with nothing holding it up.

    The ground is at z = 0. A fixed base is at the origin, with the ground under its feet.
    `model` and `data` are MuJoCo's own.
    """

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._mujoco = mujoco = require('mujoco', 'simulation')
        self.robot, self.stamp = robot, 0
        self.period = round(1e9 / parameters.simulator.rate)  # ns
        self._substeps = math.ceil(self.period / LONGEST_TIMESTEP)
        try:
            xml = scene_xml(robot, parameters, 1e-9 * self.period / self._substeps)
            self.model = mujoco.MjModel.from_xml_string(xml)
        except ValueError as error:
            reason = ' '.join(str(error).split())
            raise UrdfError(f'MuJoCo cannot simulate {robot.name}: {reason}') from None
        self.data = mujoco.MjData(self.model)
        joints = [self.model.joint(name) for name in robot.joint_names]
        self._positions = np.array([joint.qposadr[0] for joint in joints])
        self._velocities = np.array([joint.dofadr[0] for joint in joints])
        self._sites = np.array([self.model.site(f'foot {i}').id for i in range(len(robot.feet))])
        self._radii = np.array([(0, 0, foot.radius) for foot in robot.feet])
        self._pushes = sorted(parameters.simulator.push.times, reverse=True)
        self._push, self._push_end = parameters.simulator.push, 0
        self.place(robot.standing, robot.standing_state().base_pose)

    def place(self, positions: Array, base_pose: Array) -> None:
        """Put the robot at rest in a pose. A fixed base stays where it is."""
        names = list(self.robot.model.names)[1 + self.robot.floating :]
        for name, value in zip(names, joint_coordinates(self.robot, positions), strict=True):
            self.data.joint(name).qpos = value
        if self.robot.floating:
            self.data.qpos[:7] = *base_pose[:3], *np.roll(base_pose[3:], 1)
        self.data.qvel = 0
        self._mujoco.mj_forward(self.model, self.data)

    def push(self, velocity: tuple[float, ...], duration: float) -> None:
        """Push the base, forward and to the left, with the impulse `mass * velocity`."""
        samples = max(1, round(1e9 * duration / self.period))
        heading = complex(*self.data.xmat[1].reshape(3, 3)[:2] @ self.robot.upright[0])
        toes = np.angle(heading) + self.robot.heading
        force = complex(*velocity) * np.exp(1j * toes) * self.robot.mass
        self.data.xfrc_applied[1, :2] = force.real, force.imag
        self.data.xfrc_applied[1] /= 1e-9 * samples * self.period
        self._push_end = self.stamp + samples * self.period

    def step(self, torques: Array) -> Truth:
        """Hold the joint torques, cut to the motors' limits, for one period."""
        model, data, limits = self.model, self.data, self.robot.effort_limits
        if self.stamp == self._push_end:
            data.xfrc_applied[1] = 0
        if self._pushes and 1e-9 * self.stamp >= self._pushes[-1]:
            self._pushes.pop()
            self.push(self._push.velocity, self._push.duration)
        torques = np.minimum(np.maximum(torques, -limits), limits)
        data.qfrc_applied[self._velocities] = torques
        for _ in range(self._substeps):
            # In this order the kinematics are those of the new state, at no extra cost.
            self._mujoco.mj_step2(model, data)
            self._mujoco.mj_step1(model, data)
        self.stamp += self.period
        # MuJoCo starts over at time zero when it diverges, and may pass over a NaN torque.
        if 1e9 * data.time < self.stamp - self.period / 2 or math.isnan(torques.sum()):
            raise SimulationError(f'The simulation diverged at {1e-9 * self.stamp:.2f} s.')
        return self._truth(torques)

    def _truth(self, torques: Array) -> Truth:
        data = self.data
        values = data.sensordata.copy()
        feet = values[19:].reshape(-1, 3, 3)
        # A pad in the air still has its vanishing weight to carry.
        sensed = feet[:, :2] * -1.0
        sensed[abs(sensed[:, 0]).max(axis=1) < 1e-4 * self.robot.weight] = 0
        wrenches = sensed @ data.site_xmat[self._sites].reshape(-1, 3, 3).transpose(0, 2, 1)
        points = feet[:, 2] - self._radii
        lever, force = data.site_xpos[self._sites] - points, wrenches[:, 0]
        wrenches[:, 1] += lever[:, NEXT] * force[:, LAST] - lever[:, LAST] * force[:, NEXT]
        values[3:6] *= self.robot.mass
        values[9:13] = values[9:13][XYZW]
        pose, twist = np.concatenate((data.xpos[1], data.xquat[1, XYZW])), np.zeros(6)
        if self.robot.floating:
            twist[:3], twist[3:] = data.qvel[:3] @ data.xmat[1].reshape(3, 3), data.qvel[3:6]
        return Truth(
            stamp=self.stamp,
            state=State(pose, twist, data.qpos[self._positions], data.qvel[self._velocities]),
            torques=torques,
            foot_positions=points,
            wrenches=wrenches.reshape(-1, 6),
            com=values[:3],
            momentum=values[3:9],
            sensed_wrenches=sensed.reshape(-1, 6),
            imu=values[9:19],
        )
