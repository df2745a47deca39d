"""A JointState message as checked numbers in the model's joint order."""

import math
from dataclasses import dataclass

import numpy as np

from legged_dynamics.arrays import Array, Indices, Mask
from legged_dynamics.errors import MessageError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import JointParameters
from legged_dynamics.sensing import wire

FIELDS = ('position', 'velocity', 'effort')
POSITION, VELOCITY, EFFORT = range(3)


@dataclass(slots=True)
class JointReading:
    """Rows `POSITION`, `VELOCITY` and `EFFORT` by joint. What is not `given` is zero."""

    stamp: int
    group: frozenset[int]  # the joints whose positions it holds: one publisher's share
    values: Array
    given: Mask


@dataclass(slots=True)
class _Layout:
    group: frozenset[int]
    given: Mask
    slots: Indices
    scale: Array | None
    offset: Array | None
    seen: Mask  # what this publisher has ever given a number for
    complete: bool = False


class JointDecoder:
    def __init__(self, robot: Robot, parameters: Parameters, fields: tuple[int, ...]) -> None:
        """Only `fields` are read from the messages."""
        common = parameters.joints
        own = [parameters.joint.get(name, JointParameters()) for name in robot.joint_names]
        self.unknown: list[str] = []  # reported names that the URDF lacks
        self._names = robot.joint_names
        self._index = {joint.name or self._names[i]: i for i, joint in enumerate(own)}
        self._in_urdf = set(robot.model.names)
        self._fields = fields
        self._scale = np.array(
            [
                [common.position_scale * joint.position_scale for joint in own],
                [common.velocity_scale * joint.velocity_scale for joint in own],
                [common.effort_scale * joint.effort_scale for joint in own],
            ]
        )
        self._offset = np.zeros_like(self._scale)
        self._offset[POSITION] = [joint.position_offset for joint in own]
        # Wide enough to let wrong units through, so that the checks can name them.
        most = np.empty_like(self._scale)
        most[POSITION] = np.where(np.isfinite(robot.upper_limits), 2e3, 1e7)
        most[VELOCITY] = 2e3
        most[EFFORT] = 200 * robot.weight * max(robot.leg_length, 1.0)
        most /= np.where(self._scale, np.abs(self._scale), 1.0)
        self._most, self._safe = most, most.min()
        self._reader = wire.Reader(wire.JOINT_STATE)
        self._layouts: dict[wire.Template, _Layout] = {}
        self._seen: dict[bytes, Mask] = {}

    def decode(self, data: bytes) -> JointReading:
        template = self._reader.template(data)
        layout = self._layouts.get(template) or self._learn(template)
        flat, given = template.view(data).take(layout.slots), layout.given
        values = flat.reshape(3, -1)
        if not (layout.complete and math.hypot(*flat.tolist()) < self._safe):
            values, given = self._checked(values, layout)
        if layout.scale is not None:
            values *= layout.scale
        if layout.offset is not None:
            values += layout.offset
        return JointReading(template.stamp(data), layout.group, values, given)

    def _checked(self, values: Array, layout: _Layout) -> tuple[Array, Mask]:
        """Leave out what the driver lacks, which ros2_control fills with NaN."""
        missing = np.isnan(values)
        values[missing] = 0.0
        wild = np.abs(values) >= self._most
        for bad, what in ((missing & layout.seen, 'NaN'), (wild, 'absurd')):
            if bad.any():
                field, joint = np.argwhere(bad)[0]
                raise MessageError(f"the {FIELDS[field]} of '{self._names[joint]}' is {what}")
        given = layout.given > missing
        if (given > layout.seen).any():
            layout.seen = layout.seen | given
            self._seen[layout.given.tobytes()] = layout.seen
        layout.complete = not missing.any()
        return values, layout.seen

    def _learn(self, template: wire.Template) -> _Layout:
        names, lengths = template.texts[1:], template.counts[1:]
        for field, length in zip(FIELDS, lengths, strict=True):
            if length not in (0, len(names)):
                raise MessageError(f'it has {len(names)} names but {length} in {field}')
        columns = [column for column, name in enumerate(names) if name in self._index]
        joints = [self._index[names[column]] for column in columns]
        if len(set(joints)) < len(joints):
            raise MessageError('it names a joint twice')
        strangers = [n for n in names if n not in self._index and n not in self._in_urdf]
        self.unknown = list(dict.fromkeys(strangers + self.unknown))[:100]

        # What is not given points at the stamp, which is a finite number, and is scaled by zero.
        slots, given = np.zeros(self._scale.shape, np.intp), np.zeros(self._scale.shape, bool)
        for field in self._fields:
            if lengths[field]:
                slots[field, joints] = template.slots[sum(lengths[:field]) :][columns]
                given[field, joints] = True
        if len(self._layouts) > 64:
            self._layouts.clear()
        if len(self._seen) > 64:
            self._seen.clear()
        self._layouts[template] = layout = _Layout(
            frozenset(np.flatnonzero(given[POSITION]).tolist()),
            given,
            slots.ravel(),
            None if (self._scale * given == 1).all() else self._scale * given,
            self._offset * given if self._offset.any() else None,
            self._seen.get(given.tobytes(), np.zeros_like(given)),
        )
        return layout
