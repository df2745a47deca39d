"""The fewest changes that explain the data, and which unknowns the data cannot separate."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.calibration import unknowns as kinds
from legged_dynamics.diagnosis.calibration.regression import Regression

EVIDENCE = 12.0  # in chi-square: 3.5 deviations, since a hundred unknowns are tried
CONFOUNDED = 2.0  # how many times a rival, fitted beside an unknown, raises its deviation
LOOSEST = 0.15  # a scale's deviation, as a share of it


@dataclass(frozen=True)
class Fit:
    chosen: frozenset[int]  # the unknowns that were fitted; the others are zero
    solution: Array
    covariance: Array
    misfit: float  # chi-square
    score: float  # the same, were the noise found anew: it compares fits whose scales differ


class Selection:
    """Only the `free` unknowns may change."""

    def __init__(self, regression: Regression, unknowns: kinds.Unknowns, free: list[int]) -> None:
        self._regression, self._unknowns = regression, unknowns
        self._least, self._useful, self._prior = map(unknowns.sizes, ('least', 'useful', 'prior'))
        self._always = frozenset(unknowns.of(*kinds.HIDDEN).intersection(free))
        self.candidates = [i for i in free if i not in self._always]
        self._scales = np.array([each.kind in kinds.SCALES for each in unknowns])
        self._shares = _noise_shares(unknowns, self.candidates)

    def best(self) -> Fit:
        """Weigh the data and choose the unknowns, in turns, since each depends on the other."""
        regression, solution = self._regression, None
        # A mass and readings that all shrink to nothing would fit well, so the mass waits.
        start = self._all_but((*kinds.WEIGHTS, *kinds.COMMON))
        payload = frozenset(self.candidates) - self._all_but((kinds.MASS, kinds.MOMENT))
        for _ in range(4):
            regression.weigh(solution)
            solution = self.solve(start).solution
        for _ in range(3):
            regression.weigh(solution)
            fits = [self._search(first) for first in (frozenset(), payload)]
            fit = min(fits, key=lambda fit: fit.score + EVIDENCE * len(fit.chosen))
            solution = fit.solution
        return fit

    def solve(self, chosen: frozenset[int]) -> Fit:
        gram, indices = self._regression.gram, sorted(chosen | self._always)
        prior, size = self._prior[indices], len(self._unknowns)
        matrix = gram[np.ix_(indices, indices)] * np.outer(prior, prior) + np.eye(len(indices))
        inverse = np.linalg.inv(matrix) * np.outer(prior, prior)
        pull = gram[indices, -1]
        solution, covariance = np.zeros(size), np.zeros((size, size))
        solution[indices] = inverse @ pull
        # A smaller scale also shrinks its readings' noise. That draws it down, by about `bias`,
        # and must not count as a better fit.
        samples = self._regression.samples
        noise = samples * self._shares[indices]
        factors = np.maximum(abs(1 + solution[indices]), 1e-9)
        bias = inverse @ (noise / factors)
        misfit = gram[-1, -1] - pull @ inverse @ pull
        score = samples * math.log(max(misfit, 1e-9)) - 2 * noise @ np.log(factors)
        covariance[np.ix_(indices, indices)] = inverse + np.outer(bias, bias)
        return Fit(chosen, solution, covariance, misfit, score)

    def told(self, without: Collection[kinds.Kind]) -> set[int]:
        """Return the unknowns that the data tells when all may be off, some kinds aside."""
        fit = self.solve(self._all_but(without))
        return {index for index in fit.chosen if self.tells(fit, index)}

    def tells(self, fit: Fit, index: int) -> bool:
        return bool(fit.covariance[index, index] < self._useful[index] ** 2)

    def rival(self, fit: Fit, index: int) -> int | None:
        """Return an unknown that explains the data as well as a chosen one, in its place."""
        rest = fit.chosen - {index}
        if self.solve(rest).misfit < fit.misfit + EVIDENCE:
            return None
        weights = self._unknowns.of(*kinds.WEIGHTS)  # either of which corrects the total mass
        others = set(self.candidates) - fit.chosen - (weights if index in weights else set())
        swaps = {other: self.solve(rest | {other}) for other in sorted(others)}
        for other in sorted(swaps, key=lambda i: swaps[i].score):
            if swaps[other].score > fit.score + EVIDENCE / 2:
                break
            beside = self.solve(fit.chosen | {other}).covariance[index, index]
            if beside > CONFOUNDED**2 * fit.covariance[index, index]:
                return other  # and not one that merely explains something else
        return None

    def _all_but(self, without: Collection[kinds.Kind]) -> frozenset[int]:
        return frozenset(self.candidates) - self._unknowns.of(*without)

    def _search(self, first: frozenset[int]) -> Fit:
        """Add the unknown that explains most, and drop those that then have nothing to say."""
        fit, seen = self.solve(first), set()
        while fit.chosen not in seen:
            seen.add(fit.chosen)
            for trial in self._additions(fit):
                if self._evidence(trial, *(trial.chosen - fit.chosen)) > EVIDENCE:
                    fit = trial
                    break
            while fit.chosen:
                weakest = min(fit.chosen, key=lambda i: self._evidence(fit, i))
                if self._evidence(fit, weakest) > EVIDENCE:
                    break
                fit = self.solve(fit.chosen - {weakest})
        return fit

    def _additions(self, fit: Fit) -> list[Fit]:
        """Return the fits with one more unknown that are clearly better, the best first."""
        trials = [self.solve(fit.chosen | {i}) for i in self.candidates if i not in fit.chosen]
        better = [trial for trial in trials if trial.misfit < fit.misfit - EVIDENCE]
        return sorted(filter(self.is_firm, better), key=lambda trial: trial.misfit)

    def is_firm(self, fit: Fit) -> bool:
        """Tell whether the scales are held by the data, rather than drawn down by its noise."""
        scales, variances = 1 + fit.solution[self._scales], fit.covariance.diagonal()[self._scales]
        return bool((variances < (LOOSEST * scales) ** 2).all())

    def _evidence(self, fit: Fit, index: int) -> float:
        value = fit.solution[index]
        return float(value**2 / fit.covariance[index, index] * (abs(value) > self._least[index]))


def _noise_shares(unknowns: kinds.Unknowns, candidates: list[int]) -> Array:
    """Return about what share of all the noise each unknown scales."""
    counts = Counter(unknowns[index].kind for index in candidates)
    common = max(counts[kinds.WRENCHES] + counts[kinds.EFFORTS], 1)
    shares = {kind: 1 / (common * max(counts[kind], 1)) for kind in kinds.SCALES}
    if not counts[kinds.WRENCHES]:  # one-axis sensors have only a row each
        shares[kinds.WRENCH] /= 4
    return np.array([shares.get(unknown.kind, 0.0) for unknown in unknowns])
