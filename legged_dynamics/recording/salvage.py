"""The messages in a storage file whose end or index is missing, which rosbags refuses.

Each scan yields topic, type, data and arrival in the file's order. If the file stops short, it
then raises CutShort.
"""

import struct
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Found = tuple[str, str, bytes, int]

FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK = 2, 3, 4, 5, 6  # MCAP's opcodes
CODECS = {'zstd': zstd.ZstdDecompressor, 'lz4': lz4.frame.LZ4FrameDecompressor}
TABLE_LEAF = 13  # SQLite's page type
WIDTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # in bytes, of SQLite's serial types below 12


class CutShort(Exception):
    """A file ends, or turns into something else, before it should."""


def scan_mcap(path: Path) -> Iterator[Found]:
    """Walk the records, as laid out in MCAP's specification."""
    types: dict[bytes, str] = {}
    channels: dict[bytes, tuple[str, str]] = {}
    with path.open('rb') as file:
        records = _records(file, path.stat().st_size) if file.read(8)[1:5] == b'MCAP' else ()
        try:
            for opcode, body in records:
                if opcode == MESSAGE and body[:2] in channels:
                    yield *channels[body[:2]], body[22:], int.from_bytes(body[6:14], 'little')
                elif opcode == SCHEMA:
                    types[body[:2]] = _text(body, 2)
                elif opcode == CHANNEL:
                    channels[body[:2]] = _text(body, 4), types.get(body[2:4], '')
                elif opcode == FOOTER:
                    return
        except (struct.error, KeyError, RuntimeError, zstd.ZstdError):
            pass
    raise CutShort


def _records(file: BinaryIO, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield whole records, with those in chunks in place of the chunks."""
    head = file.read(9)
    while len(head) == 9:
        opcode, size = struct.unpack('<BQ', head)
        body = file.read(min(size, end - file.tell()))
        head = file.read(9)
        # A file system may fill what was never written with zeros, from inside a record on.
        zeroed = head[:1] == b'\0'
        if opcode == CHUNK:
            codec = _text(body, 28)
            inner = (body.rstrip(b'\0') if zeroed else body)[40 + len(codec) :]
            inner = CODECS[codec]().decompress(inner) if codec else inner
            yield from _records(BytesIO(inner), len(inner))
        elif len(body) == size and not zeroed:
            yield opcode, body
        if zeroed:
            return


def _text(body: bytes, start: int) -> str:
    (length,) = struct.unpack_from('<I', body, start)
    return body[start + 4 : start + 4 + length].decode(errors='replace')


def scan_sqlite(path: Path) -> Iterator[Found]:
    """Walk the tables' leaf pages, as laid out in SQLite's file format.

    SQL cannot: it reaches them through inner pages, which are written later and so lost first.
    """
    with path.open('rb') as file:
        header = file.read(100)
        if len(header) < 100 or not header.startswith(b'SQLite format 3'):
            raise CutShort
        size = max(header[16] << 8 | header[17] << 16, 512)  # a stored 1 stands for 65536
        topics: dict[int, tuple[str, str]] = {}
        pages = path.stat().st_size // size
        whole = pages >= int.from_bytes(header[28:32], 'big')
        for number in range(2, pages + 1):
            try:
                whole &= any(page := _page(file, number, size))
                for key, row in _rows(file, page):
                    match row:
                        case [None, int(topic), int(arrival), bytes(data)] if topic in topics:
                            yield *topics[topic], data, arrival
                        case [None, str(name), str(type), 'cdr', *_]:
                            topics[key] = name, type
            except (IndexError, struct.error):
                whole = False
    if not whole:
        raise CutShort


def _page(file: BinaryIO, number: int, size: int) -> bytes:
    if number < 2:
        raise IndexError(number)
    file.seek((number - 1) * size)
    return file.read(size)


def _rows(file: BinaryIO, page: bytes) -> Iterator[tuple[int, list[Any]]]:
    size, cells = len(page), int.from_bytes(page[3:5], 'big') * (page[0] == TABLE_LEAF)
    for start in struct.unpack_from(f'>{cells}H', page, 8):
        length, start = _varint(page, start)
        key, start = _varint(page, start)
        local = length
        if length > size - 35:  # the rest is on a chain of overflow pages
            least = (size - 12) * 32 // 255 - 23
            local = least + (length - least) % (size - 4)
            local = local if local <= size - 35 else least
        payload, link = bytearray(page[start : start + local]), page[start + local :]
        while len(payload) < length:
            link = _page(file, struct.unpack_from('>I', link)[0], size)
            payload += link[4:]
        yield key, list(_values(bytes(payload)))


def _values(payload: bytes) -> Iterator[Any]:
    end, position = _varint(payload, 0)
    start = end
    while position < end:
        kind, position = _varint(payload, position)
        raw = payload[start : start + (WIDTHS[kind] if kind < 12 else (kind - 12) // 2)]
        start += len(raw)
        if kind >= 12:
            yield raw.decode(errors='replace') if kind % 2 else raw
        else:
            yield {0: None, 9: 1}.get(kind, int.from_bytes(raw, 'big', signed=True))


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    while data[position] & 128:
        value, position = value << 7 | data[position] & 127, position + 1
    return value << 7 | data[position], position + 1
