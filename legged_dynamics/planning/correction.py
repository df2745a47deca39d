"""Share an error in the capture point between the CoP and the footholds.

    minimise   Σ cost_k |x_k − rest_k|²
    such that  Σ gain_k (x_k − rest_k) = error,  and each x_k is in region_k

A push may be too large for that, so the equality is a steep penalty instead. Where no edge of a
region is in the way the answer is a closed form, and otherwise ProxSuite finds it.
"""

import math
from cmath import isfinite
from functools import lru_cache
from itertools import accumulate

import numpy as np
from proxsuite import proxqp

from legged_dynamics.arrays import Array
from legged_dynamics.planning.support import TINY, Region

# How far something moves the capture point, what moving it costs, where it may go, and its rest.
Lever = tuple[float, float, Region, complex]

SOFTNESS = 1e-5  # what is left of an error costs its square over this


class Corrector:
    def __init__(self) -> None:
        self.constrained = 0  # how many problems have needed ProxSuite
        self._program = lru_cache(64)(_Program)

    def solve(self, error: complex, levers: list[Lever]) -> list[complex]:
        """Return where in its region each lever goes."""
        if moves := _unconstrained(error, levers):
            return moves
        self.constrained += 1
        return self._program(*[len(lever[2].slabs) for lever in levers]).solve(error, levers)


class _Program:
    """The problem for levers with given numbers of slabs, in arrays that one assignment fills.

    The unknowns are each lever's x and y, then those of the error that is left.
    """

    def __init__(self, *slabs: int) -> None:
        size, rows = 2 * len(slabs) + 2, sum(slabs)
        shapes = (size, size), (size,), (2, size), (2,), (rows, size), (rows,), (rows,)
        ends = list(accumulate(map(math.prod, shapes), initial=0))

        def split(flat: Array) -> list[Array]:
            return [flat[ends[k] : ends[k + 1]].reshape(shape) for k, shape in enumerate(shapes)]

        self._numbers = np.zeros(ends[-1])
        self._arrays = costs, _, sums, *_ = split(self._numbers)
        costs[-2, -2] = costs[-1, -1] = 1.0
        sums[0, -2] = sums[1, -1] = math.sqrt(SOFTNESS)

        # Where the numbers that `solve` lists belong.
        H, g, A, b, C, low, high = split(np.arange(ends[-1]))
        slots: list[int] = []
        row = 0
        for lever, count in enumerate(slabs):
            x, y = 2 * lever, 2 * lever + 1
            slots += H[x, x], H[y, y], g[x], g[y], A[0, x], A[1, y]
            for k in range(row, row := row + count):
                slots += C[k, x], C[k, y], low[k], high[k]
        self._slots = np.array([*slots, *b])
        self._solver = proxqp.dense.QP(size, 2, rows)
        settings = self._solver.settings
        settings.eps_abs, settings.max_iter, settings.max_iter_in = 1e-11, 200, 200
        # The residuals alone would let it stop with a lever held to an edge that it pulls from.
        settings.check_duality_gap = True
        settings.eps_duality_gap_abs, settings.eps_duality_gap_rel = 1e-10, 1e-13
        # There is always an answer, but ProxSuite would take a large error for proof of none.
        settings.eps_primal_inf = settings.eps_dual_inf = 0.0

    def solve(self, error: complex, levers: list[Lever]) -> list[complex]:
        numbers: list[float] = []
        for gain, cost, region, rest in levers:
            error += gain * rest
            numbers += cost, cost, -cost * rest.real, -cost * rest.imag, gain, gain
            for normal, low, high in region.slabs:
                numbers += normal.real, normal.imag, low, high
        numbers += error.real, error.imag
        self._numbers[self._slots] = np.fromiter(numbers, float, len(numbers))
        # It is well scaled, so needs no preconditioner and can start with stiff penalties.
        self._solver.init(*self._arrays, False, 1e-9, 1e-8, 1e-6)
        self._solver.solve()
        # The equality's multiplier places each lever, and never outside its region.
        price = -complex(*self._solver.results.y)
        price = price if isfinite(price) else 0j
        return [
            region.confine(rest + price * (gain / cost)) for gain, cost, region, rest in levers
        ]


def _unconstrained(error: complex, levers: list[Lever]) -> list[complex] | None:
    """Solve with each lever free in its region's plane, line or point, unless one then leaves it.

    Projecting z onto those is `even * z + odd * conj(z)`, and so is any sum of projections.
    """
    even, odd = SOFTNESS, 0j
    for gain, cost, region, _ in levers:
        even += region.even * gain * gain / cost
        odd += region.odd * (gain * gain / cost)
    price = (even * error - odd * error.conjugate()) / (even**2 - abs(odd) ** 2)
    mirrored, moves = price.conjugate(), []
    for gain, cost, region, rest in levers:
        move = rest + (region.even * price + region.odd * mirrored) * (gain / cost)
        if abs(region.confine(move) - move) > TINY:
            return None
        moves.append(move)
    return moves
