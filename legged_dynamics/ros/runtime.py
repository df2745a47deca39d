"""What every node shares: start-up, the wait between messages, housekeeping and a clean exit."""

import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from legged_dynamics.errors import ConfigError, LeggedDynamicsError
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.ros.diagnostics import Diagnostics
from legged_dynamics.ros.settings import Settings, split_arguments
from legged_dynamics.ros.transport import Inlet, Outlet, Waiter, calm_middleware
from legged_dynamics.sensing.wire import SECOND, STRING, Template
from legged_dynamics.status import Level, Status

if TYPE_CHECKING:
    from legged_dynamics.model import Robot

# Services, `/clock`, diagnostics and Ctrl-C are seen to this often.
HOUSEKEEPING = SECOND // 10


class Runtime:
    """A node that its owner drives: call `wait`, take what has come, publish, and repeat."""

    def __init__(self, name: str, options: Sequence[tuple[str, str]]) -> None:
        with _refusals('Bad ROS arguments'):
            self.node = rclpy.create_node(name)
        self.settings = Settings(self.node, options)
        self.health: Callable[[], Sequence[Status]] = list
        self.stopping = False
        self._diagnostics = Diagnostics(self.node)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._waiter = Waiter(self.node)
        self._due = 0

    @property
    def parameters(self) -> Parameters:
        return self.settings.parameters

    def subscribe(self, type: str, topic: str, **qos: Any) -> Inlet:
        with _refusals(f"The topic '{topic}' cannot be used"):
            return Inlet(self.node, type, topic, **qos)

    def advertise(self, type: str, topic: str, **qos: Any) -> Outlet:
        with _refusals(f"The topic '{topic}' cannot be used"):
            return Outlet(self.node, type, topic, **qos)

    def wait(self, inlets: Sequence[Inlet], timeout: int = HOUSEKEEPING) -> None:
        """Return when an inlet has a message, or within `timeout` ns. Raises on Ctrl-C."""
        now = time.monotonic_ns()
        if now >= self._due:
            self._keep_house(now)
        if self.stopping:
            raise KeyboardInterrupt
        self._waiter.wait(inlets, max(0, min(timeout, self._due - now)))

    def stop(self, *_: object) -> None:
        """Make the next `wait` raise. Further signals, such as launch's second, are ignored."""
        self.stopping = True
        _on_signals(signal.SIG_IGN)

    def description(self) -> str:
        """Wait for the latched `robot_description` topic, and return its text."""
        inlet = self.subscribe(STRING, 'robot_description', latched=True)
        waiting = f"Waiting for {inlet.topic}. Publish it, or set the parameter 'urdf'."
        health, self.health = self.health, lambda: [Status('robot', Level.WARN, waiting)]
        while (taken := inlet.take()) is None:
            self.wait([inlet])
        self.health = health
        return Template(STRING, like=taken[0]).texts[0]

    def robot(self) -> 'Robot':
        """Load the robot from the parameters or, failing those, from `robot_description`."""
        from legged_dynamics.model import load_robot  # slow, so best done during discovery

        parameters = self.parameters
        if not parameters.urdf and not parameters.robot_description:
            parameters = updated(parameters, {'robot_description': self.description()})
        return load_robot(parameters)

    def _keep_house(self, now: int) -> None:
        if not self._due:
            gc.freeze()  # what start-up made is never garbage, so need not be scanned
            gc.set_threshold(2000)
        self._due = now + HOUSEKEEPING
        if self.node.get_clock().ros_time_is_active or self._waiter.has_requests():
            self._executor.spin_once(timeout_sec=0)
        self._diagnostics.report(self.health(), now)


@contextmanager
def started(name: str, arguments: Sequence[str] = ()) -> Iterator[Runtime]:
    """Start a node from ROS arguments. SIGINT and SIGTERM then raise from its next `wait`."""
    rest, options = split_arguments(arguments)
    with _refusals('Bad ROS arguments'):
        rclpy.init(args=rest, signal_handler_options=SignalHandlerOptions.NO)
    try:
        calm_middleware()
        runtime = Runtime(name, options)
        handlers = _on_signals(runtime.stop)
        try:
            yield runtime
        finally:
            runtime.node.destroy_node()
            gc.unfreeze()
            if not runtime.stopping:  # a command that goes on can still be interrupted
                for number, handler in handlers.items():
                    signal.signal(number, handler)
    finally:
        rclpy.shutdown()


def run_node(name: str, body: Callable[[Runtime], int | None]) -> int:
    """Run a node's body as this process's main, and return its exit code."""
    try:
        with started(name, sys.argv) as runtime:
            return body(runtime) or 0
    except KeyboardInterrupt:
        return 0
    except LeggedDynamicsError as error:
        print(f'{name}: {error}', file=sys.stderr)
        return 2


def _on_signals(handler: Any) -> dict[int, Any]:
    """Handle SIGINT and SIGTERM, and return their handlers until now."""
    return {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}


@contextmanager
def _refusals(subject: str) -> Iterator[None]:
    """Turn what ROS raises on a name or an argument into one line of ours."""
    try:
        yield
    except (NameValidationException, RuntimeError, ValueError) as error:
        reason = str(error).splitlines()[0].split(', at ')[0].rstrip(':')
        raise ConfigError(f'{subject}: {reason}.') from None
