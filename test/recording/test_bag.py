import shutil
import sqlite3
import struct

import lz4.frame
import pytest
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import Reader
from support.bags import noise, record, typestore

from legged_dynamics.errors import BagError
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.sensing import wire

TOPICS = {'joint_states': wire.JOINT_STATE, 'imu': wire.IMU, 'odometry': wire.ODOMETRY}
FORMS = [
    ('mcap', 'none'),
    ('mcap', 'storage'),
    ('mcap', 'file'),
    ('mcap', 'message'),
    ('sqlite3', 'none'),
    ('sqlite3', 'file'),
    ('sqlite3', 'message'),
]
FEW, MANY = noise(20), noise(3000)  # two of MCAP's chunks


def read(path, namespace=''):
    with Bag(path, namespace) as bag:
        return list(bag.messages(TOPICS)), bag.notes


def plain(messages):
    return [(message.topic, message.data, arrival) for message, arrival in messages]


@pytest.mark.parametrize(('storage', 'compression'), FORMS)
def test_every_form_is_read_as_a_folder_or_a_file_with_or_without_metadata(
    tmp_path, storage, compression
):
    folder = tmp_path / 'a bag é'
    file = record(folder, FEW, storage, compression)
    assert read(folder) == read(file) == read(folder / 'metadata.yaml') == (plain(FEW), [])
    (folder / 'metadata.yaml').unlink()
    assert read(folder) == (plain(FEW), [])


@pytest.mark.parametrize('name', ['100%25', 'what?', '#3'])
def test_a_path_that_means_something_in_a_uri_is_read(tmp_path, name):
    record(tmp_path / 'bag', FEW, 'sqlite3')
    assert read((tmp_path / 'bag').rename(tmp_path / name)) == (plain(FEW), [])


def test_topics_are_listed_and_found_under_a_namespace(tmp_path):
    record(tmp_path / 'bag', FEW, namespace='/left/robot')
    with Bag(tmp_path / 'bag', 'left/robot/') as bag:
        assert {name: (topic.type, topic.count) for name, topic in bag.topics.items()} == {
            '/left/robot/imu': (wire.IMU, 20),
            '/left/robot/joint_states': (wire.JOINT_STATE, 20),
        }
        assert list(bag.messages(TOPICS)) == plain(FEW)
        assert len(list(bag.messages({'/left/robot/imu': wire.IMU}))) == 20
        assert not list(bag.messages({'/imu': wire.IMU}))
        with pytest.raises(BagError, match=r'/left/robot/imu is a sensor_msgs/msg/Imu, not'):
            list(bag.messages({'imu': wire.ODOMETRY}))


def split(folder, parts):
    folder.mkdir()
    size = len(FEW) // parts
    for part in range(parts):
        file = record(folder.with_name(f'part{part}'), FEW[part * size : (part + 1) * size])
        file.rename(folder / f'bag_{part}.mcap')


def test_a_split_bag_is_read_in_the_order_of_its_numbers(tmp_path):
    split(tmp_path / 'bag', 20)
    assert read(tmp_path / 'bag') == (plain(FEW), [])


def test_a_split_bag_whose_last_file_is_empty_gives_the_others(tmp_path):
    split(tmp_path / 'bag', 2)
    (tmp_path / 'bag' / 'bag_2.mcap').touch()
    messages, [note] = read(tmp_path / 'bag')
    assert messages == plain(FEW)
    assert 'bag_2.mcap is cut short' in note


def test_a_file_whose_compression_was_interrupted_is_read_once(tmp_path):
    file = record(tmp_path / 'bag', FEW)
    file.with_suffix('.mcap.zstd').write_bytes(b'\x28\xb5\x2f\xfd')
    assert read(tmp_path / 'bag') == (plain(FEW), [])


@pytest.mark.parametrize(('storage', 'compression'), FORMS)
def test_a_bag_cut_short_gives_what_it_holds_and_says_so(tmp_path, storage, compression):
    file = record(tmp_path / 'bag', MANY, storage, compression)
    whole = file.read_bytes()
    for share, filling in ((0.3, b''), (0.8, b''), (0.55, bytes(50_000))):
        file.write_bytes(whole[: int(share * len(whole))] + filling)
        messages, [note] = read(tmp_path / 'bag')
        assert messages == plain(MANY[: len(messages)])
        assert len(messages) > (share - 0.1) * len(MANY)
        assert f'{file.name} is cut short' in note


