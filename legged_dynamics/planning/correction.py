"""Share an error in the capture point between the CoP and the footholds.

    minimise   Σ cost_k |x_k − rest_k|²
    such that  Σ gain_k (x_k − rest_k) = error,  and each x_k is in region_k

A push may be too large for that, so the equality is a steep penalty instead. Given its multiplier,
the price, x_k is the point of its region nearest to rest_k + price · gain_k / cost_k. So the dual
has two unknowns, and is convex and piecewise quadratic. Newton's method finds its exact minimum,
in one step if no edge of a region is in the way.
"""

from legged_dynamics.planning.support import Region

# How far something moves the capture point, what moving it costs, where it may go, and its rest.
Lever = tuple[float, float, Region, complex]

SOFTNESS = 1e-5  # what is left of an error costs its square over this
SOLVED = 1e-9  # m
FLAT = 0.01  # a search along a line ends at this share of its first slope
PATIENCE = 30  # steps, and trials in each. Whatever the price, no lever leaves its region


class Corrector:
    def __init__(self) -> None:
        self.constrained = 0  # in how many problems an edge was in the way

    def solve(self, error: complex, levers: list[Lever]) -> list[complex]:
        """Return where in its region each lever goes."""
        even, odd = SOFTNESS, 0j
        for gain, cost, region, _ in levers:
            even += region.even * (gain * gain / cost)
            odd += region.odd * (gain * gain / cost)
        trial = _Trial(_newton(error, even, odd), error, levers)
        self.constrained += abs(trial.left) > SOLVED
        for _ in range(PATIENCE):
            if abs(trial.left) <= SOLVED:
                break
            trial = _improved(trial, error, levers)
        return trial.moves


class _Trial:
    """The levers' `moves` at a price, and the dual there, whose gradient is minus what is `left`.

    A change z of the price takes `even * z + odd * conj(z)` off that.
    """

    __slots__ = 'dual', 'even', 'left', 'moves', 'odd', 'price'

    def __init__(self, price: complex, error: complex, levers: list[Lever]) -> None:
        moves, spent, even, odd = [], SOFTNESS * abs(price) ** 2, SOFTNESS, 0j
        left = error - SOFTNESS * price
        for gain, cost, region, rest in levers:
            ease = gain / cost
            move, free_even, free_odd = region.nearest(rest + price * ease)
            moves.append(move)
            move -= rest
            left -= gain * move
            spent += cost * abs(move) ** 2
            even += free_even * (gain * ease)
            odd += free_odd * (gain * ease)
        self.price, self.moves, self.left, self.even, self.odd = price, moves, left, even, odd
        self.dual = -(price.conjugate() * left).real - spent / 2


def _improved(start: _Trial, error: complex, levers: list[Lever]) -> _Trial:
    """Take Newton's step or, if that overshoots, find the dual's least value along it."""
    step = _newton(start.left, start.even, start.odd)
    slope = -(step.conjugate() * start.left).real
    flat, share = -FLAT * slope, 1.0
    short = long = 0.0, start.dual, slope
    for _ in range(PATIENCE):
        trial = _Trial(start.price + share * step, error, levers)
        slope = -(step.conjugate() * trial.left).real
        if abs(slope) <= flat or (slope < 0 and share == 1):
            break
        if slope < 0:
            short = share, trial.dual, slope
        else:
            long = share, trial.dual, slope
        # Newton again if that stays between the two, and else to where their tangents cross.
        share -= slope / (trial.even * abs(step) ** 2 + (trial.odd * step.conjugate() ** 2).real)
        (a, dual_a, slope_a), (b, dual_b, slope_b) = short, long
        if not a < share < b:
            share = a + (dual_a - dual_b + slope_b * (b - a)) / (slope_b - slope_a)
    return trial


def _newton(left: complex, even: float, odd: complex) -> complex:
    """Return the z for which `even * z + odd * conj(z)` is what is left."""
    return (even * left - odd * left.conjugate()) / (even**2 - abs(odd) ** 2)
