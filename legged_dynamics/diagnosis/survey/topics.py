"""The topics that could be a robot's inputs, and what was heard on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from legged_dynamics.arrays import Array
from legged_dynamics.errors import ConfigError, MessageError
from legged_dynamics.sensing import wire
from legged_dynamics.sensing.unitree import LAYOUTS

KEPT = 50  # messages of each topic

TYPES = (wire.JOINT_STATE, wire.IMU, wire.WRENCH, wire.ODOMETRY, *LAYOUTS)
OURS = re.compile(r'.*/(dynamics|lip_planner|simulator)/.*')


@dataclass(frozen=True)
class Heard:
    topic: str  # as a config names it
    type: str
    count: int  # of its messages, over the same time for every topic
    messages: Sequence[bytes] = ()  # a few of them

    def contents(self) -> list[tuple[wire.Template, Array]]:
        """Return the layout and the numbers of each message that can be read."""
        reader, found = wire.Reader(self.type), []
        for data in self.messages:
            with suppress(MessageError):
                template = reader.template(data)
                found.append((template, template.numbers(data)))
        return found


def find_namespace(types: Mapping[str, str]) -> str:
    """Return the namespace of the one robot that has a `robot_description`, else the root's."""
    found = sorted(
        topic.removesuffix('/robot_description')
        for topic in types
        if topic.endswith('/robot_description')
    )
    if len(found) > 1 and '' not in found:
        raise ConfigError(f'There are robots in {", ".join(found)}. Choose with --namespace.')
    return found[0] if found else ''


def candidates(types: Mapping[str, str], namespace: str) -> dict[str, str]:
    """Return the topics worth hearing, from their full names to those that a config would give."""
    start = f'/{namespace.strip("/")}/'.replace('//', '/')
    return {
        topic: topic.removeprefix(start)
        for topic, type in sorted(types.items())
        if (type in TYPES and topic.startswith(start) and not OURS.fullmatch(topic))
        or (type == wire.CLOCK and topic in ('/clock', f'{start}clock'))
    }
