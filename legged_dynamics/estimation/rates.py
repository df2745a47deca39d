"""The rate of a noisy signal: smooth while the signal is, yet sharp at an impact."""

import math

import numpy as np

from legged_dynamics.arrays import Array

CALM = 150.0  # rad/s: the bandwidth while the signal does what its rate predicts
SURPRISE = 4.0  # noise deviations at which the rate follows a new sample half-way


class Rate:
    """An observer of each channel's rate, whose gain rises with what it failed to predict.

    It learns each channel's noise, so it needs no tuning, and is exact on a clean signal.
    """

    def __init__(self, size: int, least_noise: float) -> None:
        self._size, self._least = size, least_noise**2
        self._threshold = np.full(size, SURPRISE**2 * self._least)  # squared
        self._samples = 0
        self.restart()

    def restart(self) -> None:
        self.rate = np.zeros(self._size)
        self._lag = np.zeros(self._size)  # the signal, less our estimate of it
        self._steps: list[tuple[Array, float]] = []

    def update(self, step: Array, dt: float) -> Array:
        """Take the signal's change over `dt` seconds, and return its rate."""
        error = self._lag + step - self.rate * dt
        squared = error * error
        # Both poles of the error lie here. At 0 the observer is a plain difference.
        pole = self._threshold * math.exp(-CALM * dt) / (self._threshold + squared)
        gain = 1.0 - pole
        self.rate = self.rate + gain * gain * error / dt
        self._lag = pole * pole * error
        self._steps = [*self._steps[-1:], (step, dt)]
        return self.rate

    def learn(self) -> None:
        """Move towards the median of the noise, which impacts leave alone."""
        if len(self._steps) < 2:
            return
        (before, dt_before), (step, dt) = self._steps
        # A second difference of white noise has a median square of 2.73 variances.
        squared = (step - before * (dt / dt_before)) ** 2 * (SURPRISE**2 / 2.73)
        self._samples += 1
        factor = 1.03 + 8.0 / self._samples
        self._threshold *= np.where(squared > self._threshold, factor, 1 / factor)
        np.maximum(self._threshold, SURPRISE**2 * self._least, out=self._threshold)
