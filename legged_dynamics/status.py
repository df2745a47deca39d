"""One line of a health report, as REP 107 has it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum


class Level(IntEnum):
    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(frozen=True)
class Status:
    name: str  # what it is about: a topic, or a part such as `sources`
    level: Level
    message: str
    values: Mapping[str, object] = field(default_factory=dict)
