"""Real nodes as processes, and a probe that talks to them over real topics."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

import rclpy
import yaml
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

from legged_dynamics.ros.transport import message_class

PATIENCE = 60.0  # s: only a failing test waits this long
_numbers = itertools.count()


class Process:
    """One of our nodes, such as `dynamics`, started with dotted parameters."""

    def __init__(self, node, namespace, parameters=None, config=None, arguments=(), prefix=()):
        command = [*prefix, sys.executable, '-m', f'legged_dynamics.ros.{node}_node', '--ros-args']
        command += ['-r', f'__ns:={namespace}', *arguments]
        command += ['--params-file', str(config)] if config else []
        for name, value in (parameters or {}).items():
            value = str(value) if isinstance(value, os.PathLike) else value
            command += ['-p', f'{name}:={yaml.safe_dump(value, default_flow_style=True)}']
        self._log = tempfile.TemporaryFile('a+')  # noqa: SIM115
        self.popen = subprocess.Popen(command, stdout=self._log, stderr=subprocess.STDOUT)

    @property
    def alive(self):
        return self.popen.poll() is None

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def stop(self, number=signal.SIGINT):
        """Signal the node, and return its exit code."""
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE)

    def close(self):
        try:
            self.stop()
        finally:
            self.popen.kill()
            self._log.close()


class Probe(ExitStack):
    """A test's own node, in a fresh namespace. Leaving it ends the nodes that it started."""

    def __init__(self):
        super().__init__()
        self.namespace = f'/test_{os.getpid()}_{next(_numbers)}'
        context = rclpy.Context()
        context.init(args=[])
        self.callback(context.shutdown)
        self.node = rclpy.create_node('probe', namespace=self.namespace, context=context)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self.callback(self._executor.shutdown)
        self._publishers = {}
        self._processes = []

    def start(self, node, parameters=None, config=None, arguments=(), namespace=None, prefix=()):
        process = Process(node, namespace or self.namespace, parameters, config, arguments, prefix)
        self.callback(process.close)
        self._processes.append(process)
        return process

    def listen(self, type, topic, latched=False):
        """Return a list that grows with the topic's messages while the probe waits."""
        received = []
        self.node.create_subscription(message_class(type), topic, received.append, _qos(latched))
        return received

    def publisher(self, type, topic, latched=False):
        if topic not in self._publishers:
            kind = message_class(type)
            self._publishers[topic] = self.node.create_publisher(kind, topic, _qos(latched))
        return self._publishers[topic]

    def publish(self, messages):
        """Publish serialised `Message`s, in order."""
        for message in messages:
            self.publisher(message.type, message.topic).publish(message.data)

    def stop_publishing(self):
        """Vanish as a driver that is killed does. `publish` then starts afresh."""
        while self._publishers:
            self.node.destroy_publisher(self._publishers.popitem()[1])

    def logs(self):
        return '\n'.join(process.log for process in self._processes)

    def connect(self):
        """Wait until each of the probe's publishers and subscriptions has found its other end."""
        self.wait(
            lambda: (
                all(p.get_subscription_count() for p in self._publishers.values())
                and all(s.get_publisher_count() for s in self.node.subscriptions)
            )
        )

    def poll(self, condition, seconds):
        """Deliver messages until the condition holds or the time is up. Return its value."""
        deadline = time.monotonic() + seconds
        while not (result := condition()) and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def wait(self, condition):
        """Deliver messages until the condition holds, and return its value."""
        result = self.poll(condition, PATIENCE)
        assert result, f'Gave up waiting.\n{self.logs()}'
        return result

    def call(self, kind, service, request):
        client = self.node.create_client(kind, service)
        self.wait(client.service_is_ready)
        future = client.call_async(request)
        self.wait(future.done)
        return future.result()


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def _qos(latched):
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=2000, durability=durability)
