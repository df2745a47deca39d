"""The hand-written codec against rclpy's own serialiser."""

import numpy as np
import pytest
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Transform, Twist, Vector3, WrenchStamped
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from legged_dynamics.errors import MessageError
from legged_dynamics.sensing import wire

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
texts = st.text(st.characters(codec='utf-8', exclude_characters='\0'), max_size=12)
stamps = st.integers(0, 2**31 * wire.SECOND - 1)
numbers = st.floats(allow_nan=False, allow_infinity=False)
paddings = st.binary(max_size=7)


def header(stamp, frame):
    return Header(stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame)


@st.composite
def joint_states(draw):
    names = draw(st.lists(texts, max_size=9))
    lengths = st.sampled_from([0, len(names), 3])
    position, velocity, effort = ([draw(numbers) for _ in range(draw(lengths))] for _ in range(3))
    stamp = draw(stamps)
    head = header(stamp, draw(texts))
    message = JointState(header=head, name=names, position=position, velocity=velocity)
    message.effort = effort
    return stamp, message


@seeded
@given(st.lists(joint_states(), min_size=1, max_size=4), paddings)
def test_joint_states_whose_layout_changes_mid_stream(stream, padding):
    reader = wire.Reader(wire.JOINT_STATE)
    for stamp, message in stream + stream:
        data = serialize_message(message) + padding
        template = reader.template(data)
        arrays = [message.position, message.velocity, message.effort]
        expected = [value for array in arrays for value in array]
        assert template.texts == [message.header.frame_id, *message.name]
        assert template.counts == [len(message.name), *map(len, arrays)]
        assert template.stamp(data) == stamp
        assert template.numbers(data).tolist() == list(template.unpack(data)[2:]) == expected

        written = wire.Template(wire.JOINT_STATE, template.texts, template.counts)
        assert deserialize_message(written.write(stamp, expected), JointState) == message


@seeded
@given(stamps, texts, texts, numbers, paddings)
def test_fixed_size_inputs(stamp, frame, child, value, padding):
    wrench = WrenchStamped(header=header(stamp, frame))
    wrench.wrench.torque.y = value
    imu = Imu(header=header(stamp, frame))
    imu.linear_acceleration.z = value
    odometry = Odometry(header=header(stamp, frame), child_frame_id=child)
    odometry.twist.twist.angular.x = value
    for kind, message, index in (
        (wire.WRENCH, wrench, 4),
        (wire.IMU, imu, 27),
        (wire.ODOMETRY, odometry, 46),
    ):
        data = serialize_message(message) + padding
        template = wire.Reader(kind).template(data)
        assert template.texts[0] == frame
        assert template.numbers(data)[index] == value
        written = template.write(stamp, template.numbers(data))
        assert deserialize_message(written, type(message)) == message


@seeded
@given(stamps, texts, st.lists(texts, max_size=3), st.lists(stamps, max_size=3), numbers)
def test_plans(stamp, frame, names, times, value):
    message = MultiDOFJointTrajectory(header=header(stamp, frame), joint_names=names)
    message.points = [
        MultiDOFJointTrajectoryPoint(
            transforms=[Transform(translation=Vector3(x=value)) for _ in names],
            velocities=[Twist() for _ in names],
            time_from_start=Duration(sec=time // 10**9, nanosec=time % 10**9),
        )
        for time in times
    ]
    n = len(names)
    template = wire.Template(wire.PLAN, [frame, *names], [n, len(times), *[n, n, 0] * len(times)])
    values = ([value, 0, 0, 0, 0, 0, 1] * n + [0] * 6 * n) * len(times)
    written = template.write(stamp, values, np.array(times, np.int64))
    assert deserialize_message(written, MultiDOFJointTrajectory) == message
    assert template.times(serialize_message(message)).tolist() == times


@seeded
@given(stamps, st.integers(1, 5), st.integers(1, 5))
def test_matrices_are_row_major_and_stamped(stamp, rows, columns):
    matrix = np.asfortranarray(np.arange(rows * columns, dtype=float).reshape(rows, columns))
    message = deserialize_message(wire.write_matrix(stamp, matrix), Float64MultiArray)
    assert list(message.data) == list(range(rows * columns))
    assert [(d.size, d.stride) for d in message.layout.dim] == [
        (rows, rows * columns),
        (columns, columns),
    ]
    assert message.layout.dim[0].label == f'row at {stamp // 10**9}.{stamp % 10**9:09d}'


def test_every_truncation_is_refused():
    message = JointState(name=['a', 'bc'], position=[1.0, 2.0], effort=[3.0, 4.0])
    data = serialize_message(message)
    reader = wire.Reader(wire.JOINT_STATE)
    for length in range(reader.template(data).size):
        with pytest.raises(MessageError):
            reader.template(data[:length])