def test_messages_longer_than_a_page_of_sqlite_survive_a_cut(tmp_path):
    wide = noise(50, joints=400)
    file = record(tmp_path / 'bag', wide, 'sqlite3')
    file.write_bytes(file.read_bytes()[:-100_000])
    messages, _ = read(file)
    assert 70 < len(messages) < 100
    assert messages == plain(wide[: len(messages)])


def test_what_a_killed_recorder_left_in_the_sqlite_log_is_read(tmp_path):
    file = record(tmp_path / 'bag', FEW[:2], 'sqlite3')
    database = sqlite3.connect(file)
    database.execute('PRAGMA journal_mode = WAL')
    database.executemany(
        'INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)',
        [(1 + (message.topic != 'imu'), arrival, message.data) for message, arrival in FEW[2:]],
    )
    database.commit()
    shutil.copytree(tmp_path / 'bag', tmp_path / 'left')
    database.close()
    before = {file.name: file.read_bytes() for file in (tmp_path / 'left').iterdir()}
    assert read(tmp_path / 'left') == (plain(FEW), [])
    assert {file.name: file.read_bytes() for file in (tmp_path / 'left').iterdir()} == before


def test_damage_in_the_middle_gives_what_lies_before_it(tmp_path):
    file = record(tmp_path / 'bag', MANY, 'mcap', 'storage')
    whole = file.read_bytes()
    second = whole.rindex(b'\x28\xb5\x2f\xfd')
    file.write_bytes(whole[:second] + b'junk' + whole[second + 4 :])
    messages, [note] = read(file)
    assert len(messages) > 3000
    assert messages == plain(MANY[: len(messages)])
    assert 'is damaged' in note


@pytest.mark.parametrize('codec', [None, 'lz4'])
def test_an_mcap_with_no_index_and_arrivals_out_of_order_is_read(tmp_path, codec):
    def entry(opcode, *parts):
        return struct.pack('<BQ', opcode, sum(map(len, parts))) + b''.join(parts)

    def text(*words):
        return b''.join(struct.pack('<I', len(word)) + word.encode() for word in words)

    late = [('imu', FEW[0][0].data, 5), ('imu', FEW[2][0].data, 4)]
    body = entry(3, b'\1\0', text(wire.IMU, 'ros2msg', ''))
    body += entry(4, b'\1\0\1\0', text('/imu', 'cdr', ''))
    body += b''.join(entry(5, struct.pack('<HIQQ', 1, 0, t, t), data) for _, data, t in late)
    if codec:
        packed = lz4.frame.compress(body)
        sizes = struct.pack('<QQQI', 4, 5, len(body), 0), struct.pack('<Q', len(packed))
        body = entry(6, sizes[0], text(codec), sizes[1], packed)
    magic = b'\x89MCAP0\r\n'
    ends = entry(1, text('ros2', '')), entry(15, bytes(4)) + entry(2, bytes(20))
    (tmp_path / 'bag.mcap').write_bytes(magic + ends[0] + body + ends[1] + magic)
    assert read(tmp_path / 'bag.mcap') == (late, [])


@pytest.mark.parametrize(
    ('name', 'words'),
    [
        ('notes.txt', 'not a ROS 2 bag'),
        ('old.bag', 'rosbags-convert'),
        ('junk.mcap', 'holds no message'),
        ('junk.db3', 'holds no message'),
        ('junk.db3.zstd', 'holds no message'),
    ],
)
def test_what_is_no_bag_is_refused_in_one_line(tmp_path, name, words):
    with pytest.raises(BagError, match='no such file'):
        Bag(tmp_path / name)
    (tmp_path / name).write_bytes(b'something else\n' * 500)
    with pytest.raises(BagError, match=words):
        Bag(tmp_path / name)


def test_a_written_bag_is_complete_and_latches_its_description(tmp_path):
    write_bag(tmp_path / 'bag', FEW[:4])
    write_bag(tmp_path / 'bag', FEW, '<robot name="é"/>')
    assert sorted(file.name for file in (tmp_path / 'bag').iterdir()) == [
        'bag.mcap',
        'metadata.yaml',
    ]
    with Reader(tmp_path / 'bag') as reader:
        (connection, _, data), *rest = reader.messages()
    assert typestore().deserialize_cdr(data, wire.STRING).data == '<robot name="é"/>'
    assert connection.ext.offered_qos_profiles[0].durability == QosDurability.TRANSIENT_LOCAL
    assert [(item.topic[1:], data, arrival) for item, arrival, data in rest] == plain(FEW)
    with Bag(tmp_path / 'bag') as bag:
        assert bag.robot_description() == '<robot name="é"/>'
