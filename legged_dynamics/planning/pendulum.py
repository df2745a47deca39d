"""The linear inverted pendulum under a CoP that is linear between knots.

Between the knots at t₀ and t₁, the solutions of `r̈ = ω² (r − p)` are

    r(t) = p(t) + behind · exp(−ω (t − t₀)) + ahead · exp(−ω (t₁ − t))

`ahead` is zero after the last knot, and is worked out backwards from there; `behind` is worked out
forwards from the CoM. At a knot each gains the same kink: the change of the CoP's velocity, over
2ω. No term grows, so no horizon is too long.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, inf


def capture_weights(times: list[float], frequency: float) -> list[float]:
    """Return w, such that a bounded motion starts with its capture point at Σ w_k p_k."""
    weights = []
    start, decay, before = 0.0, 1.0, 1.0
    for end in times[1:]:
        next_decay = exp(-frequency * end)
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

    def sample(self, times: Iterable[float]) -> list[complex]:
        """Return the CoP, the CoM and the CoM's velocity at each of some rising times, in turn."""
        frequency, stretches = self.frequency, self._stretches()
        start, end, first, slope, ahead, decay, kink = stretches.pop()
        behind = self.com - first - ahead * decay
        motion: list[complex] = []
        for time in times:
            while time >= end:
                behind = behind * decay + kink
                start, end, first, slope, ahead, decay, kink = stretches.pop()
            cop = first + slope * (time - start)
            fading = behind * exp(frequency * (start - time))
            growing = ahead * exp(frequency * (time - end))
            motion += cop, cop + fading + growing, slope + (growing - fading) * frequency
        return motion

    def _stretches(self) -> list[tuple[float, float, complex, complex, complex, float, complex]]:
        """Return them latest first. `slope` is the CoP's velocity, and `kink` is at the end."""
        frequency, scale, stretches = self.frequency, 0.5 / self.frequency, []
        end, last, next_slope, ahead = inf, self.cops[-1], 0j, 0j
        for start, first in zip(reversed(self.times), reversed(self.cops), strict=True):
            slope, decay = (last - first) / (end - start), exp(frequency * (start - end))
            kink = (next_slope - slope) * scale
            ahead += kink
            stretches.append((start, end, first, slope, ahead, decay, kink))
            end, last, next_slope = start, first, slope
            ahead *= decay
        return stretches
