"""The planner's messages as bytes: plans out and back in, and a user's footsteps in."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import MessageError
from legged_dynamics.planning import Footstep, Plan, Trajectory
from legged_dynamics.planning.trajectory import COM, COP
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Template

LAYOUTS = 128  # templates kept: a plan's number of points changes with the phase of the gait
STILL = 1e-6  # m or rad: a foot that moves less between two points stays down


class PlanWriter:
    def __init__(self, feet: Sequence[str], frame: str) -> None:
        self._feet, self._frame = list(feet), frame
        self._point = Template(wire.POINT, [frame])
        self._template = lru_cache(LAYOUTS)(self._lay_out)

    def outputs(self) -> dict[str, tuple[str, Callable[[Plan], bytes]]]:
        """Return each topic's type and writer. The schedule is first, so is there for its plan."""
        return {
            'cop_reference': (wire.POINT, self.cop_reference),
            'com_reference': (wire.POINT, self.com_reference),
            'contact_schedule': (wire.SCHEDULE, self.contact_schedule),
            'plan': (wire.PLAN, self.plan),
            'cop_path': (wire.PATH, lambda plan: self._path(plan, COP)),
            'com_path': (wire.PATH, lambda plan: self._path(plan, COM)),
        }

    def cop_reference(self, plan: Plan) -> bytes:
        cop = plan.pendulum.cops[0]
        return self._point.write(plan.stamp, (cop.real, cop.imag, plan.ground))

    def com_reference(self, plan: Plan) -> bytes:
        com = plan.pendulum.com
        return self._point.write(plan.stamp, (com.real, com.imag, plan.ground + plan.height))

    def plan(self, plan: Plan) -> bytes:
        motion, times = plan.trajectory.motion, plan.trajectory.times
        points, _, rows, _ = motion.shape
        numbers = np.zeros((points, 19 * rows))
        numbers[:, : 7 * rows] = _poses(motion[:, 0]).reshape(points, -1)
        rates = numbers[:, 7 * rows :].reshape(points, 2, rows, 6)
        rates[..., :3], rates[..., 5] = motion[:, 1:, :, :3], motion[:, 1:, :, 3]
        return self._template(wire.PLAN, points).write(plan.stamp, numbers.ravel(), times)

    def contact_schedule(self, plan: Plan) -> bytes:
        contacts, times = plan.trajectory.contacts, plan.trajectory.times
        changes = np.append(True, (contacts[1:] != contacts[:-1]).any(axis=1))
        changes[-1] = True
        template = self._template(wire.SCHEDULE, int(changes.sum()))
        return template.write(plan.stamp, contacts[changes].ravel(), times[changes])

    def _path(self, plan: Plan, row: int) -> bytes:
        motion, times = plan.trajectory.motion, plan.trajectory.times
        template = self._template(wire.PATH, len(times))
        return template.write(plan.stamp, _poses(motion[:, 0, row]).ravel(), times + plan.stamp)

    def _lay_out(self, type: str, points: int) -> Template:
        if type == wire.PATH:
            return Template(type, [self._frame] * (1 + points), [points])
        names = ['com', 'cop', *self._feet] if type == wire.PLAN else self._feet
        lists = [len(names)] * 3 if type == wire.PLAN else [len(names), 0, 0, 0]
        return Template(type, [self._frame, *names], [len(names), points, *lists * points])


def read_plan(plan: bytes, schedule: bytes) -> Trajectory:
    """Turn a `plan` and the `contact_schedule` of the same stamp back into a trajectory."""
    template = _reader(wire.PLAN, len(plan)).template(plan)
    rows, points = template.counts[:2]
    numbers, times = template.numbers(plan).reshape(points, -1), template.times(plan)
    poses = numbers[:, : 7 * rows].reshape(points, rows, 7)
    motion = np.empty((points, 3, rows, 4))
    motion[:, 0, :, :3] = poses[..., :3]
    motion[:, 0, :, 3] = np.unwrap(2 * np.arctan2(poses[..., 5], poses[..., 6]), axis=0)
    motion[:, 1:] = numbers[:, 7 * rows :].reshape(points, 2, rows, 6)[..., [0, 1, 2, 5]]
    phases = _reader(wire.SCHEDULE, len(schedule)).template(schedule)
    contacts = phases.numbers(schedule).reshape(-1, rows - 2) > 0.5
    reached = phases.times(schedule).searchsorted(times, 'right') - 1
    return Trajectory(template.stamp(plan), times, motion, contacts[reached])


def read_footsteps(data: bytes, frame: str, now: int) -> list[Footstep]:
    """Read poses of feet over time. A foot swings for as long as its pose keeps changing."""
    template = wire.Reader(wire.PLAN).template(data)
    (given, *names), (_, points, *lists) = template.texts, template.counts
    if given not in ('', frame):
        raise MessageError(f"Footsteps are in '{given}', but must be in '{frame}'.")
    if any(count != len(names) for count in lists[::3]):
        raise MessageError('Each point of the footsteps needs a transform for each joint name.')
    numbers, start = template.numbers(data).tolist(), 0
    times = [(template.stamp(data) or now) + time for time in template.times(data).tolist()]
    tracks: list[list[tuple[float, ...]]] = [[] for _ in names]
    for point in range(points):
        for track in tracks:
            x, y, z, _, _, qz, qw = numbers[start : start + 7]
            track.append((x, y, z, 2 * math.atan2(qz, qw)))
            start += 7
        start += 6 * (lists[3 * point + 1] + lists[3 * point + 2])
    footsteps = []
    for name, track in zip(names, tracks, strict=True):
        lift_off = 0
        for point in range(1, points):
            if _still(track[point - 1], track[point]):
                lift_off = point
            elif point == points - 1 or _still(track[point], track[point + 1]):
                *position, heading = track[point]
                footsteps.append(Footstep(name, times[lift_off], times[point], position, heading))
    if points and not footsteps:
        raise MessageError("No foot moves. Give each foot's pose at its lift-off and touch-down.")
    return footsteps


@lru_cache(LAYOUTS)
def _reader(type: str, size: int) -> wire.Reader:
    return wire.Reader(type)


def _still(one: Sequence[float], other: Sequence[float]) -> bool:
    return math.dist(one, other) < STILL


def _poses(places: Array) -> Array:
    """Turn x, y, z and yaw into positions and quaternions."""
    poses = np.zeros((*places.shape[:-1], 7))
    poses[..., :3] = places[..., :3]
    half = places[..., 3] * 0.5
    poses[..., 5], poses[..., 6] = np.sin(half), np.cos(half)
    return poses
