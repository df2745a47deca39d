"""How near each joint came to its limits, from every sample."""

from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.model import Robot
from legged_dynamics.recording.table import Block

NEAR = 0.8  # of a torque or speed limit
NEAR_STOP = 0.02  # of the range between a joint's stops


@dataclass(frozen=True)
class Peak:
    value: float  # NaN if it was never known
    time: float  # s
    share: float  # of its limit; for a position, of the way from mid-range to a stop. Or NaN


@dataclass(frozen=True)
class JointLoad:
    name: str
    sliding: bool  # a prismatic joint, in N and m
    measured: bool  # its torque is the driver's effort, not our estimate
    torque: Peak
    speed: Peak
    position: Peak
    mismatch: float  # RMS of estimated less measured torque, where those are independent, or NaN

    @property
    def units(self) -> tuple[str, str, str]:
        """Of its torque, speed and position."""
        return ('N', 'm/s', 'm') if self.sliding else ('N·m', 'rad/s', 'rad')

    @property
    def warnings(self) -> list[str]:
        """Return a phrase for each limit that it came near."""
        torque = f'{"" if self.measured else "estimated "}{"force" if self.sliding else "torque"}'
        stop = 'went past a stop' if self.position.share > 1 else 'came close to a stop'
        found = (
            (self.torque, NEAR, f'reached {self.torque.share:.0%} of its limit in {torque}'),
            (self.speed, NEAR, f'reached {self.speed.share:.0%} of its limit in speed'),
            (self.position, 1 - 2 * NEAR_STOP, stop),
        )
        return [
            f'{phrase} ({peak.value:.3g} {unit} at {peak.time:.2f} s)'
            for (peak, near, phrase), unit in zip(found, self.units, strict=True)
            if peak.share >= near
        ]


class Loads:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        joints = len(robot.joint_names)
        stopped = np.isfinite(robot.lower_limits) & np.isfinite(robot.upper_limits)
        lower, upper = np.where(stopped, [robot.lower_limits, robot.upper_limits], np.nan)
        limits = np.array([robot.effort_limits, robot.velocity_limits, (upper - lower) / 2])
        self._limits = np.where(np.isfinite(limits), limits, np.nan)
        self._centres = np.zeros((3, joints))
        self._centres[2] = np.nan_to_num((upper + lower) / 2)
        self._sizes = np.full((3, joints), -1.0)  # torque, speed and position, from the centres
        self._values, self._times = np.full((2, 3, joints), np.nan)
        self._measured = np.zeros(joints, bool)
        self._squares, self._compared = np.zeros((2, joints))

    def add(self, times: Array, block: Block) -> None:
        torques, efforts = block.groups['torque'], block.groups['effort']
        measured = ~np.isnan(efforts)
        self._measured |= measured.any(axis=0)
        torques_borne = np.where(self._measured, efforts, torques)
        values = np.stack([torques_borne, block.groups['velocity'], block.groups['position']], 1)
        sizes = np.fmax(np.abs(values - self._centres), -1.0)
        rows = sizes.argmax(axis=0)
        size, value = (np.take_along_axis(array, rows[None], 0)[0] for array in (sizes, values))
        new = size > self._sizes
        self._sizes[new], self._values[new], self._times[new] = (
            size[new],
            value[new],
            times[rows][new],
        )

        errors = (torques - efforts)[block.independent]
        self._squares += np.nansum(errors**2, axis=0)
        self._compared += np.count_nonzero(~np.isnan(errors), axis=0)

    def joints(self) -> list[JointLoad]:
        robot = self._robot
        shares = np.where(self._sizes < 0, np.nan, self._sizes / self._limits)
        shares[2, self._sizes[1] <= 0] = np.nan  # one that never moves may well rest on its stop
        peaks = np.stack([self._values, self._times, shares], axis=-1).swapaxes(0, 1).tolist()
        mismatches = np.sqrt(self._squares / np.where(self._compared, self._compared, np.nan))
        return [
            JointLoad(
                name,
                robot.description.joints[name].get('type') == 'prismatic',
                bool(self._measured[j]),
                Peak(*peaks[j][0]),
                Peak(*peaks[j][1]),
                Peak(*peaks[j][2]),
                float(mismatches[j]),
            )
            for j, name in enumerate(robot.joint_names)
        ]
