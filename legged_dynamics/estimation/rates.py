"""The rate of a noisy signal: smooth while the signal is, yet sharp at an impact."""

import math

import numpy as np

from legged_dynamics.arrays import Array

SURPRISE = 6.4  # deviations of the recent errors' sum, at which a new sample counts for half
EVIDENCE = 0.005  # s: errors add up for this long, so a small but steady one is noticed too
ALERT = 0.01  # s: how long the gain stays up after a surprise
FIRST_LESSONS = 32  # samples whose mean gives the noise at first; until then, nothing surprises
SHARED = 3.0  # how much a channel is surprised by the others of its group


class Rate:
    """An observer of each channel's rate, whose gain rises with what it failed to predict.

    It learns each channel's noise, so it needs no tuning. `calm` is its bandwidth in rad/s with
    nothing to surprise it. `most` is the largest likely jump in each rate: a channel whose noise
    looks like more than that is slower to be surprised. Channels with the same number in `groups`
    are hit together.
    """

    def __init__(self, calm: float, least_noise: Array, most: Array, groups: Array) -> None:
        self._calm, self._least = calm, least_noise**2
        self._variance, self._per_most = self._least.copy(), most**-2.0
        together = np.equal.outer(groups, groups)
        self._sharing = SHARED * together / together.sum(axis=1, keepdims=True)
        self._one, self._cap = np.ones(len(groups)), np.full(len(groups), 2.0)
        self._lessons, self._period = 0, 0.0
        self._sensitivity = np.zeros(len(groups))
        self.restart()

    def restart(self) -> None:
        self.rate = self._alarm = self._evidence = np.zeros(len(self._least))
        self._lag = self.rate  # the signal, less our estimate of it
        self._before = self._last = self.rate, 0.0

    def update(self, step: Array, dt: float) -> Array:
        """Take the signal's change over `dt` seconds, and return its rate."""
        if abs(dt - self._period) > 0.005 * dt:
            self._discretise(dt)
        error = self._lag + step - self.rate * self._dt
        self._evidence = evidence = self._evidence * self._fading + error
        alarm = evidence * evidence * self._sensitivity
        alarm += self._sharing.dot(np.minimum(alarm, self._cap))
        self._alarm = alarm = np.maximum(alarm, self._alarm * self._calming)
        # Both poles of the error lie here. At 0 the observer is a plain difference.
        pole = self._pole / (alarm * alarm + self._one)
        gain = self._one - pole
        self._lag = pole * pole * error
        self.rate = self.rate + gain * gain * error / self._dt
        self._before, self._last = self._last, (step, dt)
        if self._lessons < FIRST_LESSONS:
            self.learn(wary=True)
        return self.rate

    def _discretise(self, dt: float) -> None:
        """Keep the constants as arrays, which NumPy need not convert at every call."""
        self._period = dt
        decays = [math.exp(-dt * rate) for rate in (1 / EVIDENCE, 1 / ALERT, self._calm)]
        constants = np.multiply.outer([dt, *decays], self._one)
        self._dt, self._fading, self._calming, self._pole = constants

    def learn(self, wary: bool) -> None:
        """Move towards the noise's median, which impacts leave alone. `wary` stays calm."""
        (before, dt_before), (step, dt) = self._before, self._last
        if not dt_before:
            return
        # A second difference of white noise has a median square of 2.73 variances.
        squared = (step - before * (dt / dt_before)) ** 2 / 2.73
        self._lessons += 1
        if self._lessons <= FIRST_LESSONS:
            variance = self._variance + (squared - self._variance) / self._lessons
        else:
            factor = 1.01 + 2.0 / self._lessons
            variance = self._variance * np.where(squared > self._variance, factor, 1 / factor)
        self._variance = np.maximum(variance, self._least)
        wary |= self._lessons < FIRST_LESSONS
        doubt = self._variance * (1.0 + self._variance * self._per_most / dt**2)
        self._sensitivity = -math.expm1(-2 * dt / EVIDENCE) * (not wary) / SURPRISE**2 / doubt
