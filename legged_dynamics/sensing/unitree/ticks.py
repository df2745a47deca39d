"""Stamps from LowState's `tick`, which counts milliseconds since the robot started.

Arrival times jitter by a good part of a period, which would pass into every acceleration. So the
steps come from the ticks, and only their origin from the arrivals.
"""

from legged_dynamics.errors import MessageError
from legged_dynamics.sensing.wire import SECOND

TICK = SECOND // 1000
WRAP = 2**32  # after 50 days

SLEW = 1000  # a step bends by at most one part in this many, to follow the computer's clock
STRAGGLER = SECOND // 20  # a tick up to this far back is a late message, not a new start
LEAP = SECOND // 4  # ticks that gain this much on the arrivals in one step were disturbed
STALL = SECOND  # and so were arrivals that gain this much on the ticks


class TickClock:
    """`mode` is the parameter `unitree.stamps`."""

    def __init__(self, mode: str) -> None:
        self._mode = mode
        self._tick = self._stamp = self._arrival = 0

    def stamp(self, tick: int, arrival: int) -> int:
        """Return a message's stamp in ns, or raise MessageError if it is no new sample."""
        if self._mode == 'tick':
            return tick * TICK
        if self._mode == 'arrival' or not (tick or self._tick):  # some simulators never count
            return arrival
        step = ((tick - self._tick + WRAP // 2) % WRAP - WRAP // 2) * TICK
        if self._stamp and -STRAGGLER < step <= 0:
            raise MessageError(
                "its tick stands still. If that lasts, set 'unitree.stamps: arrival'"
            )
        if self._stamp and step > 0 and -STALL < step - (arrival - self._arrival) < LEAP:
            most, stamp = step // SLEW, self._stamp + step
            self._stamp = stamp + min(max(arrival - stamp, -most), most)
        else:
            self._stamp = arrival
        self._tick, self._arrival = tick, arrival
        return self._stamp
