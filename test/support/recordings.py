"""The hardware recordings, replayed in process and scored against their own references."""

import numpy as np
import pinocchio as pin
from rosbags.highlevel import AnyReader
from support import robots

from legged_dynamics.pipeline import Pipeline
from legged_dynamics.sensing.wire import Message


def recorded(name):
    """Yield a recording's messages, each with its arrival time."""
    with AnyReader([robots.shared(f'recordings/{name}/bag')]) as bag:
        for connection, arrival, data in bag.messages():
            yield Message(connection.topic[1:], connection.msgtype, bytes(data)), arrival


def replayed(name, overrides=None):
    estimates = []
    pipeline = Pipeline(robots.robot(name), robots.parameters(name, overrides), estimates.append)
    for message, arrival in recorded(name):
        if message.topic in pipeline.topics:
            pipeline.receive(message.topic, message.data, arrival)
    pipeline.flush()
    return estimates


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def hop_errors():
    """Return the RMS error of the knee's torque from the sensor, and of the force from efforts."""
    sensed, driven = replayed('leg_hop'), replayed('leg_hop', {'contact_source': 'efforts'})
    knee = robots.robot('leg_hop').joint_names.index('KFE')
    pairs = zip(sensed, driven, strict=True)
    return (
        rms([e.torques[knee] - e.sample.efforts[knee] for e in sensed]),
        rms([b.wrenches[0, 2] - a.measured_wrenches[0, 2] for a, b in pairs]),
    )


def walk_error(overrides=None):
    """Return the RMS distance of the iCub's base from the mocap, start and heading aligned."""
    with AnyReader([robots.shared('recordings/icub_walk/bag')]) as bag:
        mocap = [c for c in bag.connections if c.topic == '/mocap']
        rows = [(t, bag.deserialize(data, c.msgtype).pose) for c, t, data in bag.messages(mocap)]
    estimates = replayed('icub_walk', overrides)
    stamps, times = [e.stamp for e in estimates], [time for time, _ in rows]
    true = np.array(
        [np.interp(stamps, times, [getattr(p.position, a) for _, p in rows]) for a in 'xyz']
    ).T
    poses, q = np.array([e.state.base_pose for e in estimates]), rows[0][1].orientation
    turn = (pin.Quaternion(q.w, q.x, q.y, q.z) * pin.Quaternion(poses[0, 3:]).inverse()).matrix()
    heading = pin.rpy.rpyToMatrix(
        0, 0, np.arctan2(turn[1, 0] - turn[0, 1], np.trace(turn[:2, :2]))
    )
    errors = (poses[:, :3] - poses[0, :3]) @ heading.T - (true - true[0])
    return rms(np.linalg.norm(errors, axis=1))
