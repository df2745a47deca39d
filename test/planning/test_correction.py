import numpy as np
import pytest
from scipy.optimize import minimize, nnls
from scipy.spatial import ConvexHull

from legged_dynamics.planning.correction import SOFTNESS, Corrector
from legged_dynamics.planning.support import box, centre, support


def random_feet(rng, count):
    return {foot: complex(*rng.normal(size=2) * 0.2) for foot in range(count)}


@pytest.mark.parametrize('seed', range(20))
def test_the_support_is_the_convex_hull_less_the_margin(seed):
    rng = np.random.default_rng(seed)
    count, sole = ((1, 0.1 + 0.05j), (2, 0.1 + 0.05j), (4, 0j), (6, 0j))[seed % 4]
    feet, headings = random_feet(rng, count), rng.uniform(-3, 3, count)
    corners = [
        feet[foot] - centre(feet) + corner * np.exp(1j * headings[foot])
        for foot in feet
        for corner in (sole, -sole, sole.conjugate(), -sole.conjugate())
    ]
    edges = ConvexHull(np.c_[np.real(corners), np.imag(corners)]).equations
    region = support(feet, [sole] * count, headings, 0.01)
    for x, y in rng.normal(size=(100, 2)) * 0.1:
        confined = region.confine(complex(x, y))
        assert (abs(confined - complex(x, y)) < 1e-12) == ((edges @ [x, y, 1]).max() < -0.01)
        assert (edges @ [confined.real, confined.imag, 1]).max() < -0.01 + 1e-9


@pytest.mark.parametrize('count', [2, 3])
def test_point_feet_in_a_row_give_a_segment_with_the_margin_at_its_ends(count):
    feet = dict(enumerate(np.linspace(-0.3 - 0.4j, 0.3 + 0.4j, count).tolist()))
    region = support(feet, [0j] * count, [0.0] * count, 0.05)
    assert region.confine(6 + 8j) == pytest.approx(0.27 + 0.36j)
    assert region.confine(0.06 + 0.08j + (0.4 - 0.3j)) == pytest.approx(0.06 + 0.08j)


@pytest.mark.parametrize('sole', [0j, 0.01 + 0.01j])
def test_a_foot_with_no_room_for_the_margin_is_a_point(sole):
    assert support({0: 1 + 1j}, [sole], [0.0], 0.05).confine(0.2 - 0.1j) == 0


def test_a_polygon_with_no_room_across_it_is_its_chord_through_the_centre():
    feet = dict(enumerate([-0.3 - 0.01j, 0.3 - 0.01j, 0.3 + 0.01j, -0.3 + 0.01j]))
    region = support(feet, [0j] * 4, [0.0] * 4, 0.05)
    assert region.confine(1 + 1j) == pytest.approx(0.25)
    assert region.confine(-0.1 - 1j) == pytest.approx(-0.1)


def test_the_correction_is_the_optimum_that_another_solver_finds():
    corrector, cases = Corrector(), 30
    for seed in range(cases):
        rng = np.random.default_rng(seed)
        regions = [support(random_feet(rng, n), [0j] * n, [0.0] * n, 0.01) for n in (1, 2, 3, 4)]
        gains, costs = rng.uniform(0.05, 0.5, 4), rng.uniform(0.1, 2, 4)
        error = complex(*rng.normal(size=2)) * (0.002, 0.03, 0.5)[seed % 3]

        def cost(moves, gains=gains, costs=costs, error=error):
            return SOFTNESS * costs @ abs(moves) ** 2 + abs(error - gains @ moves) ** 2

        def room(x, regions=regions):
            pairs = zip(regions, x.view(complex), strict=True)
            slabs = [((p / n).real, low, high) for r, p in pairs for n, low, high in r.slabs]
            return [gap for at, low, high in slabs for gap in (min(at - low, 9), high - at)]

        best = minimize(
            lambda x, cost=cost: cost(x.view(complex)) / SOFTNESS**0.5,
            np.zeros(8),
            method='SLSQP',
            constraints={'type': 'ineq', 'fun': room},
            options={'ftol': 1e-14},
        ).x
        moves = corrector.solve(error, list(zip(gains, costs, regions, [0j] * 4, strict=True)))
        assert min(room(np.array(moves).view(float))) > -1e-9
        assert cost(np.array(moves)) < 1.001 * cost(best.view(complex))
    assert 0 < corrector.constrained < cases


def random_region(rng):
    count, kind = int(rng.integers(1, 7)), rng.integers(3)
    if kind == 0:  # a foothold's leeway, which need not hold its rest
        low = complex(*rng.normal(size=2)) * 0.1
        return box(np.exp(1j * rng.uniform(-3, 3)), low, low + complex(*rng.uniform(0, 0.2, 2)))
    count, sole = (count, 0j) if kind == 1 else (1 + count % 2, 0.1 + 0.05j)
    headings = rng.uniform(-3, 3, count) * rng.integers(2)
    return support(random_feet(rng, count), [sole] * count, headings, 0.02)


def random_levers(rng):
    return [
        (rng.uniform(0.001, 0.8), 10 ** rng.uniform(-1.5, 1), random_region(rng), rest)
        for rest in (rng.normal(size=(rng.integers(1, 7), 2)) @ [0.03, 0.03j]).tolist()
    ]


def assert_optimal(corrector, error, levers):
    """These are the conditions of Karush, Kuhn and Tucker."""
    pairs = list(zip(levers, corrector.solve(error, levers), strict=True))
    price = (error - sum(gain * (x - rest) for (gain, _, _, rest), x in pairs)) / SOFTNESS
    for (gain, cost, region, rest), x in pairs:
        gaps = [(n, high - (x / n).real) for n, _, high in region.slabs]
        gaps += [(-n, (x / n).real - low) for n, low, _ in region.slabs]
        assert min(gap for _, gap in gaps) > -1e-9
        normals = [(0.0, 0.0), *((n.real, n.imag) for n, gap in gaps if gap < 1e-9)]
        pull = gain * price - cost * (x - rest)
        assert nnls(np.transpose(normals), [pull.real, pull.imag])[1] < 2e-4


@pytest.mark.parametrize('seed', range(10))
def test_only_an_edge_that_pushes_back_holds_a_lever(seed):
    """From calm to a hopeless push."""
    rng, corrector = np.random.default_rng(seed), Corrector()
    for _ in range(200):
        levers = random_levers(rng)
        error = complex(*rng.normal(size=2)) * 10 ** rng.uniform(-3, 0.7)
        assert_optimal(corrector, error, levers)


@pytest.mark.parametrize('seed', range(5))
def test_three_feet_nearly_in_a_row_do_not_upset_the_other_levers(seed):
    rng, corrector = np.random.default_rng(seed), Corrector()
    for _ in range(100):
        row = np.array([-0.3, 1j * 10 ** rng.uniform(-7, -2), 0.3]) * np.exp(3j * rng.normal())
        sliver = support(dict(enumerate(row.tolist())), [0j] * 3, [0.0] * 3, 0.02)
        levers = [(0.6, 0.2, sliver, 0j), *random_levers(rng)]
        assert_optimal(corrector, complex(*rng.normal(size=2)) * 10 ** rng.uniform(-3, 0), levers)
