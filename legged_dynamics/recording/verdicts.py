"""What a bag shows, in the plain words that head the report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from legged_dynamics.diagnosis.checks import Findings
from legged_dynamics.recording.loads import JointLoad
from legged_dynamics.status import Level, Status


@dataclass(frozen=True)
class Verdict:
    title: str
    tone: str  # `good`, `caution`, `bad` or `plain`
    headline: str
    details: Sequence[str] = ()
    untested: Sequence[str] = ()


def conclude(
    findings: Findings, models: Sequence[Status], joints: Sequence[JointLoad]
) -> list[Verdict]:
    """Return the verdicts on faults, models and limits. `models` are `ModelErrors.statuses`."""
    others = [_on_models(models), _on_limits(joints)]
    if findings.faults:
        doubt = 'This rests on the same data as the faults, so cure those first.'
        others = [replace(v, tone='caution', details=[doubt, *v.details]) for v in others]
    return [_on_faults(findings), *others]


def _on_faults(findings: Findings) -> Verdict:
    faults = [fault.message for fault in findings.faults]
    headline = {0: 'No fault found.', 1: 'One fault found.'}.get(
        len(faults), f'{len(faults)} faults found.'
    )
    tone = 'bad' if faults else 'good'
    return Verdict('Wiring and URDF', tone, headline, faults, findings.untested)


def _on_models(statuses: Sequence[Status]) -> Verdict:
    if not statuses:
        return Verdict('Which model holds', 'caution', 'Too little data with forces to tell.')
    headline, *details = re.split(r'(?<=\.) ', statuses[0].message, maxsplit=1)
    tone = 'plain' if statuses[0].level == Level.OK else 'caution'
    return Verdict('Which model holds', tone, headline, details)


def _on_limits(joints: Sequence[JointLoad]) -> Verdict:
    title = 'Joint limits'
    limited = [joint for joint in joints if joint.torque.share >= 0]
    limited.sort(key=lambda joint: -joint.torque.share)
    ranked = limited + [joint for joint in joints if not joint.torque.share >= 0]
    near = [f'{joint.name} {"; ".join(joint.warnings)}.' for joint in ranked if joint.warnings]
    if near:
        return Verdict(title, 'caution', f'{len(near)} of {len(joints)} came near a limit.', near)
    if not limited:
        why = 'That needs torques, and effort limits in the URDF.'
        return Verdict(title, 'plain', 'No torque limit could be checked.', [why])
    name, peak, unit = limited[0].name, limited[0].torque, limited[0].units[0]
    most = (
        f'The most loaded is {name}, at {peak.share:.0%} of its limit '
        f'({peak.value:.3g} {unit} at {peak.time:.2f} s).'
    )
    return Verdict(title, 'good', 'No joint came near a limit.', [most])
