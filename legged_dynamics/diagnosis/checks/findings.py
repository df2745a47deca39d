"""What a check finds."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from legged_dynamics.parameters.writing import yaml_value

# What a wrong unit is usually off by: a fitted factor near one of these is taken to be it.
UNITS = (1.0, math.pi / 180, math.pi / 30, math.tau, 9.81, 9.81e-3, 1e-3, 1e3)

TOO_SHORT = 'Every value: all inputs together are fresh for too short a time.'


@dataclass(frozen=True)
class Fault:
    kind: str  # one of those in docs/troubleshooting.md
    subject: str  # a joint, foot, link or topic, or `joints`, `feet` or `robot` for all of them
    evidence: str
    advice: str = ''  # what to repair at the source
    cure: Mapping[str, Any] = field(default_factory=dict)  # parameters, by dotted name

    @property
    def remedy(self) -> str:
        """The advice and the cure, in sentences."""
        lines = ', '.join(f"'{name}: {yaml_value(value)}'" for name, value in self.cure.items())
        if not (self.advice and lines):
            return self.advice or f'Set {lines}.'
        return f'{self.advice} Or set {lines}.'

    @property
    def message(self) -> str:
        return f'{self.evidence} {self.remedy}'


@dataclass(frozen=True)
class Findings:
    faults: list[Fault]  # causes only, the most basic first
    untested: list[str]  # what the data could not test, in sentences

    @property
    def enough(self) -> bool:
        """Whether there was enough data to test any value."""
        return TOO_SHORT not in self.untested

    @property
    def cure(self) -> dict[str, Any]:
        """The parameters that cure all faults together."""
        return {name: value for fault in self.faults for name, value in fault.cure.items()}


# A check yields faults, and sentences on what it could not test.
Results = Iterator[Fault | str]


def rounded(value: Any, digits: int = 4) -> Any:
    """Return a number or a list, with so many significant digits in the largest."""
    largest = float(np.abs(value).max()) or 1.0
    return (np.round(value, digits - 1 - math.floor(math.log10(largest))) + 0.0).tolist()


def as_unit(factor: float, within: float = 0.1) -> float:
    """Return the well-known conversion that a fitted factor stands for, or else the factor."""
    known = (unit for unit in (*UNITS, 180 / math.pi) if abs(abs(factor) / unit - 1) < within)
    return math.copysign(next(known, factor), factor)
