"""Estimates packed into a few arrays, which pass cheaply from one process to another."""

from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask, joined
from legged_dynamics.diagnosis.intervals import Interval, Intervals
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.sensing.samples import Sample


@dataclass
class Rows:
    """Consecutive samples. NaN is what could not be known."""

    stamps: list[int]  # ns
    parts: list[Array]  # each (rows, columns), in the order of `Collector.add`
    independent: Mask  # the rows whose torques do not come from the efforts
    measured_efforts: Mask  # (rows, joints)
    intervals: dict[int, Interval]  # by the row that ends each


class Collector:
    """Give it each sample, by `add` or `add_stale`, and `take` the rows now and then."""

    def __init__(self, robot: Robot, intervals: Intervals) -> None:
        self._cutter, self._soles = intervals, any(foot.flat for foot in robot.feet)
        feet, joints = len(robot.feet), len(robot.joint_names)
        sizes = [7, 6, 3, 6, 6 * feet, 3 * feet, 9 * feet * self._soles, *[joints] * 5]
        self._splits = np.cumsum(sizes)[:-1]
        self._unknown = [np.full(size, np.nan) for size in (6 * feet, joints, 0)]
        self._empty = np.full(sum(sizes), np.nan).tobytes()
        self._rows: list[tuple[int, bool, Mask]] = []  # stamp, `independent`, measured efforts
        self._numbers: list[bytes] = []
        self._estimates: dict[int, Estimate] = {}  # by row

    def add(self, estimate: Estimate) -> None:
        no_wrenches, no_torques, nothing = self._unknown
        sample, state, dynamics = estimate.sample, estimate.state, estimate.dynamics
        wrenches, external = estimate.wrenches, estimate.external_torques
        parts = (
            state.base_pose,
            state.base_twist,
            dynamics.com,
            dynamics.centroidal_momentum,
            no_wrenches if wrenches is None else wrenches,
            dynamics.foot_positions,
            dynamics.foot_rotations if self._soles else nothing,
            no_torques if estimate.torques is None else estimate.torques,
            no_torques if sample.efforts is None else sample.efforts,
            no_torques if external is None else external,
            state.positions,
            state.velocities,
        )
        self._numbers += map(np.ndarray.tobytes, parts)
        self._estimates[len(self._rows)] = estimate
        self._rows.append((sample.stamp, estimate.source != 'efforts', sample.measured_efforts))

    def add_stale(self, sample: Sample) -> None:
        """Add an empty row, for a sample that had no estimate."""
        self._numbers.append(self._empty)
        self._rows.append((sample.stamp, False, sample.measured_efforts))

    def take(self) -> Rows | None:
        """Return the rows since the last call, if there are any."""
        if not self._rows:
            return None
        stamps, independent, measured = zip(*self._rows, strict=True)
        parts = np.hsplit(joined(self._numbers).reshape(len(stamps), -1), self._splits)
        intervals = {
            row: interval
            for row, estimate in self._estimates.items()
            if (interval := self._cutter.add(estimate))
        }
        self._rows, self._numbers, self._estimates = [], [], {}
        return Rows(list(stamps), parts, np.array(independent), np.array(measured), intervals)
