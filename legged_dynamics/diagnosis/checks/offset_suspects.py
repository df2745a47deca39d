"""What a foot's sensor may read with no load."""

from collections.abc import Iterator

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.findings import Fault
from legged_dynamics.diagnosis.checks.wrench_faults import offset_fault
from legged_dynamics.diagnosis.checks.wrench_suspects import foot_groups

OFFSET = 0.04  # weights; for a torque, at a quarter of the leg length
CROSSTALK = 0.3  # of its load: what a real sensor may show on its other axes
LEAST_SWING = 8  # blocks


class OffsetSuspects:
    def __init__(self, balance: Balance) -> None:
        self._balance, feet = balance, balance.robot.feet
        self._count = 6 if any(foot.flat for foot in feet) else 3
        jacobians = balance.sensor_jacobians[..., : self._count]
        self._terms = [balance.view(jacobians[:, foot]) for foot in range(len(feet))]
        self._idle = [_idle(balance, foot) for foot in range(len(feet))]

    def __iter__(self) -> Iterator[Suspect]:
        balance, count = self._balance, self._count
        share = balance.robot.weight / len(self._terms)
        for feet in foot_groups(balance.robot):
            columns = np.concatenate([self._terms[foot] for foot in feet], axis=2)
            offsets = np.pad(balance.fit(columns).reshape(-1, count), ((0, 0), (0, 6 - count)))
            # Until a foot is lifted, a large offset can stand in for any other fault.
            unseen = any(self._idle[foot] is None for foot in feet)
            alone = balance.signals.efforts is None
            if unseen and (abs(offsets).max() > 0.8 * share or (alone and len(feet) > 1)):
                continue
            faults: list[Fault] = []
            for foot, offset in zip(feet, offsets, strict=True):
                most, idle = _tolerance(balance), self._idle[foot]
                if idle is None:
                    load = np.median(balance.wrenches[:, foot, :3], axis=0) - offset[:3]
                    size = np.linalg.norm(load) + 1e-9
                    across = np.r_[1 - (load / size) ** 2, 1, 1, 1]
                    most *= 1 + across * CROSSTALK * size / most[0]
                else:  # what it reads in the air must bear the fit out
                    offset[:] = offset.clip(idle - most / 4, idle + most / 4)
                faults += _beyond(balance, foot, offset, most)
            amounts = offsets[:, :count].ravel()
            yield Suspect(
                columns @ amounts, len(amounts) * (2 if balance.steady(feet) else 0.5), faults
            )


def idle_offsets(balance: Balance) -> Iterator[Fault]:
    """Yield the offsets that a swing shows directly, however poor the model is."""
    for foot in range(len(balance.robot.feet)):
        if (idle := _idle(balance, foot)) is not None:
            yield from _beyond(balance, foot, idle, _tolerance(balance))


def _idle(balance: Balance, foot: int) -> Array | None:
    """Return what a sensor reads in the air, with what hangs from it allowed for."""
    lifted = balance.motion.swinging[:, foot]
    if lifted.sum() < LEAST_SWING:
        return None
    low, middle, high = np.percentile(balance.wrenches[lifted, foot], [25, 50, 75], axis=0)
    readings = middle * (high - low < abs(middle) / 2)  # a foot that drags reads unevenly
    hanging = balance.signals.wrench(foot).mass_below * balance.robot.gravity
    return np.asarray(readings + hanging * balance.to_trunk[lifted, foot, 2].mean(axis=0))


def _tolerance(balance: Balance) -> Array:
    return np.asarray(OFFSET * np.repeat([balance.robot.weight, balance.moment / 4], 3))


def _beyond(balance: Balance, foot: int, offset: Array, most: Array) -> Iterator[Fault]:
    if (abs(offset) > most).any():
        yield offset_fault(balance.signals, foot, offset, int((abs(offset) / most).argmax()))
