"""One storage file of a bag: MCAP or SQLite, compressed or not, whole or cut short."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rosbags.rosbag2 import Reader
from rosbags.rosbag2.storage_mcap import McapReader

from legged_dynamics.recording.salvage import CutShort, scan_mcap, scan_sqlite, zstd
from legged_dynamics.sensing.wire import SECOND, Record

ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'


@dataclass
class Topic:
    type: str
    count: int = 0


class Storage:
    """Read through its index by rosbags, or from front to back where that is lost.

    It stays open until `stack` closes.
    """

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.topics: dict[str, Topic] = {}
        self.start, self.end = 2**63, 0  # of arrival, in ns
        self.note = ''  # what is wrong with the file
        self._name, self._path = path.name, _plain(path, stack)
        self._scan = scan_mcap if self._path.suffix == '.mcap' else scan_sqlite
        self._reader = reader = _indexed(self._path, stack)
        if reader:
            self.start, self.end = reader.start_time, reader.end_time
            for item in reader.connections:
                self.topics.setdefault(item.topic, Topic(item.msgtype)).count += item.msgcount
            return
        try:
            for name, type, _, arrival in self._scan(self._path):
                self.topics.setdefault(name, Topic(type)).count += 1
                self.start, self.end = min(self.start, arrival), max(self.end, arrival)
        except CutShort:
            held = f'The {(self.end - self.start) / SECOND:.1f} s that it holds were read.'
            self.note = f'{self._name} is cut short, as by a power loss. ' + (
                held if self.topics else 'It holds no message.'
            )

    def read(self, names: Collection[str]) -> Iterator[Record]:
        """Yield the messages of some topics, up to any damage."""
        if self.topics.keys().isdisjoint(names):
            return
        arrival = self.start
        try:
            if self._reader:
                chosen = [item for item in self._reader.connections if item.topic in names]
                for item, arrival, data in self._reader.messages(chosen):
                    yield item.topic, _inflated(data), arrival
            else:
                for name, _, data, arrival in self._scan(self._path):
                    if name in names:
                        yield name, _inflated(data), arrival
        except Exception:  # rosbags lets through whatever its parsers and codecs raise
            self.note = self.note or (
                f'{self._name} is damaged. Only its first {(arrival - self.start) / SECOND:.1f} s '
                f'of {(self.end - self.start) / SECOND:.1f} s were read.'
            )


def _inflated(data: bytes) -> bytes:
    return zstd.decompress(data) if data[:4] == ZSTD_MAGIC else data


def _indexed(path: Path, stack: ExitStack) -> Reader | None:
    path.open('rb').close()  # a file that may not be read is not a damaged one
    try:
        reader = stack.enter_context(Reader(path))
    except Exception:
        return None
    # Without chunks rosbags wants arrivals in order, which a recorder does not promise.
    return None if isinstance(reader.storage, McapReader) and not reader.storage.chunks else reader


def _plain(path: Path, stack: ExitStack) -> Path:
    """Return the file, or a copy with its compression undone or its SQLite log applied."""
    logs = [log for end in ('-wal', '-journal') if (log := Path(f'{path}{end}')).exists()]
    if path.suffix != '.zstd' and not any(log.stat().st_size for log in logs):
        return path
    folder = stack.enter_context(TemporaryDirectory())
    copy = Path(folder, path.name.removesuffix('.zstd'))
    if path.suffix == '.zstd':
        with (
            zstd.open(path) as source,
            copy.open('wb') as target,
            suppress(EOFError, zstd.ZstdError),
        ):
            shutil.copyfileobj(source, target)
        return copy
    for file in (path, *logs):
        shutil.copyfile(file, Path(folder, file.name))
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(copy)) as database:
        database.execute('PRAGMA journal_mode = DELETE')
    return copy
