"""A ROS 2 bag, read as the pipeline's input with no ROS."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, dropwhile, takewhile
from pathlib import Path

from legged_dynamics.errors import BagError, MessageError
from legged_dynamics.recording.storage import Storage, Topic
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import Record

STORAGE = re.compile(r'.*\.(mcap|db3)(\.zstd)?')


class Bag:
    """A bag's folder or one of its files. Use it in a `with` block.

    Relative topic names start at `namespace`.
    """

    def __init__(self, path: str | Path, namespace: str = '') -> None:
        self.path, self.namespace = Path(path).expanduser(), namespace
        with ExitStack() as stack:
            self._files = [Storage(file, stack) for file in _storage_files(self.path)]
            if not any(file.start <= file.end for file in self._files):
                raise BagError(f'{self.path}: it holds no message. Is it a ROS 2 bag?')
            self._stack = stack.pop_all()
        self.topics: dict[str, Topic] = {}  # those with messages, by their full names
        for file in self._files:
            for name, topic in file.topics.items():
                if topic.count:
                    self.topics.setdefault(name, Topic(topic.type)).count += topic.count
        self.start = min(file.start for file in self._files)  # ns, of arrival
        self.end = max(file.end for file in self._files)
        self._narrowed = False

    def __enter__(self) -> 'Bag':
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def notes(self) -> list[str]:
        """What the user should know of the bag, such as that it was cut short, in sentences."""
        return [file.note for file in self._files if file.note]

    @property
    def types(self) -> dict[str, str]:
        """Each topic's type, by the name that a parameter would give it."""
        prefix = self.resolve('x').removesuffix('x')
        return {name.removeprefix(prefix): topic.type for name, topic in self.topics.items()}

    def narrow(self, start: float, end: float) -> None:
        """From now on, read only what arrived between two times, in s from the bag's start."""
        length = (self.end - self.start) / wire.SECOND
        if not (0 <= start < end and start <= length):
            raise BagError(
                f'{self.path}: it lasts {length:.1f} s, so {start:g} to {end:g} s is empty.'
            )
        self._narrowed = start > 0 or end < length
        self.end = self.start + round(min(end, length) * wire.SECOND)
        self.start += round(start * wire.SECOND)

    def resolve(self, topic: str) -> str:
        """Return a topic's full name."""
        if topic.startswith('/'):
            return topic
        return '/' + '/'.join(filter(None, [self.namespace.strip('/'), topic]))

    def read(self, names: Collection[str]) -> Iterator[Record]:
        """Return the messages of some topics, by their full names, in order of arrival."""
        records: Iterator[Record] = chain.from_iterable(file.read(names) for file in self._files)
        if self._narrowed:
            records = dropwhile(lambda record: record[2] < self.start, records)
            return takewhile(lambda record: record[2] <= self.end, records)
        return records

    def messages(self, topics: Mapping[str, str]) -> Iterator[Record]:
        """Yield `Pipeline.receive`'s arguments for `Pipeline.topics`, those that the bag has."""
        names = {self.resolve(topic): topic for topic in topics}
        for name, topic in names.items():
            if name in self.topics and self.topics[name].type != topics[topic]:
                raise BagError(
                    f'{self.path}: {name} is a {self.topics[name].type}, not a {topics[topic]}. '
                    'Name another topic, or none, for that input.'
                )
        for name, data, arrival in self.read(names):
            yield names[name], data, arrival

    def robot_description(self) -> str:
        """Return the URDF that was recorded, or nothing."""
        for _, data, _ in self.messages({'robot_description': wire.STRING}):
            try:
                return wire.Reader(wire.STRING).template(data).texts[0]
            except MessageError as error:
                raise BagError(f'{self.path}: robot_description: {error}.') from None
        return ''

    def listing(self) -> str:
        """Return the topics and their types as part of a sentence."""
        names = (
            f'{name} ({t.type.rpartition("/")[2]})' for name, t in sorted(self.topics.items())
        )
        return ', '.join(names) or 'none'


def _storage_files(path: Path) -> list[Path]:
    """Return the files in the order they were recorded. `metadata.yaml` adds nothing to them."""
    if not path.exists():
        raise BagError(f'{path}: no such file or folder.')
    if path.name == 'metadata.yaml':
        path = path.parent
    found = path.iterdir() if path.is_dir() else [path]
    files = [file for file in found if STORAGE.fullmatch(file.name) and file.name[0] != '.']
    # A recorder removes a file once it has compressed it, so beside it the copy is unfinished.
    files = [file for file in files if file.with_suffix('') not in files]
    if not files:
        cure = 'Convert it with rosbags-convert.' if path.suffix == '.bag' else ''
        raise BagError(
            f'{path}: not a ROS 2 bag. '
            + (cure or 'Give an .mcap or .db3 file, or the folder that holds it.')
        )
    return sorted(files, key=lambda file: re.sub(r'\d+', lambda n: n[0].zfill(20), file.name))
