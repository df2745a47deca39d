"""What a simulated robot is asked to do, and whether it did."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import pinocchio as pin

from legged_dynamics.model import Robot
from legged_dynamics.parameters.simulator import STAGES
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.world import SimulationError, Truth

LEAST_HEIGHT = 0.6  # of the standing CoM's, over the lowest foot
GREATEST_TILT = math.radians(45)
GREATEST_HEADING_ERROR = math.radians(15)
CHECKED = SECOND // 20  # how often the path is


@dataclass(frozen=True)
class Stage:
    """One command, held for a time."""

    duration: float  # s
    velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)  # forward, left (m/s), turning (rad/s)
    push: tuple[float, float] | None = None  # at its start: impulse over mass, forward and left
    name: str = ''


def course(robot: Robot, names: Sequence[str] = STAGES) -> list[Stage]:
    """Return the named stages, with speeds that scale with the robot as its pendulum does."""
    unit = math.sqrt(robot.gravity * robot.leg_length)
    speed = unit * (0.07 if len(robot.feet) <= 2 else 0.15)
    walk, turn = (speed, 0.0, 0.0), (speed / 2, 0.0, speed / robot.leg_length)
    stages = [
        Stage(1.0, name='stand'),
        Stage(4.0, walk, name='forward'),
        Stage(3.0, turn, name='turn'),
        Stage(3.0, walk, push=(0.0, 0.8 * speed), name='push'),
        Stage(3.0, name='stop'),
    ]
    return [stages[STAGES.index(name)] for name in names]


def check_upright(robot: Robot, truth: Truth) -> None:
    """Raise if the robot has fallen."""
    height = truth.com[2] - truth.foot_positions[:, 2].min()
    level = pin.Quaternion(truth.state.base_pose[3:]).matrix()[2] @ robot.upright[2]
    if height < LEAST_HEIGHT * robot.com_height or level < math.cos(GREATEST_TILT):
        raise SimulationError(f'{robot.name} fell at {truth.stamp / SECOND:.2f} s.')


class CommandedPath:
    """Where the commands lead, and how far from there the robot truly is.

    A robot takes a few steps to follow a change of command, so it may be anywhere that the path
    has lately been. It has strayed when it is off by half a leg plus a tenth of the way so far.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, self._stamp = robot, 0
        self._position, self._heading, self._walked = 0j, 0.0, 0.0
        lag = 7 * math.sqrt(robot.leg_length / robot.gravity)
        self._lately: deque[tuple[complex, float]] = deque(maxlen=round(lag * SECOND / CHECKED))
        self.distance = 0.0  # m
        self.heading_error = 0.0  # rad

    def check(self, stage: Stage, truth: Truth) -> None:
        """Follow a stage's command up to the truth's stamp, and raise if the robot has strayed."""
        robot, pose, elapsed = self._robot, truth.state.base_pose, truth.stamp - self._stamp
        toes = self._heading + robot.heading
        move = complex(*stage.velocity[:2]) * cmath.rect(elapsed / SECOND, toes)
        self._position, self._walked = self._position + move, self._walked + abs(move)
        self._heading += stage.velocity[2] * elapsed / SECOND
        self._stamp = truth.stamp
        if truth.stamp % CHECKED >= elapsed:
            return
        self._lately.append((self._position, self._heading))
        forward = complex(*pin.Quaternion(pose[3:]).matrix()[:2] @ robot.upright[0])
        self.distance = min(abs(complex(*pose[:2]) - place) for place, _ in self._lately)
        self.heading_error = min(
            abs(cmath.phase(forward / cmath.rect(1, heading))) for _, heading in self._lately
        )
        allowed = robot.leg_length / 2 + self._walked / 10
        if self.distance > allowed or self.heading_error > GREATEST_HEADING_ERROR:
            raise SimulationError(
                f'{robot.name} strayed at {truth.stamp / SECOND:.2f} s: it is {self.distance:.2f} '
                f'm and {math.degrees(self.heading_error):.0f}° off the commanded path.'
            )
