"""Weighted least squares over short windows of the equations, and how far to trust it."""

from collections.abc import Sequence

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.diagnosis.calibration.equations import Equations
from legged_dynamics.diagnosis.intervals import Interval

# Over intervals, half overlapping. It averages the noise out, and above all that of accelerations.
TAPER = np.sin(np.pi * (np.arange(12) + 0.5) / 12) ** 2 / 6
LEAST_NOISE = 5e-5  # in a row's units
OUTLIER = 3.0  # a window with this many times the usual residual weighs half
LAGS = range(2, 25)  # in windows: up to a slow stride
SYSTEMATIC = 3.0  # errors that recur with every stride count as this many samples, however many


class Regression:
    """Holds the windows. After `weigh`, `gram` is `[X y]ᵀ W [X y]`: chi-squares come from it."""

    def __init__(self, equations: Equations, intervals: Sequence[Interval]) -> None:
        windows, coverage, ones, half = [], [], [], len(TAPER) // 2
        held: list[tuple[Array, Mask]] = []
        for interval in intervals:
            held = [*held, equations.rows(interval)] if interval.joined else []
            if len(held) == len(TAPER):
                rows, used = map(np.array, zip(*held, strict=True))
                windows.append(np.tensordot(TAPER, rows, 1))
                coverage.append(TAPER**2 @ used / TAPER.dot(TAPER))
                ones.append(TAPER @ used)
                held = held[half:]
        shape = len(windows), len(equations.units)
        self._used = np.reshape(coverage, shape) > 0.3
        self._used &= self._used.sum(axis=0) >= 5  # fewer do not tell a row's noise
        scale = self._used / np.sqrt(np.maximum(np.reshape(coverage, shape), 0.3))
        self._rows = np.reshape(windows, (*shape, len(equations.unknowns) + 1))
        self._rows *= (scale / equations.units)[:, :, None]
        self._ones, self._sensor_rows = np.reshape(ones, shape) * scale, equations.sensor_rows
        self._known = np.zeros((len(equations.unknowns) + 1,) * 2)
        self.windows = int(self._used.any(axis=1).sum())
        sizes = abs(self._rows[:, :, :-1]).max(axis=(0, 1), initial=0.0) * equations.unknowns.units
        self.present: list[int] = np.flatnonzero(sizes > 1e-9).tolist()  # unknowns that appear

    def impose(self, row: Array) -> None:
        """Add a row `[x y]` that was measured otherwise, in units of its deviation."""
        self._known += np.outer(row, row)

    def weigh(self, solution: Array | None) -> None:
        """Weigh rows and windows by what a solution leaves. With none, all count alike."""
        used, counts = self._used, np.maximum(self._used.sum(axis=0), 1)
        worth, weights = 1.0, np.full(used.shape, 1 / (20 * LEAST_NOISE))
        if solution is not None:
            residuals = self._residuals(solution)
            # An offset explains any mean of these, so one that is wrong must not pass for noise.
            own = self._sensor_rows
            residuals[:, own] -= (
                self._ones[:, own]
                * (
                    (residuals * self._ones).sum(axis=0)
                    / np.maximum((self._ones**2).sum(axis=0), 1e-9)
                )[own]
            )
            typical = np.ma.median(np.ma.array(abs(residuals), mask=~used), axis=0).filled(0.0)
            errors = residuals / np.maximum(1.48 * typical, LEAST_NOISE)
            badness = (errors**2).sum(axis=1) / np.maximum(used.sum(axis=1), 1)
            trust = 1 / np.sqrt(1 + (badness[:, None] / OUTLIER**2) ** 2)
            noise = np.sqrt(((residuals * trust) ** 2).sum(axis=0) / counts)
            weights = trust / np.maximum(noise, LEAST_NOISE)
            worth = self._worth(residuals * weights)
        weighted = (self._rows * weights[:, :, None]).reshape(-1, self._rows.shape[2])
        self.samples = worth * float(used.sum())  # how many independent ones it comes to
        self.gram: Array = worth * (weighted.T @ weighted) + self._known

    def unexplained(self, solution: Array) -> float:
        """Return the RMS residual of a typical window, in weights or weights × leg lengths."""
        counts = self._used.sum(axis=1)
        squares = (self._residuals(solution) ** 2).sum(axis=1)[counts > 0] / counts[counts > 0]
        return float(np.sqrt(np.median(squares)))

    def _residuals(self, solution: Array) -> Array:
        return self._rows @ np.append(solution, -1.0)

    def _worth(self, errors: Array) -> float:
        """Return what share of an independent sample one residual is worth.

        Windows overlap, rows share their sensors' noise, and the model's own errors recur.
        """
        errors = errors[:, errors.any(axis=0)]
        windows, rows = errors.shape
        unit = errors / np.linalg.norm(errors, axis=0)
        shared = max(((unit.T @ unit) ** 2).sum() / max(rows, 1) - rows / windows, 1.0)
        echoes = [(unit[lag:] * unit[:-lag]).sum() / max(rows, 1) for lag in LAGS]
        return float(1 / (shared * (1.5 + max(*echoes, 0.0) * windows / SYSTEMATIC)))
