"""Estimates against the simulator's truth, paired by stamp."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array


@dataclass(frozen=True)
class Score:
    """Over some span of time. An error is NaN if there was no estimate."""

    com: Array  # the last estimate
    cop: Array
    com_error: float  # m, RMS. It holds the drift of the base
    cop_error: float  # m, RMS, with both taken from their own CoM, which leaves the drift out
    torque_error: float  # N·m, RMS over the joints
    torque: float  # the same of the true torques


class Scorer:
    """Takes `com`, `cop` and `torques`, estimated and true, in any order."""

    def __init__(self) -> None:
        self._samples: dict[int, dict[tuple[str, bool], Array]] = defaultdict(dict)

    def add(self, quantity: str, true: bool, stamp: int, values: Array) -> None:
        self._samples[stamp][quantity, true] = values

    def score(self, start: int, end: int) -> Score:
        """Score the samples with stamps after `start` and up to `end`, in ns."""
        samples = [self._samples[stamp] for stamp in sorted(self._samples) if start < stamp <= end]

        def pairs(*quantities: str) -> Array:
            """Return (quantities, estimated and true, samples, size) of the complete samples."""
            keys = [(quantity, true) for quantity in quantities for true in (False, True)]
            rows = [
                [sample[key] for key in keys] for sample in samples if sample.keys() >= {*keys}
            ]
            table = np.array(rows) if rows else np.full((1, len(keys), 3), math.nan)
            return table.transpose(1, 0, 2).reshape(len(quantities), 2, len(table), -1)

        (com,), (torques,), (cop, its_com) = pairs('com'), pairs('torques'), pairs('cop', 'com')
        lever = (cop - its_com)[..., :2]
        return Score(
            com=com[0, -1],
            cop=cop[0, -1],
            com_error=_rms(np.linalg.norm(com[0] - com[1], axis=1)),
            cop_error=_rms(np.linalg.norm(lever[0] - lever[1], axis=1)),
            torque_error=_rms(torques[0] - torques[1]),
            torque=_rms(torques[1]),
        )


def _rms(values: Array) -> float:
    return math.sqrt(np.mean(np.square(values)))
