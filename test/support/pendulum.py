"""A robot that is exactly the pendulum and follows its plans, and checks of any plan."""

import math
from functools import cache

import numpy as np
from scipy.linalg import expm
from scipy.optimize import nnls
from support import robots

from legged_dynamics.estimation.bodies import Bodies
from legged_dynamics.model import Dynamics, load_robot
from legged_dynamics.parameters import load_parameters, updated
from legged_dynamics.planning import Planner

SECOND, TICK = 10**9, 20_000_000


@cache
def robot(name):
    """Return a shipped robot, or `hexapod`, which is made here."""
    if name != 'hexapod':
        return robots.robot(name)
    inertial = (
        '<inertial><mass value="{}"/>'
        '<inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>'
    )
    parts, feet = [f'<link name="body">{inertial.format(4)}</link>'], []
    for leg, (x, y) in enumerate((x, y) for x in (0.3, 0, -0.3) for y in (0.15, -0.15)):
        joints = [('hip', f'{x} {y} 0', '1 0 0'), ('thigh', '0 0 0', '0 1 0')]
        joints += [('shin', '0 0 -0.15', '0 1 0'), ('foot', '0 0 -0.15', None)]
        parent = 'body'
        for part, origin, axis in joints:
            link = f'{part}_{leg}'
            limit = f'<axis xyz="{axis}"/><limit lower="-2" upper="2" effort="20" velocity="20"/>'
            parts.append(
                f'<link name="{link}">{inertial.format(0.1)}</link>'
                f'<joint name="to_{link}" type="{"revolute" if axis else "fixed"}">'
                f'<parent link="{parent}"/><child link="{link}"/><origin xyz="{origin}"/>'
                f'{limit if axis else ""}</joint>'
            )
            parent = link
        feet.append(parent)
    urdf = f'<robot name="hexapod">{"".join(parts)}</robot>'
    return load_robot(load_parameters(None, {'robot_description': urdf, 'feet': feet}))


def settings(**values):
    return updated(load_parameters(), {f'planner.{name}': value for name, value in values.items()})


def advance(com, velocity, first, second, frequency, duration):
    """Integrate the pendulum while its CoP goes from one point to another at a steady rate."""
    system = np.diag([1.0, 0.0, 1.0], 1)
    system[1] = frequency**2, 0, -(frequency**2), 0
    state = np.array([com, velocity, first, (second - first) / duration])
    return (expm(system * duration) @ state)[:2]


class PendulumRobot:
    """Only the CoP moves its CoM. Its feet go where they are sent, but not into the ground."""

    def __init__(self, name, place=(0.0, 0.0), heading=0.0, **values):
        self.robot = robot(name)
        self.planner = Planner(self.robot, settings(**values))
        dynamics = Dynamics(self.robot, self.robot.standing_state())
        cos, sin = math.cos(heading), math.sin(heading)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        self.com = dynamics.com @ turn + [*place, 0]
        self.feet = dynamics.foot_positions @ turn + [*place, 0]
        self.velocity, self.heading = np.zeros(2), heading
        self.headings = np.full(len(self.feet), heading)
        self.contacts = np.ones(len(self.feet), bool)
        self.floor = np.zeros(len(self.feet))  # the ground's height under each foot
        self.stamp = 100 * SECOND

    @property
    def fallen(self):
        return np.linalg.norm(self.com[:2] - self.feet[:, :2].mean(axis=0)) > self.robot.leg_length

    def bodies(self):
        rows = 2 + len(self.feet)
        poses, twists, wrenches = np.zeros((rows, 7)), np.zeros((rows, 6)), np.zeros((rows, 6))
        halves = np.r_[self.heading, self.heading, self.headings] / 2
        poses[:2, :3], poses[2:, :3] = self.com, self.feet
        poses[:, 5], poses[:, 6] = np.sin(halves), np.cos(halves)
        twists[:2, :2], wrenches[2:, 2] = self.velocity, self.contacts * self.robot.weight
        return Bodies(self.stamp, poses, twists, wrenches)

    def follow(self, trajectory):
        """Do as a plan says for one tick."""
        knots = trajectory.times[trajectory.times < TICK].tolist()
        for start, end in zip(knots, [*knots[1:], TICK], strict=True):
            first, last = (trajectory.at(self.stamp + time) for time in (start, end))
            frequency = math.sqrt(self.robot.gravity / (last.com[2] - last.cop[2]))
            self.com[:2], self.velocity = advance(
                self.com[:2], self.velocity, first.cop[:2], last.cop[:2], frequency,
                (end - start) / SECOND,
            )  # fmt: skip
        self.stamp += TICK
        self.com[2], self.heading = last.com[2], last.heading
        self.feet, self.headings = last.foot_positions.copy(), last.foot_headings
        self.feet[:, 2] = np.maximum(self.feet[:, 2], self.floor)
        self.contacts = self.feet[:, 2] < self.floor + 1e-6

    def run(self, seconds, *command):
        """Yield each tick's plan before following it. A command is repeated."""
        for _ in range(round(seconds * SECOND / TICK)):
            if command:
                self.planner.command(*command)
            plan = self.planner.update(self.bodies())
            yield plan
            self.follow(plan.trajectory)

    def walk(self, seconds, *command):
        return list(self.run(seconds, *command))


