"""Small bags for tests, in every form that a recorder writes."""

from functools import cache

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message
from legged_dynamics.simulation.closed_loop import simulate

START = 1_700_000_000 * SECOND
PERIOD = SECOND // 500


@cache
def typestore():
    return get_typestore(Stores.ROS2_JAZZY)


def record(folder, messages, storage='mcap', compression='none', namespace=''):
    """Write pairs of a Message and its arrival by rosbags alone, and return the storage file."""
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for message, arrival in messages:
            if message.topic not in connections:
                connections[message.topic] = writer.add_connection(
                    f'{namespace}/{message.topic}', message.type, typestore=typestore()
                )
            writer.write(connections[message.topic], arrival, message.data)
    return next(file for file in folder.iterdir() if file.name != 'metadata.yaml')


def noise(samples, joints=12):
    """Return joint and IMU messages of random numbers, each with its arrival."""
    rng = np.random.default_rng(0)
    templates = {
        'imu': wire.Template(wire.IMU, ['imu']),
        'joint_states': wire.joint_state([f'joint_{j}' for j in range(joints)], 'position'),
    }
    return [
        (Message(topic, form.type, form.write(stamp, rng.normal(size=len(form.slots)))), stamp)
        for stamp in range(START, START + samples * PERIOD, PERIOD)
        for topic, form in templates.items()
    ]


def simulated(robot, parameters, stages):
    """Return the ticks of a simulated run, and its messages, each with its arrival."""
    ticks = list(simulate(robot, parameters, stages))
    return ticks, [(message, tick.truth.stamp) for tick in ticks for message in tick.messages]
