"""Topics that are missing, silent, slow or unreadable."""

from collections.abc import Sequence

import numpy as np

from legged_dynamics.diagnosis.checks.findings import Fault, Results, rounded
from legged_dynamics.diagnosis.checks.names import nearest_pairs
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.diagnosis.checks.traffic import PAUSE
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND


def missing_topics(signals: Signals) -> Results:
    """A sensor may be absent. Not if the config names it, or the robot has it by another name."""
    parameters, sensors, heard = signals.parameters, signals.sensors, signals.heard.traffic
    absent = {topic: s.key for topic, s in signals.streams.items() if topic not in heard}
    if sensors.trigger_topic in absent:
        yield from _missing(signals, [sensors.trigger_topic])
        return
    feet = [sensor.topic for sensor in sensors.wrenches]
    lacking = [topic for topic in feet if topic in absent]
    named = any(own.topic for own in parameters.wrench.values())
    expected = named or parameters.contact_source == 'wrenches' or any(t in heard for t in feet)
    if lacking and (expected or len(_unused(signals, wire.WRENCH)) >= len(feet)):
        yield from _missing(signals, lacking)
    for topic, key in absent.items():
        usual = topic in (Parameters().imu.topic, Parameters().odometry.topic)
        if topic not in feet and (not usual or (key == 'imu' and _unused(signals, wire.IMU))):
            yield from _missing(signals, [topic])


def silent_topics(signals: Signals) -> Results:
    heard = signals.heard
    start = min(traffic.first for traffic in heard.traffic.values())
    silences = {}
    for topic in signals.streams:
        if traffic := heard.traffic.get(topic):
            length, since = max(
                (traffic.pause, traffic.paused_at), (heard.end - traffic.last, traffic.last)
            )
            usual = (traffic.last - traffic.first - traffic.pause) / max(traffic.count - 1, 1)
            if length > max(PAUSE, 4 * usual, signals.parameters.input_timeout * SECOND):
                silences[topic] = length / SECOND, (since - start) / SECOND
    if signals.sensors.trigger_topic in silences:  # whatever stopped with the joints is no news
        silences = dict([next(iter(silences.items()))])
    for topic, (seconds, began) in silences.items():
        evidence = f'{topic} fell silent for {seconds:.1f} s, {began:.1f} s into the data.'
        advice = 'Find out why its publisher stops.'
        yield Fault('silent_topic', topic, evidence, advice, signals.without(topic))


def slow_topics(signals: Signals) -> Results:
    """What moves with each step should come four times within `input_timeout`, the rest once."""
    timeout, slow = signals.parameters.input_timeout, {}
    for topic, stream in signals.streams.items():
        if topic in signals.heard.times:
            stamps, arrivals = signals.heard.times[topic]
            steps = np.diff(stamps if np.ptp(stamps) else arrivals) / SECOND
            period = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
            aside = stream.key == 'odometry' or topic == signals.parameters.joints.effort_topic
            if (needed := period * (1 if aside else 4)) > 1.1 * timeout:
                slow[topic] = period, needed
    for topic, (period, needed) in slow.items():
        yield Fault(
            'slow_topic',
            topic,
            f'{topic} comes at {1 / period:.3g} Hz, too slowly to follow a step.',
            f'Publish it at {needed / period / timeout:.3g} Hz or more.',
            {'input_timeout': rounded(max(longest for _, longest in slow.values()), 2)},
        )
        if topic == signals.sensors.trigger_topic:
            return


def unreadable_topics(signals: Signals) -> Results:
    for topic, stream in signals.streams.items():
        if stream.dropped > max(stream.count / 4, 3):
            share = stream.dropped / (stream.dropped + stream.count)
            evidence = f'{share:.0%} of the messages on {topic} are dropped: {stream.problem}'
            if 'not in the URDF' in stream.problem:
                link = stream.key.partition('.')[2] or signals.robot.base_link
                advice = "Give the sensor's link as its frame_id."
                yield Fault(
                    'unknown_frame', topic, evidence, advice, {f'{stream.key}.frame': link}
                )
            else:
                advice = 'Repair its publisher.'
                yield Fault('bad_messages', topic, evidence, advice, signals.without(topic))


def missing_efforts(signals: Signals) -> Results:
    if signals.parameters.contact_source == 'efforts' and signals.efforts is None:
        topic = signals.parameters.joints.effort_topic or signals.sensors.trigger_topic
        evidence = f"'contact_source' is efforts, but {topic} has none, or only zeros."
        yield Fault('missing_topic', topic, evidence, cure={'contact_source': 'auto'})


def _unused(signals: Signals, type: str) -> list[str]:
    """Return the topics of a type that are neither our inputs nor our outputs."""
    return [
        topic
        for topic, offered in sorted(signals.heard.available.items())
        if offered == type and topic not in signals.streams and '/dynamics/' not in f'/{topic}'
    ]


def _missing(signals: Signals, topics: Sequence[str]) -> Results:
    others = _unused(signals, signals.sensors.topics[topics[0]])
    pairs = nearest_pairs(topics, others) if len(others) >= len(topics) else {}
    for topic in topics:
        evidence = f'Nothing is published on {topic}.'
        if topic in signals.heard.available:
            evidence = f'{topic} exists, but no message of our type came on it.'
        effort = topic == signals.parameters.joints.effort_topic
        key = 'joints.effort_topic' if effort else f'{signals.streams[topic].key}.topic'
        if topic in pairs:
            evidence += f' Of its type, the robot has {", ".join(others)}.'
            yield Fault('missing_topic', topic, evidence, cure={key: pairs[topic]})
        else:
            advice = f"Start its publisher, or give its name as '{key}'."
            yield Fault('missing_topic', topic, evidence, advice, signals.without(topic))
