"""Estimates averaged over a few samples, which is what the equations of motion are tested on.

Over an interval, the change of velocity answers to the mean force exactly. So no filter's lag
comes between the two, and an impact counts in full however seldom the equations are evaluated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from legged_dynamics.arrays import Array, Mask
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot, State
from legged_dynamics.sensing.wire import SECOND

GAP = SECOND // 8  # across a longer one, the mean force is unknown


@dataclass(slots=True)
class Interval:
    """Means of an `Estimate`'s fields and its sample's. `None` is what some sample lacked."""

    duration: float  # s
    joined: bool  # it starts where the one before it ended
    state: State  # half-way
    end: State
    acceleration: Array  # (nv,)
    wrenches: Array | None
    measured_wrenches: Array | None
    torques: Array | None
    efforts: Array | None
    loads: Array | None
    # These are of its last sample.
    source: str
    measured_efforts: Mask
    wrench_frames: tuple[int, ...]


class Intervals:
    """Cuts a stream of estimates into intervals of about `period` seconds."""

    def __init__(self, robot: Robot, period: float) -> None:
        self._period = round(0.95 * period * SECOND)
        self._moving = slice(0 if robot.floating else 6, None)
        self._estimates: list[Estimate] = []
        self._joined = False

    def add(self, estimate: Estimate) -> Interval | None:
        """Take every estimate, and return an interval when it completes one."""
        held, stamp = self._estimates, estimate.sample.stamp
        if not (held and 0 < stamp - held[-1].sample.stamp <= GAP):
            self._estimates, self._joined = [estimate], False
            return None
        held.append(estimate)
        if stamp - held[0].sample.stamp < self._period:
            return None
        joined, self._estimates, self._joined = self._joined, [estimate], True
        stamps, first, last = [each.sample.stamp for each in held], held[0].state, estimate.state
        span = stamp - stamps[0]
        shares = np.array([(end - start) / span for start, end in pairwise(stamps)])
        change = np.concatenate(
            (last.base_twist - first.base_twist, last.velocities - first.velocities)
        )
        duration, within = span / SECOND, held[1:]
        return Interval(
            duration,
            joined,
            _half_way(first, last),
            last,
            change[self._moving] / duration,
            _mean([each.wrenches for each in within], shares),
            _mean([each.measured_wrenches for each in within], shares),
            _mean([each.torques for each in within], shares),
            _mean([each.sample.efforts for each in within], shares),
            _mean([each.sample.loads for each in within], shares),
            estimate.source,
            estimate.sample.measured_efforts,
            estimate.sample.wrench_frames,
        )


def _half_way(first: State, last: State) -> State:
    pose = (first.base_pose + last.base_pose) / 2
    if first.base_pose[3:].dot(last.base_pose[3:]) < 0.0:  # either sign is the same rotation
        pose[3:] = (last.base_pose[3:] - first.base_pose[3:]) / 2
    pose[3:] /= math.hypot(*pose[3:].tolist())
    turned = (last.positions - first.positions + math.pi) % math.tau - math.pi
    return State(
        pose,
        (first.base_twist + last.base_twist) / 2,
        first.positions + turned / 2,
        (first.velocities + last.velocities) / 2,
    )


def _mean(values: Sequence[Array | None], shares: Array) -> Array | None:
    for value in values:
        if value is None:
            return None
    return np.array(values).T.dot(shares).T  # type: ignore[no-any-return]
