"""A stand-in driver that plays a simulated walk into other processes, and times their answers."""

import signal
import struct
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rclpy

from legged_dynamics.model import load_robot
from legged_dynamics.model.packages import locate
from legged_dynamics.parameters import load_parameters
from legged_dynamics.ros.transport import Inlet, Outlet
from legged_dynamics.sensing import wire
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage, course

TORQUES = 'dynamics/estimated_torques'
TUTORIAL_OUTPUTS = {
    TORQUES: wire.JOINT_STATE,
    'dynamics/com': wire.POINT,
    'dynamics/centroidal_momentum/linear': wire.VECTOR,
    'dynamics/centroidal_momentum/angular': wire.VECTOR,
}
STAMP = struct.Struct('<iI')
STEP = 1_000_000  # ns between stamps, at whatever rate they are played


def walk(config, seconds=3.0, overrides=None):
    """Return the messages of each sample of a robot's walk at 1 kHz."""
    parameters = load_parameters(config, {'simulator.rate': 1000.0, **(overrides or {})})
    robot = load_robot(parameters)
    stages = [Stage(0.3), Stage(seconds - 0.3, course(robot, ['forward'])[0].velocity)]
    return [tick.messages for tick in simulate(robot, parameters, stages)]


def product(config, node='dynamics'):
    return ['-m', f'legged_dynamics.ros.{node}_node', '--ros-args', '--params-file', config]


def tutorial(config, executor='spin'):
    parameters = load_parameters(config)
    return ['-m', 'benchmarks.tutorial_node', executor, locate(parameters.urdf), *parameters.feet]


@dataclass
class Result:
    cpu: list[float]  # µs per sample, of all threads of each process
    answered: float  # the share of samples
    latency: np.ndarray  # µs, of those answered
    rate: float  # Hz, as really played


class Rig(ExitStack):
    """Starts Python processes, and waits until the first of `outputs` answers `samples`."""

    def __init__(self, commands, samples, outputs=TUTORIAL_OUTPUTS, log=subprocess.DEVNULL):
        super().__init__()
        context = rclpy.Context()
        context.init(args=[])
        self.callback(context.shutdown)
        node = rclpy.create_node('rig', context=context)
        self.callback(node.destroy_node)
        self._samples, self._played = samples, 0
        self._outlets = {m.topic: Outlet(node, m.type, m.topic) for m in samples[0]}
        self._inlets = [
            Inlet(node, type, topic, reliable=True, depth=2000) for topic, type in outputs.items()
        ]
        began = time.monotonic()
        self.processes = [self._start(command, log) for command in commands]
        while not self.play(5, 1000, drain=0).latency.size and not self._answers:
            if time.monotonic() > began + 60 or any(p.poll() is not None for p in self.processes):
                self.close()
                raise RuntimeError(f'No answer from {commands}')
        self.start_up = time.monotonic() - began
        self.play(1000, 1000)

    def play(self, count, rate, drain=0.1):
        """Play some samples, over and over if need be, and wait `drain` seconds for stragglers."""
        sent, self._answers = {}, {}
        cpu, began = self._cpu(), time.monotonic()
        for i in range(count):
            self._played += 1
            stamp = STAMP.pack(*divmod(wire.SECOND + self._played * STEP, wire.SECOND))
            time.sleep(max(0.0, began + i / rate - time.monotonic()))
            for message in self._samples[self._played % len(self._samples)]:
                data = message.data
                if message.type.split('/')[0] in ('sensor_msgs', 'geometry_msgs', 'nav_msgs'):
                    data = data[:4] + stamp + data[12:]
                if message.type == wire.JOINT_STATE:
                    sent[stamp] = time.time_ns()
                self._outlets[message.topic].publish(data)
            if i % 50 == 49:
                self._collect()
        played = count / (time.monotonic() - began)
        time.sleep(drain)
        self._collect()
        latency = np.array([t - sent[s] for s, t in self._answers.items() if s in sent]) / 1e3
        used = [
            (after - before) / count / 1e3 for before, after in zip(cpu, self._cpu(), strict=True)
        ]
        return Result(used, len(self._answers) / count, latency, played)

    def memory(self):
        """Return the first process's resident memory in MB."""
        return (
            int(Path(f'/proc/{self.processes[0].pid}/statm').read_text().split()[1]) * 4096 / 1e6
        )

    def _collect(self):
        while taken := self._inlets[0].take():
            self._answers[taken[0][4:12]] = taken[1]
        for inlet in self._inlets[1:]:
            while inlet.take():
                pass

    def _cpu(self):
        tasks = [Path(f'/proc/{p.pid}/task').glob('*/schedstat') for p in self.processes]
        return [sum(int(file.read_text().split()[0]) for file in files) for files in tasks]

    def _start(self, command, log):
        process = subprocess.Popen([sys.executable, *map(str, command)], stderr=log)
        self.callback(process.wait)
        self.callback(process.send_signal, signal.SIGINT)
        return process
