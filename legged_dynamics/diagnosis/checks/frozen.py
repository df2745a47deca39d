"""Values that stay exactly the same while they should change.

A constant alone proves nothing: a simulator or a coarse encoder at rest gives one too.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.signals import Signals

LONGEST = 0.6  # s for which a live value may repeat
LONGEST_ZERO = 3.0  # s: a swing's zero force is real
MOVING = 0.05  # rad: the range of a joint that clearly moves
RESTLESS = 0.5  # the share of samples at which a noisy value changes


def frozen_values(signals: Signals) -> Results:
    yield from _joints(signals)
    sensors = signals.sensors
    feet = signals.loads if signals.wrenches is None else signals.wrenches
    if feet is not None:
        for index, foot in enumerate(signals.robot.feet):
            topic, leg = sensors.wrenches[index].topic, list(foot.joints)
            if seconds := _frozen(signals, feet, index, range(feet.shape[1]), leg):
                what = f"The wrench of '{foot.name}' on {topic}"
                yield _fault(foot.name, what, seconds, signals.without(topic))
    if signals.turning is not None:
        fields = [x for x in (signals.turning, signals.acceleration) if x is not None]
        topic, values = sensors.imu.topic, np.hstack(fields)[:, None]
        if seconds := _frozen(signals, values, 0, [], signals.leg_joints):
            yield _fault(topic, f'The reading on {topic}', seconds, signals.without(topic))


def _joints(signals: Signals) -> Iterator[Fault]:
    """Report the most basic field that is frozen: for all joints, or else for each."""
    legs, names = signals.leg_joints, signals.robot.joint_names
    for field, values, cure in (
        ('position', signals.positions, {}),
        ('velocity', signals.velocities, {'joints.use_velocities': False}),
        ('effort', signals.efforts, signals.without_efforts()),
    ):
        if values is None:
            continue
        if seconds := _all_frozen(signals, values[:, legs], field):
            yield _fault('joints', f"Every leg joint's {field}", seconds, cure)
            return
        # An unreported joint and an unpowered one both read zero throughout.
        driven = signals.measured_efforts & np.isfinite(signals.robot.effort_limits)
        driven &= field == 'effort'
        live = [joint for joint in legs if driven[joint] or np.nan_to_num(values[:, joint]).any()]
        found = {}
        for joint in live:
            moved = [] if field == 'position' else [joint]
            if seconds := _frozen(signals, values, joint, live, moved, 0.75):
                found[names[joint]] = seconds
        for name, seconds in found.items():
            yield _fault(name, f"The {field} of '{name}'", seconds, cure)
        if found:
            return


def _all_frozen(signals: Signals, values: Array, field: str) -> float:
    if field != 'position':
        return _frozen(signals, values[:, None], 0, [], signals.leg_joints)
    # With the positions gone, only another sensor can tell that the robot moves.
    for span, seconds in _repeats(signals.time, values):
        if signals.velocities is not None and np.ptp(signals.velocities[span], axis=0).max() > 1:
            return seconds
        if signals.wrenches is not None:
            shifts = np.ptp(np.linalg.norm(signals.wrenches[span, :, :3], axis=2), axis=0)
            if shifts.min() > 0.8 * signals.robot.weight / len(shifts):
                return seconds
        if signals.velocities is not None and abs(signals.velocities[span]).min(0).max() > 0.3:
            return seconds
    return 0.0


def _frozen(
    signals: Signals,
    values: Array,
    index: int,
    peers: Sequence[int],
    joints: Sequence[int],
    quorum: float = 1.0,
) -> float:
    """Return how long a channel repeats while some joints move, or while its peers are noisy."""
    others = [peer for peer in peers if peer != index]
    for span, seconds in _repeats(signals.time, values[:, index]):
        zero = not values[span.start, index].any()
        if zero and seconds < min(LONGEST_ZERO, 0.9 * np.ptp(signals.time)):
            continue
        if joints and np.ptp(signals.positions[span][:, joints], axis=0).max() > MOVING:
            return seconds
        restless = [_changes(values[span, other]).mean() > RESTLESS for other in others]
        if restless and np.mean(restless) >= quorum and not zero:
            return seconds
    return 0.0


def _changes(values: Array) -> Mask:
    return np.asarray((values[1:] != values[:-1]).reshape(len(values) - 1, -1).any(axis=1))


def _repeats(time: Array, values: Array) -> Iterator[tuple[slice, float]]:
    """Yield each long run of one value, and its seconds without the gaps between clips."""
    elapsed = np.concatenate(([0.0], np.cumsum(np.clip(np.diff(time), 0.0, LONGEST / 6))))
    edges = np.concatenate(([0], np.flatnonzero(_changes(values)) + 1, [len(values)]))
    lengths = elapsed[edges[1:] - 1] - elapsed[edges[:-1]]
    for run in np.flatnonzero(lengths > LONGEST):
        yield slice(edges[run], edges[run + 1]), float(lengths[run])


def _fault(subject: str, what: str, seconds: float, cure: Mapping[str, object]) -> Fault:
    evidence = f'{what} stays exactly the same for {seconds:.1f} s, while other readings change.'
    return Fault('frozen_value', subject, evidence, 'Check its cable and its driver.', cure)
