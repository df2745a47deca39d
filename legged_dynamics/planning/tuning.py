"""The planner's parameters, with every default worked out from the robot's size."""

import math
from itertools import permutations

import pinocchio as pin

from legged_dynamics.errors import ConfigError
from legged_dynamics.model import Dynamics, Robot
from legged_dynamics.parameters.planner import PlannerParameters
from legged_dynamics.planning.gait import Gait, choose_gait


class Tuning:
    """Lengths are in m and times in s. Horizontal vectors are in the heading's axes."""

    def __init__(self, robot: Robot, parameters: PlannerParameters) -> None:
        leg = self.leg_length = robot.leg_length
        self.names = [foot.name for foot in robot.feet]
        self.gravity = robot.gravity
        self.upright = pin.Quaternion(robot.upright).coeffs().tolist()
        self.period, self.adapts = parameters.period, parameters.adapt_footholds
        self.flat = all(foot.flat for foot in robot.feet)
        self.stands = self.flat or len(robot.feet) > 2  # else it stays up only by stepping
        # Half the length and half the width of each sole.
        self.soles = [complex(*foot.size) / 2 for foot in robot.feet]
        sole = max(self.soles, key=abs)

        self.height = parameters.height or max(robot.com_height, 0.1 * leg)
        highest = robot.com_height + 0.5 * leg
        if robot.floating and not 0.4 * robot.com_height <= self.height <= highest:
            raise ConfigError(
                f"'planner.height' is {self.height:g} m, which the legs cannot hold. The robot "
                f'stands with its CoM at {robot.com_height:.2f} m.'
            )
        self.time_constant = math.sqrt(self.height / robot.gravity)
        # What happens this far ahead hardly moves the capture point now, so may still change.
        self.lead = 3.0 * self.time_constant
        self.horizon = max(parameters.horizon, 1.5 * self.lead)
        self.margin = _or(parameters.margin, min(0.025 * leg, 0.5 * sole.imag or leg))
        self.step_height = _or(parameters.step_height, (0.06 if self.flat else 0.13) * leg)
        self.reach = parameters.reach or (0.3 if self.flat else 0.4) * leg

        # The least distance between the centres of two feet, ahead and sideways.
        radius = max(foot.radius for foot in robot.feet)
        self.clearance = 2 * sole + (2 * radius + 0.02 * leg) * (1 + 1j)
        self.places = self._places(robot, parameters.step_width)
        self.room = self._room()
        self.gait = Gait('stand')
        if robot.floating:
            self.gait = choose_gait(parameters, self.places, self.flat, self.time_constant)

    def _places(self, robot: Robot, width: float | None) -> list[complex]:
        """Return where the feet stand, about their centre."""
        feet = Dynamics(robot, robot.standing_state()).foot_positions
        places = [complex(x, y) for x, y, _ in (feet - feet.mean(axis=0)).tolist()]
        standing = 2 * sum(abs(place.imag) for place in places) / len(places)
        if width and width < self.clearance.imag:
            raise ConfigError(
                f"'planner.step_width' must be {self.clearance.imag:.3f} m or more, or the feet "
                'touch.'
            )
        width = width or max(standing, self.clearance.imag + 0.06 * self.leg_length)
        scale = width / standing if standing > 1e-3 * self.leg_length else 1.0
        return [complex(place.real, place.imag * scale) for place in places]

    def _room(self) -> complex:
        """Return how far a foot may go ahead, and inwards, before it meets another."""
        ahead = inwards = 10 * self.leg_length
        for one, other in permutations(self.places, 2):
            apart = one - other
            if one.imag > 0 > other.imag:
                inwards = min(inwards, apart.imag - self.clearance.imag)
            elif apart.real > abs(apart.imag):
                ahead = min(ahead, apart.real - self.clearance.real)
        return complex(max(ahead, 0.0), max(inwards, 0.0))


def _or(value: float | None, default: float) -> float:
    return default if value is None else value
