"""Runs the checks, from the most basic on.

Each check assumes that those before it pass. When one finds a fault, its cure is applied and the
data are read again, so the fault's consequences vanish and a second cause still shows.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from legged_dynamics.diagnosis.checks import feet, imu, joints, stamps, topics
from legged_dynamics.diagnosis.checks.blocks import Blocks
from legged_dynamics.diagnosis.checks.findings import TOO_SHORT, Fault, Findings, Results
from legged_dynamics.diagnosis.checks.forces import balance_of_forces
from legged_dynamics.diagnosis.checks.frozen import frozen_values
from legged_dynamics.diagnosis.checks.inertias import inertias
from legged_dynamics.diagnosis.checks.motion import Motion
from legged_dynamics.diagnosis.checks.names import joint_names
from legged_dynamics.diagnosis.checks.signals import Heard, Signals
from legged_dynamics.diagnosis.checks.traffic import Traffic
from legged_dynamics.diagnosis.excerpt import Excerpt
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.sensing.drivers import wired
from legged_dynamics.sensing.sensors import Sensors

SHORTEST = 0.5  # s of complete samples
SLOWEST = 0.035  # s between joint samples
MOST_CURES = 12


class Checker:
    """Give it the messages that a `Pipeline` would get, then ask for the `findings`."""

    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        parameters = wired(robot, parameters)
        self.topics = Sensors(robot, parameters, lambda sample: None).topics
        self._robot, self._parameters = robot, parameters
        self._excerpt = Excerpt()
        self._traffic: dict[str, Traffic] = {}

    def receive(self, topic: str, data: bytes, arrival: int) -> None:
        if topic not in self._traffic:
            self._traffic[topic] = Traffic(arrival, arrival)
        self._traffic[topic].add(data, arrival)
        self._excerpt.receive(topic, data, arrival)

    def findings(self, available: Mapping[str, str] | None = None, end: int = 0) -> Findings:
        """Return the faults, and what could not be tested.

        `available` holds every topic of the robot with its type, named as a parameter would name
        it. `end` is the time until which messages were awaited, if that is past the last one.
        """
        end = max([end, *(traffic.last for traffic in self._traffic.values())])
        heard = Heard(self._excerpt.messages, self._traffic, available or {}, end)
        robot, parameters = self._robot, self._parameters
        faults: list[Fault] = []
        for _ in range(MOST_CURES):
            found, untested = _first_faults(Signals(robot, parameters, heard))
            known = [(fault.kind, fault.subject, *fault.cure) for fault in faults]
            new = [
                fault for fault in found if (fault.kind, fault.subject, *fault.cure) not in known
            ]
            faults += new
            cure = Findings(new, []).cure
            if not (new and all(fault.cure for fault in new)) or self._needs_other_topics(cure):
                break
            parameters = updated(parameters, cure)
            if any(name.startswith(('payload.', 'mass_scale')) for name in cure):
                robot = Robot(robot.description, parameters)
        if found:
            untested.append('All that builds on the faults above. Cure them, and check again.')
        if not self._excerpt.whole:
            untested.append('Values between the short clips that were sampled from the data.')
        if impossible := list(inertias(self._robot)):  # which would account for these
            faults = [fault for fault in faults if fault.subject != 'robot']
            untested.append('Mass and CoM, until the inertias are corrected.')
        return Findings(faults + impossible, untested)

    def _needs_other_topics(self, cure: Mapping[str, object]) -> bool:
        names = [value for name, value in cure.items() if name.endswith('topic') and value]
        return any(name not in self.topics for name in names)


def _first_faults(signals: Signals) -> tuple[list[Fault], list[str]]:
    """Return the faults of the first check that finds any, and what went untested up to it."""
    untested: list[str] = []
    for check in _checks(signals):
        results = list(check)
        untested += [result for result in results if isinstance(result, str)]
        if faults := [result for result in results if isinstance(result, Fault)]:
            return faults, untested
    return [], untested


def _checks(signals: Signals) -> Iterator[Results]:
    yield topics.missing_topics(signals)
    yield topics.silent_topics(signals)
    yield stamps.zero_stamps(signals)
    yield topics.slow_topics(signals)
    yield stamps.skewed_stamps(signals)
    yield topics.unreadable_topics(signals)
    yield joint_names(signals)
    yield feet.wrench_frames(signals)
    if len(signals.time) > 1 and np.median(np.diff(signals.time)) > SLOWEST:
        yield iter(['Every value: the joints come too slowly to follow the motion.'])
        return
    if Blocks(signals).seconds < SHORTEST:
        yield iter([TOO_SHORT])
        return
    yield topics.missing_efforts(signals)
    yield joints.position_units(signals)
    yield frozen_values(signals)
    yield joints.position_ranges(signals)
    yield joints.velocities(signals)
    motion = Motion(signals)
    if signals.robot.floating:
        yield imu.accelerometer(motion)
        yield imu.orientation(motion)
        yield imu.gyroscope(motion)
        yield imu.mounting(motion)
    yield feet.pulling_feet(motion)
    yield feet.one_axis_sensors(motion)
    yield balance_of_forces(motion)
