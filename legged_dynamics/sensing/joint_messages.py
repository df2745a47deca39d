"""A JointState message as checked numbers in the model's joint order."""

from copy import copy
from dataclasses import dataclass
from math import dist

import numpy as np

from legged_dynamics.arrays import Array, Indices, Mask
from legged_dynamics.errors import MessageError
from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.sensors import JointParameters
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.glitches import Gate
from legged_dynamics.sensing.timeline import CONFIRMATIONS, Timeline

FIELDS = ('position', 'velocity', 'effort')
POSITION, VELOCITY, EFFORT = range(3)

# The largest likely leap of each, and its largest usual value.
POSITIONS = 0.5, 20.0  # rad
VELOCITIES = 25.0, 100.0  # rad/s
EFFORTS = 2.0, 10.0  # weight × leg length

GONE = 25  # messages in a row with NaN in a field, after which the driver is taken to lack it
MOST_LAYOUTS = 64


@dataclass(slots=True)
class JointReading:
    """Rows `POSITION`, `VELOCITY` and `EFFORT` by joint. What is not `given` is zero."""

    stamp: int
    group: frozenset[int]  # the joints whose positions it holds: one publisher's share
    values: Array
    given: Mask
    leapt: bool


@dataclass(slots=True)
class _Publisher:
    """The messages that hold the same fields of the same joints, in whatever order."""

    group: frozenset[int]
    fields: Mask  # what they have room for
    given: Mask  # what they hold numbers for, rather than NaN
    last: list[list[float]]
    gates: list[Gate]
    complete: bool = False
    changes: int = 0  # messages in a row whose NaN are elsewhere


@dataclass(slots=True)
class _Layout:
    publisher: _Publisher
    slots: Indices
    scale: Array | None
    offset: Array | None


class JointDecoder:
    def __init__(
        self, robot: Robot, parameters: Parameters, fields: tuple[int, ...], timeline: Timeline
    ) -> None:
        """Only `fields` are read from the messages. `timeline` is that of the joint samples."""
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
        torque = robot.usual_torque
        limits = POSITIONS, VELOCITIES, (EFFORTS[0] * torque, EFFORTS[1] * torque)
        scales = np.abs(self._scale).min(axis=1).tolist()
        self._most = most
        self._gates = [Gate(timeline, *limits[f], scales[f], f == POSITION) for f in range(3)]
        self._leaps = [gate.leap for gate in self._gates]
        self._reader = wire.Reader(wire.JOINT_STATE)
        self._layouts: dict[wire.Template, _Layout] = {}
        self._publishers: dict[bytes, _Publisher] = {}

    def decode(self, data: bytes) -> JointReading:
        template = self._reader.template(data)
        layout = self._layouts.get(template) or self._learn(template)
        values, publisher = template.view(data).take(layout.slots), layout.publisher
        stamp, rows, last, leaps = (
            template.stamp(data),
            values.tolist(),
            publisher.last,
            self._leaps,
        )
        if (
            publisher.complete
            and dist(rows[0], last[0]) < leaps[0]
            and dist(rows[1], last[1]) < leaps[1]
            and dist(rows[2], last[2]) < leaps[2]
        ):
            publisher.last, publisher.changes, leapt = rows, 0, False
        else:
            self._blank(values, publisher)
            leapt = self._judge(values, publisher, stamp)
        if layout.scale is not None:
            values *= layout.scale
        if layout.offset is not None:
            values += layout.offset
        return JointReading(stamp, publisher.group, values, publisher.given, leapt)

    def _blank(self, values: Array, publisher: _Publisher) -> None:
        """Zero what the driver lacks, which ros2_control fills with NaN. A new NaN is a fault."""
        given = publisher.fields > np.isnan(values)
        if given.tobytes() == publisher.given.tobytes():
            publisher.changes = 0
        else:
            publisher.changes += 1
            lost = publisher.given > given
            if lost.any() and publisher.changes < GONE:
                field, joint = np.argwhere(lost)[0]
                raise MessageError(f"the {FIELDS[field]} of '{self._names[joint]}' is NaN")
            if publisher.changes >= CONFIRMATIONS or not publisher.given.any():
                publisher.given, publisher.changes = given, 0
                publisher.complete = bool((given == publisher.fields).all())
                publisher.last = np.full(given.shape, np.nan).tolist()
        values[~publisher.given] = 0.0

    def _judge(self, values: Array, publisher: _Publisher, stamp: int) -> bool:
        """Refuse wrong numbers, and tell whether the joints have really been put elsewhere."""
        if (wild := np.abs(values) >= self._most).any():
            field, joint = np.argwhere(wild)[0]
            raise MessageError(f"the {FIELDS[field]} of '{self._names[joint]}' is absurd")
        rows, gates, last = values.tolist(), publisher.gates, publisher.last
        problems = [gates[f].refusal(rows[f], last[f], stamp) for f in range(3)]
        for field, problem in enumerate(problems):
            if problem:
                name = self._names[np.abs(values[field] - last[field]).argmax()]
                raise MessageError(f"the {FIELDS[field]} of '{name}' {problem}")
        publisher.last = rows
        return gates[POSITION].leapt or gates[VELOCITY].leapt

    def _learn(self, template: wire.Template) -> _Layout:
        names, lengths = template.texts[1:], template.counts[1:]
        for label, length in zip(FIELDS, lengths, strict=True):
            if length not in (0, len(names)):
                raise MessageError(f'it has {len(names)} names but {length} in {label}')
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
        if len(self._layouts) > MOST_LAYOUTS:
            self._layouts.clear()
        self._layouts[template] = layout = _Layout(
            self._publishers.get(given.tobytes()) or self._meet(given),
            slots,
            None if (self._scale * given == 1).all() else self._scale * given,
            self._offset * given if self._offset.any() else None,
        )
        return layout

    def _meet(self, fields: Mask) -> _Publisher:
        if len(self._publishers) > MOST_LAYOUTS:
            self._publishers.clear()
        self._publishers[fields.tobytes()] = publisher = _Publisher(
            frozenset(np.flatnonzero(fields[POSITION]).tolist()),
            fields,
            np.zeros_like(fields),
            np.full(fields.shape, np.nan).tolist(),
            [copy(gate) for gate in self._gates],
        )
        return publisher
