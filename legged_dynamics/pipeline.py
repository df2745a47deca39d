"""Sensing, checks and estimation joined: the one path for topics, bags and simulations."""

from collections.abc import Callable, Iterable

from legged_dynamics.diagnosis.monitor import Monitor
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.estimation.estimator import Estimator
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.drivers import wired
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.sensors import Sensors
from legged_dynamics.sensing.wire import Record
from legged_dynamics.status import Status


class Pipeline:
    """Serialised messages go in, and `on_estimate` is called for each sound joint sample.

    While the base's own input is stale, or a check finds the joints or the IMU wrong, there is no
    estimate, and `on_stale` is called instead.
    """

    def __init__(
        self,
        robot: Robot,
        parameters: Parameters,
        on_estimate: Callable[[Estimate], None],
        on_stale: Callable[[Sample], None] = lambda sample: None,
    ) -> None:
        parameters = wired(robot, parameters)
        self.sensors = Sensors(robot, parameters, self._answer)
        self.topics = self.sensors.topics  # those to listen to, each with its type
        self._estimator, self._monitor = Estimator(robot, parameters), Monitor(robot, parameters)
        self._on_estimate, self._on_stale = on_estimate, on_stale
        self._arrival = 0

    def receive(self, topic: str, data: bytes, arrival: int) -> None:
        """Take in a message of one of `topics`, with the time in ns at which it arrived."""
        self._arrival = arrival
        self.sensors.receive(topic, data, arrival)

    def receive_all(self, records: Iterable[Record]) -> None:
        """Do as `receive` for each, a stage at a time, so that the CPU's caches hold its code."""
        samples: list[Sample] = []
        self.sensors.on_sample = samples.append
        try:
            for topic, data, arrival in records:
                self.receive(topic, data, arrival)
        finally:
            self.sensors.on_sample = self._answer
        for sample in samples:
            self._answer(sample)

    def flush(self) -> None:
        """Answer a sample that is still waiting for an input, as at the end of a bag."""
        self.sensors.flush()

    def health(self, now: int | None = None) -> list[Status]:
        """Report on inputs, sources and checks at an arrival time, by default the last."""
        inputs = self.sensors.health(now or self._arrival)
        return [*inputs, self._estimator.sources.status(), *self._monitor.statuses()]

    def _answer(self, sample: Sample) -> None:
        estimator, monitor = self._estimator, self._monitor
        estimate = estimator.update(sample)
        if estimate is None:
            self._on_stale(sample)
            return
        monitor.screen(estimate)
        estimator.sources.distrust = monitor.distrust
        if monitor.halted:
            self._on_stale(sample)
        else:
            self._on_estimate(estimate)
        if estimator.correct(estimate):
            monitor.review(estimate)
