"""What may be wrong with the feet's sensors: sign, scale, axes, or whose they are."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pinocchio as pin

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks import wrench_faults
from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.blocks import rms
from legged_dynamics.diagnosis.checks.rotations import SQUARE, between
from legged_dynamics.model import Robot

SCALE = 1.18  # a factor beyond honest calibration
MASS_LIKE = 1.5  # a smaller factor on all feet is likelier a wrong mass, unless efforts can tell
BETTER = 1.0  # the fall in cost that makes another mounting likelier than the given one
UNLIKE = 0.5  # of the usual force: two feet that differ by less cannot be told apart
STEEPEST = 1.0  # rad from the vertical: no friction holds a foot's mean force beyond it

# The signs of: single axes, the forces, the torques, and left-handed axes.
_FLIPS = [*(1 - 2 * np.eye(6)), np.repeat([-1, 1], 3), np.repeat([1, -1], 3)]
_FLIPS += [np.r_[signs, hand * signs] for signs in 1 - 2 * np.eye(3) for hand in (1, -1)]
# Each is a turn, and the signs that come before it.
MOUNTINGS = [(turn, np.ones(6)) for turn in SQUARE] + [(np.eye(3), signs) for signs in _FLIPS]
MOUNTINGS += [(turn, -np.ones(6)) for turn in SQUARE[1:]]


def foot_groups(robot: Robot) -> list[list[int]]:
    """Return each foot alone, then all together: one driver gets them all wrong alike."""
    every = list(range(len(robot.feet)))
    return [[foot] for foot in every] + [every] * (len(every) > 1)


def _map(turn: Array, signs: Array) -> Array:
    """Return the 36 entries of the map that flips a wrench's axes and then turns it."""
    both = np.zeros((6, 6))
    both[:3, :3] = both[3:, 3:] = turn
    return (both * signs).ravel()


_SAME = np.eye(6).ravel()
_CROSSTALK = np.transpose([_map(pin.skew(axis), np.repeat([1, 0], 3)) for axis in np.eye(3)])
_MAPS = np.array([_map(*mounting) for mounting in MOUNTINGS])


