"""Prints parameters.md from the declarations of the parameters. `make docs` saves it."""

import math
from itertools import groupby
from typing import Any, get_args

from legged_dynamics.parameters import Parameters
from legged_dynamics.parameters.schema import Entry, entries

INTRODUCTION = """\
# Parameters

<!-- `make docs` writes this page from legged_dynamics/parameters/. -->

One ROS parameter file serves every node and command. `urdf` alone is enough for most robots, and
`legged-dynamics init` prints a file to start from.

```yaml
/**:
  ros__parameters:
    urdf: package://my_robot/urdf/my_robot.urdf
    feet: [left_sole, right_sole]
    imu: {topic: imu/data}
    wrench.left_sole.scale: -1
```

Names may be nested or dotted. An integer may stand for a float, and one value for a list of one.
An unknown name, or a value out of range, stops start-up. A default of *auto* is worked out from
the robot or its messages. A parameter marked *live* follows `ros2 param set`; the others are read
once.
"""

TYPES = {bool: 'bool', int: 'integer', float: 'float', str: 'string'}


def page() -> str:
    """Return the page: a table for each group of parameters."""
    lines = [INTRODUCTION.rstrip()]
    ungrouped_first = sorted(entries(Parameters(), placeholders=True), key=lambda e: '.' in e.name)
    for heading, members in groupby(ungrouped_first, key=_heading):
        lines += ['', f'## {heading}', '']
        lines += ['| Name | Type | Default | Unit | Values | Meaning |', '|---' * 6 + '|']
        lines += map(_row, members)
    return '\n'.join(lines)


def _heading(entry: Entry) -> str:
    group = entry.name.rpartition('.')[0]
    return f'`{group}.*`' if group else 'Robot and frames'


def _row(entry: Entry) -> str:
    name = f'`{entry.name}`' + (' *live*' if entry.rule.live else '')
    default = '*auto*' if entry.value is None else f'`{_yaml(entry.value)}`'
    cells = name, _type(entry), default, entry.rule.unit, _values(entry), entry.rule.description
    return f'| {" | ".join(cell.replace("|", "&#124;") for cell in cells)} |'


def _type(entry: Entry) -> str:
    if entry.kind in TYPES:
        return TYPES[entry.kind]
    count = ' or '.join(map(str, entry.rule.lengths)) or 'list of'
    return f'{count} {TYPES[get_args(entry.kind)[0]]}s'


def _values(entry: Entry) -> str:
    low, high = entry.rule.low, entry.rule.high
    if math.isfinite(low):
        return f'{low:g} to {high:g}' if math.isfinite(high) else f'≥ {low:g}'
    if math.isfinite(high):
        return f'≤ {high:g}'
    return ', '.join(f'`{choice}`' for choice in entry.rule.choices)


def _yaml(value: Any) -> str:
    if isinstance(value, tuple):
        return f'[{", ".join(map(_yaml, value))}]'
    if isinstance(value, bool):
        return str(value).lower()
    return "''" if value == '' else str(value)


if __name__ == '__main__':
    print(page())
