import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from legged_dynamics.estimation.quaternions import exponential, product, rotated
from legged_dynamics.estimation.rates import Rate


def follow(signal, steps):
    rate = Rate(50.0, np.array([1e-4]), np.array([np.inf]), np.array([0]))
    rates = []
    for step, dt in zip(np.diff(signal), steps, strict=True):
        rates.append(rate.update(np.array([step]), dt)[0])
        rate.learn(wary=False)
    return np.array(rates)


@pytest.mark.parametrize('seed', range(5))
def test_a_ramp_has_its_slope_however_uneven_the_samples(seed):
    steps = np.random.default_rng(seed).choice([0.001, 0.002, 0.01, 0.2], 200)
    assert follow(3.0 * np.cumsum([0, *steps]), steps)[-50:] == pytest.approx(3.0, abs=1e-4)


@pytest.mark.parametrize('noise', [0.005, 0.05, 0.5])
def test_noise_is_smoothed_yet_an_impact_is_followed_at_once(noise):
    signal = np.random.default_rng(0).normal(0, noise, 2001)
    signal[1500:] += 60 * noise
    rates, differences = follow(signal, [0.002] * 2000), np.diff(signal) / 0.002
    assert rates[500:1400].std() < 0.15 * differences[500:1400].std()
    assert rates[1499] == pytest.approx(60 * noise / 0.002, rel=0.1)


@pytest.mark.parametrize('seed', range(10))
def test_quaternions_agree_with_scipy(seed):
    first, second, vector = np.random.default_rng(seed).normal(size=(3, 3))
    expected = (Rotation.from_rotvec(first) * Rotation.from_rotvec(second)).apply(vector)
    both = product(exponential(*first), exponential(*second))
    assert rotated(both, *vector) == pytest.approx(expected)
