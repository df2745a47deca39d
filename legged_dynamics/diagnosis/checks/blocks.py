"""Signals averaged over short blocks of time, which takes out noise and most of the work."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.signals import Signals

BLOCK = 0.02  # s
GAP = 0.15  # s: no rate is taken across a longer one


class Blocks:
    """Only samples at which every input is fresh count."""

    def __init__(self, signals: Signals) -> None:
        inputs = (signals.velocities, signals.efforts, signals.wrenches, signals.loads)
        inputs += (signals.turning, signals.acceleration, signals.orientation)  # type: ignore[assignment]
        self._fresh = np.ones(len(signals.time), bool)
        for values in inputs:
            if values is not None:
                self._fresh &= np.isfinite(values.reshape(len(values), -1)[:, 0])
        time = signals.time[self._fresh]
        self._starts = np.flatnonzero(np.diff((time + 1e-6) // BLOCK, prepend=np.nan))
        self._sizes = np.diff(self._starts, append=len(time))
        steps = np.diff(self.mean(signals.time) if len(time) else time)
        broken = (steps <= 0) | (steps > GAP)
        self.time = np.concatenate(([0.0], np.cumsum(np.where(broken, BLOCK, steps))))
        # Those whose second differences are sound.
        self.usable = np.convolve(np.r_[True, broken, True], np.ones(4))[2:-2] == 0
        self.seconds = float(np.diff(self.time, prepend=0.0)[self.usable].sum())

    def mean(self, values: Array) -> Array:
        """Return the blocks' means of a signal."""
        sums = np.add.reduceat(values[self._fresh], self._starts)
        return np.asarray((sums.T / self._sizes).T)

    def rate(self, means: Array) -> Array:
        return np.asarray(np.gradient(means, self.time, axis=0))

    def smooth(self, means: Array) -> Array:
        """Return the usable blocks, averaged over about a tenth of a second."""
        return coarser(means[self.usable], 3)


def coarser(values: Array, factor: int) -> Array:
    """Return a signal smoothed, at one sample in `factor`."""
    factor = max(min(factor, len(values) // 3), 1)
    count = len(values) // factor
    means = values[: count * factor].reshape(count, factor, *values.shape[1:]).mean(axis=1)
    return np.asarray((means[:-2] + 2 * means[1:-1] + means[2:]) / 4 if count > 2 else means)


def rms(values: Array, axis: int | None = None) -> Array:
    return np.asarray(np.sqrt(np.mean(np.square(values), axis=axis)))
