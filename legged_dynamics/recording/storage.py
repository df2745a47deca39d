"""One storage file of a bag: MCAP or SQLite, compressed or not, whole or cut short."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from rosbags.rosbag2 import Reader, ReaderError

from legged_dynamics.errors import BagError

Record = tuple[str, bytes, int]  # a topic, a serialised message, and its arrival in ns


@dataclass
class Topic:
    type: str
    count: int = 0


@dataclass
class Storage:
    topics: dict[str, Topic]
    start: int  # the first arrival, in ns
    end: int
    read: Callable[[Collection[str]], Iterator[Record]]
    note: str = ''  # what is wrong with the file


def open_storage(path: Path, stack: ExitStack) -> Storage:
    """Open a file, until `stack` closes."""
    try:
        reader = stack.enter_context(Reader(path))
    except ReaderError as error:
        raise BagError(f'{path}: {error}') from None

    def read(names: Collection[str]) -> Iterator[Record]:
        chosen = [item for item in reader.connections if item.topic in names]
        for connection, arrival, data in reader.messages(chosen) if chosen else ():
            yield connection.topic, data, arrival

    topics: dict[str, Topic] = {}
    for item in reader.connections:
        topics.setdefault(item.topic, Topic(item.msgtype)).count += item.msgcount
    return Storage(topics, reader.start_time, reader.end_time, read)
