"""Serialised ROS messages (little-endian CDR), read and written without building objects.

In a stream, only a message's stamps and numbers change. A `Template` fixes the rest, its texts
and the lengths of its lists, and so knows where each number lies.
"""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from legged_dynamics.arrays import Array
from legged_dynamics.errors import MessageError

SECOND = 1_000_000_000  # stamps are whole nanoseconds

JOINT_STATE = 'sensor_msgs/msg/JointState'
IMU = 'sensor_msgs/msg/Imu'
BODIES = 'sensor_msgs/msg/MultiDOFJointState'
WRENCH = 'geometry_msgs/msg/WrenchStamped'
POINT = 'geometry_msgs/msg/PointStamped'
VECTOR = 'geometry_msgs/msg/Vector3Stamped'
TWIST = 'geometry_msgs/msg/Twist'
TWIST_STAMPED = 'geometry_msgs/msg/TwistStamped'
ODOMETRY = 'nav_msgs/msg/Odometry'
PATH = 'nav_msgs/msg/Path'
PLAN = 'trajectory_msgs/msg/MultiDOFJointTrajectory'
SCHEDULE = 'trajectory_msgs/msg/JointTrajectory'
TRANSFORMS = 'tf2_msgs/msg/TFMessage'
CLOCK = 'rosgraph_msgs/msg/Clock'
STRING = 'std_msgs/msg/String'
MATRIX = 'std_msgs/msg/Float64MultiArray'

# A type's fields in order. A number stands for that many float64, and a list for a sequence.
# Every `stamp` holds the message's one stamp, while each `time` has a value of its own.
_FIELDS: dict[str, list[Any]] = {
    JOINT_STATE: ['stamp', 'text', ['text'], [1], [1], [1]],
    IMU: ['stamp', 'text', 37],
    BODIES: ['stamp', 'text', ['text'], [7], [6], [6]],
    WRENCH: ['stamp', 'text', 6],
    POINT: ['stamp', 'text', 3],
    VECTOR: ['stamp', 'text', 3],
    TWIST: [6],
    TWIST_STAMPED: ['stamp', 'text', 6],
    ODOMETRY: ['stamp', 'text', 'text', 85],
    PATH: ['stamp', 'text', ['time', 'text', 7]],
    PLAN: ['stamp', 'text', ['text'], [[7], [6], [6], 'time']],
    SCHEDULE: ['stamp', 'text', ['text'], [[1], [1], [1], [1], 'time']],
    TRANSFORMS: [['stamp', 'text', 'text', 7]],
    CLOCK: ['stamp'],
    STRING: ['text'],
    MATRIX: [['text', 'count', 'count'], 'count', [1]],
}
_HEADER = b'\0\1\0\0'  # alignment counts from its end
_COUNT, _STAMP = struct.Struct('<I'), struct.Struct('<iI')
_FLOAT = np.dtype('<f8')

Record = tuple[str, bytes, int]  # a topic, a serialised message, and its arrival in ns


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    type: str
    data: bytes


