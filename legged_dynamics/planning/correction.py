"""Share an error in the capture point between the CoP and the footholds.

    minimise   Σ cost_k |x_k − rest_k|²
    such that  Σ gain_k (x_k − rest_k) = error,  and each x_k is in region_k

A push may be too large for that, so the equality is a steep penalty instead. Where no edge of a
region is in the way the answer is a closed form, and otherwise ProxSuite finds it.
"""

import math
from cmath import isfinite
from functools import lru_cache
from struct import Struct

import numpy as np
from proxsuite import proxqp

from legged_dynamics.arrays import Array
from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.planning.support import FAR, TINY, Region

# How far something moves the capture point, what moving it costs, where it may go, and its rest.
Lever = tuple[float, float, Region, complex]
# Of a polygon: the index of its first unknown, a unit normal, and the greatest distance along it.
_Edge = tuple[int, complex, float]

SOFTNESS = 1e-5  # what is left of an error costs its square over this
USUAL = 14  # unknowns, for four knots and two footholds


class Corrector:
    def __init__(self) -> None:
        self.constrained = 0  # how many problems have needed ProxSuite
        self._program = lru_cache(64)(_Program)
        for size in range(2, USUAL + 1):  # now, rather than at the first push
            self._program(size, 0)

    def solve(self, error: complex, levers: list[Lever]) -> list[complex]:
        """Return where in its region each lever goes."""
        if moves := _unconstrained(error, levers):
            return moves
        self.constrained += 1
        price = self._price(error, levers)
        return [
            region.confine(rest + price * (gain / cost)) for gain, cost, region, rest in levers
        ]

    def _price(self, error: complex, levers: list[Lever]) -> complex:
        """Return the equality's multiplier.

        The unknowns are the error that is left and the moves along each region's axes, all scaled
        to cost their square. An axis with no room has none, as ProxSuite stalls on equal bounds.
        """
        unknowns = _unbounded(math.sqrt(SOFTNESS))
        edges: list[_Edge] = []
        for gain, cost, region, rest in levers:
            scale = math.sqrt(cost)
            if len(slabs := region.slabs) > 2:
                first = len(unknowns) // 4
                edges += [(first, n, (high - (rest / n).real) * scale) for n, _, high in slabs]
                unknowns += _unbounded(gain / scale)
                continue
            for axis, low, high in slabs:
                at = (rest / axis).real
                if low == high:
                    error -= axis * (gain * (low - at))
                else:
                    axis *= gain / scale
                    unknowns += axis.real, axis.imag, (low - at) * scale, (high - at) * scale
        return self._program(len(unknowns) // 4, len(edges)).solve(error, unknowns, edges)


class _Program:
    """Minimises |u|² for given numbers of unknowns and of edges."""

    def __init__(self, size: int, edges: int) -> None:
        self._identity = np.eye(size)
        layout = Struct(f'{4 * size + 2}d')
        self._pack, self._buffer = layout.pack_into, bytearray(layout.size)
        numbers = np.frombuffer(self._buffer)
        self._error, table = numbers[-2:], numbers[:-2].reshape(4, size)
        self._gains, self._low, self._high = table[:2], table[2], table[3]
        dense = proxqp.dense
        kinds = dense.HessianType.Diagonal, dense.DenseBackend.PrimalDualLDLT
        self._solver = dense.QP(size, 2, edges, True, *kinds)
        self._multiplier = self._solver.results.y
        if not np.shares_memory(self._multiplier, self._solver.results.y):
            raise LeggedDynamicsError('ProxSuite is older than 0.7. Upgrade it.')
        settings = self._solver.settings
        settings.eps_abs, settings.eps_rel = 1e-11, 1e-12
        settings.max_iter = settings.max_iter_in = 200
        # The residuals alone would let it stop with a lever held to an edge that it pulls from.
        settings.check_duality_gap = True
        settings.eps_duality_gap_abs, settings.eps_duality_gap_rel = 1e-10, 1e-13
        # There is always an answer, but ProxSuite would take a large error for proof of none.
        settings.eps_primal_inf = settings.eps_dual_inf = 0.0
        # The nearly opposite edges of a thin polygon converge slowly under its usual penalties.
        settings.mu_min_in, settings.mu_max_in_inv = 1e-12, 1e12

    def solve(self, error: complex, unknowns: list[float], edges: list[_Edge]) -> complex:
        """Each unknown has four numbers: its gain in x and in y, and its bounds."""
        by_kind = unknowns[::4] + unknowns[1::4] + unknowns[2::4] + unknowns[3::4]
        self._pack(self._buffer, 0, *by_kind, error.real, error.imag)
        normals, limits = self._rows(edges) if edges else (None, None)
        costs, sums = (self._identity, None), (self._gains, self._error)
        bounds = normals, None, limits, self._low, self._high
        # It is well scaled, so needs no preconditioner and can start with stiff penalties.
        self._solver.init(*costs, *sums, *bounds, False, 1e-9, 1e-8, 1e-6)
        self._solver.solve()
        price = -complex(*self._multiplier.tolist())
        return price if isfinite(price) else 0j

    def _rows(self, edges: list[_Edge]) -> tuple[Array, Array]:
        normals = np.zeros((len(edges), len(self._identity)))
        for row, (first, normal, _) in enumerate(edges):
            normals[row, first], normals[row, first + 1] = normal.real, normal.imag
        return normals, np.array([limit for _, _, limit in edges])


def _unbounded(gain: float) -> list[float]:
    return [gain, 0.0, -FAR, FAR, 0.0, gain, -FAR, FAR]


def _unconstrained(error: complex, levers: list[Lever]) -> list[complex] | None:
    """Solve with each lever free in its region's plane, line or point, unless one then leaves it.

    Projecting z onto those is `even * z + odd * conj(z)`, and so is any sum of projections.
    """
    even, odd = SOFTNESS, 0j
    for gain, cost, region, _ in levers:
        ease = gain * gain / cost
        even += region.even * ease
        odd += region.odd * ease
    price = (error * even - odd * error.conjugate()) / (even**2 - abs(odd) ** 2)
    mirrored, moves = price.conjugate(), []
    for gain, cost, region, rest in levers:
        move = rest + (price * region.even + region.odd * mirrored) * (gain / cost)
        if abs(region.confine(move) - move) > TINY:
            return None
        moves.append(move)
    return moves
