"""The checks behind `legged-dynamics check`: what is wired or modelled wrong, and its cure."""

from legged_dynamics.diagnosis.checks.checker import Checker
from legged_dynamics.diagnosis.checks.findings import Fault, Findings

__all__ = ['Checker', 'Fault', 'Findings']
