import numpy as np
import pytest

from legged_dynamics.recording.envelope import Envelope


@pytest.mark.parametrize('seed', range(30))
def test_each_bucket_holds_the_first_least_and_greatest_of_its_rows(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(rng.integers(1, 3000), 3)).astype(np.float32)
    rows[rng.random(rows.shape) < [0.0, 0.3, 0.99]] = np.nan
    capacity = rng.integers(2, 200)
    envelope = Envelope(3, capacity)
    for block in np.split(rows, np.unique(rng.integers(1, len(rows) + 1, 20))):
        if len(block):
            envelope.add(block)

    groups = np.split(rows, range(envelope.stride, len(rows), envelope.stride))
    expected = [(group[0], np.fmin.reduce(group), np.fmax.reduce(group)) for group in groups]
    np.testing.assert_array_equal(envelope.buckets, np.swapaxes(expected, 0, 1))
    assert min(len(rows), capacity // 2) <= len(groups) <= capacity
