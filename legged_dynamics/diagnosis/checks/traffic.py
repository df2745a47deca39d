"""When each topic's messages came, over the whole stream."""

from dataclasses import dataclass

from legged_dynamics.diagnosis.excerpt import stamp_of
from legged_dynamics.sensing.wire import SECOND

PAUSE = SECOND // 2  # shorter ones are a busy computer's


@dataclass(slots=True)
class Traffic:
    """Arrival times are in ns."""

    first: int
    last: int
    count: int = 0
    pause: int = 0  # the longest one between two messages
    paused_at: int = 0
    _data: bytes = b''

    def add(self, data: bytes, arrival: int) -> None:
        waited = arrival - self.last
        if waited > PAUSE and waited > self.pause and self._skipped(data):
            self.pause, self.paused_at = waited, self.last
        self.last, self._data = arrival, data
        self.count += 1

    def _skipped(self, data: bytes) -> bool:
        """Tell a real gap from a paused simulator, whose stamps go on from where they were."""
        before = stamp_of(self._data)
        return not (before and 0 < stamp_of(data) - before < PAUSE)
