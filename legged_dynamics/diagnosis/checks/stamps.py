"""Stamps that are zero, stuck, or on another clock than the joints'."""

import numpy as np

from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.parameters.sensors import InputParameters
from legged_dynamics.sensing.wire import SECOND

SKEW = 0.025  # s: more than transport explains
ODOMETRY_SKEW = 0.1  # s: it comes out of another estimator, and so later


def zero_stamps(signals: Signals) -> Results:
    for topic in _stamped(signals):
        stamps = signals.heard.times[topic][0]
        zero, stuck = np.mean(stamps == 0), len(stamps) > 10 * len(np.unique(stamps))
        if zero > 0.5 or stuck:
            what = 'are zero' if zero > 0.5 else 'do not advance'
            yield Fault(
                'zero_stamps',
                topic,
                f'The stamps on {topic} {what}, so it cannot be aligned with the other inputs.',
                'Stamp each message with the time of its measurement.',
                {f'{signals.streams[topic].key}.stamps': 'arrival'},
            )
        if topic == signals.sensors.trigger_topic and (zero > 0.5 or stuck):
            return


def skewed_stamps(signals: Signals) -> Results:
    """Compare each stamp with that of the joint message which arrived at the same time."""
    inputs, trigger = _stamped(signals), signals.sensors.trigger_topic
    if trigger not in inputs:
        return
    joint_stamps, joint_arrivals = signals.heard.times[trigger]
    leads, skewed = {}, []
    for topic, own in inputs.items():
        times = signals.heard.times[topic]
        # The joints may begin later, or end sooner.
        beside = (joint_arrivals[0] <= times[1]) & (times[1] <= joint_arrivals[-1])
        if topic in (trigger, signals.parameters.joints.effort_topic) or not beside.any():
            continue
        stamps, arrivals = times[:, beside]
        expected = np.interp(
            arrivals - joint_arrivals[0],
            joint_arrivals - joint_arrivals[0],
            joint_stamps - joint_stamps[0],
        )
        lead = (stamps - joint_stamps[0] - expected) / SECOND + own.time_offset
        leads[topic] = low, middle, high = np.percentile(lead, [20, 50, 80])
        most = ODOMETRY_SKEW if signals.streams[topic].key == 'odometry' else SKEW
        if abs(middle) > most + (high - low) / 2 or high - low > 4 * ODOMETRY_SKEW:
            skewed.append(topic)

    # When all the others agree with each other, it is the joints that are off.
    together = len(skewed) == len(leads) > 1 and np.ptp([x[1] for x in leads.values()]) < SKEW
    for topics in [skewed] if together else [[topic] for topic in skewed]:
        cure: dict[str, object] = {}
        for topic in topics:
            (low, middle, high), key = leads[topic], signals.streams[topic].key
            if high - low > 2 * SKEW:
                cure[f'{key}.stamps'] = 'arrival'
            else:
                cure[f'{key}.time_offset'] = round(float(inputs[topic].time_offset - middle), 4)
        subject, others = (trigger, 'the other inputs') if together else (topics[0], 'the joints')
        side = 'ahead of' if (middle > 0) != together else 'behind'
        evidence = f'The stamps on {subject} are {abs(middle):.3f} s {side} those of {others}.'
        yield Fault('skewed_stamps', subject, evidence, 'Stamp all inputs by one clock.', cure)


def _stamped(signals: Signals) -> dict[str, InputParameters]:
    """Return the topics whose stamps are in use, with their parameters."""
    parameters = signals.parameters
    if parameters.joints.stamps == 'arrival':
        return {}
    groups = {'joints': InputParameters(), 'imu': parameters.imu, 'odometry': parameters.odometry}
    groups |= {s.key: signals.wrench(foot) for foot, s in enumerate(signals.sensors.wrenches)}
    return {
        topic: groups[stream.key]
        for topic, stream in signals.streams.items()
        if topic in signals.heard.times and groups[stream.key].stamps == 'header'
    }
