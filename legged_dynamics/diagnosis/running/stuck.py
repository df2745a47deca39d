"""Readings that stay exactly the same while the leg they belong to moves."""

from collections.abc import Sequence
from operator import eq

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.running.doubt import Doubt
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.sensing.wire import SECOND

LONGEST = 3 * SECOND // 10  # longer than the period of any usable sensor
MOVING = 0.05  # rad


class Stuck:
    """Watches some numbers of one input. Each has a name, and the joints that would change it.

    Zero is a real reading, as is a value at its limit, such as a saturated motor's.
    """

    def __init__(
        self,
        about: str,
        names: Sequence[str],
        joints: Sequence[list[int]],
        limits: Sequence[float],
    ) -> None:
        self.doubt = Doubt(about)
        self._names, self._joints, self._limits = names, joints, limits
        self._values: list[float] = []
        self._since: dict[int, tuple[int, Array]] = {}  # stamp and positions, of those that repeat
        self._frozen: set[int] = set()

    def review(self, values: list[float], sample: Sample) -> None:
        before, self._values = self._values, values
        if not (self._since or any(map(eq, values, before))):
            return
        self._since = {
            index: self._since.get(index) or (sample.stamp, sample.positions)
            for index, (value, old, limit) in enumerate(
                zip(values, before, self._limits, strict=False)
            )
            if value == old and 0 < abs(value) < 0.99 * limit
        }
        self._frozen &= self._since.keys()
        for index, (stamp, positions) in self._since.items():
            moved = (abs(sample.positions[j] - positions[j]) > MOVING for j in self._joints[index])
            if sample.stamp - stamp > LONGEST and not self._frozen and any(moved):
                self._frozen.add(index)
        self.doubt.message = ''.join(
            f'{self._names[index]} stays exactly the same while the leg moves.'
            for index in self._frozen
        )