def outside(point, robot, feet, headings, contacts):
    """Return how far a point is outside the hull of the feet that are down."""
    corners = [
        complex(*position[:2]) + complex(*corner[:2]) * np.exp(1j * heading) - complex(*point[:2])
        for foot, position, heading, down in zip(robot.feet, feet, headings, contacts, strict=True)
        for corner in foot.corners
        if down
    ]
    rows = [np.real(corners), np.imag(corners), np.full(len(corners), 10.0)]
    return nnls(np.array(rows), np.array([0, 0, 10.0]))[1]


def check(trajectory, robot):
    """Assert that a plan obeys the pendulum, stays in its support and ends capturable."""
    positions, velocities, accelerations = trajectory.motion.transpose(1, 0, 2, 3)
    assert np.isfinite(trajectory.motion).all()
    com, cop, velocity = positions[:, 0, :2], positions[:, 1, :2], velocities[:, 0, :2]
    frequency = math.sqrt(robot.gravity / (positions[0, 0, 2] - positions[0, 1, 2]))
    assert np.allclose(accelerations[:, 0, :2], frequency**2 * (com - cop), rtol=0, atol=1e-8)
    spans = np.diff(trajectory.times)[:, None] / SECOND
    assert (spans > 0).all()
    rate, x = np.diff(cop, axis=0) / spans, frequency * spans
    lean, speed = (com - cop)[:-1], (velocity[:-1] - rate) / frequency
    assert abs(cop[1:] + lean * np.cosh(x) + speed * np.sinh(x) - com[1:]).max() < 1e-5
    reached = rate + frequency * (lean * np.sinh(x) + speed * np.cosh(x))
    assert abs(reached - velocity[1:]).max() < 1e-4

    # The CoP is linear between points, so it is enough to look where it turns or a phase ends.
    contacts = trajectory.contacts
    turns = abs(np.diff(rate, axis=0)).max(axis=1) > 1e-4
    turns |= (contacts[1:-1] != contacts[:-2]).any(axis=1)
    for point in np.flatnonzero(np.r_[True, turns, True]):
        feet, down = positions[point, 2:], contacts[point] & contacts[max(point - 1, 0)]
        assert outside(cop[point], robot, feet, feet[:, 3], down) < 1e-5
    capture_point = com[-1] + velocity[-1] / frequency
    assert outside(capture_point, robot, feet, feet[:, 3], contacts[-1]) < 1e-5
    planted = contacts[1:] & contacts[:-1]
    assert abs(np.diff(positions[:, 2:, :2], axis=0)[planted]).max() < 1e-5
