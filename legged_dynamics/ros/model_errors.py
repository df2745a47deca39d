"""The topic `dynamics/model_errors`."""

from rclpy.serialization import serialize_message

from legged_dynamics.diagnosis.model_errors import ModelErrors
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.ros.diagnostics import DIAGNOSTICS, diagnostic_array
from legged_dynamics.ros.dynamics_messages import Output
from legged_dynamics.sensing.wire import SECOND

PERIOD = SECOND // 4  # between two messages
PAUSE = SECOND  # after a longer one, such as a time with no subscriber, the measures start afresh


def model_errors_output(robot: Robot) -> Output:
    """Return a writer that builds nothing until it is first called."""
    errors: ModelErrors | None = None
    seen = sent = 0

    def write(estimate: Estimate) -> bytes | None:
        nonlocal errors, seen, sent
        stamp = estimate.stamp
        if errors is None or not 0 < stamp - seen <= PAUSE:
            errors, sent = ModelErrors(robot), stamp
        seen = stamp
        if errors.update(estimate) and stamp - sent >= PERIOD:
            sent = stamp
            return bytes(serialize_message(diagnostic_array(stamp, errors.statuses())))
        return None

    return Output(DIAGNOSTICS, write)
