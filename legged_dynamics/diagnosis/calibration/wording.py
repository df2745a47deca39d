"""A calibration as a config for people to read."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.calibration import unknowns as kinds
from legged_dynamics.diagnosis.calibration.calibrator import Calibration
from legged_dynamics.diagnosis.calibration.corrections import Correction
from legged_dynamics.diagnosis.calibration.unknowns import Kind, Unknown
from legged_dynamics.parameters.writing import Setting, config_text

MOST_NAMES = 6
ROUGH = 0.02  # of the weight


def calibration_text(calibration: Calibration) -> str:
    """Return a parameter file, or only its comments if there is nothing to set."""
    text = config_text(_heading(calibration), _settings(calibration))
    return text.removesuffix(config_text([], []))


def _heading(calibration: Calibration) -> Iterator[str]:
    """Yield what was found and what was not, in sentences."""
    before, after = calibration.unexplained
    found = f"from {before:.2%} to {after:.2%} of the robot's weight. ± is one standard deviation"
    yield (
        f'Calibrated on {calibration.seconds:.1f} s. The unexplained force falls {found}.'
        if calibration.corrections
        else f'Calibrated on {calibration.seconds:.1f} s, which show nothing to correct for sure.'
    )
    if after > ROUGH:
        yield (
            f"Beware: {after:.1%} of the robot's weight stays unexplained, which is more than "
            'noise. The robot was held or touched, a sensor is poor, or `check` has more to say.'
        )
    if calibration.confirmed:
        yield f'Right as configured: {"; ".join(_listed(calibration.confirmed).values())}.'
    for one, other in calibration.rivals:
        pair = {one.kind, other.kind}
        remedy = (
            kinds.WEIGH if pair & {*kinds.WEIGHTS} and pair & {*kinds.SCALES} else one.kind.remedy
        )
        yield f'Left out: {one} or {other} is off, but this data cannot tell which. {remedy}'
    by_remedy = defaultdict(list)
    for kind, names in _listed(calibration.untold).items():
        by_remedy[kind.remedy].append(names)
    for remedy, lists in by_remedy.items():
        yield f'Left out, as this data cannot separate them: {"; ".join(lists)}. {remedy}'
    changed = [correction.name for correction in calibration.corrections]
    if calibration.scale_doubt and 'payload.mass' in changed:
        yield (
            'The deviations hold if the rest is right as configured. If all forces and efforts '
            'may be off by one factor, the mass is known only to '
            f'± {calibration.scale_doubt:.2g} kg. {kinds.WEIGH}'
        )
    elif any(name.endswith('scale') for name in changed):
        yield 'The deviations hold if the rest is right as configured.'


def _settings(calibration: Calibration) -> list[Setting]:
    guesses = {
        unknown.parameter: f'the simplest explanation, not the only one. {unknown.kind.remedy}'
        for unknown in calibration.assumed
    }
    rough = 'the fit is poor.' * (calibration.unexplained[1] > ROUGH)
    return [
        Setting(each.name, _value(each), _comment(each), rough or guesses.get(each.name, ''))
        for each in calibration.corrections
    ]


def _listed(unknowns: Iterable[Unknown]) -> dict[Kind, str]:
    """Return a phrase for each kind, such as `joint.*.friction of hip, knee`."""
    groups = defaultdict(list)
    for unknown in unknowns:
        groups[unknown.kind.name].append(unknown)
    phrases = {}
    for members in groups.values():
        kind = members[0].kind
        names = list(dict.fromkeys(member.subject for member in members if member.subject))
        axes = ', '.join(dict.fromkeys(member.axis for member in members))
        axes *= axes.count(',') < 5
        whose = f'{len(names)} joints' if len(names) > MOST_NAMES else ', '.join(names)
        phrases[kind] = (
            kind.name.format('*') + (axes and f' ({axes})') + (whose and f' of {whose}')
        )
    return phrases


def _value(correction: Correction) -> float | list[float]:
    """Round to two digits of the deviation."""
    values, deviations = np.atleast_1d(correction.value, correction.deviation)
    rounded = [
        round(value, 1 - math.floor(math.log10(deviation)) if deviation else 9) + 0.0
        for value, deviation in zip(values.tolist(), deviations.tolist(), strict=True)
    ]
    return rounded if correction.value.ndim else rounded[0]


def _comment(correction: Correction) -> str:
    deviations: Array = np.atleast_1d(correction.deviation)
    texts = [f'{deviation:.2g}' if deviation else 'kept' for deviation in deviations.tolist()]
    return f'± [{", ".join(texts)}]' if correction.deviation.ndim else f'± {texts[0]}'
