"""The linear inverted pendulum under a CoP that is linear between knots.

Of the solutions of `r̈ = ω² (r − p)`, those that stay bounded are

    r(t) = p(t) + A exp(−ω t) + Σ κ_k exp(−ω |t − t_k|) / 2ω

with κ_k the change of the CoP's velocity at knot k. No term grows, so no horizon is too long.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from legged_dynamics.arrays import Array

Points = NDArray[np.complexfloating]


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
        frequency, cops = self.frequency, self.cops
        # Each knot's coefficient κ / 2ω. That of the first is A, which puts the CoM at its start.
        terms, slope = [], 0j
        start, first = 0.0, cops[0]
        for end, second in zip(self.times[1:], cops[1:], strict=True):
            before, slope = slope, (second - first) / (2 * frequency * (end - start))
            terms.append(slope - before)
            start, first = end, second
        terms.append(-slope)
        knots, coefficients = np.array(self.times), np.array(terms)
        since = times[:, None] - knots
        decay = np.exp(np.abs(since) * -frequency)
        start_term = self.com - cops[0] - np.exp(knots * -frequency).dot(coefficients)
        coefficients[0] += start_term
        cop = np.interp(times, knots, cops)
        velocity = np.copysign(1 - decay, since).dot(coefficients) - start_term
        return cop, cop + decay.dot(coefficients), velocity * frequency
