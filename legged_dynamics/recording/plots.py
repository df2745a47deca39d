"""What the report plots: the series, thinned to fit the page, and the charts that show them."""

import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.model_errors import MEASURES
from legged_dynamics.model import Robot
from legged_dynamics.recording.envelope import Envelope
from legged_dynamics.recording.loads import JointLoad
from legged_dynamics.recording.table import Block, column_names

NUMBERS = 720_000  # in the page: 3.8 MB as base64, beside Plotly's 4.7 MB
MEASURE_BUCKETS = 1500
PLOTTED = ('com', 'cop', 'contact', 'force', 'foot', 'yaw', 'torque', 'effort')

COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#7a5195', '#8c8c00']
BLUE, ORANGE, RED, DARK, GREY = COLOURS[0], COLOURS[1], '#e5484d', '#22303f', '#a5aeb8'


@dataclass(frozen=True)
class Trace:
    label: str
    column: str
    colour: str


@dataclass(frozen=True)
class Chart:
    """Series over time. `kind` is `lines`, `gait`, or `top` for the view from above."""

    title: str
    unit: str
    traces: Sequence[Trace]
    remark: str = ''
    levels: dict[str, float] = field(default_factory=dict)  # horizontal lines, by their labels
    kind: str = 'lines'


class Series:
    """Named columns over one time axis."""

    def __init__(self, names: Sequence[str], buckets: int) -> None:
        self._names = ['time', *names]
        self.envelope = Envelope(len(self._names), buckets)

    def add(self, times: Array, values: Sequence[Array]) -> None:
        self.envelope.add(np.column_stack([times, *values]))

    def encoded(self) -> dict[str, list[str]]:
        """Return the least and greatest values of each column with any, as base64 of float32.

        What the top view draws gets each bucket's first value, since its x and y belong together.
        """
        columns = {}
        for name, (first, *bounds) in zip(
            self._names, self.envelope.buckets.transpose(2, 0, 1), strict=True
        ):
            arrays = [*bounds, first] if name.startswith(('com.', 'cop.', 'contact.')) else bounds
            if self.envelope.stride == 1 or name.startswith(('time', 'foot.')):
                arrays = [first]
            if not np.isnan(bounds).all():
                columns[name] = [b64encode(a.astype('<f4').tobytes()).decode() for a in arrays]
        return columns


class Plots:
    def __init__(self, robot: Robot) -> None:
        self._robot, groups = robot, column_names(robot)
        names = [name for group in PLOTTED for name in groups[group]] + ['load']
        spare = NUMBERS - 2 * len(MEASURES) * MEASURE_BUCKETS
        self._estimates = Series(names, spare // (2 * len(names)))
        self._measures = Series(list(MEASURES), MEASURE_BUCKETS)

    def add(self, times: Array, block: Block) -> None:
        load = block.groups['force'][:, 2::3].sum(axis=1)
        self._estimates.add(times, [*(block.groups[group] for group in PLOTTED), load])
        if measures := block.measures:
            rows = [[found.get(key, math.nan) for key in MEASURES] for found in measures.values()]
            self._measures.add(times[list(measures)], [np.array(rows)])

    @property
    def stride(self) -> int:
        """How many samples share a bucket."""
        return self._estimates.envelope.stride

    def page_data(self, joints: Sequence[JointLoad]) -> dict[str, Any]:
        """Return the series, and by section the charts that have something to show."""
        series = {'estimates': self._estimates.encoded(), 'measures': self._measures.encoded()}
        sections = {
            'contacts': self._contacts(),
            'balance': self._balance(),
            'torques': [self._torque(index, joint) for index, joint in enumerate(joints)],
            'models': _models(),
        }
        known = series['estimates'].keys() | series['measures'].keys()
        shown = {
            name: [chart for chart in charts if any(t.column in known for t in chart.traces)]
            for name, charts in sections.items()
        }
        soles = {foot.name: list(foot.size) for foot in self._robot.feet if foot.flat}
        return {**series, 'sections': shown, 'soles': soles}

    def _feet(self, group: str, axis: str = '') -> list[Trace]:
        return [
            Trace(foot.name, f'{group}.{foot.name}{axis}', COLOURS[index % len(COLOURS)])
            for index, foot in enumerate(self._robot.feet)
        ]

    def _contacts(self) -> list[Chart]:
        vertical = [Trace('total', 'load', GREY)] * (len(self._robot.feet) > 1)
        vertical += self._feet('force', '.z')
        weight = {'weight': self._robot.weight} if self._robot.floating else {}
        return [
            Chart('Gait', '', self._feet('contact'), 'a bar is a foot on the ground', kind='gait'),
            Chart('Vertical force', 'N', vertical, levels=weight),
            *(Chart(f'Force along {axis}', 'N', self._feet('force', f'.{axis}')) for axis in 'xy'),
        ]

    def _balance(self) -> list[Chart]:
        def pair(axis: str) -> list[Trace]:
            return [Trace('CoP', f'cop.{axis}', RED), Trace('CoM', f'com.{axis}', DARK)]

        return [
            Chart('From above', 'm', [*pair('x'), *self._feet('contact')], kind='top'),
            *(Chart(f'Along {axis}', 'm', pair(axis)) for axis in 'xy'),
            Chart('Height', 'm', pair('z')[1:]),
        ]

    def _torque(self, index: int, joint: JointLoad) -> Chart:
        unit, limit = joint.units[0], float(self._robot.effort_limits[index])
        traces = [Trace('measured', f'effort.{joint.name}', ORANGE)] * joint.measured
        compared = not math.isnan(joint.mismatch)
        if compared or not joint.measured:
            traces.append(Trace('estimated', f'torque.{joint.name}', BLUE))
        levels = {'limit': math.copysign(limit, joint.torque.value)}
        remark = f'{joint.mismatch:.2g} RMS apart' if compared else ''
        return Chart(joint.name, unit, traces, remark, levels if joint.torque.share > 0.5 else {})


def _models() -> list[Chart]:
    """Return a chart for each kind of measure, those in mm of CoP first."""
    kinds: dict[tuple[str, str], list[str]] = {}
    for key in sorted(MEASURES, key=lambda key: not key.endswith('.cop')):
        kinds.setdefault((MEASURES[key].label, MEASURES[key].unit), []).append(key)
    charts = []
    for (label, unit), keys in kinds.items():
        subjects = [MEASURES[key].subject for key in keys]
        title = f'{subjects[0]}: {label}' if len(keys) == 1 else label[0].upper() + label[1:]
        charts.append(Chart(title, unit, list(map(Trace, subjects, keys, COLOURS))))
    return charts
