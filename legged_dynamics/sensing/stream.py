"""One input's recent messages: which belongs to a joint sample, and whether to wait for it."""

from collections import deque
from typing import Generic, TypeVar

from legged_dynamics.sensing.timeline import JUMP, Timeline
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.status import Level, Status

Value = TypeVar('Value')

HISTORY = 256
TRUST = 16  # prompt messages raise an input's credit up to this; it is awaited above half
OVERDUE = 4  # joint periods, past which a missing message holds no more samples back
MEMORY = 2 * SECOND  # how long a dropped message stays in the diagnostics


class Stream(Timeline, Generic[Value]):
    """`key` is the input's parameter group, such as `imu`, which messages name as the cure."""

    __slots__ = (
        '_credit', '_history', '_owed', '_owed_by', '_problem_arrival', '_timeout', 'dropped',
        'fresh', 'key', 'problem', 'topic',
    )  # fmt: skip

    def __init__(self, topic: str, key: str, timeout: float, history: int = HISTORY) -> None:
        super().__init__()
        self.topic, self.key = topic, key
        self.dropped = 0
        self.problem = ''  # why the last dropped message was dropped
        self.fresh = False  # whether the last joint sample found a value here
        self._problem_arrival = 0
        self._timeout = round(timeout * SECOND)
        self._history: deque[tuple[int, Value]] = deque(maxlen=history)
        self._credit = TRUST
        self._owed = self._owed_by = 0  # a stamp that a sample lacked, and its last prompt arrival

    @property
    def heard(self) -> bool:
        return bool(self.count or self.dropped)

    @property
    def lifetime(self) -> int:
        """For how many ns a message stays usable."""
        return max(self._timeout, 4 * self.period)

    def add(self, stamp: int, arrival: int, value: Value) -> bool:
        """Keep a checked value, unless its stamp is refused."""
        newest = self.stamp
        if problem := self.refusal(stamp, arrival):
            self.drop(problem, arrival)
            return False
        while stamp < newest and self._history and self._history[-1][0] >= stamp:
            self._history.pop()
        self._history.append((stamp, value))
        if not self._owed:
            if self._credit < TRUST:
                self._credit += 1
        elif stamp >= self._owed or stamp < newest:
            step = 1 if arrival <= self._owed_by else -1
            self._credit, self._owed = min(max(self._credit + step, 0), TRUST), 0
        return True

    def drop(self, problem: str, arrival: int) -> None:
        self.dropped += 1
        self.problem = problem if problem.endswith(('.', '?')) else f'{problem}.'
        self._problem_arrival = arrival

    def lacks(self, stamp: int, slack: int) -> bool:
        """Tell whether a message that is yet to be read could suit this stamp better."""
        behind = stamp - self.stamp
        return behind > slack or behind > self.period >> 1 or behind < -JUMP

    def awaits(self, stamp: int, slack: int, prompt_until: int) -> bool:
        """Tell whether the next message belongs to this stamp and usually comes promptly."""
        earliest = stamp - min(slack, self.period >> 1)
        if not stamp - self.lifetime < self.stamp < earliest:
            return False
        if not -slack <= stamp - self.stamp - self.period <= OVERDUE * 2 * slack:
            return False
        if not self._owed:
            self._owed, self._owed_by = earliest, prompt_until
        return 2 * self._credit > TRUST

    def at(self, stamp: int, slack: int) -> Value | None:
        """Return the newest value up to a stamp, give or take `slack`, unless it is stale.

        Older values are forgotten, so the stamps asked for must rise.
        """
        history = self._history
        if stamp == self.stamp and len(history) == 2:  # in step with the joints
            del history[0]
            self.fresh = True
            return history[0][1]
        latest = stamp + min(slack, self.period >> 1 or slack)
        values = []
        while len(history) > 1 and history[1][0] <= latest:
            history.popleft()
            values.append(history[0])
        self.fresh = bool(history) and stamp - self.lifetime <= history[0][0] <= latest
        if not self.fresh:
            return None
        recent = [value for taken, value in values if taken > stamp - 2 * slack]
        return self._merge(recent) if len(recent) > 1 else history[0][1]

    def _merge(self, values: list[Value]) -> Value:
        """Return one value for those of a fast input that came within one joint period."""
        return values[-1]

    def status(self, joints: Timeline, now: int) -> Status:
        """Report on this input, as seen from the joints' timeline at arrival time `now`."""
        level, message = self._verdict(joints, now)
        rate = SECOND / self.period if self.period else 0.0
        values = {'rate (Hz)': rate, 'received': self.count, 'dropped': self.dropped}
        return Status(self.topic, level, message, values)

    def _verdict(self, joints: Timeline, now: int) -> tuple[Level, str]:
        if not self.heard:
            return Level.WARN, f"No message yet. If its topic is another, set '{self.key}.topic'."
        dropping = self.dropped and now - self._problem_arrival < MEMORY
        silence = now - self.arrival
        silent = silence > max(self.lifetime, SECOND // 2)
        if dropping and self._problem_arrival >= self.arrival and (silent or not self.fresh):
            stamps = 'stamp' in self.problem
            cure = f" If that lasts, set '{self.key}.stamps: arrival'." if stamps else ''
            return Level.ERROR, f'Every message is dropped: {self.problem}{cure}'
        if silent or (not self.fresh and joints.arrival - self.arrival > self.period * 4):
            ago = f' for {silence / SECOND:.1f} s' if self.count else ''
            return Level.ERROR, f'Stale: silent{ago}.'
        lead = (self.stamp - joints.stamp) / SECOND
        if not self.fresh and joints.count and now - joints.arrival < SECOND // 2:
            return Level.ERROR, (
                f'Stale: its stamps are {abs(lead):.3f} s {"ahead of" if lead > 0 else "behind"} '
                f"the joints'. If the clocks differ, set '{self.key}.time_offset' or "
                f"'{self.key}.stamps: arrival'."
            )
        if dropping:
            return Level.WARN, f'Dropped a message: {self.problem}'
        return Level.OK, 'OK'
