"""Which of a driver's topics is which input, judged from a few messages of each."""

from legged_dynamics.diagnosis.survey.topics import KEPT, Heard, candidates, find_namespace
from legged_dynamics.diagnosis.survey.wiring import Wiring

__all__ = ['KEPT', 'Heard', 'Wiring', 'candidates', 'find_namespace']