class WrenchSuspects:
    def __init__(self, balance: Balance) -> None:
        self._balance, self._signals = balance, balance.signals
        J, readings = balance.sensor_jacobians, balance.wrenches
        feet = range(len(balance.robot.feet))
        # A linear map of a foot's readings changes the residual by its entries times these.
        self._terms = [
            balance.view(np.einsum('bni,bj->bnij', -J[:, foot], readings[:, foot])).reshape(
                *balance.residual.shape, 36
            )
            for foot in feet
        ]
        self._swaps = {
            (a, b): balance.view(
                np.einsum('bni,bi->bn', J[:, a] - J[:, b], readings[:, a] - readings[:, b])
            )
            for a, b in combinations(feet, 2)
            if rms(readings[:, a, :3] - readings[:, b, :3]) > UNLIKE * rms(readings[..., :3])
        }
        self._loads = readings[balance.kept, :, :3].mean(axis=0)
        self._ups = balance.to_trunk[balance.kept, :, 2, :3].mean(axis=0)  # in sensor axes

    def __iter__(self) -> Iterator[Suspect]:
        for feet in foot_groups(self._balance.robot):
            terms = sum(self._terms[foot] for foot in feet)
            if self._pushes(feet, -np.eye(3)):
                fault = wrench_faults.sign_fault(self._signals, feet)
                yield Suspect(terms @ (-2 * _SAME), 0, [fault])
            yield from self._scales(feet, terms)
            yield from self._axes(feet, terms)
        pairs = list(self._swaps)
        # Left for right, or front for rear, swaps two pairs at once.
        twice = [[a, b] for a, b in combinations(pairs, 2) if not set(a) & set(b)]
        for swaps in [[pair] for pair in pairs] + twice:
            evidence = "Each one's wrench fits the other's leg."
            faults = [wrench_faults.swap_fault(self._signals, *pair, evidence) for pair in swaps]
            yield Suspect(sum(self._swaps[pair] for pair in swaps), len(swaps) - 1, faults)

    def _scales(self, feet: list[int], terms: Array) -> Iterator[Suspect]:
        balance, leanings = self._balance, self._balance.leanings
        flat = all(balance.robot.feet[foot].flat for foot in feet)
        for part in wrench_faults.PARTS if flat else ['wrench']:
            column = terms @ np.diag(wrench_faults.PARTS[part]).ravel()
            # Crosstalk and steady errors would pull the gain, so they are fitted along.
            gain = 1 + float(balance.fit(np.dstack((column, terms @ _CROSSTALK, leanings)))[0])
            like_mass = len(feet) > 1 and self._signals.efforts is None
            limit = MASS_LIKE if like_mass or part == 'torque' else SCALE
            change, freedom = column * (gain - 1), 1 + (part != 'wrench')
            if 1 / limit < gain < limit:
                yield from [] if like_mass else [Suspect(change, freedom)]
            elif 1 / SCALE < -gain < SCALE:
                continue  # that is a sign
            elif balance.follows(change) if part == 'torque' else self._carries(feet, gain):
                fault = wrench_faults.scale_fault(self._signals, feet, gain, part)
                yield Suspect(change, freedom, [fault])

    def _axes(self, feet: list[int], terms: Array) -> Iterator[Suspect]:
        """Try the best of the square mountings, and the best turn of any size near it."""
        balance, changes = self._balance, terms @ (_MAPS - _SAME).T
        usable = np.array([self._pushes(feet, turn * signs[:3]) for turn, signs in MOUNTINGS])
        if not any(balance.robot.feet[foot].flat for foot in feet):  # its torques are only noise
            usable &= (_MAPS[:, :18] != _SAME[:18]).any(axis=1) | (_MAPS == _SAME).all(axis=1)
        order = np.arange(len(_MAPS))
        costs = balance.costs(changes) + BETTER * (order > 0) + 1e-3 * order
        best = int(np.where(usable, costs, np.inf).argmin())
        (square, signs), change = MOUNTINGS[best], changes[..., best]
        fitted = square
        for _ in range(2):
            turns = np.transpose([_map(pin.skew(axis) @ fitted, signs) for axis in np.eye(3)])
            fitted = pin.exp3(balance.fit(terms @ turns, change)) @ fitted
            change = terms @ (_map(fitted, signs) - _SAME)

        for turn, result, freedom in (square, changes[..., best], 1), (fitted, change, 4):
            fault = wrench_faults.axes_fault(self._signals, feet, turn, signs)
            # A turn that leaves the load alone could be fitted to any steady error.
            load = self._loads[feet].sum(axis=0)
            moved = between(turn @ (signs[:3] * load), load) > wrench_faults.TURN
            if fault is None:
                yield Suspect(result, freedom)
            elif self._pushes(feet, turn * signs[:3]) and (moved or balance.follows(result)):
                yield Suspect(result, freedom, [fault])

    def _pushes(self, feet: list[int], correction: Array) -> bool:
        """Tell whether the ground would hold some feet up, once their forces are corrected."""
        loads = self._loads[feet] @ correction.T
        return bool(
            np.sum(loads * self._ups[feet]) > np.cos(STEEPEST) * np.hypot.reduce(loads, 1).sum()
        )

    def _carries(self, feet: list[int], gain: float) -> bool:
        """Refuse a gain that only silences a sensor, or makes a load of its noise."""
        balance = self._balance
        steady = np.linalg.norm(self._loads[feet])
        varying = np.linalg.norm(balance.wrenches[balance.kept][:, feet, :3].std(axis=0))
        large = steady > varying / 4 and abs(gain) * steady > 0.05 * balance.robot.weight
        return bool(large) and self._pushes(feet, gain * np.eye(3))
