"""A command must not end its visit before every process of the driver has been found."""

import time
from concurrent.futures import ThreadPoolExecutor

from support.ros import Probe

from legged_dynamics.ros.listening import listening
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message, Template

ANNOUNCED = 3 * SECOND  # how often Fast DDS tells of a node, which is when a newcomer may find it


def test_topics_are_listed_only_after_every_node_has_announced_itself():
    with Probe() as probe:
        probe.publisher(wire.IMU, 'imu')
        joined = time.monotonic_ns()
        with listening(probe.namespace) as listener:
            assert listener.topics()['imu'] == wire.IMU
        assert time.monotonic_ns() - joined > ANNOUNCED


def heard(seconds, topics, published):
    """Return the arrivals on each topic, and when listening began and ended."""
    arrivals = {topic: [] for topic in topics}
    data = Template(wire.IMU, ['imu']).write(1, [0.0] * 37)
    with Probe() as probe, ThreadPoolExecutor() as pool:

        def listen():
            for topic, _, arrival in listener.messages(dict.fromkeys(topics, wire.IMU), seconds):
                arrivals[topic].append(arrival)
            return time.time_ns()

        def publish():
            probe.publish(Message(topic, wire.IMU, data) for topic in published(arrivals))
            return ended.done()

        began = time.time_ns()
        with listening(probe.namespace) as listener:
            ended = pool.submit(listen)
            probe.wait(publish)
    return arrivals, began, ended.result()


def test_a_topic_that_is_found_late_is_heard_for_as_long_as_the_others():
    def published(arrivals):
        return ['early', 'late'] if len(arrivals['early']) > 10 else ['early']

    arrivals, _, ended = heard(3.0, ['early', 'late'], published)
    assert ended - arrivals['late'][0] >= 3 * SECOND


def test_no_topic_is_given_up_before_its_node_has_announced_itself():
    arrivals, began, ended = heard(0.1, ['present', 'absent'], lambda _: ['present'])
    assert arrivals['present']
    assert ended - began > ANNOUNCED