class Template:
    """Messages of one type that share their `texts` and `counts`, each in field order.

    A JointState with positions only has texts `[frame, *names]` and counts `[n, n, 0, 0]`.
    Given `like`, a serialised message, the texts and counts are read from that.
    """

    def __init__(
        self, type: str, texts: Iterable[str] = (), counts: Iterable[int] = (), like: bytes = b''
    ) -> None:
        self.type = type
        self.texts: list[str] = []
        self.counts: list[int] = []
        self._given = iter(texts), iter(counts), like
        self._buffer = bytearray(_HEADER)
        self._fixed: list[tuple[int, str]] = [(0, '2s')]
        self._varying: list[tuple[int, str]] = []
        self._stamps: list[int] = []
        self._time_slots: list[int] = []
        self._slots: list[int] = []
        self._lay_out(_FIELDS[type])
        self.size = len(self._buffer)

        self._bytes = memoryview(self._buffer).tobytes
        self._words = np.frombuffer(self._buffer, '<i4', self.size // 4)
        self._floats = np.frombuffer(self._buffer, _FLOAT, (self.size - 4) // 8, 4)
        self._times = np.array(self._time_slots, np.intp)
        self.slots = np.array(self._slots, np.intp)  # where the numbers are in `view()`
        first, count = min(self._slots, default=0), len(self._slots)
        run = self._slots == list(range(first, first + count))
        mask = np.zeros(len(self._floats), bool)  # copied by runs, so faster than indices
        mask[self.slots] = True
        self._where = slice(first, first + count) if run else mask
        self._unpack_fixed = _picker(self._fixed).unpack_from
        self._expected = self._unpack_fixed(self._buffer)
        # (data) -> seconds and nanoseconds of each stamp, and the numbers, as one flat tuple
        self.unpack = _picker(self._varying).unpack_from

    def write(self, stamp: int, numbers: ArrayLike = (), times: ArrayLike | None = None) -> bytes:
        """Serialise a message from its numbers, flat and in field order, and its times in ns."""
        for offset in self._stamps:
            _STAMP.pack_into(self._buffer, offset, stamp // SECOND, stamp % SECOND)
        self._floats[self._where] = numbers
        if times is not None:
            self._words[self._times], self._words[self._times + 1] = np.divmod(times, SECOND)
        return self._bytes()

    def matches(self, data: bytes) -> bool:
        """Tell whether a message has this layout, whatever lies in its padding."""
        return len(data) >= self.size and self._unpack_fixed(data) == self._expected

    def stamp(self, data: bytes) -> int:
        parts: tuple[int, ...] = _STAMP.unpack_from(data, self._stamps[0])
        return parts[0] * SECOND + parts[1]

    def view(self, data: bytes) -> Array:
        """Return the whole message as float64, with its numbers at `slots`."""
        return np.frombuffer(data, _FLOAT, len(self._floats), 4)

    def numbers(self, data: bytes) -> Array:
        return self.view(data)[self.slots]

    def times(self, data: bytes) -> NDArray[np.int64]:
        words = np.frombuffer(data, '<i4', len(self._words))
        return words[self._times].astype(np.int64) * SECOND + words[self._times + 1]

    def _lay_out(self, fields: list[Any]) -> None:
        texts, counts, like = self._given
        for field in fields:
            if isinstance(field, int):
                if field:  # an empty list is not aligned
                    start = self._reserve(8 * field, 8)
                    self._varying.append((start, f'{field}d'))
                    self._slots += range((start - 4) // 8, (start - 4) // 8 + field)
            elif field == 'stamp':
                self._stamps.append(self._reserve(8))
                self._varying.append((self._stamps[-1], 'iI'))
            elif field == 'time':
                self._time_slots.append(self._reserve(8) // 4)
            elif field == 'text':
                start = self._reserve(4)
                text = b'' if like else next(texts).encode() + b'\0'
                length = _COUNT.unpack_from(like, start)[0] if like else len(text)
                self._reserve(length, 1)
                text = text or like[start + 4 : start + 4 + length]
                self._buffer[start:] = _COUNT.pack(length) + text
                self._fixed.append((start, f'{4 + length}s'))
                self.texts.append(text[:-1].decode(errors='replace'))
            else:
                start = self._reserve(4)
                count = _COUNT.unpack_from(like, start)[0] if like else next(counts)
                _COUNT.pack_into(self._buffer, start, count)
                self._fixed.append((start, 'I'))
                self.counts.append(count)
                if len(field) == 1 and isinstance(field[0], int):
                    self._lay_out([field[0] * count])
                elif field != 'count':
                    for _ in range(count):
                        self._lay_out(field)

    def _reserve(self, size: int, alignment: int = 4) -> int:
        start = len(self._buffer) + (4 - len(self._buffer)) % alignment
        like = self._given[2]
        if like and start + size > len(like):
            raise MessageError(f'a message is too short to be a {self.type}')
        self._buffer += bytes(start + size - len(self._buffer))
        return start


class Reader:
    """Finds the template of each message in a stream, whose layout may change at any time."""

    def __init__(self, type: str) -> None:
        self._type = type
        self._recent: list[Template] = []

    def template(self, data: bytes) -> Template:
        for template in self._recent:
            if template.matches(data):
                return template
        if data[:2] != _HEADER[:2]:
            raise MessageError(f'a {self._type} is not in little-endian CDR')
        self._recent = [Template(self._type, like=data), *self._recent[:7]]
        return self._recent[0]


def joint_state(names: Sequence[str], *fields: str, frame: str = '') -> Template:
    """Return a JointState template with some of `position`, `velocity` and `effort` filled."""
    lengths = [len(names) * (field in fields) for field in ('position', 'velocity', 'effort')]
    return Template(JOINT_STATE, [frame, *names], [len(names), *lengths])


def write_matrix(stamp: int, matrix: Array) -> bytes:
    """Serialise a Float64MultiArray, row-major, whose first label ends in the stamp."""
    label = b'row at %d.%09d' % divmod(stamp, SECOND)
    head = _matrix_head(len(label), matrix.shape)
    return b''.join((head[:12], label, head[12 + len(label) :], matrix.tobytes()))


@lru_cache
def _matrix_head(label_length: int, shape: tuple[int, ...]) -> bytes:
    rows, columns = shape if len(shape) == 2 else (shape[0], 1)
    size = rows * columns
    counts = [2, rows, size, columns, columns] if len(shape) == 2 else [1, rows, size]
    template = Template(MATRIX, [' ' * label_length, 'column'], [*counts, 0, size])
    return template.write(0, 0.0)[: template.size - 8 * size]


def _picker(fields: list[tuple[int, str]]) -> struct.Struct:
    """Return a struct that reads each format at its offset, and skips what lies between."""
    parts, end = ['<'], 0
    for start, code in fields:
        parts.append(f'{start - end}x{code}')
        end = start + struct.calcsize('<' + code)
    return struct.Struct(''.join(parts))
