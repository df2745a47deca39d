"""Estimates as rows of named columns, handed on in blocks so that NumPy does the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask, joined
from legged_dynamics.diagnosis.model_errors import ModelErrors
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot
from legged_dynamics.sensing.samples import Sample

ROWS = 512  # of a block


@dataclass
class Block:
    """Consecutive rows. SI units and world axes; NaN is what could not be known."""

    stamps: list[int]  # ns
    groups: dict[str, Array]  # each (rows, columns), in the order of `column_names`
    independent: Mask  # the rows whose torques do not come from the efforts
    measures: dict[int, dict[str, float]]  # what `ModelErrors` gave, by row


def column_names(robot: Robot) -> dict[str, list[str]]:
    """Return the names of each group's columns."""
    feet = [foot.name for foot in robot.feet]
    soles = [foot.name for foot in robot.feet if foot.flat]

    def vectors(*names: str, axes: str = 'x y z') -> list[str]:
        return [f'{name}.{axis}' for name in names for axis in axes.split()]

    by_joint = ('torque', 'effort', 'external_torque', 'position', 'velocity')
    return {
        'base': vectors('base', axes='x y z qx qy qz qw vx vy vz wx wy wz'),
        'com': vectors('com', axes='x y z vx vy vz'),
        'angular_momentum': vectors('angular_momentum'),
        'cop': vectors('cop'),
        'contact': [f'contact.{foot}' for foot in feet],
        'force': vectors(*(f'force.{foot}' for foot in feet)),
        'moment': vectors(*(f'moment.{foot}' for foot in soles)),
        'foot': vectors(*(f'foot.{foot}' for foot in feet)),
        'yaw': vectors(*(f'foot.{foot}' for foot in soles), axes='yaw'),
        **{group: [f'{group}.{joint}' for joint in robot.joint_names] for group in by_joint},
    }


class Table:
    """Give it each sample, by `add` or `add_stale`, and call `flush` after the last."""

    def __init__(
        self, robot: Robot, errors: ModelErrors, on_block: Callable[[Block], None]
    ) -> None:
        self._robot, self._errors, self._on_block = robot, errors, on_block
        self._flat = np.array([foot.flat for foot in robot.feet])
        self._soles = bool(self._flat.any())
        feet, joints = len(robot.feet), len(robot.joint_names)
        sizes = [7, 6, 3, 6, 3, 6 * feet, 3 * feet, 9 * feet * self._soles, *[joints] * 5]
        self._splits = np.cumsum(sizes)[:-1]
        self._unknown = [np.full(size, np.nan) for size in (3, 6 * feet, joints, 0)]
        self._empty = np.full(sum(sizes), np.nan).tobytes()
        self._rows: list[tuple[int, bool, Mask]] = []  # stamp, `independent`, measured efforts
        self._numbers: list[bytes] = []
        self._estimates: dict[int, Estimate] = {}  # by row, for the model errors

    def add(self, estimate: Estimate) -> None:
        self._estimates[len(self._rows)] = estimate
        no_point, no_wrenches, no_torques, nothing = self._unknown
        sample, state, dynamics = estimate.sample, estimate.state, estimate.dynamics
        wrenches, cop, external = estimate.wrenches, estimate.cop, estimate.external_torques
        parts = (
            state.base_pose,
            state.base_twist,
            estimate.com,
            estimate.momentum,
            no_point if cop is None else cop,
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
        self._close_row(sample, estimate.source != 'efforts')

    def add_stale(self, sample: Sample) -> None:
        """Add an empty row, for a sample that had no estimate."""
        self._numbers.append(self._empty)
        self._close_row(sample, False)

    def flush(self) -> None:
        if self._rows:
            stamps, independent, measured = zip(*self._rows, strict=True)
            numbers = joined(self._numbers).reshape(len(stamps), -1)
            groups = self._groups(numbers, np.array(measured))
            measures = {
                row: measure
                for row, estimate in self._estimates.items()
                if (measure := self._errors.update(estimate))
            }
            self._on_block(Block(list(stamps), groups, np.array(independent), measures))
            self._rows, self._numbers, self._estimates = [], [], {}

    def _close_row(self, sample: Sample, independent: bool) -> None:
        self._rows.append((sample.stamp, independent, sample.measured_efforts))
        if len(self._rows) == ROWS:
            self.flush()

    def _groups(self, rows: Array, measured: Mask) -> dict[str, Array]:
        count = len(rows)
        pose, twist, com, momentum, cop, wrenches, feet, axes, *joints = np.split(
            rows, self._splits, axis=1
        )
        torques, efforts, external, positions, velocities = joints
        wrenches, axes = wrenches.reshape(count, -1, 6), axes.reshape(count, -1, 9)
        axes = axes[:, self._flat] if self._soles else axes
        return {
            'base': np.hstack([pose, *(_rotated(pose[:, 3:], v) for v in np.hsplit(twist, 2))]),
            'com': np.hstack([com, momentum[:, :3] / self._robot.mass]),
            'angular_momentum': momentum[:, 3:],
            'cop': cop,
            'contact': np.sign(np.abs(wrenches).sum(axis=2)),
            'force': wrenches[:, :, :3].reshape(count, -1),
            'moment': wrenches[:, self._flat, 3:].reshape(count, -1),
            'foot': feet,
            'yaw': np.arctan2(axes[:, :, 3], axes[:, :, 0]),
            'torque': torques,
            'effort': np.where(measured, efforts, np.nan),
            'external_torque': np.where(measured, external, np.nan),
            'position': positions,
            'velocity': velocities,
        }


def _rotated(quaternions: Array, vectors: Array) -> Array:
    twice = 2 * np.cross(quaternions[:, :3], vectors)
    return np.asarray(vectors + quaternions[:, 3:] * twice + np.cross(quaternions[:, :3], twice))
