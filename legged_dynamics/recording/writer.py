"""Serialised messages, written as an MCAP bag that `ros2 bag` plays."""

from collections.abc import Iterable
from pathlib import Path

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from legged_dynamics.recording.output import replacing
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Message

NEVER = QosTime(9223372036, 854775807)
LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    NEVER,
    NEVER,
    QosLiveliness.AUTOMATIC,
    NEVER,
    False,
)


def write_bag(
    folder: Path, messages: Iterable[tuple[Message, int]], robot_description: str = ''
) -> None:
    """Write messages, each with its arrival in ns. A bag already there is replaced at the end."""
    typestore = get_typestore(Stores.ROS2_JAZZY)
    connections: dict[str, Connection] = {}

    def write(message: Message, arrival: int, *qos: Qos) -> None:
        if message.topic not in connections:
            name = '/' + message.topic.lstrip('/')
            connections[message.topic] = writer.add_connection(
                name, message.type, typestore=typestore, offered_qos_profiles=qos
            )
        writer.write(connections[message.topic], arrival, message.data)

    with replacing(folder) as draft:
        writer = Writer(draft / folder.name, version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            for message, arrival in messages:
                if robot_description and not connections:
                    data = wire.Template(wire.STRING, [robot_description]).write(0)
                    write(Message('robot_description', wire.STRING, data), arrival, LATCHED)
                write(message, arrival)
        for file in writer.path.iterdir():
            file.rename(draft / file.name)
        writer.path.rmdir()
