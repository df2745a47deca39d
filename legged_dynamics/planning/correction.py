"""Share an error in the capture point between the CoP and the footholds.

    minimise   Σ cost_k |x_k − rest_k|²
    such that  Σ gain_k (x_k − rest_k) = error,  and each x_k is in region_k

A push may be too large for that, so the equality is a steep penalty instead. Where no edge of a
region is in the way the answer is a closed form, and otherwise ProxSuite finds it.
"""

from typing import Any

import numpy as np
from proxsuite import proxqp

from legged_dynamics.planning.support import Region

# How far something moves the capture point, what moving it costs, where it may go, and its rest.
Lever = tuple[float, float, Region, complex]

SOFTNESS = 1e-5  # what is left of an error costs its square over this


class Corrector:
    def __init__(self) -> None:
        self.constrained = 0  # how many problems have needed ProxSuite
        self._solvers: dict[tuple[int, int], Any] = {}

    def solve(self, error: complex, levers: list[Lever]) -> list[complex]:
        """Return where in its region each lever goes."""
        moves = _unconstrained(error, levers)
        for move, (_, _, region, _) in zip(moves, levers, strict=True):
            if not region.contains(move):
                self.constrained += 1
                return self._constrained(error, levers, moves)
        return moves

    def _constrained(
        self, error: complex, levers: list[Lever], fallback: list[complex]
    ) -> list[complex]:
        # The unknowns are each lever's x and y, then the error that is left.
        size = len(levers) + 1
        columns = [k for k, lever in enumerate(levers) for _ in lever[2].slabs]
        normals, lows, highs = zip(*[s for lever in levers for s in lever[2].slabs], strict=True)
        rows = len(columns)
        slabs = np.zeros((rows, size), complex)
        slabs[range(rows), columns] = normals
        gains = [lever[0] for lever in levers] + [SOFTNESS**0.5]
        sums = np.array([gains, [1j * gain for gain in gains]])
        costs = np.diag(np.repeat([lever[1] for lever in levers] + [1.0], 2))
        error += sum([gain * rest for gain, _, _, rest in levers])

        solver = self._solvers.get((size, rows))
        if solver is None:
            solver = self._solvers[size, rows] = proxqp.dense.QP(2 * size, 2, rows)
            solver.settings.eps_abs, solver.settings.max_iter = 1e-6, 50
        solver.init(
            costs,
            np.array([-cost * rest for _, cost, _, rest in levers] + [0j]).view(float),
            sums.view(float),
            np.array([error.real, error.imag]),
            slabs.view(float),
            np.array(lows),
            np.array(highs),
            False,
            1e-9,
            1e-8,
            1e-6,
        )
        solver.solve()
        answer = solver.results.x
        moves = answer.view(complex).tolist() if np.isfinite(answer.sum()) else fallback
        return [lever[2].confine(move) for lever, move in zip(levers, moves, strict=False)]


def _unconstrained(error: complex, levers: list[Lever]) -> list[complex]:
    """Solve with each lever free to move within its region's plane, line or point.

    Projecting z onto that is `even * z + odd * conj(z)`, and so is any sum of projections.
    """
    maps = []
    total_even, total_odd = 1e-9, 0j
    for gain, cost, region, rest in levers:
        even, odd = region.span()
        even, odd = even * gain / cost, odd * gain / cost
        total_even += even * gain
        total_odd += odd * gain
        maps.append((rest, even, odd))
    price = total_even * error - total_odd * error.conjugate()
    price /= total_even**2 - abs(total_odd) ** 2 or total_even**2
    mirrored = price.conjugate()
    return [rest + even * price + odd * mirrored for rest, even, odd in maps]
