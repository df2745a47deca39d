"""Estimates as blocks of named columns."""

from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.model_errors import ModelErrors
from legged_dynamics.model import Robot
from legged_dynamics.model.pressure import ground_cop
from legged_dynamics.recording.rows import Rows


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


def tabulate(robot: Robot, rows: Rows, errors: ModelErrors) -> Block:
    """Work out the columns of some rows, and the model errors of their intervals."""
    count, flat = len(rows.stamps), np.array([foot.flat for foot in robot.feet])
    pose, twist, com, momentum, wrenches, feet, axes, *joints = rows.parts
    torques, efforts, external, positions, velocities = joints
    wrenches, axes = wrenches.reshape(count, -1, 6), axes.reshape(count, -1, 9)
    axes = axes[:, flat] if flat.any() else axes
    cops = np.full((count, 3), np.nan)
    for row, (points, loads) in enumerate(zip(feet.reshape(count, -1, 3), wrenches, strict=True)):
        if (cop := ground_cop(points, loads, robot.weight)) is not None:
            cops[row] = cop
    groups = {
        'base': np.hstack([pose, *(_rotated(pose[:, 3:], v) for v in np.hsplit(twist, 2))]),
        'com': np.hstack([com, momentum[:, :3] / robot.mass]),
        'angular_momentum': momentum[:, 3:],
        'cop': cops,
        'contact': np.sign(np.abs(wrenches).sum(axis=2)),
        'force': wrenches[:, :, :3].reshape(count, -1),
        'moment': wrenches[:, flat, 3:].reshape(count, -1),
        'foot': feet,
        'yaw': np.arctan2(axes[:, :, 3], axes[:, :, 0]),
        'torque': torques,
        'effort': np.where(rows.measured_efforts, efforts, np.nan),
        'external_torque': np.where(rows.measured_efforts, external, np.nan),
        'position': positions,
        'velocity': velocities,
    }
    measures = {
        row: measure
        for row, interval in rows.intervals.items()
        if (measure := errors.measure(interval))
    }
    return Block(rows.stamps, groups, rows.independent, measures)


def _rotated(quaternions: Array, vectors: Array) -> Array:
    twice = 2 * np.cross(quaternions[:, :3], vectors)
    return np.asarray(vectors + quaternions[:, 3:] * twice + np.cross(quaternions[:, :3], twice))
