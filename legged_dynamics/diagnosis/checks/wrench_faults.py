"""The words and the cures for faults of the feet's sensors."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.findings import Fault, as_unit, rounded
from legged_dynamics.diagnosis.checks.rotations import angle, described, turned
from legged_dynamics.diagnosis.checks.signals import Signals

AXES = np.array(['force.x', 'force.y', 'force.z', 'torque.x', 'torque.y', 'torque.z'])
PARTS = {
    'wrench': np.ones(6),
    'force': np.repeat([1.0, 0.0], 3),
    'torque': np.repeat([0.0, 1.0], 3),
}
TURN = math.radians(25)  # a real sensor's crosstalk can look like a smaller one


def sign_fault(signals: Signals, feet: Sequence[int]) -> Fault:
    subject, whose = _named(signals, feet)
    evidence = f'The ground seems to pull on {whose}: its sensor has the opposite sign.'
    return Fault('wrench_sign', subject, evidence, cure=_scaled(signals, feet, -np.ones(6)))


def scale_fault(signals: Signals, feet: Sequence[int], gain: float, part: str = 'wrench') -> Fault:
    subject, whose = _named(signals, feet)
    evidence = f'The {part} on {whose} reads {1 / gain:.3g} times what weight and motion need.'
    cure = _scaled(signals, feet, 1 + PARTS[part] * (as_unit(gain, 0.04) - 1))
    return Fault('wrench_scale', subject, evidence, cure=cure)


def axes_fault(signals: Signals, feet: Sequence[int], turn: Array, signs: Array) -> Fault | None:
    """Return the fault of sensors whose readings need some signs and then a turn, if it is one."""
    subject, whose = _named(signals, feet)
    cure, found = {}, []
    if signs.min() < 0:
        cure = _scaled(signals, feet, signs)
        found.append(f'has the wrong sign on {", ".join(AXES[signs < 0])}')
    if angle(turn) > TURN:
        found.append(f'is turned {described(turn)} against its frame')
        for foot in feet:
            key = f'{signals.sensors.wrenches[foot].key}.rotation'
            cure[key] = turned(signals.wrench(foot).rotation, turn)
    evidence = f'The sensor of {whose} {" and ".join(found)}.'
    return Fault('wrench_axes', subject, evidence, cure=cure) if found else None


def offset_fault(signals: Signals, foot: int, offset: Array, axis: int) -> Fault:
    own, name = signals.wrench(foot), signals.robot.feet[foot].name
    reads = f'{offset[axis]:.3g} N{"·m" * (axis > 2)} on {AXES[axis]}'
    return Fault(
        'wrench_offset',
        name,
        f"The sensor of '{name}' reads {reads} with no load.",
        'Zero it in the air.',
        {f'wrench.{name}.offset': rounded(own.offset + offset / own.scale, 3)},
    )


def swap_fault(signals: Signals, a: int, b: int, evidence: str, frames: bool = True) -> Fault:
    """Give each foot the other's topic and calibration. With `frames`, each keeps its frame."""
    sensors, names = signals.sensors.wrenches, [foot.name for foot in signals.robot.feet]
    cure: dict[str, Any] = {}
    for foot, other in (a, b), (b, a):
        key, mine, theirs = sensors[foot].key, signals.wrench(foot), signals.wrench(other)
        for name in (item.name for item in fields(mine) if item.name not in ('frame', 'rotation')):
            if getattr(theirs, name) not in (None, getattr(mine, name)):
                cure[f'{key}.{name}'] = getattr(theirs, name)
        cure[f'{key}.topic'] = sensors[other].topic
        if frames:
            cure[f'{key}.frame'] = sensors[foot].mount.link
    evidence = f"The topics of '{names[a]}' and '{names[b]}' are swapped. {evidence}"
    return Fault('swapped_feet', f'{names[a]}, {names[b]}', evidence, cure=cure)


def _scaled(signals: Signals, feet: Sequence[int], gains: Array) -> dict[str, Any]:
    cure = {}
    for foot in feet:
        scale = [rounded(value) for value in gains * signals.wrench(foot).scale]
        cure[f'{signals.sensors.wrenches[foot].key}.scale'] = scale if np.ptp(scale) else scale[0]
    return cure


def _named(signals: Signals, feet: Sequence[int]) -> tuple[str, str]:
    """Return the subject, and the feet as part of a sentence."""
    name = signals.robot.feet[feet[0]].name
    return ('feet', 'each foot') if len(feet) > 1 else (name, f"'{name}'")
