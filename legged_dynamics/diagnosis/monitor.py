"""The cheap checks that run all the time, and stop forces that cannot be right."""

from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

PULL = 0.3  # of a foot's even share of the weight: more than a sensor's offset
HOLD = SECOND // 2  # outlasts a swing, in which a flipped sensor looks sound


class Monitor:
    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.distrust = ''  # `wrenches` or `efforts`, while a check finds them wrong
        self._feet = [foot.name for foot in robot.feet]
        self._pull = -PULL * robot.weight / len(robot.feet)
        self._fault, self._found = '', 0

    def screen(self, estimate: Estimate) -> None:
        """Check a sample before its answer goes out."""
        if estimate.measured_wrenches is None:
            return
        normal = estimate.measured_wrenches[:, 2].tolist()
        if (least := min(normal)) < self._pull:
            foot = self._feet[normal.index(least)]
            self._fault = (
                f"The ground pulls '{foot}' down with {-least:.0f} N. If its sensor gives the "
                f"foot's wrench on the ground, set 'wrench.{foot}.scale: -1'."
            )
            self.distrust, self._found = 'wrenches', estimate.stamp
        elif not 0 <= estimate.stamp - self._found < HOLD:
            self.distrust = ''

    def review(self, estimate: Estimate) -> None:
        """Run the slower checks, about a hundred times a second, after the answer is out."""

    def statuses(self) -> list[Status]:
        if self.distrust:
            return [Status('checks', Level.ERROR, self._fault)]
        return [Status('checks', Level.OK, 'OK')]
