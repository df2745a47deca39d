import numpy as np
import pytest
from numpy.testing import assert_allclose

from legged_dynamics.planning.pendulum import Pendulum


@pytest.mark.parametrize('seed', range(12))
def test_the_motion_is_the_sum_of_the_responses_to_each_knot(seed):
    """A change κ of the CoP's velocity at t₀ adds `κ exp(−ω |t − t₀|) / 2ω` to the CoM."""
    rng = np.random.default_rng(seed)
    frequency, count = rng.uniform(2, 9), (1, 2, 20, 400)[seed % 4]
    knots = np.cumsum([0.0, *rng.uniform(0.001, 1.0, count - 1)])
    com, *cops = (rng.normal(size=(1 + count, 2)) @ [1, 1j]).tolist()
    times = np.sort([*knots, *rng.uniform(0, knots[-1] + 2, 50)])

    slopes = np.array([0, *np.diff(cops) / np.diff(knots), 0])
    since = times[:, None] - knots
    responses = np.exp(-frequency * abs(since)) * np.diff(slopes) / (2 * frequency)
    start = (com - cops[0] - responses[0].sum()) * np.exp(-frequency * times)
    cop = np.interp(times, knots, cops)
    rates = -frequency * (np.copysign(1, since) * responses).sum(axis=1) - frequency * start
    slope = slopes[np.searchsorted(knots, times, 'right')]
    expected = cop, cop + responses.sum(axis=1) + start, slope + rates

    motion = Pendulum(frequency, com, knots.tolist(), cops).sample(times.tolist())
    assert_allclose(np.reshape(motion, (-1, 3)).T, expected, atol=1e-9)
