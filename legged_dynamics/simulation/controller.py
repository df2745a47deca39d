"""The whole-body controller: from a reference and an estimated state to joint torques."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.model import Dynamics, Robot, State
from legged_dynamics.planning import Reference
from legged_dynamics.simulation.inverse_dynamics import InverseDynamics, rolls


class Task(NamedTuple):
    """How much a task counts, and how fast it removes an error. Neither depends on the robot."""

    weight: float  # on an acceleration in m/s²; one in rad/s² is first multiplied by the leg
    speed: float = 0.0  # in units of √(g / leg length)


STANCE = Task(10.0, 1.5)
SWING = Task(3.0, 6.0)
HEIGHT = Task(3.0, 3.0)
PENDULUM = Task(1.0)
COP = Task(3.0)
TRUNK = Task(0.2, 4.0)  # light, so that the trunk takes up the swinging legs' momentum
POSTURE = Task(0.3, 4.0)
LEG_POSTURE = 0.07  # share of the posture's weight on leg joints, which the feet mostly decide
SOLE = 0.33  # share of a foot's weight on its orientation


class Controller:
    """Realises a reference's CoP, CoM height, heading and foot paths, for any robot.

    Each of those is a task: rows that take `q̈` to an acceleration, and the value wanted for it.
    The CoM has no horizontal feedback here, since a plan starts from the measured CoM and its CoP
    already steers the capture point.
    """

    def __init__(self, robot: Robot, friction: float) -> None:
        self._robot, self._friction = robot, friction
        self._dynamics = Dynamics(robot)
        self._programs: dict[bytes, tuple[InverseDynamics, Array]] = {}
        self._pace = math.sqrt(robot.gravity / robot.leg_length)
        self._flat = [index for index, foot in enumerate(robot.feet) if foot.flat]
        joints = len(robot.joint_names)
        self._legs = np.isin(range(joints), [j for foot in robot.feet for j in foot.joints])

        # Rows: the joints, six for each foot, then three for the CoM, two for the CoP and three
        # for the trunk.
        self._joints, self._feet = slice(joints), slice(joints, joints + 6 * len(robot.feet))
        self._tasks = np.zeros((self._feet.stop + 8 * robot.floating, robot.nv))
        self._tasks[self._joints, -joints:] = np.eye(joints)
        if robot.floating:
            self._tasks[-3:, 3:6] = np.eye(3)
        self._targets = np.zeros(len(self._tasks))

    def torques(self, state: State, reference: Reference) -> Array:
        robot, dynamics = self._robot, self._dynamics.update(state)
        error = robot.standing - state.positions
        self._targets[self._joints] = self._servo(POSTURE, error, -state.velocities)
        self._follow_feet(reference)
        if robot.floating:
            self._follow_pendulum(reference)
            self._level_trunk(state, reference)
        key = reference.contacts.tobytes()
        if key not in self._programs:
            program = InverseDynamics(robot, reference.contacts, self._friction)
            self._programs[key] = program, self._weights(reference.contacts)
        program, weights = self._programs[key]
        # Only in the legs: made up for from noisy velocities, friction would shake a finger.
        losses = robot.losses(state.velocities) * self._legs
        tasks, targets = self._tasks * weights[:, None], self._targets * weights
        return program.torques(state, dynamics, tasks, targets, losses)

    def _servo(self, task: Task, error: Array | float, rate_error: Array) -> Array:
        """Return the critically damped acceleration that removes an error."""
        frequency = task.speed * self._pace
        return frequency**2 * error + 2 * frequency * rate_error

    def _follow_feet(self, reference: Reference) -> None:
        dynamics = self._dynamics
        twists = dynamics.foot_twists
        wanted = np.zeros_like(twists)
        wanted[:, :3] = reference.foot_accelerations + self._servo(
            SWING,
            reference.foot_positions - dynamics.foot_positions,
            reference.foot_velocities - twists[:, :3],
        )
        for foot in self._flat:
            level = pin.rpy.rpyToMatrix(0, 0, reference.foot_headings[foot])
            error = pin.log3(level @ dynamics.foot_rotations[foot].T)
            turning = np.array([0, 0, reference.foot_turnings[foot]])
            wanted[foot, 3:] = self._servo(SWING, error, turning - twists[foot, 3:])
        wanted[reference.contacts] = self._servo(STANCE, 0.0, -twists[reference.contacts])
        tasks = self._tasks[self._feet].reshape(dynamics.foot_jacobians.shape)
        tasks[:], targets = dynamics.foot_jacobians, wanted - dynamics.foot_drift
        for foot in self._flat:  # into the sole's axes, where roll has a row of its own
            tasks[foot, 3:] = dynamics.foot_rotations[foot].T @ tasks[foot, 3:]
            targets[foot, 3:] = targets[foot, 3:] @ dynamics.foot_rotations[foot]
        self._targets[self._feet] = targets.ravel()

    def _follow_pendulum(self, reference: Reference) -> None:
        mass, gravity, dynamics = self._robot.mass, self._robot.gravity, self._dynamics
        rows, drift = dynamics.centroidal_map / mass, dynamics.centroidal_drift / mass
        rise = reference.com_acceleration[2] + self._servo(
            HEIGHT,
            reference.com[2] - dynamics.com[2],
            reference.com_velocity[2] - dynamics.com_velocity[2],
        )
        rise = min(max(rise, -0.7 * gravity), gravity)
        # As in the pendulum, the ground pushes along the line from the CoP to the CoM...
        pendulum, height = dynamics.com - reference.cop, reference.com[2] - reference.cop[2]
        acceleration = pendulum * ((gravity + rise) / height)
        acceleration[2] = rise
        self._tasks[-8:-5], self._targets[-8:-5] = rows[:3], acceleration - drift[:3]
        # ...and has no moment about the CoP, whatever the limbs' momentum does.
        lever = pin.skew(pendulum)[:2]
        drift[2] += gravity
        self._tasks[-5:-3] = (rows[3:5] + lever @ rows[:3]) / height
        self._targets[-5:-3] = (drift[3:5] + lever @ drift[:3]) / -height

    def _level_trunk(self, state: State, reference: Reference) -> None:
        rotation = pin.Quaternion(state.base_pose[3:]).matrix()
        level = pin.rpy.rpyToMatrix(0, 0, reference.heading) @ self._robot.upright
        turning = reference.turning * rotation[2] - state.base_twist[3:]
        self._targets[-3:] = self._servo(TRUNK, pin.log3(rotation.T @ level), turning)

    def _weights(self, contacts: Mask) -> Array:
        robot, leg = self._robot, self._robot.leg_length
        weights = [*(POSTURE.weight * leg * np.where(self._legs, LEG_POSTURE, 1))]
        for foot, stands in zip(robot.feet, contacts, strict=True):
            weight = (STANCE if stands else SWING).weight
            sole = weight * leg * SOLE * foot.flat
            weights += [weight] * 3 + [sole * rolls(foot), sole, sole]
        if robot.floating:
            weights += [PENDULUM.weight] * 2 + [HEIGHT.weight] + [COP.weight] * 2
            weights += [TRUNK.weight * leg] * 3
        return np.array(weights)
