"""A driver for a standing Go2, which plays into running nodes until something is seen."""

import itertools
import time

import numpy as np
from support import ros
from support.feeding import PERIOD, START, Run, trot

from benchmarks.faults import shifted, stamp_of
from legged_dynamics.ros.diagnostics import DIAGNOSTICS
from legged_dynamics.sensing import wire

BATCH = 10


class Player:
    """Inputs may be lost and nodes may stall, so it judges by stamps and never by the clock."""

    def __init__(self, probe):
        self.probe, self.stamp = probe, START
        standing = trot()[20:40]
        self._samples = itertools.cycle(standing + standing[::-1])
        self.expected = Run(standing).column('torques').mean(axis=0)
        self.torques = probe.listen(wire.JOINT_STATE, 'dynamics/estimated_torques')
        self.references = probe.listen(wire.POINT, 'lip_planner/cop_reference')
        self._reports = probe.listen(DIAGNOSTICS, '/diagnostics')

    def play(self, fault=list):
        """Send a batch of samples, after a fault has been at them."""
        samples = []
        for sample in itertools.islice(self._samples, BATCH):
            self.stamp += PERIOD
            samples += shifted([sample], self.stamp - stamp_of(sample[0]))
        self.probe.publish(itertools.chain(*fault(samples)))
        self.probe.poll(bool, 0.01)

    def until(self, condition, fault=list):
        deadline = time.monotonic() + ros.PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f'Gave up.\n{self.probe.logs()}'
            self.play(fault)

    def until_said(self, name, words, fault=list):
        """Play until a new status such as `dynamics: imu` has some words in its message."""
        self._reports.clear()
        self.until(lambda: any(words in status.message for status in self.statuses(name)), fault)

    def statuses(self, name):
        name = f'{self.probe.namespace[1:]}/{name}'
        return [
            status for report in self._reports for status in report.status if status.name == name
        ]

    def until_normal(self, planned=True):
        """Play good samples, and assert that the answers are right once those span a second."""
        due = self.stamp + wire.SECOND

        def fresh(messages):
            return [m for m in messages[-20:] if due < ros.stamp_of(m) <= self.stamp]

        self.until(
            lambda: len(fresh(self.torques)) == 20 and (fresh(self.references) or not planned)
        )
        torques = np.median([message.effort for message in fresh(self.torques)], axis=0)
        np.testing.assert_allclose(torques, self.expected, atol=0.5)
        assert np.abs([message.effort for message in self.torques]).max() < 1000
        assert all(abs(m.point.x) + abs(m.point.y) < 10 for m in self.references)
        self.torques.clear()
        self.references.clear()
