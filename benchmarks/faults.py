"""What goes wrong between a driver and a node, done to serialised messages.

A sample is the list of messages that a driver sends in one period. Each of `FAULTS` takes a random
generator and some samples, and returns as many samples.
"""

import math
import struct
from dataclasses import replace
from functools import cache

import numpy as np

from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Template

STAMP = struct.Struct('<iI')
WILD = (math.nan, math.inf, -math.inf, 1e308, -1e30, 1e9)
reader = cache(wire.Reader)


def stamp_of(message):
    seconds, nanoseconds = STAMP.unpack_from(message.data, 4)
    return seconds * SECOND + nanoseconds


def stamped(message, stamp):
    data = message.data
    data = data[:4] + STAMP.pack(*divmod(stamp, SECOND)) + data[12:]
    return wire.Message(message.topic, message.type, data)


def shifted(samples, by):
    return [[stamped(m, stamp_of(m) + by) for m in sample] for sample in samples]


def numbers_of(message):
    return reader(message.type).template(message.data).numbers(message.data)


def written(message, where, value):
    """Return a message with some of its numbers, flat and in field order, replaced."""
    numbers = numbers_of(message)
    numbers[where] = value
    template = reader(message.type).template(message.data)
    return replace(message, data=template.write(stamp_of(message), numbers))


def reframed(message, frame):
    template = reader(message.type).template(message.data)
    other = Template(message.type, [frame, *template.texts[1:]], template.counts)
    return replace(message, data=other.write(stamp_of(message), numbers_of(message)))


def joints_of(message, columns=slice(None), fields=('position', 'velocity', 'effort')):
    """Return a full JointState with only some of its joints, in a given order, or its fields."""
    names = np.array(reader(message.type).template(message.data).texts[1:])[columns]
    rows = dict(
        zip(('position', 'velocity', 'effort'), numbers_of(message).reshape(3, -1), strict=True)
    )
    numbers = np.ravel([rows[field][columns] for field in fields])
    return replace(
        message, data=wire.joint_state(names, *fields).write(stamp_of(message), numbers)
    )


def each(samples, topic, change):
    """Replace each message of the topics that start so with a list of others."""
    return [
        [new for m in sample for new in (change(m) if m.topic.startswith(topic) else [m])]
        for sample in samples
    ]


def _any_topic(rng, samples):
    return rng.choice([message.topic for message in samples[0]])


def _overwrite(rng, samples, value):
    def change(message):
        return [written(message, rng.integers(len(numbers_of(message))), value())]

    return each(samples, _any_topic(rng, samples), change)


def wild_values(rng, samples):
    return _overwrite(rng, samples, lambda: rng.choice(WILD))


def glitches(rng, samples):
    return _overwrite(rng, samples, lambda: rng.normal() * 10 ** rng.uniform(0, 4))


def zeros(rng, samples):
    return each(samples, _any_topic(rng, samples), lambda m: [written(m, slice(None), 0.0)])


def wrong_lengths(rng, samples):
    def change(message):
        texts = reader(message.type).template(message.data).texts
        lengths = (len(texts) - 1) * rng.integers(0, 2, 3)
        lengths[rng.integers(3)] = len(texts) - 1 + rng.choice([-1, 1, 500])
        template = Template(message.type, texts, [len(texts) - 1, *lengths.tolist()])
        return [replace(message, data=template.write(stamp_of(message), 0.1))]

    return each(samples, 'joint_states', change)


def stray_joints(rng, samples):
    def change(message):
        count = len(numbers_of(message)) // 3
        return [joints_of(message, rng.permutation(count)[: rng.integers(1, count + 1)])]

    return each(samples, 'joint_states', change)


def unknown_frames(rng, samples):
    return each(samples, 'wrench', lambda m: [reframed(m, f'nowhere_{rng.integers(2)}')])


def wild_stamps(rng, samples):
    def change(message):
        now = stamp_of(message)
        stamps = 0, now + SECOND // 10, now + 3 * SECOND, now + 10**8 * SECOND, now - SECOND, -now
        return [stamped(message, rng.choice(stamps) if rng.random() < 0.1 else now)]

    return each(samples, rng.choice(['', _any_topic(rng, samples)]), change)


def stuck_stamps(rng, samples):
    first = stamp_of(samples[0][0])
    return each(samples, _any_topic(rng, samples), lambda m: [stamped(m, first)])


def duplicates(rng, samples):
    return each(samples, '', lambda m: [m] * rng.integers(1, 3))


def reordering(rng, samples):
    messages = [message for sample in samples for message in sample]
    width = len(samples[0])
    order = np.argsort(np.arange(len(messages)) + rng.uniform(0, 3 * width, len(messages)))
    return [[messages[i] for i in part] for part in np.array_split(order, len(samples))]


def loss(rng, samples):
    return each(samples, '', lambda m: [m] * (rng.random() > 0.2))


def dead_sensor(rng, samples):
    return each(samples, _any_topic(rng, samples), lambda m: [])


def silence(rng, samples):
    return [[] for _ in samples]


def time_backwards(rng, samples):
    return shifted(samples, -int(rng.uniform(0.01, 3.0) * SECOND))


FAULTS = (
    wild_values,
    glitches,
    zeros,
    wrong_lengths,
    stray_joints,
    unknown_frames,
    wild_stamps,
    stuck_stamps,
    duplicates,
    reordering,
    loss,
    dead_sensor,
    silence,
    time_backwards,
)


def with_faults(rng, samples, faults, start, end):
    """Return the samples with each fault, one after another, for a part of a range of them."""
    samples = list(samples)
    edges = np.linspace(start, end, len(faults) + 1).astype(int)
    for fault, first, last in zip(faults, edges, edges[1:], strict=False):
        last = first + round((last - first) ** rng.uniform(0.2, 1))
        samples[first:last] = fault(rng, samples[first:last])
    return samples
