"""`estimates.csv`."""

import re
from typing import BinaryIO

import numpy as np
import orjson

from legged_dynamics.model import Robot
from legged_dynamics.recording.table import Block, column_names
from legged_dynamics.sensing.wire import SECOND

DECIMALS = 6


def write_header(file: BinaryIO, robot: Robot) -> None:
    """Every name follows a word of ours, so a spreadsheet never takes it for a formula."""
    names = ['time', *(name for group in column_names(robot).values() for name in group)]
    file.write(','.join(map(_quoted, names)).encode() + b'\n')


def write_block(file: BinaryIO, block: Block) -> None:
    """Write stamps exactly, whole numbers without a point, and NaN as an empty cell."""
    values = np.ascontiguousarray(np.hstack(list(block.groups.values()))).round(DECIMALS) + 0.0
    # A JSON array of rows is nearly CSV, and orjson prints numbers far faster than `%` does.
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[:-2]
    # With each `null` and `[` deleted, every row starts with the comma that follows its stamp.
    rows = (b',' + text).translate(None, b'null[').replace(b'.0,', b',').split(b']')
    lines = zip(block.stamps, rows, strict=True)
    file.write(b''.join([b'%d.%09d%b\n' % (t // SECOND, t % SECOND, row) for t, row in lines]))


def _quoted(name: str) -> str:
    """Quote more than CSV asks for: some spreadsheets also split at semicolons and spaces."""
    return name if re.fullmatch(r'[\w./-]+', name) else '"' + name.replace('"', '""') + '"'
