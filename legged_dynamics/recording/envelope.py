"""Time series of any length in a fixed amount of memory, with every peak kept."""

import numpy as np
from numpy.typing import NDArray

from legged_dynamics.arrays import Array


class Envelope:
    """Groups rows into at most `capacity` buckets of `stride` rows each.

    A bucket keeps each column's first, least and greatest value. When the buckets run out, pairs
    of them merge. NaN is ignored, unless a bucket holds nothing else.
    """

    def __init__(self, columns: int, capacity: int) -> None:
        self.stride = 1
        self._rows = 0
        self._buckets = np.empty((3, max(capacity // 2 * 2, 2), columns), np.float32)

    def add(self, rows: Array) -> None:
        while self._rows + len(rows) > self._buckets.shape[1] * self.stride:
            self._merge_pairs()
        first, least, greatest = self._buckets
        index, filled = divmod(self._rows, self.stride)
        self._rows += len(rows)
        if filled:
            head, rows = np.split(rows, [self.stride - filled])
            least[index] = np.fmin.reduce([least[index], np.fmin.reduce(head)])
            greatest[index] = np.fmax.reduce([greatest[index], np.fmax.reduce(head)])
            index += 1
        if len(rows):
            starts = np.arange(0, len(rows), self.stride)
            new = slice(index, index + len(starts))
            first[new] = rows[starts]
            least[new] = np.fmin.reduceat(rows, starts)
            greatest[new] = np.fmax.reduceat(rows, starts)

    @property
    def buckets(self) -> NDArray[np.float32]:
        """(3, buckets, columns): the first, least and greatest values."""
        return self._buckets[:, : -(-self._rows // self.stride)]

    def _merge_pairs(self) -> None:
        first, least, greatest = used = self.buckets
        pairs = np.arange(0, used.shape[1], 2)
        if len(pairs):
            merged = (
                first[pairs],
                np.fmin.reduceat(least, pairs),
                np.fmax.reduceat(greatest, pairs),
            )
            self._buckets[:, : len(pairs)] = merged
        self.stride *= 2
