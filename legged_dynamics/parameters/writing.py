"""Config files for people to read and edit."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

# Text that neither YAML nor ROS, whose rules differ, can take for anything else.
_PLAIN = re.compile(r'[A-Za-z_/]([\w./-]|:(?=/))*', re.ASCII)
_KEYWORD = re.compile('y|n|yes|no|on|off|true|false|null|inf|infinity|nan', re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """One line of a config, and the comments above it."""

    name: str  # dotted
    value: Any  # text, a number, a truth value, or a list of them
    comment: str = ''
    guess: str = ''  # why the value is in doubt


def config_text(heading: Iterable[str], settings: Iterable[Setting]) -> str:
    """Return a parameter file for every node. Whatever the names in it hold, they stay text."""
    lines = [line for sentence in heading for line in _comment(sentence, '')]
    lines += ['/**:', '  ros__parameters:']
    for setting in settings:
        lines += _comment(setting.comment, '    ')
        lines += _comment(setting.guess and f'GUESS: {setting.guess}', '    ')
        lines.append(f'    {yaml_value(setting.name)}: {yaml_value(setting.value)}')
    return '\n'.join(lines) + '\n'


def _comment(text: str, indent: str) -> list[str]:
    printable = ''.join(letter if letter.isprintable() else ' ' for letter in text)
    return [f'{indent}# {line}' for line in textwrap.wrap(printable, 97 - len(indent))]


def yaml_value(value: Any) -> str:
    """Return a value as a config would hold it."""
    if isinstance(value, list | tuple):
        return f'[{", ".join(map(yaml_value, value))}]'
    if isinstance(value, float):
        return np.format_float_positional(value, trim='0')
    if not isinstance(value, str):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and not _KEYWORD.fullmatch(value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=2**30).strip()
