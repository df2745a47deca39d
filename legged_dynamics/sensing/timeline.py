"""Which stamps of a stream to believe."""

from legged_dynamics.sensing.wire import SECOND

JUMP = SECOND // 4  # a longer step, either way, is a break in time rather than jitter
FAR = 10 * SECOND  # stamps further apart do not confirm each other
END = (2**31 - 3600) * SECOND  # of the stamps that outputs and plans can carry
CONFIRMATIONS = 3  # rising stamps in a row that prove a clock was really reset


class Timeline:
    """Admits rising stamps, follows a clock that was reset, and survives one wild stamp."""

    # Without slots here and in `Stream`, an input has too many attributes for Python's fast path.
    __slots__ = (
        '_before_leap', '_suspect', '_suspects', 'arrival', 'count', 'gated', 'period', 'restarts',
        'stamp',
    )  # fmt: skip

    def __init__(self) -> None:
        self.stamp = self.arrival = 0  # of the newest admitted message, in ns
        self.count = 0
        self.period = 0  # the usual step between stamps; 0 until known
        self.restarts = 0  # how often time has run backwards
        self.gated = True  # whether glitches are dropped
        self._before_leap = 0
        self._suspect = self._suspects = 0  # the last unconfirmed stamp, and how many in a row

    def refusal(self, stamp: int, arrival: int) -> str:
        """Admit a message and return nothing, or return what is wrong with its stamp."""
        step = stamp - self.stamp
        if 0 < step <= JUMP and self.count:
            self._before_leap = self._suspects = 0
        elif not 0 <= stamp < END:
            return 'its stamp is out of range'
        elif not self.count:
            step = 0
        elif problem := self._judge_break(stamp, arrival - self.arrival):
            return problem
        else:
            self._suspects = 0
        if step > 0 and step != self.period:
            period = self.period or min(step, JUMP)
            # One gap must not pass for a slow sensor.
            self.period = period + ((step if step < 3 * period else 3 * period) - period) // 8
        self.stamp, self.arrival = stamp, arrival
        self.count += 1
        return ''

    def _judge_break(self, stamp: int, waited: int) -> str:
        step = stamp - self.stamp
        if 0 < step < max(2 * waited, 4 * self.period):  # as the arrivals bear out
            self._before_leap = self.stamp
            return ''
        if -JUMP <= step <= 0:
            return 'its stamp is out of order' if step else 'its stamp is repeated'
        if step < 0 < self._before_leap < stamp:  # the leap was the stray one
            self._before_leap = 0
            return ''
        self._suspects = self._suspects + 1 if 0 < stamp - self._suspect < FAR else 1
        self._suspect = stamp
        if self._suspects < CONFIRMATIONS:
            return f'its stamp jumps {"ahead" if step > 0 else "back"} {abs(step) / SECOND:.1f} s'
        self._before_leap = 0
        self.restarts += step < 0
        return ''
