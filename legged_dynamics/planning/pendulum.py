"""The linear inverted pendulum under a CoP that is linear between knots.

Of the solutions of `r̈ = ω² (r − p)`, those that stay bounded are

    r(t) = p(t) + A exp(−ω t) + Σ κ_k exp(−ω |t − t_k|) / 2ω

with κ_k the change of the CoP's velocity at knot k. No term grows, so no horizon is too long.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from legged_dynamics.arrays import Array

Points: TypeAlias = NDArray[np.complex128]


def capture_weights(times: list[float], frequency: float) -> list[float]:
    """Return w, such that a bounded motion starts with its capture point at Σ w_k p_k."""
    weights = []
    start, decay, before = 0.0, 1.0, 1.0
    for end in times[1:]:
        next_decay = math.exp(-frequency * end)
        mean = (decay - next_decay) / (frequency * (end - start))
        weights.append(before - mean)
        start, decay, before = end, next_decay, mean
    weights.append(before)
    return weights


@dataclass(slots=True)
class Pendulum:
    """A bounded motion from `com`. The CoP rests at its last knot."""

    frequency: float  # ω, in 1/s
    com: complex
    times: list[float]  # s, from 0
    cops: list[complex]

    def cop(self, time: float) -> complex:
        index = bisect_right(self.times, time)
        if index == len(self.times):
            return self.cops[-1]
        start, end = self.times[index - 1 : index + 1]
        first, second = self.cops[index - 1 : index + 1]
        return first + (second - first) * ((time - start) / (end - start))

    def sample(self, times: Array) -> tuple[Points, Points, Points]:
        """Return the CoP, the CoM and the CoM's velocity at some times."""
        cops, knots = self.cops, [self.frequency * time for time in self.times]
        # Each knot's κ / 2ω, and A, which puts the CoM at its start.
        terms, slope, start = [], 0j, self.com - cops[0]
        for k in range(len(cops) - 1):
            before, slope = slope, (cops[k + 1] - cops[k]) * (0.5 / (knots[k + 1] - knots[k]))
            terms.append(slope - before)
            start -= (slope - before) * math.exp(-knots[k])
        terms.append(-slope)
        start += slope * math.exp(-knots[-1])

        coefficients = np.array(terms)
        since = (self.frequency * times)[:, None] - knots
        distance = np.abs(since)
        decay = np.exp(-distance)
        cop = distance.dot(coefficients) + (cops[0] + cops[-1]) / 2
        coefficients[0] += start
        velocity = np.copysign(1 - decay, since).dot(coefficients) - start
        return cop, cop + decay.dot(coefficients), velocity * self.frequency
